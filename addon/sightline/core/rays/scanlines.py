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

from ..numerics.arrays import Array, chunks, ranges

# More at once spreads numpy's cost for each call; fewer keeps the working arrays in the processor's cache.
_ROWS_AT_ONCE = 32_000
_FRAGMENTS_AT_ONCE = 100_000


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
    row: Array
    start: Array  # the first column
    count: Array
    depth: Array  # at the first pixel
    slope: Array  # the change of depth from one pixel to the next

    def fragments(self, first_places: Array) -> Iterator[tuple[Array, Array]]:
        """The place in a flat buffer and the depth of every pixel, given the place of each span's first pixel."""
        for part in chunks(self.count, _FRAGMENTS_AT_ONCE):
            count = self.count[part]
            steps = ranges(np.zeros_like(count), count)
            depths = np.repeat(self.slope[part], count) * steps
            depths += np.repeat(self.depth[part], count)
            places = np.repeat(first_places[part], count)
            places += steps
            yield places, depths


def scan(triangles: Triangles, low: Array, high: Array) -> Iterator[Spans]:
    """The spans that triangles cover. Each window runs from its pixel in `low` to just before its pixel in `high`."""
    a, b, c = _edge_lines(triangles)
    determinant = (c * triangles.w).sum(axis=0)
    facing = np.sign(determinant)
    top = np.maximum(triangles.top, low[:, 1].take(triangles.window))
    bottom = np.minimum(triangles.bottom, high[:, 1].take(triangles.window))
    heights = np.where(determinant != 0, np.maximum(bottom - top, 0), 0)

    for part in chunks(heights, _ROWS_AT_ONCE):
        # From here there is one entry for each row of each triangle, along which an edge is rate·x + offset.
        triangle = np.repeat(np.arange(part.start, part.stop), heights[part])
        row = ranges(top[part], heights[part])
        window = triangles.window.take(triangle)
        rate = a.take(triangle, axis=1)
        offset = b.take(triangle, axis=1) * row + c.take(triangle, axis=1)
        sign = facing.take(triangle)
        start, stop = _inside(rate * sign, offset * sign, low[:, 0].take(window), high[:, 0].take(window))

        covered = np.flatnonzero(stop > start)
        start = start.take(covered)
        triangle = triangle.take(covered)
        weights = triangles.depth.take(triangle, axis=1) / determinant.take(triangle)
        slope = (rate.take(covered, axis=1) * weights).sum(axis=0)
        yield Spans(
            window=window.take(covered),
            row=row.take(covered),
            start=start.astype(int),
            count=(stop.take(covered) - start).astype(int),
            depth=(offset.take(covered, axis=1) * weights).sum(axis=0) + slope * start,
            slope=slope,
        )


def _edge_lines(triangles: Triangles) -> tuple[Array, Array, Array]:
    """a, b and c of the edge opposite each corner."""
    # In the order of corners 1, 2, 0, 1, the first three are the edges' starts and the last three their ends.
    x, y, w = (np.concatenate([field[1:], field[:2]]) for field in (triangles.x, triangles.y, triangles.w))
    a = y[:3] * w[1:] - w[:3] * y[1:]
    b = w[:3] * x[1:] - x[:3] * w[1:]
    c = x[:3] * y[1:] - y[:3] * x[1:]
    return a, b, c


def _inside(rate: Array, offset: Array, start: Array, stop: Array) -> tuple[Array, Array]:
    """Narrow the columns from `start` to just before `stop` to those where rate·x + offset ≥ 0 for all three edges."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        rate += 0.0  # turns -0 into +0, so that a level edge always counts as a left one
        crossing = -offset / rate
        # +∞ for a left edge, which then moves only the start; -∞ for a right edge, which moves only the stop.
        side = np.copysign(np.inf, rate)
        for edge in range(3):
            start = np.fmax(start, np.minimum(crossing[edge], side[edge]))
            stop = np.fmin(stop, np.maximum(crossing[edge], side[edge]))
    return np.ceil(start), np.ceil(stop)
