"""An observer's view, cut into grids of rays that can each be traced as one picture."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol, TypeAlias

import numpy as np

from ..camera.lenses import Perspective
from ..camera.model import Camera
from ..numerics.arrays import Array, homogeneous, length, pixel_centers, runs
from ..rays.geometry import Geometry
from ..rays.rasterizer import Patch, Raster, depth_key
from .cone import PlacedCone

View: TypeAlias = Camera | PlacedCone
Box: TypeAlias = tuple[float, float, float, float]
Batch: TypeAlias = Callable[[], list[Patch]]

# The axes (right, down, forward) of a cube's six faces, as columns in view space.
_FACES = [
    np.array([np.cross(down, forward), down, forward], dtype=float).T
    for down, forward in [
        ((0, 1, 0), (0, 0, 1)),
        ((0, 1, 0), (0, 0, -1)),
        ((0, 1, 0), (1, 0, 0)),
        ((0, 1, 0), (-1, 0, 0)),
        ((0, 0, -1), (0, 1, 0)),
        ((0, 0, 1), (0, -1, 0)),
    ]
]
_BAND_PIXELS = 60_000
_CONE_NEAR = 1e-4


class Caster(Protocol):
    """What the core needs of the ray caster, whose trees are Blender's."""

    geometry: Geometry

    def crossings(self, origins: Array, directions: Array, limits: Array, among: Array) -> tuple[Array, ...]: ...

    def blockers(self, starts: Array, ends: Array, among: Array, ignore: Array | None = None) -> Array: ...


@dataclass(frozen=True, eq=False)
class Sheet:
    batches: Sequence[Batch]
    limits: Array  # for each cell, the key at which its range ends; -inf outside the view
    weights: Array | float  # how much of the view each cell stands for
    pixels: Array | None = None  # each cell's place in the picture, where the cells do not tile it
    scale: tuple[float, float] | None = None  # the size of a cell in pixels, where they do

    def amount(self, where: tuple[slice, slice], mask: Array) -> float:
        if isinstance(self.weights, float):
            return self.weights * np.count_nonzero(mask)
        return float(self.weights[where][mask].sum())

    def box(self, where: tuple[slice, slice], mask: Array) -> Box | None:
        if self.pixels is not None:
            places = self.pixels[where][mask]
            (x0, y0), (x1, y1) = places.min(axis=0) - 0.5, places.max(axis=0) + 0.5
            return x0, y0, x1, y1
        if self.scale is None:
            return None
        rows, columns = mask.any(axis=1).nonzero()[0], mask.any(axis=0).nonzero()[0]
        top, left, (width, height) = where[0].start, where[1].start, self.scale
        return (
            (left + columns.item(0)) * width,
            (top + rows.item(0)) * height,
            (left + columns.item(-1) + 1) * width,
            (top + rows.item(-1) + 1) * height,
        )


