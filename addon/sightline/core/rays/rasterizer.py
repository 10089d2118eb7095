"""Traces the pixel rays of a linear camera all at once, into a depth buffer for each instance.

The rays of such a camera form a grid, so the ones that meet a triangle can be listed instead of searched
for. That gives the same hits as casting each ray, with no Python call for each.

A buffer's depths grow with distance and are linear across the picture: -1/z under perspective, and z in an
orthographic view.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from ..camera.lenses import Orthographic
from ..camera.model import Camera
from ..numerics.arrays import Array, chunks, homogeneous, runs
from .geometry import BOX_EDGES, Geometry, Shape
from .scanlines import Triangles, scan

# More at once spreads numpy's cost for each call; fewer keeps the working arrays in the processor's cache.
_TRIANGLES_AT_ONCE = 16_000
# A batch is the most that is traced without a pause, so a larger one is faster but holds up the interface for longer.
_BATCH_COST = 300_000  # in triangles
_PIXELS_PER_TRIANGLE = 10  # that cost as much as one triangle does
_BATCH_INSTANCES = 400
# In pixels. It keeps a center that lies on the outline of a box, and costs a row of empty pixels now and then.
_OUTLINE_SLACK = 1e-3

Region: TypeAlias = tuple[slice, slice]  # the rows and the columns of a part of a picture


class DepthTile(NamedTuple):
    """The depth buffer of one instance alone, over the region that it may cover. Infinity where it does not."""

    instance: int
    region: Region
    depths: Array


def buffer_depth(camera: Camera, z: float) -> float:
    """What a depth buffer holds for a distance along the camera's axis."""
    if isinstance(camera.lens, Orthographic):
        return z
    return -1 / max(z, 1e-30)


def picture_matrix(camera: Camera) -> Array:
    """The camera model as a matrix: from the world to (x·w, y·w, w, z), with pixel centers at whole x and y."""
    focal_x, focal_y = camera.lens.focal
    center_x, center_y = camera.lens.center
    lens = np.zeros((4, 4))
    lens[0, 0] = focal_x
    lens[1, 1] = focal_y
    lens[3, 2] = 1
    # w is 1 in an orthographic view, and z under perspective.
    w_column = 3 if isinstance(camera.lens, Orthographic) else 2
    lens[:3, w_column] = (center_x - 0.5, center_y - 0.5, 1)
    return np.asarray(lens @ camera.view)


