"""Groups the cells that no camera sees into connected patches."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array, Point, as_point, length
from .cells import Cells

_LISTED = 10


@dataclass(frozen=True)
class BlindSpot:
    location: Point  # a cell of the patch, near its middle
    area: float


def largest_blind_spots(cells: Cells, is_blind: Array) -> tuple[BlindSpot, ...]:
    centers = cells.centres[is_blind]
    patches = _patches(cells.indices[is_blind], centers[:, 2], cells.size)
    sizes = np.bincount(patches)
    spots = []
    for patch in np.argsort(-sizes, kind="stable")[: min(_LISTED, np.count_nonzero(sizes))]:
        members = centers[patches == patch]
        middle = members[length(members - members.mean(axis=0)).argmin()]
        spots.append(BlindSpot(as_point(middle), len(members) * cells.size**2))
    return tuple(spots)


def _patches(indices: Array, heights: Array, size: float) -> Array:
    """The first cell of each cell's patch. Cells are in order of row, column and storey."""
    patches = np.arange(len(indices))
    if not len(indices):
        return patches
    stride = indices[:, 0].max() + 2
    places = indices[:, 1] * stride + indices[:, 0]
    links = []
    for step in (1, stride):
        for storey in range(indices[:, 2].max() + 1):
            other = np.minimum(np.searchsorted(places, places + step) + storey, len(places) - 1)
            touches = (places[other] == places + step) & (np.abs(heights[other] - heights) < 4 * size)
            links.append(np.stack([patches[touches], other[touches]]))
    first, second = np.concatenate(links, axis=1)
    while len(first):
        np.minimum.at(patches, np.maximum(first, second), np.minimum(first, second))
        while ((jumped := patches[patches]) != patches).any():
            patches = jumped
        apart = patches[first] != patches[second]
        first, second = patches[first[apart]], patches[second[apart]]
    return patches
