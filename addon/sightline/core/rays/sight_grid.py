"""Lines of sight from one eye, sorted by direction, so that each triangle finds the few that it may cross.

This is the irregular z-buffer (Johnson, Lee, Burns and Mark 2005): a depth image whose pixels are the lines
themselves, so that it has no resolution to lose a thin pole in. Its columns divide the azimuth and its rows the
elevation, each into equal numbers of lines.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array, chunks, ranges
from .pixel_runs import Hits
from .soups import Soup

_STEPS = 2**16  # of a full turn, so that 16-bit arithmetic wraps around with it
_ALL_AROUND = _STEPS // 2 - 4  # a triangle that spans half a turn lies right over or under the eye
_PAIRS_AT_ONCE = 60_000  # more saves calls; fewer keeps the working arrays in the processor's cache


class _Axis:
    """Divides lines into equal bins by their steps, from 0 to `_STEPS`."""

    def __init__(self, steps: Array, bins: int) -> None:
        count = len(steps)
        self._coarsening = max(15 - count.bit_length(), 0)  # few lines would not pay for a long table
        coarse = steps >> self._coarsening
        before = np.cumsum(np.bincount(coarse, minlength=_STEPS >> self._coarsening), dtype=np.int32)
        self._before = np.concatenate([[0], before, before + count], dtype=np.int32)  # over two turns
        self._bin_of_rank = np.arange(2 * count, dtype=np.int32) // math.ceil(count / bins)
        self._bin_of_rank[count:] = self._bin_of_rank[:count] + bins
        self.bin_of_line = np.empty(count, dtype=np.int32)
        self.bin_of_line[np.argsort(coarse.astype(np.uint16), kind="stable")] = self._bin_of_rank[:count]

    def bins_between(self, low: Array, high: Array) -> tuple[Array, Array, Array]:
        """The ranges of steps that hold a line, and the first and last bin of each."""
        first = self._before.take(low >> self._coarsening)
        past_last = self._before.take((high >> self._coarsening) + 1)
        holding = np.flatnonzero(past_last > first)
        return holding, self._bin_of_rank.take(first.take(holding)), self._bin_of_rank.take(past_last.take(holding) - 1)


class _Reached(NamedTuple):
    """Runs of lines, each of which may cross one triangle."""

    triangles: Array
    starts: Array
    counts: Array
    ranges: Array  # no part of the triangle is nearer in plan


class SightGrid:
    def __init__(self, eye: Array, ends: Array) -> None:
        self._eye = eye[:, None]
        offsets = np.ascontiguousarray((ends - eye).T)
        azimuths, plan_ranges, heights = _cylindrical(offsets)
        self._side = math.ceil(math.sqrt(2 * len(ends)))
        self._columns = _Axis(azimuths.view(np.uint16).astype(np.int32), self._side)
        self._rows = _Axis(_elevation_steps(heights, plan_ranges), self._side)

        places = self._columns.bin_of_line * self._side + self._rows.bin_of_line
        self._lines = np.argsort(places)
        self._starts = np.append(0, np.cumsum(np.bincount(places, minlength=self._side**2)))
        self._offsets = offsets.take(self._lines, axis=1)
        self._ranges = plan_ranges.take(self._lines)

    def hits(self, soup: Soup, among: Array) -> Iterator[Hits]:
        """Owned by instances. A hit's place is its line, and its depth the share of the line that lies before it."""
        vertices = soup.vertices - self._eye
        reached = self._reached(vertices, soup, among)
        for part in chunks(reached.counts, _PAIRS_AT_ONCE):
            counts = reached.counts[part]
            lines = ranges(reached.starts[part], counts)
            beyond = np.flatnonzero(self._ranges.take(lines) >= np.repeat(reached.ranges[part], counts))
            if len(beyond):
                triangles = np.repeat(reached.triangles[part], counts).take(beyond)
                yield self._crossings(vertices, soup, triangles, lines.take(beyond))

    def _reached(self, vertices: Array, soup: Soup, among: Array) -> _Reached:
        azimuths, plan_ranges, heights = _cylindrical(vertices)
        first, second, third = azimuths.take(soup.corners)
        second -= first
        third -= first
        back = np.minimum(np.minimum(second, third), 0).astype(np.int32)
        spans = np.maximum(np.maximum(second, third), 0) - back
        spans[spans >= _ALL_AROUND] = _STEPS - 3
        low = (first + back - 1) & (_STEPS - 1)  # with a step to spare on either side, for rounding
        triangles, left, right = self._columns.bins_between(low, low + spans + 2)

        corners = soup.corners.take(triangles, axis=1)
        plan_ranges = plan_ranges.take(corners)
        heights = heights.take(corners)
        half_angles = np.minimum(spans.take(triangles) + 3, _STEPS // 2).astype(np.float32) * (math.pi / _STEPS)
        nearest = plan_ranges.min(axis=0) * np.maximum(np.cos(half_angles) - 1e-6, 0)
        farthest = plan_ranges.max(axis=0)
        lowest = heights.min(axis=0)
        highest = heights.max(axis=0)
        kept, bottom, top = self._rows.bins_between(
            np.maximum(_elevation_steps(lowest, np.where(lowest < 0, nearest, farthest)) - 1, 0),
            np.minimum(_elevation_steps(highest, np.where(highest > 0, nearest, farthest)) + 1, _STEPS - 1),
        )

        # From here there is one entry for each column of each triangle.
        left = left.take(kept)
        widths = np.minimum(right.take(kept) - left + 1, self._side) * among.take(soup.instances.take(triangles[kept]))
        entry = np.repeat(np.arange(len(kept)), widths)
        places = ranges(left, widths) % self._side * self._side
        starts = self._starts.take(places + bottom.take(entry))
        counts = self._starts.take(places + top.take(entry) + 1) - starts
        filled = np.flatnonzero(counts)
        kept = kept.take(entry.take(filled))
        return _Reached(triangles.take(kept), starts.take(filled), counts.take(filled), nearest.take(kept))

    def _crossings(self, vertices: Array, soup: Soup, triangles: Array, lines: Array) -> Hits:
        """A line crosses a triangle if it passes each edge on the inner side.

        Two triangles get exactly opposite planes for the edge that they share, so no line slips between them.
        """
        firsts = np.flatnonzero(np.diff(triangles, prepend=-1))
        counts = np.diff(firsts, append=len(triangles))
        a, b, c = vertices.take(soup.corners.take(triangles.take(firsts), axis=1), axis=1).transpose(1, 0, 2)
        planes = np.stack([_cross(a, b), _cross(b, c), _cross(c, a)])
        volumes = (planes[0] * c).sum(axis=0)
        planes *= np.sign(volumes)
        sides = np.einsum("ein,in->en", np.repeat(planes, counts, axis=2), self._offsets.take(lines, axis=1))
        whole = sides.sum(axis=0)
        volumes = np.repeat(np.abs(volumes), counts)
        crossing = np.flatnonzero((sides.min(axis=0) >= 0) & (volumes < whole))
        return Hits.single(
            owners=soup.instances.take(triangles.take(crossing)),
            places=self._lines.take(lines.take(crossing)),
            depths=volumes.take(crossing) / whole.take(crossing),
        )


def _cylindrical(offsets: Array) -> tuple[Array, Array, Array]:
    """The azimuth in steps, the range in plan, and the height."""
    x, y, z = offsets.astype(np.float32)
    steps = np.floor(np.arctan2(y, x) * (_STEPS / math.tau)).astype(np.int32)
    return steps.astype(np.int16), np.sqrt(x * x + y * y), z


def _elevation_steps(heights: Array, plan_ranges: Array) -> Array:
    """Not the angle, but a number that rises with it, and is quicker to find."""
    rise = heights / (np.abs(heights) + plan_ranges + 1e-30)
    return np.asarray(((rise + 1) * (_STEPS / 2 - 1)).astype(np.int32))


def _cross(first: Array, second: Array) -> Array:
    """Of vectors as (3, count), for which `np.cross` is slow."""
    return np.asarray(first[[1, 2, 0]] * second[[2, 0, 1]] - first[[2, 0, 1]] * second[[1, 2, 0]])
