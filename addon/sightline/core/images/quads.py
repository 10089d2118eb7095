"""The convex four-sided outlines that a picture's straight edges form, also where things hide parts of them."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array, cross_2d, length, polygon_sides, unit
from .edgels import find_edgels
from .sampling import reduced, sample
from .segments import Segments, find_segments

_MOST_LINES = 90  # the work grows with its cube
_ON_LINE_PX = 1.0
# A smaller picture shows faint edges above the noise, and a patterned thing's outline without its pattern.
_REDUCTIONS = (1, 2, 4)
_SEEING = 2  # how many of those say where a side is seen. The last places its edgels too roughly
_COARSE_COST = 0.7  # a power of the reduction, so that an edge is taken from the largest picture that shows it
_BESIDE_PX = 14
_FAINT = 0.02  # a difference of color
_ALONG_LINE = 0.92  # the cosine between an edgel's normal and a line's: 23°
_LEAST_SEEN = 0.25  # of a side
_SHORTEST_SIDE = 0.03  # of the picture's diagonal
_OFF_PICTURE = 0.08  # likewise: how far outside it a corner may lie
_LEAST_TURN = 0.2  # the sine of the angle at a corner
# For a facade of windows, or a tiled floor. Each pair of sides is tried with this many others, the best seen first.
_MOST_CROSSING = 18


@dataclass(frozen=True, eq=False)
class Lines:
    """Endless ones, each with a running count of the pixels along it that show an edge."""

    middles: Array
    directions: Array
    counts: Array  # from `reach` pixels behind the middle

    @property
    def reach(self) -> int:
        return int(self.counts.shape[1] // 2)

    def seen(self, line: Array, start: Array, end: Array) -> Array:
        """The share between two distances along each line."""
        first, last = (np.clip(np.rint(at + self.reach), 0, 2 * self.reach).astype(int) for at in (start, end))
        return np.asarray(
            (self.counts[line, last] - self.counts[line, first]) / np.where(last == first, 1, last - first)
        )


@dataclass(frozen=True, eq=False)
class Quads:
    """Side n runs from corner n to the next, along `sides[n]` of the lines, between two distances."""

    lines: Lines
    sides: Array
    starts: Array
    ends: Array

    def __getitem__(self, which: Array) -> "Quads":
        return Quads(self.lines, self.sides[which], self.starts[which], self.ends[which])

    @property
    def corners(self) -> Array:
        return np.asarray(self.lines.middles[self.sides] + self.starts[..., None] * self.lines.directions[self.sides])


def find_quads(picture: Array) -> Quads:
    size = np.array(picture.shape[1::-1])
    lines = _find_lines(picture)
    turns = cross_2d(lines.directions[:, None], lines.directions)
    is_corner = np.abs(turns) > _LEAST_TURN
    # How far along each line every other one crosses it.
    crossings = cross_2d(lines.middles - lines.middles[:, None], lines.directions) / np.where(is_corner, turns, 1)
    corners = lines.middles[:, None] + crossings[..., None] * lines.directions[:, None]
    is_corner &= (np.abs(corners - size / 2) < size / 2 + _OFF_PICTURE * length(size)).all(axis=-1)

    # By a line, and the two that would end it.
    seen = lines.seen(np.arange(len(turns))[:, None, None], crossings[..., None], crossings[:, None])
    is_long = np.abs(crossings[..., None] - crossings[:, None]) > _SHORTEST_SIDE * length(size)
    seen *= is_corner[..., None] & is_corner[:, None] & is_long & (seen >= _LEAST_SEEN)
    sides = _closed(seen)
    starts = crossings[sides, np.roll(sides, 1, axis=1)]
    ends = crossings[sides, np.roll(sides, -1, axis=1)]
    quads = Quads(lines, sides, starts, ends)
    steps = polygon_sides(quads.corners)
    is_convex = np.abs(np.sign(cross_2d(steps, np.roll(steps, -1, axis=1))).sum(axis=1)) == 4
    return quads[is_convex]


def _find_lines(picture: Array) -> Lines:
    scales = [(factor, find_edgels(reduced(picture, factor))) for factor in _REDUCTIONS]
    segments = [(factor, find_segments(edgels).scaled(factor)) for factor, edgels in scales]
    ends = _distinct(_boldest(picture, segments))
    pixels = np.concatenate([edgels.pixels * factor for factor, edgels in scales[:_SEEING]])
    facing = np.concatenate([edgels.normals for _, edgels in scales[:_SEEING]])
    return _lines(pixels, facing, ends, reach=int(length(np.array(picture.shape[:2]))))


def _boldest(picture: Array, found: list[tuple[int, Segments]]) -> Array:
    """Their ends. Stripes and the joints of tiles are long too, but have the same mean color to either side."""
    ends = np.concatenate([segments.ends for _, segments in found])
    support = np.concatenate([segments.support * factor**-_COARSE_COST for factor, segments in found])
    start, end = ends.transpose(1, 0, 2)
    along = start + (end - start) * np.linspace(0.1, 0.9, 9)[:, None, None]
    across = unit(end - start)[:, ::-1] * (1, -1) * np.linspace(2, _BESIDE_PX, 5)[:, None, None, None]
    steps = (sample(picture, along + across) - sample(picture, along - across))[..., :3].mean(axis=0)
    boldness = support * (_FAINT + length(steps).mean(axis=0))
    return np.asarray(ends[np.argsort(-boldness)[: 4 * _MOST_LINES]])


def _distinct(ends: Array) -> Array:
    """Without those that lie on an earlier one's line."""
    directions = unit(ends[:, 1] - ends[:, 0])
    strays = np.abs(cross_2d(directions[:, None, None], ends - ends[:, None, :1])).max(axis=-1, initial=0)
    return np.asarray(ends[~np.triu(strays < _ON_LINE_PX, 1).any(axis=0)][:_MOST_LINES])


