"""The region that an eye sees in a level plane, exactly, from the obstacles' section.

The ends of the segments cut the view into wedges. Within a wedge the nearest segment can change only where
two segments cross, and the wedge is then cut again there. Bearings run counterclockwise from the view's start.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array, Point, as_point, cross_2d, length, ranges
from ..rays.geometry import Geometry
from ..rays.section import nearest_points, section

_ARC_STEP = math.radians(0.5)
_CULL_BINS = 2048
_SAME_BEARING = 1e-10


@dataclass(frozen=True)
class ViewArea:
    """`polygon` runs counterclockwise, and starts at the eye unless the view is a full circle."""

    polygon: tuple[Point, ...]
    area: float
    perimeter: float
    compactness: float  # 4π · area / perimeter², which is 1 for a disc
    shortest: float
    longest: float
    eye: Point


@dataclass(frozen=True, eq=False)
class Sector:
    eye: Array
    start: float  # counterclockwise from +X
    sweep: float
    radius: float


def view_area(geometry: Geometry, obstacles: Array, sector: Sector) -> ViewArea:
    eye, radius = sector.eye, sector.radius
    # Cut a hair above the eye, so that one which stands on the floor sees the walls and not the floor.
    lift = 1e-4 + 3e-7 * abs(eye[2])
    cos, sin = math.cos(sector.start), math.sin(sector.start)
    turn = np.array([[cos, -sin], [sin, cos]])
    rim = _rim(section(geometry, obstacles, eye + np.array([0, 0, lift]), radius) @ turn, sector.sweep, radius)
    is_full = sector.sweep >= math.tau - 1e-9
    outline = rim if is_full else np.concatenate([np.zeros((1, 2)), rim])
    outline = _simplified(outline, radius)
    following = np.roll(outline, -1, axis=0)
    area, perimeter = float(cross_2d(outline, following).sum() / 2), float(length(following - outline).sum())
    shortest = float(length(nearest_points(np.stack([rim[:-1], rim[1:]], axis=1), np.zeros(2))).min())
    polygon = np.column_stack([outline @ turn.T, np.zeros(len(outline))]) + eye
    compactness = 4 * math.pi * area / perimeter**2 if perimeter else 0.0
    longest = float(length(rim).max())
    return ViewArea(tuple(map(as_point, polygon)), area, perimeter, compactness, shortest, longest, as_point(eye))


@dataclass(frozen=True, eq=False)
class _Walls:
    """Segments as the lines normal · point = 1, between two bearings."""

    normals: Array
    first: Array
    last: Array

    def __getitem__(self, which: Array) -> "_Walls":
        return _Walls(self.normals[which], self.first[which], self.last[which])

    def nearness(self, which: Array, bearings: Array) -> Array:
        """One over the distance."""
        return np.asarray(self.normals[which, 0] * np.cos(bearings) + self.normals[which, 1] * np.sin(bearings))


def _rim(segments: Array, sweep: float, radius: float) -> Array:
    """The far end of every sight line, as two points for each wedge."""
    arc = np.linspace(0, sweep, max(math.ceil(sweep / _ARC_STEP), 1) + 1)
    walls = _walls(_within(segments, radius), sweep)
    if not len(walls.first):
        return np.asarray(radius * _directions(arc))
    walls = _unhidden(walls, sweep)
    cuts = np.concatenate([arc, walls.first, walls.last])
    for _ in range(30):
        cuts = np.sort(cuts)
        cuts = cuts[np.diff(cuts, prepend=-1) > _SAME_BEARING]
        ends = np.stack([cuts[:-1], cuts[1:]], axis=1)
        nearest, nearness = _nearest_walls(walls, ends)
        changes = np.flatnonzero(nearest[:, 0] != nearest[:, 1])
        gap = walls.normals[nearest[changes, 0]] - walls.normals[nearest[changes, 1]]
        crossings = ends[changes, 0] + (np.arctan2(gap[:, 0], -gap[:, 1]) - ends[changes, 0]) % math.pi
        is_new = (crossings > ends[changes, 0] + 1e-8) & (crossings < ends[changes, 1] - 1e-8)
        if not is_new.any():
            break
        cuts = np.concatenate([cuts, crossings[is_new]])
    return np.asarray(_directions(ends.ravel()) / np.maximum(nearness.ravel(), 1 / radius)[:, None])


def _directions(bearings: Array) -> Array:
    return np.column_stack([np.cos(bearings), np.sin(bearings)])


def _within(segments: Array, radius: float) -> Array:
    starts, spans = segments[:, 0], segments[:, 1] - segments[:, 0]
    squared = np.maximum(length(spans) ** 2, 1e-300)
    middle = -(starts * spans).sum(axis=1) / squared
    half = np.sqrt(np.maximum(radius**2 - cross_2d(starts, spans) ** 2 / squared, 0) / squared)
    shares = np.clip(np.stack([middle - half, middle + half], axis=1), 0, 1)[..., None]
    clipped = segments[:, :1] * (1 - shares) + segments[:, 1:] * shares
    return np.asarray(clipped[shares[:, 1, 0] > shares[:, 0, 0]])


def _walls(segments: Array, sweep: float) -> _Walls:
    turning = cross_2d(segments[:, 0], segments[:, 1])
    # A segment that points at the eye, or passes through it, hides nothing.
    counts = np.abs(turning) > 1e-7 * length(segments[:, 1] - segments[:, 0])
    segments, turning = segments[counts], turning[counts]
    normals = (segments[:, 1] - segments[:, 0])[:, ::-1] * (1, -1) / turning[:, None]
    bearings = np.arctan2(segments[..., 1], segments[..., 0]) % math.tau
    first, last = np.where(turning[:, None] > 0, bearings, bearings[:, ::-1]).T
    wraps = first - last > 1
    walls = _Walls(
        np.concatenate([normals, normals[wraps]]),
        np.concatenate([first, np.zeros(np.count_nonzero(wraps))]),
        np.minimum(np.concatenate([np.where(wraps, math.tau, last), last[wraps]]), sweep),
    )
    return walls[walls.last - walls.first > _SAME_BEARING]


def _unhidden(walls: _Walls, sweep: float) -> _Walls:
    """Drop the walls that are plainly behind others, which in a town is nearly all."""
    width = sweep / _CULL_BINS
    low, high = (np.minimum(bearing // width, _CULL_BINS - 1).astype(int) for bearing in (walls.first, walls.last))
    which, bins = np.repeat(np.arange(len(low)), high - low + 1), ranges(low, high - low + 1)
    sides = np.stack(
        [
            walls.nearness(which, np.clip((bins + side) * width, walls.first[which], walls.last[which]))
            for side in (0, 1)
        ]
    )
    fills = (bins > low[which]) & (bins < high[which])
    screen = np.zeros(_CULL_BINS)
    np.maximum.at(screen, bins[fills], sides.min(axis=0)[fills])
    return walls[np.unique(which[sides.max(axis=0) * (1 + width) >= screen[bins]])]


def _nearest_walls(walls: _Walls, ends: Array) -> tuple[Array, Array]:
    """At both ends of each wedge, the nearest wall that spans it (or -1), and its nearness."""
    low, high = np.searchsorted(ends.mean(axis=1), [walls.first, walls.last])
    which, wedges = np.repeat(np.arange(len(low)), high - low), ranges(low, high - low)
    nearest, best = np.full(ends.shape, -1), np.zeros(ends.shape)
    for side in (0, 1):
        nearness = walls.nearness(which, ends[wedges, side])
        np.maximum.at(best[:, side], wedges, nearness)
        # Walls that meet at this end tie there; the one that is nearer at the other end is the one in front.
        tied = np.flatnonzero(nearness >= best[wedges, side] * (1 - 1e-9))
        tied = tied[np.argsort(walls.nearness(which[tied], ends[wedges[tied], 1 - side]))]
        nearest[wedges[tied], side] = which[tied]
    return nearest, best


def _simplified(outline: Array, radius: float) -> Array:
    """Without repeated points, or points in the middle of a straight run."""
    distinct = length(outline - np.roll(outline, 1, axis=0)) > 1e-7 * min(radius, float(length(outline).max()))
    outline = outline[distinct] if distinct.any() else outline[:1]
    before, after = outline - np.roll(outline, 1, axis=0), np.roll(outline, -1, axis=0) - outline
    bends = np.abs(cross_2d(before, after)) > 1e-7 * length(before) * length(after)
    return np.asarray(outline[bends | ((before * after).sum(axis=1) <= 0) | ~outline.any(axis=1)])
