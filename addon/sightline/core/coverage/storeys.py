"""Sorts a floor's cells into storeys. Only floor that lies over other floor makes a new one, so terrain is one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array
from .cells import Cells

_STOREY_METERS = 3.0  # a camera that hangs higher over a floor may be another storey's
_LEAST_SQUARE_METERS = 10  # of floor over floor: less is a landing or a stair
_LEAST_SHARE = 0.25  # of all the floor, which is enough in a smaller one
_SLOPE_SHARE = 0.8  # a storey starts where this much of it is still above, as it may slope
_MARGIN_METERS = 0.25  # and a little below that


@dataclass(frozen=True)
class Storey:
    number: int  # from 1 for the lowest
    levels: tuple[float, float]  # the lowest and the highest z of its floor
    elevation: float  # the median


def storey_numbers(cells: Cells, meters: float) -> Array:
    """For each cell. Heights are cut, one after another, where they part the most cells from the ones under them."""
    heights = cells.centres[:, 2]
    under = np.flatnonzero(cells.indices[:, 2])
    lower = heights[under]
    upper = heights[under - 1]
    least = max(min(_LEAST_SQUARE_METERS / (cells.size * meters) ** 2, _LEAST_SHARE * len(heights)), 1)
    cuts = []
    while len(upper) >= least:
        tried = np.sort(upper)
        parted = np.searchsorted(np.sort(lower), tried) - np.searchsorted(tried, tried)
        best = int(parted.argmax())
        if parted[best] < least:
            break
        is_same_gap = np.logical_and.accumulate(parted[best:] >= _SLOPE_SHARE * parted[best])
        is_same_gap &= tried[best:] <= np.median(upper[(lower < tried[best]) & (upper >= tried[best])])
        cut = tried[best:][is_same_gap][-1] - _MARGIN_METERS / meters
        cuts.append(cut)
        is_left = (upper < tried[best]) | (lower >= tried[best])
        lower = lower[is_left]
        upper = upper[is_left]
    _, numbers = np.unique(np.searchsorted(np.sort(cuts), heights), return_inverse=True)
    return np.asarray(numbers + 1)


def hangs_over(storeys: Sequence[Storey], z: float, meters: float) -> bool:
    """Whether a camera at that height belongs to one of those storeys, which are in order."""
    return storeys[0].levels[0] <= z <= storeys[-1].levels[1] + _STOREY_METERS / meters


def list_storeys(cells: Cells, numbers: Array) -> tuple[Storey, ...]:
    storeys = []
    for number in np.unique(numbers).tolist():
        heights = cells.centres[numbers == number, 2]
        storeys.append(Storey(number, (float(heights.min()), float(heights.max())), float(np.median(heights))))
    return tuple(storeys)
