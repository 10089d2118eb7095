"""An observer's view, cut into grids of rays that can each be traced as one picture.

A linear camera is one grid. A cone, a panorama or a distorted photo goes through the faces of a cube map, except
that an exact answer for a picture casts each pixel's own ray.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple, TypeAlias

import numpy as np

from ..camera.lenses import Perspective
from ..camera.model import Camera
from ..numerics.arrays import Array, homogeneous, length, pixel_centers
from ..rays.casting import RayCaster
from ..rays.geometry import Geometry
from ..rays.layers import Layer
from ..rays.pixel_runs import Hits, Runs
from ..rays.projection import buffer_depth
from ..rays.rasterizer import Rasterizer
from .cone import PlacedCone, View

Batch: TypeAlias = Callable[[], Layer]  # traces some of the instances

# The axes (right, down, forward) of a cube's six faces, as columns in view space.
_CUBE_FACES = [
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
_CONE_PROBES = 64  # along a face's side, to find a cone's part of it: more fit it tighter, and waste fewer rays
_CAST_AT_ONCE = 60_000  # rays: more saves calls, and holds up the interface for longer
# For a picture that is estimated on a cube map. Each of these buys accuracy at edges with time and memory.
_MOST_ESTIMATED_PIXELS = 2.1e6
_FACE_OVERSAMPLING = 1.5  # a face's rays for each of the picture's, along one side
_LONGEST_FACE_SIDE = 4000


@dataclass(frozen=True, eq=False)
class RayGrid:
    """The arrays have one entry for each ray, as (rows, columns)."""

    batches: Sequence[Batch]
    shape: tuple[int, int]
    far_depths: Array | float  # where each ray's range ends
    weights: Array | float  # how much of the view a ray stands for: pixels, or a cone's solid angle; 0 outside it
    pixels: Array | None = None  # each ray's place in the picture, where the rays do not tile it; NaN outside it
    spacing: tuple[float, float] | None = None  # pixels from one ray to the next, where they do
    camera: Camera | None = None  # and the one whose pixels they then are

    @cached_property
    def nearest_far_depth(self) -> float:
        return float(np.min(self.far_depths))

    def far_depths_at(self, places: Array) -> Array | float:
        return self.far_depths if isinstance(self.far_depths, float) else self.far_depths.take(places)

    @cached_property
    def _weights_before(self) -> Array:
        return np.append(0, np.cumsum(self.weights))

    def amounts(self, runs: Runs) -> Array:
        """How much of the view each run stands for."""
        if isinstance(self.weights, float):
            return runs.counts * self.weights
        return np.asarray(self._weights_before.take(runs.stops) - self._weights_before.take(runs.starts))

    def widen(self, boxes: Array, runs: Runs) -> None:
        """Each owner's box in the picture, so that it holds its runs. A cone has no picture."""
        if self.pixels is not None:
            owners, places = runs.pixels()
            x, y = self.pixels.reshape(-1, 2).take(places, axis=0).T.astype(float)
            has_pixel = ~np.isnan(x)
            owners, x, y = owners[has_pixel], x[has_pixel], y[has_pixel]
            sides = (x - 0.5, y - 0.5, x + 0.5, y + 0.5)
        elif self.spacing is not None:
            owners = runs.owners
            rows = runs.starts // self.shape[1]
            before = rows * self.shape[1]
            width, height = self.spacing
            sides = ((runs.starts - before) * width, rows * height, (runs.stops - before) * width, (rows + 1) * height)
        else:
            return
        left, top, right, bottom = sides
        np.minimum.at(boxes[:, 0], owners, left)
        np.minimum.at(boxes[:, 1], owners, top)
        np.maximum.at(boxes[:, 2], owners, right)
        np.maximum.at(boxes[:, 3], owners, bottom)


LazyGrid: TypeAlias = Callable[[], RayGrid]  # made when its turn comes, so that only one is in memory


