"""Traces the pixel rays of a linear camera all at once, by scan conversion.

The rays of such a camera form a grid, so the ones that meet a triangle can be listed instead of searched
for. That gives the same hits as casting each ray, with no Python call for each.

Depths are compared as keys that grow with distance and are linear across the picture: -1/z under
perspective, and z in an orthographic view.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..camera.lenses import Orthographic
from ..camera.model import Camera
from ..numerics.arrays import Array, chunks, homogeneous, ranges, runs
from .geometry import BOX_EDGES, Geometry, Shape

# Sizes that keep the working arrays in the processor's cache.
_TRIANGLES = 16_000
_ROWS = 32_000
_FRAGMENTS = 100_000
_BATCH = 300_000  # triangles, or pixels of patches in tens
_MAX_INSTANCES = 400


class Patch(NamedTuple):
    """One instance alone: the key of its nearest surface at each pixel of its box, or infinity."""

    instance: int
    where: tuple[slice, slice]
    keys: Array


def depth_key(camera: Camera, depth: Array | float) -> Array:
    return np.asarray(depth if isinstance(camera.lens, Orthographic) else -1 / np.maximum(depth, 1e-30))


def picture_matrix(camera: Camera) -> Array:
    """From the world to (x·w, y·w, w, z), with pixel centers at whole x and y."""
    (focal_x, focal_y), (center_x, center_y) = camera.lens.focal, camera.lens.center
    lens = np.zeros((4, 4))
    lens[0, 0], lens[1, 1], lens[3, 2] = focal_x, focal_y, 1
    lens[:3, 3 if isinstance(camera.lens, Orthographic) else 2] = center_x - 0.5, center_y - 0.5, 1
    return np.asarray(lens @ camera.view)


class Raster:
    """The instances that may show in a camera's picture, in batches that are traced on demand."""

    def __init__(self, geometry: Geometry, instances: Array, camera: Camera) -> None:
        self._geometry, self._camera, self._matrix = geometry, camera, picture_matrix(camera)
        instances = instances[np.argsort(geometry.shape_of[instances], kind="stable")]
        corners = homogeneous(geometry.box_corners(instances)) @ self._matrix.T
        low, high = _picture_boxes(corners, camera)
        shown = (high > low).all(axis=1) & (corners[..., 3].min(axis=1) < camera.far)
        self._instances, self._low, self._sizes = instances[shown], low[shown], (high - low)[shown]
        self._is_cut = corners[shown, :, 3].min(axis=1) <= camera.near
        costs = geometry.triangle_counts[self._instances] + self._sizes.prod(axis=1) // 10
        self.batches = list(chunks(np.maximum(costs, _BATCH // _MAX_INSTANCES), _BATCH))

    def patches(self, batch: slice) -> list[Patch]:
        instances, low, sizes = self._instances[batch], self._low[batch], self._sizes[batch]
        areas = sizes.prod(axis=1)
        offsets = np.cumsum(areas) - areas
        # All patches of the batch lie end to end in one array, so that one pass fills them.
        keys = np.full(areas.sum(), np.inf, dtype=np.float32)
        corner = offsets - low[:, 1] * sizes[:, 0] - low[:, 0]
        near_key = depth_key(self._camera, self._camera.near)
        is_cut = self._is_cut[batch].any()
        for triangles in _joined(self._triangles(batch)):
            for spans in scan(triangles, low, low + sizes):
                starts = corner[spans.owner] + spans.row * sizes[spans.owner, 0] + spans.start
                for places, found in spans.fragments(starts):
                    if is_cut:
                        found[found < near_key] = np.inf
                    np.minimum.at(keys, places, found.astype(np.float32))
        return [
            Patch(instance, (slice(y, y + h), slice(x, x + w)), keys[at : at + w * h].reshape(h, w))
            for instance, (x, y), (w, h), at in zip(*(a.tolist() for a in (instances, low, sizes, offsets)))
        ]

    def _triangles(self, batch: slice) -> Iterator["Triangles"]:
        instances, is_cut = self._instances[batch], self._is_cut[batch]
        matrices = self._matrix @ self._geometry.matrices[instances]
        for run in runs(self._geometry.shape_of[instances]):
            shape = self._geometry.shape(instances[run.start])
            yield from picture_triangles(shape, matrices[run], self._camera, run.start, is_cut[run].any())


def _picture_boxes(corners: Array, camera: Camera) -> tuple[Array, Array]:
    """The pixels that the part of each box beyond the near clip may cover, as first and one past last."""
    low, high = _bounds(corners, corners[..., 3] >= camera.near)
    depths = corners[..., 3]
    cut = np.flatnonzero((depths.min(axis=1) < camera.near) & (depths.max(axis=1) >= camera.near))
    first, second = corners[cut][:, BOX_EDGES[:, 0]], corners[cut][:, BOX_EDGES[:, 1]]
    crosses = (first[..., 3] < camera.near) != (second[..., 3] < camera.near)
    share = (camera.near - first[..., 3]) / np.where(crosses, second[..., 3] - first[..., 3], 1)
    cut_low, cut_high = _bounds(first + share[..., None] * (second - first), crosses)
    low[cut], high[cut] = np.minimum(low[cut], cut_low), np.maximum(high[cut], cut_high)
    low, high = (np.clip(np.ceil(edge), 0, camera.size).astype(int) for edge in (low - 1e-3, high + 1e-3))
    return low, high


def _bounds(points: Array, valid: Array) -> tuple[Array, Array]:
    places, valid = points[..., :2] / np.maximum(points[..., 2:3], 1e-30), valid[..., None]
    return np.where(valid, places, np.inf).min(axis=1), np.where(valid, places, -np.inf).max(axis=1)


class Triangles(NamedTuple):
    """Corners as (3, count) in homogeneous picture coordinates, and the rows that they may cover."""

    x: Array
    y: Array
    w: Array
    key: Array  # times w
    top: Array
    bottom: Array
    owner: Array


def picture_triangles(
    shape: Shape, matrices: Array, camera: Camera, first_owner: int = 0, is_cut: bool = False
) -> Iterator[Triangles]:
    """Project copies of a shape, and drop the triangles that fall between pixel centers or off the picture."""
    copies = len(matrices)
    x, y, w, depth = homogeneous(shape.vertices) @ np.ascontiguousarray(matrices.transpose(1, 2, 0))
    is_flat = isinstance(camera.lens, Orthographic)
    behind = depth <= camera.near / 2 if is_cut and not is_flat else None
    scale = 1 / (w if behind is None else np.where(behind, 1, w))
    columns = np.clip(np.ceil(x * scale), 0, camera.size[0]).astype(np.int32)
    rows = np.clip(np.ceil(y * scale), 0, camera.size[1]).astype(np.int32)
    stride = max(_BATCH // copies, 1)
    for start in range(0, len(shape.triangles), stride):
        corners = shape.triangles[start : start + stride].T
        (column_a, column_b, column_c), (row_a, row_b, row_c) = columns[corners], rows[corners]
        kept = ((column_a != column_b) | (column_a != column_c)) & ((row_a != row_b) | (row_a != row_c))
        if behind is not None:
            kept = (kept | behind[corners].any(axis=0)) & ~behind[corners].all(axis=0)
        found = np.flatnonzero(kept)
        for part in range(0, len(found), _TRIANGLES):
            triangle, copy = np.divmod(found[part : part + _TRIANGLES], copies)
            at = corners.take(triangle, axis=1) * copies + copy
            top, bottom = rows.take(at).min(axis=0), rows.take(at).max(axis=0)
            if behind is not None:
                wraps = behind.take(at).any(axis=0)
                top[wraps], bottom[wraps] = 0, camera.size[1]
            key = depth.take(at) if is_flat else np.full(at.shape, -1.0)
            yield Triangles(x.take(at), y.take(at), w.take(at), key, top, bottom, copy + first_owner)


def _joined(parts: Iterator[Triangles]) -> Iterator[Triangles]:
    """Gather the triangles of small meshes, so that they share the fixed cost of a scan."""
    waiting: list[Triangles] = []
    count = 0
    for part in parts:
        if len(part.owner) > _TRIANGLES // 4:
            yield part
            continue
        waiting.append(part)
        count += len(part.owner)
        if count > _TRIANGLES // 2:
            yield Triangles(*(np.concatenate(field, axis=-1) for field in zip(*waiting)))
            waiting, count = [], 0
    if waiting:
        yield Triangles(*(np.concatenate(field, axis=-1) for field in zip(*waiting)))


@dataclass(frozen=True)
class Spans:
    """Runs of pixels in a row, with the key at the first and its change per pixel."""

    owner: Array
    row: Array
    start: Array
    count: Array
    key: Array
    slope: Array

    def fragments(self, first_places: Array) -> Iterator[tuple[Array, Array]]:
        """The place and key of every pixel, given the place of each span's first pixel."""
        for part in chunks(self.count, _FRAGMENTS):
            count, slope = self.count[part], self.slope[part]
            along = ranges(np.zeros_like(count), count)
            keys = np.repeat(slope, count) * along
            keys += np.repeat(self.key[part], count)
            along += np.repeat(first_places[part], count)
            yield along, keys


def scan(triangles: Triangles, low: Array, high: Array) -> Iterator[Spans]:
    """The spans that triangles cover, each kept between its owner's `low` and `high` pixel.

    Each edge is a line a·x + b·y + c that is positive inside. Built from homogeneous corners, the lines
    hold for a triangle that reaches behind the camera too, and two triangles get exactly opposite lines
    for the edge that they share, so no ray slips between them.
    """
    x, y, w = (np.concatenate([field[1:], field[:2]]) for field in triangles[:3])
    a, b, c = y[:3] * w[1:] - w[:3] * y[1:], w[:3] * x[1:] - x[:3] * w[1:], x[:3] * y[1:] - y[:3] * x[1:]
    area = (c * triangles.w).sum(axis=0)
    side = np.sign(area)
    top = np.maximum(triangles.top, low[:, 1].take(triangles.owner))
    heights = np.maximum(np.minimum(triangles.bottom, high[:, 1].take(triangles.owner)) - top, 0) * (area != 0)
    for part in chunks(heights, _ROWS):
        which = np.repeat(np.arange(part.start, part.stop), heights[part])
        row = ranges(top[part], heights[part])
        owner, sign = triangles.owner.take(which), side.take(which)
        rate = a.take(which, axis=1)
        offset = b.take(which, axis=1) * row + c.take(which, axis=1)
        start, stop = low[:, 0].take(owner), high[:, 0].take(owner)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            # Adding zero turns -0 into +0, so that a level edge always counts as a left one.
            inward = rate * sign + 0.0
            crossing = -(offset * sign) / inward
            is_left = np.copysign(np.inf, inward)
            for edge in range(3):
                start = np.fmax(start, np.minimum(crossing[edge], is_left[edge]))
                stop = np.fmin(stop, np.maximum(crossing[edge], is_left[edge]))
        start, stop = np.ceil(start), np.ceil(stop)
        kept = np.flatnonzero(stop > start)
        start, which = start.take(kept), which.take(kept)
        weights = triangles.key.take(which, axis=1) / area.take(which)
        slope = (rate.take(kept, axis=1) * weights).sum(axis=0)
        key = (offset.take(kept, axis=1) * weights).sum(axis=0) + slope * start
        count = (stop.take(kept) - start).astype(int)
        yield Spans(owner.take(kept), row.take(kept), start.astype(int), count, key, slope)
