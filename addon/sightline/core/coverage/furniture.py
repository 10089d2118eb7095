"""Tells the tops of shelves and tills from the floor, where one mesh holds both."""

import numpy as np

from ..numerics.arrays import Array
from .adjacency import connected_components, neighbors

# All in meters.
_LOWEST = 0.45  # less is a step or a plinth, on which people stand
_HIGHEST = 2.2  # more may be a walkway, with people under it
_STEP = 0.4  # two stairs, as a cell may skip one
_WIDEST = 1.2  # as twice the area over the outline, which is a strip's width and half a square's; more is a platform


def rises(places: Array, heights: Array, instances: Array, meters: float) -> Array:
    """How far each sample stands over floor of its own instance, if by a furniture's height, and else 0.

    The samples are in order of their places, and from the top down.
    """
    found = np.zeros(len(places))
    upper = np.flatnonzero(places[:-1] == places[1:])
    apart = 1
    while len(upper):
        gaps = heights[upper] - heights[upper + apart]
        is_near = gaps <= _HIGHEST / meters
        stands = is_near & (gaps >= _LOWEST / meters) & (instances[upper] == instances[upper + apart])
        found[upper[stands]] = gaps[stands]
        apart += 1
        upper = upper[is_near & (upper + apart < len(places))]
        upper = upper[places[upper] == places[upper + apart]]
    return found


def furniture_tops(indices: Array, heights: Array, is_raised: Array, *, size: float, meters: float) -> Array:
    """A mask of the cells in narrow pieces that are raised all over, so that no stair or ramp leads onto them."""
    first, second = neighbors(indices, heights, max(_STEP / meters, size))  # a stair rises less than it runs
    pieces = connected_components(len(heights), first, second)
    counts = np.bincount(pieces)
    outlines = 4 * counts - 2 * np.bincount(pieces[first], minlength=len(counts))
    is_narrow = 2 * counts * size <= outlines * _WIDEST / meters
    is_reached = np.bincount(pieces[~is_raised], minlength=len(counts)) > 0
    return np.asarray((is_narrow & ~is_reached)[pieces])
