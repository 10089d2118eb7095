"""A few rays against a large mesh, with no tree: only the triangles of the chunks whose boxes they pass are tried."""

import numpy as np

from ..numerics.arrays import Array
from .box_tree import BOX_SLACK, reciprocal
from .nearby import first_crossings

# Triangles that follow each other mostly lie together. Larger chunks are quicker to pass over, and slower to try.
_CHUNK = 128
_CHUNKS_AT_ONCE = 24


class ChunkedShape:
    def __init__(self, vertices: Array, triangles: Array) -> None:
        self._vertices = vertices
        self._triangles = triangles
        self.triangles_tried = 0
        firsts = np.arange(0, triangles.size, 3 * _CHUNK)
        self._low, self._high = np.empty((2, 3, len(firsts)))
        for axis, coordinates in enumerate(np.ascontiguousarray(vertices.T)):
            of_corners = coordinates[triangles.reshape(-1)]
            self._low[axis] = np.minimum.reduceat(of_corners, firsts)
            self._high[axis] = np.maximum.reduceat(of_corners, firsts)
        slack = BOX_SLACK * np.abs(self._high).max()
        self._low -= slack
        self._high += slack

    def first_hit(self, start: Array, direction: Array, reach: float) -> tuple[int, float] | None:
        """The triangle and its distance."""
        rates = reciprocal(direction)[:, None]
        to_low = (self._low - start[:, None]) * rates
        to_high = (self._high - start[:, None]) * rates
        enter = np.minimum(to_low, to_high).max(axis=0, initial=0)
        waiting = np.flatnonzero(enter <= np.maximum(to_low, to_high).min(axis=0, initial=reach))
        waiting = waiting[np.argsort(enter[waiting])]
        self.triangles_tried += len(enter) // 8  # a box costs that much less

        hit = None
        for first in range(0, len(waiting), _CHUNKS_AT_ONCE):
            if enter[waiting[first]] > reach:
                break
            tried = (waiting[first : first + _CHUNKS_AT_ONCE, None] * _CHUNK + np.arange(_CHUNK)).ravel()
            tried = tried[tried < len(self._triangles)]
            self.triangles_tried += len(tried)
            corners = self._vertices.take(self._triangles.take(tried, axis=0), axis=0) - start
            [nearest], [distance] = first_crossings(corners, direction[None])
            if distance <= reach and np.isfinite(distance):
                hit = (int(tried[nearest]), float(distance))
                reach = distance
        return hit
