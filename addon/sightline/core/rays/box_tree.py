"""Finds which of many boxes each of many rays passes through, a whole level of the tree at a time."""

import numpy as np

from ..numerics.arrays import Array

# Each step of a search has a fixed cost, so a few rays go down in wide steps and many in narrow ones.
_PAIRS_PER_STEP = 2048


class BoxTree:
    """A balanced binary tree, split at the median of the longest axis, stored as one array per level."""

    def __init__(self, middles: Array, reaches: Array) -> None:
        count = len(middles)
        depth = max(count - 1, 1).bit_length()
        order = np.arange(2**depth) % count
        for level in range(depth):
            groups = order.reshape(2**level, -1)
            places = middles[groups]
            axis = np.ptp(places, axis=1).argmax(axis=1)
            rank = np.argsort(places[np.arange(len(groups)), :, axis], axis=1)
            order = np.take_along_axis(groups, rank, axis=1).ravel()
        self._leaves = order
        # Padding repeats boxes to fill the tree; as NaN, the repeats are never hit.
        low, high = np.full((2, 3, len(order)), np.nan)
        first = np.unique(order, return_index=True)[1]
        slack = 1e-5 * reaches.max(axis=1, keepdims=True) + 1e-9
        low[:, first], high[:, first] = (middles - reaches - slack).T, (middles + reaches + slack).T
        self._levels = [(low, high)]
        for _ in range(depth):
            low, high = np.fmin(low[:, ::2], low[:, 1::2]), np.fmax(high[:, ::2], high[:, 1::2])
            self._levels.insert(0, (low, high))

    def search(self, origins: Array, directions: Array, limits: Array) -> tuple[Array, Array, Array]:
        """Every (ray, box) that meet, in order of ray, and the distance at which the ray enters."""
        starts, rates = origins.T.copy(), reciprocal(directions.T)
        rays, nodes = np.arange(len(origins)), np.zeros(len(origins), dtype=int)
        enter = np.zeros(len(origins))
        level, last = 0, len(self._levels) - 1
        while level < last and len(rays):
            descent = min(max((_PAIRS_PER_STEP // len(rays)).bit_length() - 1, 1), last - level)
            level += descent
            low, high = self._levels[level]
            children = (nodes << descent) + np.arange(1 << descent)[:, None]
            enter, leave = np.zeros(1), limits.take(rays)
            for axis in range(3):
                start, rate = starts[axis].take(rays), rates[axis].take(rays)
                near, far = ((low[axis].take(children) - start) * rate, (high[axis].take(children) - start) * rate)
                enter, leave = (np.maximum(enter, np.minimum(near, far)), np.minimum(leave, np.maximum(near, far)))
            parent, child = np.divmod(np.flatnonzero((enter <= leave).T), 1 << descent)
            rays, nodes, enter = rays[parent], children[child, parent], enter[child, parent]
        return rays, self._leaves[nodes], enter


def reciprocal(directions: Array) -> Array:
    return np.ascontiguousarray(1 / np.where(directions == 0, 1e-200, directions))