def _lines(pixels: Array, facing: Array, ends: Array, reach: int) -> Lines:
    """`pixels` and `facing` are the edgels' places and normals."""
    middles = ends.mean(axis=1)
    directions = unit(ends[:, 1] - ends[:, 0])
    normals = directions[:, ::-1] * (1, -1)
    counts = np.zeros((len(ends), 2 * reach + 1))
    for line, (middle, direction, normal) in enumerate(zip(middles, directions, normals)):
        near = np.flatnonzero(np.abs(pixels @ normal - middle @ normal) < _ON_LINE_PX)
        near = near[np.abs(facing[near] @ normal) > _ALONG_LINE]
        along = (pixels[near] - middle) @ direction + reach
        # Each counts for its neighborhood, as edgels lie up to √2 apart, and the coarse ones twice that.
        counts[line, np.clip(np.rint(along[:, None] + (-0.7, 0, 0.7)).astype(int) + 1, 1, 2 * reach)] = 1
    return Lines(middles, directions, counts.cumsum(axis=1))


def _closed(seen: Array) -> Array:
    """Every four lines of which each is seen between its two neighbors, once."""
    found = [np.empty((0, 4), dtype=int)]
    for first in range(len(seen)):
        later = np.arange(first + 1, len(seen))
        between = seen[later, first][:, later].T  # by the opposite line, and then by the one that joins the two
        joining = later[np.argsort(-between, axis=1)[:, :_MOST_CROSSING]]
        second = joining[..., None]
        fourth = joining[:, None]
        third = later[:, None, None]
        weakest = seen[second, first, third] * seen[fourth, first, third]
        weakest = weakest * seen[first, second, fourth] * seen[third, second, fourth]
        opposite, one, other = np.nonzero(weakest * (second < fourth))
        closed = [np.full(len(one), first), joining[opposite, one], later[opposite], joining[opposite, other]]
        found.append(np.column_stack(closed))
    return np.concatenate(found)
