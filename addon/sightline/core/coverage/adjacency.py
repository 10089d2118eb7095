"""Which cells touch, and the pieces of floor that they form."""

import numpy as np

from ..numerics.arrays import Array


def neighbors(indices: Array, heights: Array, step: float) -> Array:
    """The pairs of cells that share a side within a step, as (2, count). Cells go by row, column and storey."""
    columns, rows, storeys = indices.T
    # With one column to spare, so that a row's last cell does not touch the next row's first.
    stride = columns.max() + 2
    places = rows * stride + columns
    pairs = []
    for next_places in (places + 1, places + stride):
        topmost = np.searchsorted(places, next_places)
        for storey in range(storeys.max() + 1):
            other = np.minimum(topmost + storey, len(places) - 1)
            touches = (places[other] == next_places) & (np.abs(heights[other] - heights) < step)
            pairs.append(np.stack([np.flatnonzero(touches), other[touches]]))
    return np.concatenate(pairs, axis=1)


def connected_components(count: int, first: Array, second: Array) -> Array:
    """The lowest node of each node's component, by union-find over all edges (first, second) at once."""
    roots = np.arange(count)
    while len(first):
        # Hang the higher end of each edge under the lower, and then point every node straight at its root.
        np.minimum.at(roots, np.maximum(first, second), np.minimum(first, second))
        while (roots[roots] != roots).any():
            roots = roots[roots]
        is_apart = roots[first] != roots[second]
        first = roots[first[is_apart]]
        second = roots[second[is_apart]]
    return roots
