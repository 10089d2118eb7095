"""The pixel centers in triangles of a pixel or two, which are quicker to try one by one than to scan by rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array

LONGEST_SIDE = 2  # of a small triangle's box, in pixel centers
_EDGE_SLACK = 1e-9  # of a triangle, so that no center slips between it and a neighbor that is scanned


class Samples(NamedTuple):
    triangle: Array
    column: Array
    row: Array
    depth: Array


def sample(corners: Array, *, left: Array, top: Array, widths: Array, heights: Array) -> Iterator[Samples]:
    """`corners` has x, y and depth, each as (3, count). Triangles whose boxes are not small are passed over."""
    is_small = np.maximum(widths, heights) <= LONGEST_SIDE
    inside, depth = _inside(corners, left, top, is_small)
    yield Samples(inside, left.take(inside), top.take(inside), depth)

    is_wide = is_small & (widths > 1)
    is_tall = is_small & (heights > 1)
    others = [np.flatnonzero(mask) for mask in (is_wide, is_tall, is_wide & is_tall)]
    counts = list(map(len, others))
    triangle = np.concatenate(others)
    column = left.take(triangle) + np.repeat([1, 0, 1], counts)
    row = top.take(triangle) + np.repeat([0, 1, 1], counts)
    inside, depth = _inside(corners.take(triangle, axis=2), column, row, True)
    yield Samples(triangle.take(inside), column.take(inside), row.take(inside), depth)


def _inside(corners: Array, column: Array, row: Array, is_tried: Array | bool) -> tuple[Array, Array]:
    """The triangles that hold their center, and the depths there. A corner weighs as the area across from it."""
    x = corners[0] - column
    y = corners[1] - row
    weights = [x[one] * y[other] - y[one] * x[other] for one, other in ((1, 2), (2, 0), (0, 1))]
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        scale = 1 / (weights[0] + weights[1] + weights[2])
        for weight in weights:
            weight *= scale
        least = np.minimum(np.minimum(weights[0], weights[1]), weights[2])
        depth = weights[0] * corners[2, 0] + weights[1] * corners[2, 1] + weights[2] * corners[2, 2]
    inside = np.flatnonzero((least >= -_EDGE_SLACK) & is_tried)
    return inside, depth.take(inside)
