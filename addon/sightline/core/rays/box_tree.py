"""A bounding volume hierarchy that finds which of many boxes each of many rays passes through.

All rays go down together, a level or more at a time. Each box gets the slab test: along each axis a ray lies between
the box's two planes for one interval of distance, and it meets the box if the three intervals overlap.
"""

from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array

# Each step of a search has a fixed cost, so a few rays go down in wide steps and many in narrow ones.
_PAIRS_PER_STEP = 2048
# Boxes grow by this share of their size. More sends extra rays to the triangles; less lets float32 lose a graze.
BOX_SLACK = 1e-5


class _Level(NamedTuple):
    """The corners of one level's boxes, each as (3, count)."""

    low: Array
    high: Array

    def parents(self) -> "_Level":
        low = np.fmin(self.low[:, ::2], self.low[:, 1::2])
        high = np.fmax(self.high[:, ::2], self.high[:, 1::2])
        return _Level(low, high)


class BoxTree:
    """A balanced binary tree, stored as one array for each level. The children of node n are 2n and 2n + 1."""

    def __init__(self, middles: Array, reaches: Array) -> None:
        depth = max(len(middles) - 1, 1).bit_length()
        self._box_of_leaf = _median_split(middles, depth)

        # Padding repeats boxes to fill the tree; as NaN, the repeats are never hit.
        low, high = np.full((2, 3, len(self._box_of_leaf)), np.nan)
        _, leaf_of_box = np.unique(self._box_of_leaf, return_index=True)
        slack = BOX_SLACK * reaches.max(axis=1, keepdims=True) + 1e-9
        low[:, leaf_of_box] = (middles - reaches - slack).T
        high[:, leaf_of_box] = (middles + reaches + slack).T

        self._levels = [_Level(low, high)]
        for _ in range(depth):
            self._levels.insert(0, self._levels[0].parents())

    def search(self, origins: Array, directions: Array, limits: Array) -> tuple[Array, Array]:
        """The rays and the boxes of all pairs that meet, in order of ray."""
        starts = origins.T.copy()
        rates = reciprocal(directions.T)
        rays = np.arange(len(origins))
        nodes = np.zeros(len(origins), dtype=int)
        level = 0
        leaf_level = len(self._levels) - 1
        while level < leaf_level and len(rays):
            affordable = (_PAIRS_PER_STEP // len(rays)).bit_length() - 1
            descent = min(max(affordable, 1), leaf_level - level)
            level += descent
            fan_out = 2**descent
            children = nodes * fan_out + np.arange(fan_out)[:, None]

            low, high = self._levels[level]
            enter = np.zeros(1)
            leave = limits.take(rays)
            for axis in range(3):
                start = starts[axis].take(rays)
                rate = rates[axis].take(rays)
                to_low = (low[axis].take(children) - start) * rate
                to_high = (high[axis].take(children) - start) * rate
                enter = np.maximum(enter, np.minimum(to_low, to_high))
                leave = np.minimum(leave, np.maximum(to_low, to_high))

            pair, child = np.divmod(np.flatnonzero((enter <= leave).T), fan_out)
            rays = rays[pair]
            nodes = children[child, pair]
        return rays, self._box_of_leaf[nodes]


def _median_split(middles: Array, depth: int) -> Array:
    """The box at each of 2^depth leaves. Every node is halved across the axis along which its boxes spread most."""
    order = np.arange(2**depth) % len(middles)
    for level in range(depth):
        groups = order.reshape(2**level, -1)
        axis = np.ptp(middles.take(groups.T, axis=0), axis=0).argmax(axis=1)  # numpy is quickest along the first axis
        rank = np.argsort(middles[groups, axis[:, None]], axis=1)
        order = np.take_along_axis(groups, rank, axis=1).ravel()
    return order


def reciprocal(directions: Array) -> Array:
    """Huge in place of infinite, so that the slab test never takes zero times infinity."""
    return np.ascontiguousarray(1 / np.where(directions == 0, 1e-200, directions))
