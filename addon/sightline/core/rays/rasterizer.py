"""Traces the pixel rays of a linear camera all at once.

The rays of such a camera form a grid, so the ones that meet a triangle can be listed instead of searched
for. That gives the same hits as casting each ray, with no Python call for each.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..camera.lenses import Orthographic
from ..camera.model import Camera
from ..numerics.arrays import Array, chunks, homogeneous, product, runs
from . import small_triangles
from .cutouts import Cutout
from .geometry import Geometry
from .layers import Layer
from .pixel_runs import Hits, kept_hits
from .projection import buffer_depth, picture_boxes, picture_matrix
from .scanlines import Triangles, corner_weights, scan

# More at once lets threads run for longer without Python's lock; fewer takes less memory.
_TRIANGLES_AT_ONCE = 150_000
_TRIANGLES_TO_GATHER = 24_000
# A batch is the most that is traced without a pause, so a larger one is faster but holds up the interface for longer.
_BATCH_COST = 600_000  # in triangles
_PIXELS_PER_TRIANGLE = 10  # that cost as much as one triangle does
_BATCH_INSTANCES = 2000
# Each of these pays for its fixed cost only from here on: finding out whether a shape is convex, and sorting out
# the small triangles.
_LEAST_COPIES_TO_CULL = 16
_LEAST_TRIANGLES_TO_SAMPLE = 500


class _Projected(NamedTuple):
    """The vertices of copies of one shape, each as (vertices, copies)."""

    homogeneous: Array  # x·w, y·w, w, and the depth times w
    pixels: Array  # x, y and the depth
    columns: Array  # the first pixel center that is not before it, within the copy's window
    rows: Array
    is_behind: Array | None


class Rasterizer:
    """Culls instances to those that may show in a camera's picture, and traces them in `batches`, on demand."""

    def __init__(self, geometry: Geometry, instances: Array, camera: Camera) -> None:
        self._geometry = geometry
        self._camera = camera
        self._matrix = picture_matrix(camera)
        self._is_orthographic = isinstance(camera.lens, Orthographic)

        # Copies of one shape stand together, so that they are projected in one call.
        instances = geometry.by_shape(instances)
        corners = homogeneous(geometry.box_corners(instances)) @ self._matrix.T
        nearest_z = np.asfortranarray(corners[..., 3]).min(axis=1)
        low, high = picture_boxes(corners, camera)
        may_show = (high > low).all(axis=1) & (nearest_z < camera.far)
        self._instances = instances[may_show]
        self._low = low[may_show]
        self._high = high[may_show]
        self._crosses_near_clip = nearest_z[may_show] <= camera.near
        self._copy_counts = np.bincount(geometry.shape_of[self._instances])

        areas = (self._high - self._low).prod(axis=1)
        costs = geometry.triangle_counts[self._instances] + areas // _PIXELS_PER_TRIANGLE
        self.batches = list(chunks(np.maximum(costs, _BATCH_COST // _BATCH_INSTANCES), _BATCH_COST))

    def layer(self, batch: slice) -> Layer:
        low = self._low[batch]
        high = self._high[batch]
        hits: list[Hits] = []
        for part in _gathered(self._parts(batch)):
            if isinstance(part, Hits):
                hits.append(part)
            else:
                hits += [spans.hits(self._camera.size[0]) for spans in scan(part, low, high)]
        if self._crosses_near_clip[batch].any():
            near_depth = float(buffer_depth(self._camera, self._camera.near))
            hits = [kept for each in hits for kept in _beyond(near_depth, each)]
        return Layer(self._instances[batch], low, high - low, hits)

    def _parts(self, batch: slice) -> Iterator[Hits | Triangles]:
        """Hits, and triangles that are still to be scanned."""
        for run in runs(self._geometry.shape_of[self._instances[batch]]):
            copies = slice(batch.start + run.start, batch.start + run.stop)
            shape = self._geometry.shape(self._instances[copies.start])
            projected = self._project(copies)
            for triangle, copy in self._candidates(copies, projected):
                corners = shape.triangles.take(triangle, axis=0).T.astype(np.intp, order="C")
                corners *= copies.stop - copies.start
                corners += copy
                windows = run.start + copy
                if shape.cutout is not None:
                    triangles = self._triangles(projected, corners, windows)
                    yield from self._cut_out(triangles, shape.cutout, triangle, batch)
                elif projected.is_behind is None and len(triangle) >= _LEAST_TRIANGLES_TO_SAMPLE:
                    yield from self._by_size(projected, corners, windows)
                else:
                    yield self._triangles(projected, corners, windows)

    def _project(self, copies: slice) -> _Projected:
        instances = self._instances[copies]
        vertices = homogeneous(self._geometry.shape(instances[0]).vertices)
        matrices = self._matrix @ self._geometry.matrices[instances]
        points = np.empty((4, len(vertices), len(instances)))
        for coordinate, rows_of_copies in zip(points, np.ascontiguousarray(matrices.transpose(1, 2, 0))):
            product(vertices, rows_of_copies, out=coordinate)
        w = points[2]
        is_behind = None
        if not self._is_orthographic:
            points[3] = -1  # w is z here, and the depth is -1/z
            if self._crosses_near_clip[copies].any():
                is_behind = w <= self._camera.near / 2
                w = np.where(is_behind, 1, w)
        pixels = np.empty((3, *w.shape))
        np.divide(points[:2], w, out=pixels[:2])
        np.divide(points[3], w, out=pixels[2])
        centers = np.ceil(pixels[:2])
        low = self._low[copies]
        high = self._high[copies]
        # Only the picture's edge or the near clip cuts a window short. Any other holds all the vertices of its copy.
        cut = np.flatnonzero(((low == 0) | (high == self._camera.size)).any(axis=1) | self._crosses_near_clip[copies])
        centers[..., cut] = np.minimum(np.maximum(centers[..., cut], low[cut].T[:, None]), high[cut].T[:, None])
        columns, rows = centers.astype(np.int16 if max(self._camera.size) < 2**15 else np.int32)
        return _Projected(homogeneous=points, pixels=pixels, columns=columns, rows=rows, is_behind=is_behind)

    def _candidates(self, copies: slice, projected: _Projected) -> Iterator[tuple[Array, Array]]:
        """Triangles and their copies, without those that fall between pixel centers, or are behind their own solid."""
        count = copies.stop - copies.start
        triangles = self._geometry.shape(self._instances[copies.start]).triangles
        facing = self._facing(copies)
        stride = max(_BATCH_COST // count, 1)
        for first in range(0, len(triangles), stride):
            part = slice(first, first + stride)
            vertices = triangles[part].T.astype(np.intp, order="C")
            may_show = _differ(projected.columns.take(vertices, axis=0))
            may_show &= _differ(projected.rows.take(vertices, axis=0))
            if projected.is_behind is not None:
                # A corner behind the camera has no pixel, so its triangle may cover any row.
                may_show |= projected.is_behind[vertices].any(axis=0)
                may_show &= ~projected.is_behind[vertices].all(axis=0)
            if facing is not None:
                may_show &= facing[part]
            kept = np.flatnonzero(may_show)
            for start in range(0, len(kept), _TRIANGLES_AT_ONCE):
                pairs = kept[start : start + _TRIANGLES_AT_ONCE]
                triangle = pairs // count
                yield first + triangle, pairs - triangle * count

    def _facing(self, copies: slice) -> Array | None:
        """Of a convex solid, the triangles of each copy that may be nearest. All may, once the near clip opens it."""
        geometry = self._geometry
        instances = self._instances[copies]
        if self._copy_counts[geometry.shape_of[instances[0]]] < _LEAST_COPIES_TO_CULL:
            return None
        planes = geometry.shape(instances[0]).outward_planes
        if planes is None:
            return None
        # In each copy's own homogeneous coordinates. An orthographic eye is infinitely far, and zero faces every side.
        offsets = self._camera.eye - geometry.middles[instances]
        if self._is_orthographic:
            offsets[:] = -self._camera.forward
        eyes = np.full((4, len(instances)), float(not self._is_orthographic))
        eyes[:3] = np.einsum("nij,nj->in", geometry.inverses[instances], offsets)
        eyes[:, self._crosses_near_clip[copies]] = 0
        return np.asarray(product(planes, eyes) >= 0)

    def _triangles(self, projected: _Projected, corners: Array, windows: Array) -> Triangles:
        rows = projected.rows.take(corners)
        top = rows.min(axis=0).astype(int)
        bottom = rows.max(axis=0).astype(int)
        if projected.is_behind is not None:
            reaches_behind = projected.is_behind.take(corners).any(axis=0)
            top[reaches_behind] = 0
            bottom[reaches_behind] = self._camera.size[1]
        x, y, w, depth = projected.homogeneous.reshape(4, -1).take(corners, axis=1)
        return Triangles(x=x, y=y, w=w, depth=depth, top=top, bottom=bottom, window=windows)

    def _by_size(self, projected: _Projected, corners: Array, windows: Array) -> Iterator[Hits | Triangles]:
        columns = projected.columns.take(corners, mode="clip")
        rows = projected.rows.take(corners, mode="clip")
        left = columns.min(axis=0)
        top = rows.min(axis=0)
        widths = columns.max(axis=0) - left
        heights = rows.max(axis=0) - top
        large = np.flatnonzero(np.maximum(widths, heights) > small_triangles.LONGEST_SIDE)
        if 2 * len(large) > len(windows):
            yield self._triangles(projected, corners, windows)
            return
        yield self._triangles(projected, corners.take(large, axis=1), windows.take(large))
        pixels = projected.pixels.reshape(3, -1).take(corners, axis=1, mode="clip")
        for found in small_triangles.sample(pixels, left=left, top=top, widths=widths, heights=heights):
            places = found.row.astype(int) * self._camera.size[0] + found.column
            yield Hits.single(windows.take(found.triangle), places, found.depth)

    def _cut_out(self, triangles: Triangles, cutout: Cutout, in_shape: Array, batch: slice) -> Iterator[Hits]:
        for spans in scan(triangles, self._low[batch], self._high[batch]):
            weights, rates = corner_weights(triangles, spans)
            yield from cutout.opaque_hits(spans.hits(self._camera.size[0]), in_shape[spans.triangle], weights, rates)


def _differ(corners: Array) -> Array:
    return np.asarray((corners[0] != corners[1]) | (corners[0] != corners[2]))


def _beyond(near_depth: float, hits: Hits) -> Iterator[Hits]:
    is_beyond = np.minimum(hits.depths, hits.last_depths) >= near_depth
    yield hits.where(is_beyond)
    for fragments in hits.where(~is_beyond).fragments():
        yield kept_hits(fragments, fragments.depths >= near_depth)


def _gathered(parts: Iterator[Hits | Triangles]) -> Iterator[Hits | Triangles]:
    """Gather the triangles of small meshes, so that they share the fixed cost of a scan."""
    waiting: list[Triangles] = []
    count = 0
    for part in parts:
        if isinstance(part, Hits) or len(part.window) > _TRIANGLES_TO_GATHER // 2:
            yield part
            continue
        waiting.append(part)
        count += len(part.window)
        if count > _TRIANGLES_TO_GATHER:
            yield Triangles.joined(waiting)
            waiting = []
            count = 0
    if waiting:
        yield Triangles.joined(waiting)
