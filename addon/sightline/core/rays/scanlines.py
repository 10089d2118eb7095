"""Scan conversion: the pixel centers that triangles cover, row by row. Centers lie at whole x and y.

Each edge is a line a·x + b·y + c, the cross product of its two corners in homogeneous coordinates (x·w, y·w, w).
A pixel is inside where all three lines have the sign of the corners' determinant, and the three values over that
determinant are the weights that interpolate depth. Nothing is divided by w, so this holds for a triangle that reaches
behind the camera too. Two triangles get exactly opposite lines for the edge that they share, so no ray slips between.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array, chunks
from .pixel_runs import Hits

# More at once spreads numpy's cost for each call; fewer keeps the working arrays in the processor's cache.
_ROWS_AT_ONCE = 64_000


class Triangles(NamedTuple):
    """The corners are (3, count) and homogeneous: `x`, `y` and `depth` are multiplied by `w`."""

    x: Array
    y: Array
    w: Array
    depth: Array  # or any other value that is linear across the picture
    top: Array  # the first row that each may cover
    bottom: Array  # one past the last
    window: Array  # the index of the window that each is drawn in

    @classmethod
    def in_plane(cls, corners: Array, *, depth: Array, window: Array) -> "Triangles":
        """Without perspective, from `corners` as (count, 3, 2) and `depth` as (count, 3)."""
        x, y = corners.T
        rows = np.ceil(y).astype(int)
        return cls(x, y, np.ones_like(x), depth.T, top=rows.min(axis=0), bottom=rows.max(axis=0), window=window)

    @classmethod
    def joined(cls, parts: Sequence["Triangles"]) -> "Triangles":
        return cls(*(np.concatenate(field, axis=-1) for field in zip(*parts)))


@dataclass(frozen=True)
class Spans:
    """Runs of covered pixels, each within one row of one triangle."""

    window: Array
    triangle: Array
    row: Array
    start: Array  # the first column
    count: Array
    depth: Array  # at the first pixel
    slope: Array  # the change of depth from one pixel to the next

    def hits(self, width: int) -> Hits:
        """Owned by their windows."""
        return Hits(self.window, self.row * width + self.start, self.count, self.depth, self.slope)


def scan(triangles: Triangles, low: Array, high: Array) -> Iterator[Spans]:
    """The spans that triangles cover. Each window runs from its pixel in `low` to just before its pixel in `high`."""
    a, b, c = _edge_lines(triangles)
    determinant = (c * triangles.w).sum(axis=0)
    top = np.maximum(triangles.top, low[:, 1].take(triangles.window))
    bottom = np.minimum(triangles.bottom, high[:, 1].take(triangles.window))
    heights = np.where(determinant != 0, np.maximum(bottom - top, 0), 0)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        weights = triangles.depth / determinant
        slopes, depth_rates, depth_offsets = (np.einsum("in,in->n", each, weights) for each in (a, b, c))
    facing = np.sign(determinant)
    rates = a * facing + 0.0  # the sum turns -0 into +0, so that a level edge always counts as a left one
    b *= -facing
    c *= -facing
    lefts = low[:, 0].take(triangles.window).astype(float)
    rights = high[:, 0].take(triangles.window).astype(float)

    for part in chunks(heights, _ROWS_AT_ONCE):
        # From here there is one entry for each row of each triangle, which is inside where rate·x ≥ b·row + c.
        triangle = np.repeat(np.arange(part.start, part.stop), heights[part])
        row_offsets = top[part] - np.cumsum(heights[part]) + heights[part]
        row = np.arange(len(triangle)) + row_offsets.take(triangle - part.start)
        y = row.astype(float)
        start = lefts.take(triangle)
        stop = rights.take(triangle)
        for edge in range(3):
            _narrow(start, stop, rates[edge].take(triangle), b[edge].take(triangle) * y + c[edge].take(triangle))
        np.ceil(start, out=start)
        np.ceil(stop, out=stop)

        covered = np.flatnonzero(stop > start)
        start = start.take(covered)
        triangle = triangle.take(covered)
        slope = slopes.take(triangle)
        yield Spans(
            window=triangles.window.take(triangle),
            triangle=triangle,
            row=row.take(covered),
            start=start.astype(int),
            count=(stop.take(covered) - start).astype(int),
            depth=depth_offsets.take(triangle) + depth_rates.take(triangle) * y.take(covered) + slope * start,
            slope=slope,
        )


def corner_weights(triangles: Triangles, spans: Spans) -> tuple[Array, Array]:
    """Barycentric, but not scaled to sum to 1: at each span's first pixel, and their change from pixel to pixel."""
    a, b, c = _edge_lines(Triangles(*(field.take(spans.triangle, axis=-1) for field in triangles)))
    return a * spans.start + b * spans.row + c, a


def _edge_lines(triangles: Triangles) -> tuple[Array, Array, Array]:
    """a, b and c of the edge opposite each corner."""
    # In the order of corners 1, 2, 0, 1, the first three are the edges' starts and the last three their ends.
    x, y, w = (np.concatenate([field[1:], field[:2]]) for field in (triangles.x, triangles.y, triangles.w))
    a = y[:3] * w[1:] - w[:3] * y[1:]
    b = w[:3] * x[1:] - x[:3] * w[1:]
    c = x[:3] * y[1:] - y[:3] * x[1:]
    return a, b, c


def _narrow(start: Array, stop: Array, rate: Array, least: Array) -> None:
    """The columns from `start` to just before `stop`, in place, to those where rate·x ≥ least."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        crossing = least / rate
    # +∞ for a left edge, which then moves only the start; -∞ for a right edge, which moves only the stop.
    side = np.copysign(np.inf, rate)
    np.fmax(start, np.minimum(crossing, side), out=start)
    np.fmin(stop, np.maximum(crossing, side), out=stop)