def ray_grids(view: View, caster: RayCaster, instances: Array, rays: float) -> list[LazyGrid]:
    """Cover a view with about that many rays, or with every pixel's own ray if `rays` is infinite."""
    geometry = caster.geometry
    if isinstance(view, PlacedCone):
        return [partial(_cone_grid, view, face, geometry, instances) for face in _cone_faces(view, rays)]
    if view.is_linear:
        return [partial(_picture_grid, view, rays, geometry, instances)]
    if math.isinf(rays):
        width, height = view.size
        stride = max(_CAST_AT_ONCE // width, 1)
        bands = [range(top, min(top + stride, height)) for top in range(0, height, stride)]
        return [partial(_cast_grid, view, rows, caster, instances) for rows in bands]
    return _estimated_grids(view, rays, geometry, instances)


def _rasterized(geometry: Geometry, instances: Array, camera: Camera) -> list[Batch]:
    rasterizer = Rasterizer(geometry, instances, camera)
    return [partial(rasterizer.layer, batch) for batch in rasterizer.batches]


def _picture_grid(camera: Camera, rays: float, geometry: Geometry, instances: Array) -> RayGrid:
    coarse = camera.within(rays)
    columns, rows = coarse.size
    spacing = (camera.size[0] / columns, camera.size[1] / rows)
    return RayGrid(
        batches=_rasterized(geometry, instances, coarse),
        shape=(rows, columns),
        far_depths=float(buffer_depth(camera, min(camera.far, 1e30))),
        weights=math.prod(spacing),
        spacing=spacing,
        camera=coarse,
    )


class _FaceWindow(NamedTuple):
    """A rectangle on one face of a cube around the eye, between two slopes (x/z, y/z)."""

    axes: Array
    low: Array
    high: Array

    @property
    def extent(self) -> Array:
        return np.asarray(self.high - self.low)

    def camera(self, pose: Array, *, focal: float, near: float) -> Camera:
        """One whose picture is exactly this rectangle, at about that focal length in pixels."""
        turned = pose.copy()
        turned[:3, :3] = pose[:3, :3] @ self.axes
        size = np.maximum(np.ceil(self.extent * focal), 1).astype(int)
        focal_x, focal_y = size / self.extent
        lens = Perspective(focal=(focal_x, focal_y), center=(-self.low[0] * focal_x, -self.low[1] * focal_y))
        return Camera(turned, lens, size=(int(size[0]), int(size[1])), near=near)


def _cone_faces(cone: PlacedCone, rays: float) -> list[Camera]:
    """Cameras on the parts of the cube that the cone takes in, which share the rays by area."""
    steps = np.linspace(-1, 1, _CONE_PROBES + 1)
    probes = homogeneous(np.stack(np.meshgrid(steps, steps), axis=-1))
    gap = 2 / _CONE_PROBES
    windows = []
    for axes in _CUBE_FACES:
        directions = probes @ (cone.pose[:3, :3] @ axes).T
        is_near_cone = cone.angle_to(cone.eye + directions) <= cone.half_angle + gap
        if is_near_cone.any():
            slopes = probes[is_near_cone][:, :2]
            low = np.maximum(slopes.min(axis=0) - gap, -1)
            high = np.minimum(slopes.max(axis=0) + gap, 1)
            windows.append(_FaceWindow(axes, low, high))
    focal = math.sqrt(rays / sum(window.extent.prod() for window in windows))
    return [window.camera(cone.pose, focal=focal, near=cone.near) for window in windows]


def _cone_grid(cone: PlacedCone, face: Camera, geometry: Geometry, instances: Array) -> RayGrid:
    """The ray d = (x/z, y/z, 1) reaches the radius at z = radius/|d|, and stands for a solid angle of 1/(f²·|d|³)."""
    columns, rows = face.size
    directions = homogeneous((pixel_centers(columns, range(rows)) - face.lens.center) / face.lens.focal)
    counted = cone.counted(directions @ face.pose[:3, :3].T)
    lengths = length(counted)
    is_inside = counted @ cone.forward >= math.cos(cone.half_angle) * lengths - 1e-12
    return RayGrid(
        batches=_rasterized(geometry, instances, face),
        shape=(rows, columns),
        far_depths=np.where(is_inside, -lengths / cone.radius, np.inf),
        weights=is_inside / (length(directions) ** 3 * math.prod(face.lens.focal)),
    )


def _estimated_grids(camera: Camera, rays: float, geometry: Geometry, instances: Array) -> list[LazyGrid]:
    """For a panorama or a distorted photo: each of its pixels borrows the nearest ray of a cube face."""
    coarse = camera.within(min(rays, _MOST_ESTIMATED_PIXELS))
    centers = pixel_centers(coarse.size[0], range(coarse.size[1])).reshape(-1, 2)
    _, directions = coarse.lens.rays(centers)
    has_ray = np.isfinite(directions[:, 2])
    directions = directions[has_ray]
    centers = centers[has_ray] * np.divide(camera.size, coarse.size)
    face_of = (directions @ np.array([axes[:, 2] for axes in _CUBE_FACES]).T).argmax(axis=1)
    pixels_per_ray = math.prod(camera.size) / math.prod(coarse.size)

    def grid_on(index: int) -> RayGrid:
        is_on_face = face_of == index
        local = directions[is_on_face] @ _CUBE_FACES[index]
        slopes = local[:, :2] / local[:, 2:]
        window = _FaceWindow(_CUBE_FACES[index], low=slopes.min(axis=0) - 1e-6, high=slopes.max(axis=0) + 1e-6)
        focal = _FACE_OVERSAMPLING * math.sqrt(len(slopes) / window.extent.prod())
        face = window.camera(camera.pose, focal=min(focal, _LONGEST_FACE_SIDE / max(window.extent)), near=camera.near)

        columns, rows = face.size
        column, row = (slopes * face.lens.focal + face.lens.center).astype(int).T
        borrowers = np.bincount(row * columns + column, minlength=rows * columns).reshape(rows, columns)
        pixels = np.full((rows, columns, 2), np.nan, np.float32)
        pixels[row, column] = centers[is_on_face]
        far_depths = np.full((rows, columns), np.inf, np.float32)
        far_depths[row, column] = -coarse.lens.depth(directions[is_on_face]) / local[:, 2] / camera.far
        return RayGrid(
            batches=_rasterized(geometry, instances, face),
            shape=(rows, columns),
            far_depths=far_depths,
            weights=pixels_per_ray * borrowers,
            pixels=pixels,
        )

    return [partial(grid_on, index) for index in np.unique(face_of).tolist()]


def _cast_grid(camera: Camera, rows: range, caster: RayCaster, instances: Array) -> RayGrid:
    """A band of a picture whose rays lie on no plane's grid, cast one by one. Its depths are the camera's."""
    width = camera.size[0]
    centers = pixel_centers(width, rows)
    origins, directions = camera.rays(centers.reshape(-1, 2))
    with_ray = np.flatnonzero(np.isfinite(directions[:, 2]))
    directions = directions[with_ray]
    near, far = camera.clip_along(directions)
    among = np.zeros(len(caster.geometry), dtype=bool)
    among[instances] = True

    def layer() -> Layer:
        found = caster.crossings(origins[with_ray] + directions * near[:, None], directions, far - near, among)
        places = with_ray[found.rays]
        hit_instances, windows = np.unique(found.instances, return_inverse=True)
        pixels = np.column_stack([places % width, places // width])
        low = np.full((len(hit_instances), 2), places.max(initial=0))
        high = np.zeros_like(low)
        np.minimum.at(low, windows, pixels)
        np.maximum.at(high, windows, pixels + 1)
        depths = camera.near * (1 + found.distances / near[found.rays])
        return Layer(hit_instances, low, high - low, [Hits.single(windows, places, depths)])

    # The casts end at the far clip.
    return RayGrid(batches=[layer], shape=(len(rows), width), far_depths=math.inf, weights=1.0, pixels=centers)
