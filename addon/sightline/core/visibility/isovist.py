"""The isovist, or visibility polygon, of an eye at the origin among line segments. It is exact but for its arcs.

The ends of the segments cut the view into wedges. Within a wedge the nearest segment can change only where
two segments cross, and the wedge is then cut again there. Bearings run counterclockwise from +X.

A segment lies on a line n · p = 1. Along the bearing θ, one over the distance to it is n · (cos θ, sin θ): its
nearness. Two lines cross at the bearing that is square to the difference of their n.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array, cross_2d, length, ranges
from ..rays.segments import within_circle

# Arcs become chords, which lose step²/6 of their area: 0.0013% here. A finer step gives more corners.
_ARC_STEP = math.radians(0.5)
# More bins cull more of the hidden walls, but each wall is tested in every bin that it spans.
_CULLING_BINS = 2048
# In radians. Closer cuts are one, as a thinner wedge would be rounding noise.
_SAME_BEARING = 1e-10
# A crossing this near to a wedge's side is that side found again, and cutting there would never end.
_SAME_CROSSING = 1e-8
# Each round cuts every wedge at one crossing, so few are needed. This only bounds the time for degenerate input.
_MOST_ROUNDS = 30
_NO_WALL = -1


@dataclass(frozen=True, eq=False)
class _Walls:
    """Segments as the lines normal · point = 1, from a first to a last bearing."""

    normals: Array
    first: Array
    last: Array

    def __len__(self) -> int:
        return len(self.normals)

    def __getitem__(self, which: Array) -> "_Walls":
        return _Walls(self.normals[which], self.first[which], self.last[which])

    def nearness(self, which: Array, bearings: Array) -> Array:
        return np.asarray(self.normals[which, 0] * np.cos(bearings) + self.normals[which, 1] * np.sin(bearings))


def isovist_rim(segments: Array, sweep: float, radius: float) -> Array:
    """The far ends of the sight lines from bearing 0 to `sweep`, as two points for each wedge."""
    arc = np.linspace(0, sweep, max(math.ceil(sweep / _ARC_STEP), 1) + 1)
    walls = _as_walls(within_circle(segments, radius), sweep)
    if not len(walls):
        return np.asarray(radius * _directions(arc))
    walls = _without_occluded(walls, sweep)

    cuts = np.concatenate([arc, walls.first, walls.last])
    for _ in range(_MOST_ROUNDS):
        cuts = np.sort(cuts)
        cuts = cuts[np.diff(cuts, prepend=-1) > _SAME_BEARING]
        wedges = np.stack([cuts[:-1], cuts[1:]], axis=1)
        nearest, nearness = _nearest_walls(walls, wedges)
        crossings = _crossings(walls, wedges, nearest)
        if not len(crossings):
            break
        cuts = np.concatenate([cuts, crossings])
    return np.asarray(_directions(wedges.ravel()) / np.maximum(nearness.ravel(), 1 / radius)[:, None])


def _directions(bearings: Array) -> Array:
    return np.column_stack([np.cos(bearings), np.sin(bearings)])


def _as_walls(segments: Array, sweep: float) -> _Walls:
    spans = segments[:, 1] - segments[:, 0]
    turning = cross_2d(segments[:, 0], segments[:, 1])  # positive for one that runs counterclockwise
    # A segment that points at the eye, or passes through it, hides nothing.
    hides = np.abs(turning) > 1e-7 * length(spans)
    segments = segments[hides]
    turning = turning[hides, None]
    normals = spans[hides, ::-1] * (1, -1) / turning
    bearings = np.arctan2(segments[..., 1], segments[..., 0]) % math.tau
    first, last = np.where(turning > 0, bearings, bearings[:, ::-1]).T

    # One that lies across bearing 0 becomes two. Its ends are then out of order by π or more, and not by rounding.
    wraps = first - last > 1
    walls = _Walls(
        normals=np.concatenate([normals, normals[wraps]]),
        first=np.concatenate([first, np.zeros(np.count_nonzero(wraps))]),
        last=np.minimum(np.concatenate([np.where(wraps, math.tau, last), last[wraps]]), sweep),
    )
    return walls[walls.last - walls.first > _SAME_BEARING]


def _without_occluded(walls: _Walls, sweep: float) -> _Walls:
    """Occlusion culling with a coarse depth buffer over the bearings. In a town it drops nearly all walls."""
    width = sweep / _CULLING_BINS
    first_bin = np.minimum(walls.first // width, _CULLING_BINS - 1).astype(int)
    last_bin = np.minimum(walls.last // width, _CULLING_BINS - 1).astype(int)

    # From here there is one entry for each bin of each wall.
    spanned = last_bin - first_bin + 1
    wall = np.repeat(np.arange(len(walls)), spanned)
    bins = ranges(first_bin, spanned)
    at_start = walls.nearness(wall, np.clip(bins * width, walls.first[wall], walls.last[wall]))
    at_end = walls.nearness(wall, np.clip((bins + 1) * width, walls.first[wall], walls.last[wall]))

    # A wall that fills a bin hides everything in it that lies beyond the wall's farthest point there.
    fills_bin = (bins > first_bin[wall]) & (bins < last_bin[wall])
    buffer = np.zeros(_CULLING_BINS)
    np.maximum.at(buffer, bins[fills_bin], np.minimum(at_start, at_end)[fills_bin])
    # A wall can be a little nearer inside a bin than at both its sides.
    may_show = np.maximum(at_start, at_end) * (1 + width) >= buffer[bins]
    return walls[np.unique(wall[may_show])]


def _nearest_walls(walls: _Walls, wedges: Array) -> tuple[Array, Array]:
    """At both sides of each wedge, the nearest wall that spans it, and its nearness."""
    first_wedge, past_last = np.searchsorted(wedges.mean(axis=1), [walls.first, walls.last])
    # One entry for each wedge of each wall.
    wall = np.repeat(np.arange(len(walls)), past_last - first_wedge)
    wedge = ranges(first_wedge, past_last - first_wedge)

    nearest = np.full(wedges.shape, _NO_WALL)
    greatest = np.zeros(wedges.shape)
    for side, other_side in ((0, 1), (1, 0)):
        nearness = walls.nearness(wall, wedges[wedge, side])
        np.maximum.at(greatest[:, side], wedge, nearness)
        # Walls that meet at this side tie there. The one that is nearer at the other is in front, and is written last.
        tied = np.flatnonzero(nearness >= greatest[wedge, side] * (1 - 1e-9))
        tied = tied[np.argsort(walls.nearness(wall[tied], wedges[wedge[tied], other_side]))]
        nearest[wedge[tied], side] = wall[tied]
    return nearest, greatest


def _crossings(walls: _Walls, wedges: Array, nearest: Array) -> Array:
    """The bearings inside wedges at which the nearest walls of their two sides cross."""
    changes = nearest[:, 0] != nearest[:, 1]
    start, end = wedges[changes].T
    difference = walls.normals[nearest[changes, 0]] - walls.normals[nearest[changes, 1]]
    bearings = start + (np.arctan2(difference[:, 0], -difference[:, 1]) - start) % math.pi
    return np.asarray(bearings[(bearings > start + _SAME_CROSSING) & (bearings < end - _SAME_CROSSING)])