class Rasterizer:
    """Culls instances to those that may show in a camera's picture, and traces them in `batches`, on demand."""

    def __init__(self, geometry: Geometry, instances: Array, camera: Camera) -> None:
        self._geometry = geometry
        self._camera = camera
        self._matrix = picture_matrix(camera)

        # Copies of one shape stand together, so that they are projected in one call.
        instances = instances[np.argsort(geometry.shape_of[instances], kind="stable")]
        corners = homogeneous(geometry.box_corners(instances)) @ self._matrix.T
        nearest_z = corners[..., 3].min(axis=1)
        low, high = _picture_boxes(corners, camera)
        may_show = (high > low).all(axis=1) & (nearest_z < camera.far)
        self._instances = instances[may_show]
        self._low = low[may_show]
        self._sizes = (high - low)[may_show]
        self._crosses_near_clip = nearest_z[may_show] <= camera.near

        costs = geometry.triangle_counts[self._instances] + self._sizes.prod(axis=1) // _PIXELS_PER_TRIANGLE
        self.batches = list(chunks(np.maximum(costs, _BATCH_COST // _BATCH_INSTANCES), _BATCH_COST))

    def tiles(self, batch: slice) -> list[DepthTile]:
        low = self._low[batch]
        sizes = self._sizes[batch]
        widths = sizes[:, 0]
        areas = sizes.prod(axis=1)

        # All tiles of the batch lie end to end in one buffer, so that one pass fills them.
        buffer = np.full(areas.sum(), np.inf, dtype=np.float32)
        offsets = np.cumsum(areas) - areas
        origins = offsets - low[:, 1] * widths - low[:, 0]  # where each tile would hold the pixel (0, 0)
        near_depth = np.float64(buffer_depth(self._camera, self._camera.near))
        needs_clipping = self._crosses_near_clip[batch].any()
        for triangles in _gathered(self._triangles(batch)):
            for spans in scan(triangles, low, low + sizes):
                first_places = origins[spans.window] + spans.row * widths[spans.window] + spans.start
                for places, depths in spans.fragments(first_places):
                    if needs_clipping:
                        depths[depths < near_depth] = np.inf
                    np.minimum.at(buffer, places, depths.astype(np.float32))

        tiles = []
        layout = zip(self._instances[batch].tolist(), low.tolist(), sizes.tolist(), offsets.tolist())
        for instance, (left, top), (width, height), offset in layout:
            region = (slice(top, top + height), slice(left, left + width))
            tiles.append(DepthTile(instance, region, buffer[offset : offset + width * height].reshape(height, width)))
        return tiles

    def _triangles(self, batch: slice) -> Iterator[Triangles]:
        """Each one's window is the place of its instance in the batch."""
        instances = self._instances[batch]
        crosses_near_clip = self._crosses_near_clip[batch]
        matrices = self._matrix @ self._geometry.matrices[instances]
        for copies in runs(self._geometry.shape_of[instances]):
            yield from _project(
                self._geometry.shape(instances[copies.start]),
                matrices[copies],
                self._camera,
                first_window=copies.start,
                crosses_near_clip=bool(crosses_near_clip[copies].any()),
            )


def _picture_boxes(corners: Array, camera: Camera) -> tuple[Array, Array]:
    """The pixels that the part of each box beyond the near clip may cover, as first and one past last."""
    is_beyond = corners[..., 3] >= camera.near
    low, high = _bounds(corners, is_beyond)

    # A box that the near clip cuts also reaches to the points where its edges cross it.
    cut = np.flatnonzero(is_beyond.any(axis=1) & ~is_beyond.all(axis=1))
    starts = corners[cut][:, BOX_EDGES[:, 0]]
    ends = corners[cut][:, BOX_EDGES[:, 1]]
    crosses = (starts[..., 3] < camera.near) != (ends[..., 3] < camera.near)
    share = (camera.near - starts[..., 3]) / np.where(crosses, ends[..., 3] - starts[..., 3], 1)
    cut_low, cut_high = _bounds(starts + share[..., None] * (ends - starts), crosses)
    low[cut] = np.minimum(low[cut], cut_low)
    high[cut] = np.maximum(high[cut], cut_high)

    first = np.clip(np.ceil(low - _OUTLINE_SLACK), 0, camera.size)
    past_last = np.clip(np.ceil(high + _OUTLINE_SLACK), 0, camera.size)
    return first.astype(int), past_last.astype(int)


def _bounds(points: Array, counts: Array) -> tuple[Array, Array]:
    """The box in the picture around each row of homogeneous points, of those that count."""
    pixels = points[..., :2] / np.maximum(points[..., 2:3], 1e-30)
    low = np.where(counts[..., None], pixels, np.inf).min(axis=1)
    high = np.where(counts[..., None], pixels, -np.inf).max(axis=1)
    return low, high


def _project(
    shape: Shape, matrices: Array, camera: Camera, *, first_window: int, crosses_near_clip: bool
) -> Iterator[Triangles]:
    """Project copies of a shape, and drop the triangles that fall between pixel centers or off the picture."""
    copies = len(matrices)
    width, height = camera.size
    is_orthographic = isinstance(camera.lens, Orthographic)
    # Each of these is (vertices, copies).
    x, y, w, z = homogeneous(shape.vertices) @ np.ascontiguousarray(matrices.transpose(1, 2, 0))
    if crosses_near_clip and not is_orthographic:
        is_behind = z <= camera.near / 2
        scale = 1 / np.where(is_behind, 1, w)
    else:
        is_behind = None
        scale = 1 / w
    columns = np.clip(np.ceil(x * scale), 0, width).astype(np.int32)
    rows = np.clip(np.ceil(y * scale), 0, height).astype(np.int32)

    stride = max(_BATCH_COST // copies, 1)
    for first_triangle in range(0, len(shape.triangles), stride):
        vertices = shape.triangles[first_triangle : first_triangle + stride].T
        may_show = _differ(columns[vertices]) & _differ(rows[vertices])
        if is_behind is not None:
            # A corner behind the camera has no pixel, so its triangle may cover any row.
            may_show |= is_behind[vertices].any(axis=0)
            may_show &= ~is_behind[vertices].all(axis=0)
        kept = np.flatnonzero(may_show)
        for first in range(0, len(kept), _TRIANGLES_AT_ONCE):
            triangle, copy = np.divmod(kept[first : first + _TRIANGLES_AT_ONCE], copies)
            corners = vertices.take(triangle, axis=1) * copies + copy
            corner_rows = rows.take(corners)
            top = corner_rows.min(axis=0)
            bottom = corner_rows.max(axis=0)
            if is_behind is not None:
                reaches_behind = is_behind.take(corners).any(axis=0)
                top[reaches_behind] = 0
                bottom[reaches_behind] = height
            # Times w, which is z under perspective, the depth -1/z is -1 everywhere.
            depth = z.take(corners) if is_orthographic else np.full(corners.shape, -1.0)
            yield Triangles(
                x=x.take(corners),
                y=y.take(corners),
                w=w.take(corners),
                depth=depth,
                top=top,
                bottom=bottom,
                window=first_window + copy,
            )


def _differ(corners: Array) -> Array:
    return np.asarray((corners[0] != corners[1]) | (corners[0] != corners[2]))


def _gathered(parts: Iterator[Triangles]) -> Iterator[Triangles]:
    """Gather the triangles of small meshes, so that they share the fixed cost of a scan."""
    waiting: list[Triangles] = []
    count = 0
    for part in parts:
        if len(part.window) > _TRIANGLES_AT_ONCE // 4:
            yield part
            continue
        waiting.append(part)
        count += len(part.window)
        if count > _TRIANGLES_AT_ONCE // 2:
            yield Triangles.joined(waiting)
            waiting = []
            count = 0
    if waiting:
        yield Triangles.joined(waiting)
