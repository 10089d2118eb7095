"""Groups the cells that no camera sees into connected components."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array, Point, as_point, length
from .adjacency import connected_components, neighbors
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
    first, second = neighbors(cells.indices[is_blind], centers[:, 2], _HIGHEST_STEP * cells.size)
    components = connected_components(len(centers), first, second)
    sizes = np.bincount(components)
    largest = np.argsort(-sizes, kind="stable")[:_MOST_LISTED]

    spots = []
    for component in largest[sizes[largest] > 0]:
        members = centers[components == component]
        middle = members[length(members - members.mean(axis=0)).argmin()]
        spots.append(BlindSpot(as_point(middle), area=len(members) * cells.size**2))
    return tuple(spots)
