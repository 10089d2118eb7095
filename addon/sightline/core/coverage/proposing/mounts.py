"""The places where a camera can hang: beside walls or given objects, or under those, and inside nothing."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...jobs.work import Work, step
from ...numerics.arrays import Array, chunks, length, ranges, unit
from ...rays.casting import RayCaster
from ...rays.nearby import AXIS_DIRECTIONS
from ...rays.plane import UP
from ...rays.section import section
from ..open_floor import STANDING_METERS, enclosures

# All in meters.
_SPACING = 0.25  # closer places give finer plans, and take longer to try
_BRACKETS = (0.12, 0.28)  # how far a camera stands off its wall
_CLEARANCE = 0.05  # from all else
_UNDER = 0.06  # walls are cut this far below the height, so that one of just that height counts
_WALL_DROPS = (0.0, 0.25, 0.5)  # a wall is as far off at each of these under the cut, which a tree's crown is not
_PLUMB = 0.02  # by how much those distances may differ
_CORNER = 0.6  # a place this near to the next wall is in a corner, and is preferred
_LEVEL_STEP = 0.25  # floor within this of one height is cut at once
_OFF_LEVEL = 1.0  # a place whose floor is further from the expected height is over another storey
_LOW_CEILING = 0.3  # one that is lower than the height by more is a lintel, where its object is a wall too


_MOST_LEVELS = 16  # of one storey
_MOST_PLACES = 24_000
_PLACES_AT_ONCE = 2_000
_LEVEL_SAMPLES = 1500


@dataclass(frozen=True, eq=False)
class Mounts:
    eyes: Array
    sides: Array  # a number for the way that each faces, so that the two sides of a wall stay apart
    elbow_room: Array  # along its wall, which is small in a corner

    def spread(self, spacing: float) -> Array:
        """About that far apart, with the corners."""
        order = np.argsort(self.elbow_room, kind="stable")
        return np.sort(order[_one_in_each_box(self.eyes[order], self.sides[order], spacing)])

    def around(self, mount: int, radius: float, most: int, rng: np.random.Generator) -> list[int]:
        """Itself, and some of those near it."""
        near = np.flatnonzero(length(self.eyes - self.eyes[mount]) <= radius)
        return [mount, *rng.permutation(near[near != mount])[:most].tolist()]


class _Places(NamedTuple):
    eyes: Array
    outward: Array  # from what each hangs on

    def where(self, which: Array | slice) -> "_Places":
        return _Places(self.eyes[which], self.outward[which])


@dataclass(frozen=True, kw_only=True)
class MountFinder:
    """The masks are over the caster's instances."""

    caster: RayCaster
    solids: Array
    rooms: Array  # closed shapes that a camera may be in
    floor: RayCaster
    cells: Array  # the centers of the open floor's
    storeys: Array  # of each of those
    height: float  # above the floor
    reach: float  # of the cameras
    meters: float

    def on_walls(self, walls: Array) -> Work[Mounts]:
        places = yield from step(self._beside(walls, _WALL_DROPS), 0, 2)
        return (yield from step(self._free(places), 1, 2))

    def on_objects(self, objects: Array, spots: Array) -> Work[Mounts]:
        """Beside them at the height, or else under them or at their tops. `spots` are taken as they are."""
        beside = yield from step(self._beside(objects, _WALL_DROPS[:1]), 0, 2)
        holders, _ = self._cast(beside.eyes - UP * _UNDER / self.meters, -beside.outward, 2 * _BRACKETS[-1], objects)
        others = objects.copy()
        others[holders[holders >= 0]] = False
        under, overhead = self._under(objects, others)
        others[overhead] = False
        parts = [beside, under, *self._at_tops(others), _Places(spots, np.zeros_like(spots))]
        return (yield from step(self._free(_joined(parts)), 1, 2))

    def _beside(self, among: Array, drops: tuple[float, ...]) -> Work[_Places]:
        levels = list(self._levels())
        found = []
        for index, (level, samples, is_own) in enumerate(levels):
            places = self._along(among, level + self.height - _UNDER / self.meters, _MOST_PLACES // len(levels) ** 0.5)
            for part in chunks(np.ones(len(places.eyes)), _PLACES_AT_ONCE):
                some = places.where(part)
                if not is_own.all():
                    some = some.where(is_own[length(some.eyes[:, None, :2] - samples[:, :2]).argmin(axis=1)])
                found.append(self._on_face(self._over_floor(some), among, drops))
                yield (index + part.stop / len(places.eyes)) / len(levels)
        places = _joined(found)
        _, headroom = self._cast(places.eyes, UP, _UNDER + _CLEARANCE * 1.1, self.solids)
        lifts = np.minimum(headroom - _CLEARANCE * 1.1 / self.meters, _UNDER / self.meters)
        return _Places(places.eyes + UP * lifts[:, None], places.outward)

    def _levels(self) -> Iterator[tuple[float, Array, Array]]:
        """Each height of the floor, with a sample of its storey's cells and a mask of those at that height."""
        for storey in np.unique(self.storeys):
            cells = self.cells[self.storeys == storey]
            samples = cells[np.random.default_rng(0).permutation(len(cells))[:_LEVEL_SAMPLES]]
            heights = samples[:, 2]
            apart = max(_LEVEL_STEP / self.meters, np.ptp(heights) / _MOST_LEVELS)
            numbers = np.rint((heights - np.median(heights)) / apart)
            for number in np.unique(numbers):
                yield float(np.median(heights[numbers == number])), samples, numbers == number

    def _along(self, among: Array, level: float, most: float) -> _Places:
        """To both sides of all that is cut at that level, near enough to the floor."""
        low = self.cells.min(axis=0) - self.reach
        high = self.cells.max(axis=0) + self.reach
        center = np.append((low + high)[:2] / 2, level)
        cut = section(self.caster.geometry, among, center, float(length((high - low)[:2])) / 2)
        starts, ends = _clipped(cut, (high - low)[:2] / 2)
        lengths = length(ends - starts)
        brackets = np.array([*_BRACKETS, *np.negative(_BRACKETS)]) / self.meters
        spacing = max(_SPACING / self.meters, lengths.sum() * len(brackets) / most)
        counts = np.ceil(lengths / spacing).astype(int)
        segment = np.repeat(np.arange(len(counts)), counts)
        shares = (ranges(np.zeros_like(counts), counts) + 0.5) / counts[segment]
        feet = np.pad(starts[segment] + (ends - starts)[segment] * shares[:, None], ((0, 0), (0, 1))) + center
        normals = np.cross(np.pad(unit(ends - starts), ((0, 0), (0, 1))), UP)[segment]
        kept = _one_in_each_box(feet, _sides(normals), spacing / 2)
        kept = kept[:: math.ceil(len(kept) * len(brackets) / most / 2) or 1]
        offsets = normals[kept] * brackets[:, None, None]
        return _Places((feet[kept] + offsets).reshape(-1, 3), unit(offsets).reshape(-1, 3))

    def _over_floor(self, places: _Places) -> _Places:
        """Moved up or down to suit the floor that is right under them, where there is any."""
        down = np.broadcast_to(-UP, places.eyes.shape)
        everything = np.ones(len(self.floor.geometry), dtype=bool)
        _, drops = self.floor.nearest(places.eyes, down, np.full(len(down), 1e9), everything)
        lifts = np.where(np.isfinite(drops), self.height - _UNDER / self.meters - drops, 0)
        moved = _Places(places.eyes + UP * lifts[:, None], places.outward)
        return moved.where(np.abs(lifts) < _OFF_LEVEL / self.meters)

    def _on_face(self, places: _Places, among: Array, drops: tuple[float, ...]) -> _Places:
        brackets = np.array(_BRACKETS) / self.meters
        for drop in drops:
            lowered = places.eyes - UP * min(drop / self.meters, self.height / 2)
            _, gaps = self._cast(lowered, -places.outward, _BRACKETS[-1] + _PLUMB, among)
            places = places.where((np.abs(gaps[:, None] - brackets) < _PLUMB / self.meters).any(axis=1))
        return places

    def _under(self, objects: Array, only_overhead: Array) -> tuple[_Places, Array]:
        """Also the instances that they hang from."""
        if not objects.any():
            return _joined([]), np.empty(0, dtype=int)
        spacing = _SPACING / self.meters / 2
        starts = self.cells + UP * STANDING_METERS / self.meters
        low, high = self.caster.geometry.bounds(objects)
        starts = starts[((starts >= low) & (starts <= high))[:, :2].all(axis=1)]
        starts = starts[_one_in_each_box(starts, np.zeros(len(starts)), spacing)]
        starts = starts[np.random.default_rng(0).permutation(len(starts))[:_MOST_PLACES]]
        holders, rises = self._cast(starts, UP, 1e9, objects | self.solids)
        is_high = rises >= self.height - (STANDING_METERS + _LOW_CEILING) / self.meters
        hangs = np.flatnonzero(holders >= 0)
        hangs = hangs[objects[holders[hangs]] & (is_high[hangs] | only_overhead[holders[hangs]])]
        eyes = starts[hangs] + UP * (rises[hangs, None] - _BRACKETS[0] / self.meters)
        return _Places(eyes, np.broadcast_to(-UP, eyes.shape)), holders[hangs]

    def _at_tops(self, objects: Array) -> Iterator[_Places]:
        tops = self.caster.geometry.highs[:, 2] - _UNDER / self.meters
        for top in np.unique(tops[objects]):
            among = objects & (tops == top)
            yield self._on_face(self._along(among, top, _MOST_PLACES), among, _WALL_DROPS[:1])

    def _free(self, places: _Places) -> Work[Mounts]:
        is_free = np.ones(len(places.eyes), dtype=bool)
        elbow_room = np.zeros(len(places.eyes))
        for part in chunks(is_free, _PLACES_AT_ONCE):
            eyes, outward = places.where(part)
            is_free[part][self._shut_in(eyes)] = False
            is_beside = length(outward[:, :2]) > 0
            along = np.where(is_beside[:, None], np.cross(outward, UP), AXIS_DIRECTIONS[0])
            ways = (along, -along, np.cross(UP, along))
            gaps = np.array([self._cast(eyes, way, _CORNER, self.solids)[1] for way in ways])
            is_free[part] &= (gaps.min(axis=0) >= _CLEARANCE / self.meters) | ~outward.any(axis=1)
            elbow_room[part] = gaps[:2].min(axis=0)
            yield part.stop / len(is_free)
        return Mounts(places.eyes[is_free], _sides(places.outward[is_free]), elbow_room[is_free])

    def _shut_in(self, eyes: Array) -> Array:
        """The indices of those in a wall or a solid. What is open at the top is a yard, as its floor is open too."""
        around = enclosures(eyes, self.caster, self.solids, self.meters)
        over = self.caster.crossings_from_within(eyes, np.broadcast_to(UP, eyes.shape), self.solids)
        count = len(self.solids)
        has_lid = np.isin(around.points * count + around.instances, over.rays * count + over.instances)
        return np.asarray(around.points[around.is_narrow | (has_lid & ~self.rooms[around.instances])])

    def _cast(self, starts: Array, directions: Array, meters: float, among: Array) -> tuple[Array, Array]:
        limits = np.full(len(starts), meters / self.meters)
        return self.caster.nearest(starts, np.broadcast_to(directions, starts.shape), limits, among)


def _joined(parts: list[_Places]) -> _Places:
    none = _Places(np.empty((0, 3)), np.empty((0, 3)))
    return _Places(*(np.concatenate(field) for field in zip(none, *parts)))


def _clipped(segments: Array, half: Array) -> tuple[Array, Array]:
    """The starts and ends of their parts within a box about zero (Liang and Barsky)."""
    starts = segments[:, 0]
    offsets = segments[:, 1] - starts
    shares = (np.array([-half, half])[:, None] - starts) / np.where(offsets == 0, 1e-30, offsets)
    enter = shares.min(axis=0).max(axis=1, initial=0)[:, None]
    leave = shares.max(axis=0).min(axis=1, initial=1)[:, None]
    is_kept = (enter < leave)[:, 0] & offsets.any(axis=1)
    return (starts + offsets * enter)[is_kept], (starts + offsets * leave)[is_kept]


def _sides(outward: Array) -> Array:
    return np.asarray(np.rint(np.arctan2(outward[:, 0], outward[:, 1]) * (4 / math.tau) + 0.1) % 4)


def _one_in_each_box(points: Array, kinds: Array, size: float) -> Array:
    """The first of each kind."""
    keys = np.column_stack([np.floor((points - points.min(axis=0, initial=np.inf)) / size + 0.01), kinds]).astype(int)
    boxes = np.ravel_multi_index(tuple(keys.T), keys.max(axis=0, initial=0) + 1)
    return np.asarray(np.unique(boxes, return_index=True)[1])