def sheets(view: View, caster: Caster, instances: Array, cells: float) -> list[Callable[[], Sheet]]:
    """Cover a view with about `cells` rays, or with every pixel's own ray if that is infinite."""
    geometry = caster.geometry
    if isinstance(view, PlacedCone):
        faces = list(_cone_faces(view, cells))
        return [partial(_cone_sheet, view, face, geometry, instances) for face in faces]
    if view.is_linear:
        return [partial(_picture_sheet, view, cells, geometry, instances)]
    if math.isinf(cells):
        width, height = view.size
        stride = max(_BAND_PIXELS // width, 1)
        bands = [range(top, min(top + stride, height)) for top in range(0, height, stride)]
        return [partial(_cast_sheet, view, rows, caster, instances) for rows in bands]
    return _bent_sheets(view, cells, geometry, instances)


def _batches(geometry: Geometry, instances: Array, camera: Camera) -> list[Batch]:
    raster = Raster(geometry, instances, camera)
    return [partial(raster.patches, batch) for batch in raster.batches]


def _picture_sheet(camera: Camera, cells: float, geometry: Geometry, instances: Array) -> Sheet:
    grid = camera.within(cells)
    scale = (camera.size[0] / grid.size[0], camera.size[1] / grid.size[1])
    limits = np.broadcast_to(depth_key(camera, min(camera.far, 1e30)).astype(np.float32), grid.size[::-1])
    return Sheet(_batches(geometry, instances, grid), limits, scale[0] * scale[1], scale=scale)


def _face_camera(pose: Array, axes: Array, low: Array, high: Array, focal: float, near: float) -> Camera:
    """A camera on one face of a cube around the eye, covering the slopes from `low` to `high`."""
    turned = pose.copy()
    turned[:3, :3] = pose[:3, :3] @ axes
    size = np.maximum(np.ceil((high - low) * focal), 1).astype(int)
    focals = size / (high - low)
    lens = Perspective((focals[0], focals[1]), (-low[0] * focals[0], -low[1] * focals[1]))
    return Camera(turned, lens, (int(size[0]), int(size[1])), near)


def _cell_slopes(face: Camera) -> Array:
    centers = pixel_centers(face.size[0], range(face.size[1]))
    return homogeneous((centers - face.lens.center) / face.lens.focal)


def _cone_faces(cone: PlacedCone, cells: float) -> Iterator[Camera]:
    probes = homogeneous(np.stack(np.meshgrid(*[np.linspace(-1, 1, 65)] * 2), axis=-1))
    gap = 2 / 64
    windows = []
    for axes in _FACES:
        near_cone = cone.angle_to(cone.eye + probes @ (cone.pose[:3, :3] @ axes).T) <= cone.half_angle + gap
        if near_cone.any():
            slopes = probes[near_cone][:, :2]
            low, high = np.maximum(slopes.min(axis=0) - gap, -1), np.minimum(slopes.max(axis=0) + gap, 1)
            windows.append((axes, low, high))
    focal = math.sqrt(cells / sum((high - low).prod() for _, low, high in windows))
    for axes, low, high in windows:
        yield _face_camera(cone.pose, axes, low, high, focal, _CONE_NEAR)


def _cone_sheet(cone: PlacedCone, face: Camera, geometry: Geometry, instances: Array) -> Sheet:
    slopes = _cell_slopes(face)
    counted = cone.counted(slopes @ face.pose[:3, :3].T)
    lengths = length(counted)
    inside = counted @ cone.forward >= math.cos(cone.half_angle) * lengths - 1e-12
    limits = np.where(inside, -lengths / cone.radius, -np.inf).astype(np.float32)
    solid_angles = length(slopes) ** -3 / math.prod(face.lens.focal)
    return Sheet(_batches(geometry, instances, face), limits, solid_angles)


def _bent_sheets(camera: Camera, cells: float, geometry: Geometry, instances: Array) -> list[Callable[[], Sheet]]:
    """Estimate a panorama or a distorted photo: each of its rays borrows the nearest cell of a cube face."""
    grid = camera.within(min(cells, 2.1e6))
    centers = pixel_centers(grid.size[0], range(grid.size[1])).reshape(-1, 2)
    directions = grid.lens.rays(centers)[1]
    valid = np.isfinite(directions[:, 2])
    directions, centers = directions[valid], centers[valid] * np.divide(camera.size, grid.size)
    face_of = (directions @ np.array([axes[:, 2] for axes in _FACES]).T).argmax(axis=1)
    weight = math.prod(camera.size) / math.prod(grid.size)

    def sheet(index: int) -> Sheet:
        local = directions[face_of == index] @ _FACES[index]
        slopes = local[:, :2] / local[:, 2:]
        low, high = slopes.min(axis=0) - 1e-6, slopes.max(axis=0) + 1e-6
        focal = 1.5 * math.sqrt(len(slopes) / (high - low).prod())
        face = _face_camera(camera.pose, _FACES[index], low, high, min(focal, 4000 / max(high - low)), camera.near)
        column, row = (slopes * face.lens.focal + face.lens.center).astype(int).T
        shape = face.size[::-1]
        weights = weight * np.bincount(row * shape[1] + column, minlength=math.prod(shape)).reshape(shape)
        pixels, limits = np.zeros((*shape, 2), np.float32), np.full(shape, -np.inf, np.float32)
        pixels[row, column] = centers[face_of == index]
        limits[row, column] = -grid.lens.depth(directions[face_of == index]) / local[:, 2] / camera.far
        return Sheet(_batches(geometry, instances, face), limits, weights, pixels)

    return [partial(sheet, index) for index in np.unique(face_of).tolist()]


def _cast_sheet(camera: Camera, rows: range, caster: Caster, instances: Array) -> Sheet:
    """A band of a picture whose rays form no grid, cast one by one."""
    centers = pixel_centers(camera.size[0], rows)
    origins, directions = camera.rays(centers.reshape(-1, 2))
    valid = np.flatnonzero(np.isfinite(directions[:, 2]))
    near, far = camera.clip_along(directions[valid])
    among = np.zeros(len(caster.geometry), dtype=bool)
    among[instances] = True

    def patches() -> list[Patch]:
        starts = origins[valid] + directions[valid] * near[:, None]
        ray, instance, distance, _ = caster.crossings(starts, directions[valid], far - near, among)
        order = np.argsort(instance, kind="stable")
        row, column = np.divmod(valid[ray[order]], camera.size[0])
        found = []
        for run in runs(instance[order]):
            top, left = int(row[run].min()), int(column[run].min())
            keys = np.full((row[run].max() + 1 - top, column[run].max() + 1 - left), np.inf, np.float32)
            keys[row[run] - top, column[run] - left] = distance[order[run]]
            where = (slice(top, top + keys.shape[0]), slice(left, left + keys.shape[1]))
            found.append(Patch(int(instance[order[run.start]]), where, keys))
        return found

    return Sheet([patches], np.broadcast_to(np.float32(np.inf), centers.shape[:2]), 1.0, centers)
