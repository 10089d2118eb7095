"""Groups the cells that no camera sees into connected components."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array, Point, as_point, length
from .cells import Cells

_MOST_LISTED = 10
# In cell sizes. The steepest floor rises 3.7 from one cell to the next; much more would join one storey to another.
_HIGHEST_STEP = 4


@dataclass(frozen=True)
class BlindSpot:
    location: Point  # one of its cells, near its middle
    area: float


def largest_blind_spots(cells: Cells, is_blind: Array) -> tuple[BlindSpot, ...]:
    if not is_blind.any():
        return ()
    centers = cells.centres[is_blind]
    first, second = _neighbors(cells.indices[is_blind], centers[:, 2], cells.size)
    components = _connected_components(len(centers), first, second)
    sizes = np.bincount(components)
    largest = np.argsort(-sizes, kind="stable")[:_MOST_LISTED]

    spots = []
    for component in largest[sizes[largest] > 0]:
        members = centers[components == component]
        middle = members[length(members - members.mean(axis=0)).argmin()]
        spots.append(BlindSpot(as_point(middle), area=len(members) * cells.size**2))
    return tuple(spots)


def _neighbors(indices: Array, heights: Array, size: float) -> Array:
    """The pairs of cells that share a side, as (2, count). Cells are in order of row, column and storey."""
    columns, rows, storeys = indices.T
    # With one column to spare, so that a row's last cell does not touch the next row's first.
    stride = columns.max() + 2
    places = rows * stride + columns
    pairs = []
    for next_places in (places + 1, places + stride):
        topmost = np.searchsorted(places, next_places)
        for storey in range(storeys.max() + 1):
            other = np.minimum(topmost + storey, len(places) - 1)
            touches = (places[other] == next_places) & (np.abs(heights[other] - heights) < _HIGHEST_STEP * size)
            pairs.append(np.stack([np.flatnonzero(touches), other[touches]]))
    return np.concatenate(pairs, axis=1)


def _connected_components(count: int, first: Array, second: Array) -> Array:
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
