"""What stands between eyes and many points: a depth image from each eye, and rays only where that is in doubt.

Plain instances are drawn as they are. One that has holes, or too many triangles for its size, is drawn as its box.
The lines that cross such a box are cast as rays, unless they are so many that drawing its triangles is quicker.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..camera.lenses import Orthographic
from ..camera.model import Camera
from ..jobs.threads import in_threads
from ..jobs.work import Work, between, step
from ..numerics.arrays import Array, length, unit
from ..rays.box_tree import BOX_SLACK
from ..rays.casting import NO_INSTANCE, STOP_SHORT, RayCaster
from ..rays.sight_grid import SightGrid
from ..rays.soups import Soup, box_soups, soups_of
from .cone import View
from .depth_buffer import DepthBuffer

_TRIANGLES_PER_LINE = 0.4  # that are drawn for every eye: with more, it is quicker to try their boxes first
TRIANGLES_PER_RAY = 20  # that are drawn in the time of one ray
_FEWEST_TRIANGLES = 20_000  # that are drawn for any number of lines
_MOST_TRIANGLES = 6_000_000  # each takes 30 bytes
_LINES_AT_ONCE = 300_000  # more draws the triangles fewer times, and holds up the interface for longer
_RAYS_AT_ONCE = 10_000
_FEWEST_LINES_FOR_TWO_PASSES = 10_000


class FirstHits(NamedTuple):
    instances: Array  # NO_INSTANCE where a line is clear
    shares: Array  # of the line that lies before the hit, or else infinity


class _Lines(NamedTuple):
    eye: Array
    starts: Array
    ends: Array
    near_shares: Array  # of the way from the eye, that lies before the start

    def only(self, which: Array) -> "_Lines":
        return _Lines(self.eye, self.starts[which], self.ends[which], self.near_shares[which])


class Occluders:
    """The instances under the mask `among`, made ready for about that many `lines` from each eye."""

    def __init__(self, caster: RayCaster, among: Array, lines: int, per_line: float = _TRIANGLES_PER_LINE) -> None:
        geometry = caster.geometry
        self.caster = caster
        self.among = among
        self._is_plain = np.array([shape.cutout is None for shape in geometry.shapes], dtype=bool)[geometry.shape_of]
        plain = np.flatnonzero(among & self._is_plain)
        crowding = geometry.triangle_counts[plain] / length(geometry.reaches[plain]).clip(1e-9) ** 2
        plain = plain[np.argsort(crowding, kind="stable")]
        budget = np.clip(per_line * lines, _FEWEST_TRIANGLES, _MOST_TRIANGLES)
        plain = plain[geometry.triangle_counts[plain] <= budget]
        self._drawn = plain[np.cumsum(geometry.triangle_counts[plain]) <= budget]
        self._is_bulky = np.cumsum(geometry.triangle_counts[self._drawn]) <= _FEWEST_TRIANGLES
        self.is_boxed = among.copy()
        self.is_boxed[self._drawn] = False

    @cached_property
    def soups(self) -> list[Soup]:
        """Of all that is not boxed."""
        return [*self._bulky, *self._finer]

    @cached_property
    def _bulky(self) -> list[Soup]:
        return soups_of(self.caster.geometry, self._drawn[self._is_bulky])

    @cached_property
    def _finer(self) -> list[Soup]:
        return soups_of(self.caster.geometry, self._drawn[~self._is_bulky])

    @cached_property
    def _boxes(self) -> list[Soup]:
        boxed = np.flatnonzero(self.is_boxed)
        return box_soups(self.caster.geometry, boxed, BOX_SLACK * length(self.caster.geometry.halves[boxed]))

    def first_hits(self, view: View, ends: Array, among: Array) -> Work[FirstHits]:
        """On the lines of sight to points in view. `among` may leave out more."""
        return self._hits(view, ends, among & self.among, any_will_do=False)

    def blockers(self, view: View, ends: Array, among: Array) -> Work[Array]:
        """The same, but an instance on each line that need not be the first, which is quicker."""
        found = yield from self._hits(view, ends, among & self.among, any_will_do=True)
        return found.instances

    def _hits(self, view: View, ends: Array, among: Array, *, any_will_do: bool) -> Work[FirstHits]:
        found = FirstHits(np.full(len(ends), NO_INSTANCE), np.full(len(ends), np.inf))
        has_eye = not (isinstance(view, Camera) and isinstance(view.lens, Orthographic))
        for first in range(0, len(ends), _LINES_AT_ONCE):
            part = slice(first, min(first + _LINES_AT_ONCE, len(ends)))
            starts = view.sight_starts(ends[part])
            into = FirstHits(found.instances[part], found.shares[part])
            if has_eye:
                near_shares = length(starts - view.eye) / length(ends[part] - view.eye).clip(1e-300)
                lines = _Lines(view.eye, starts, ends[part], near_shares)
                tracing = self._draw_and_cast(lines, among, into, any_will_do)
            else:
                tracing = self._cast(np.arange(len(starts)), starts, ends[part], among, into)
            yield from between(part.start / len(ends), part.stop / len(ends), tracing)
        return found

    def _draw_and_cast(self, lines: _Lines, among: Array, into: FirstHits, any_will_do: bool) -> Work[None]:
        left = np.arange(len(lines.ends))
        passes = self._passes(lines) if any_will_do else [self.soups]
        for index, soups in enumerate(passes):
            yield from step(_draw(lines, left, soups, among, into), index, len(passes) + 1)
            if any_will_do:
                left = left[into.instances[left] == NO_INSTANCE]
        if (among & self.is_boxed).any() and len(left):
            yield from step(self._trace_boxed(lines, left, among & self.is_boxed, into), len(passes), len(passes) + 1)

    def _passes(self, lines: _Lines) -> list[list[Soup]]:
        """The front of what is bulky blocks most lines, and leaves few for all the rest."""
        if len(lines.ends) < _FEWEST_LINES_FOR_TWO_PASSES:
            return [self.soups]
        sides = [(soup, soup.faces(lines.eye)) for soup in self._bulky]
        fronts = [soup.only(part) for soup, is_front in sides for part in np.array_split(np.flatnonzero(is_front), 4)]
        return [fronts, [*(soup.only(np.flatnonzero(~is_front)) for soup, is_front in sides), *self._finer]]

    def _trace_boxed(self, lines: _Lines, left: Array, boxed: Array, into: FirstHits) -> Work[None]:
        geometry = self.caster.geometry
        crossing, instances = self._box_crossings(lines.only(left), into.shares[left], boxed)
        is_around_eye = boxed & (np.abs(geometry.middles - lines.eye) <= geometry.reaches).all(axis=1)
        crossed = np.where(is_around_eye, len(left), np.bincount(instances, minlength=len(boxed)) / 2)  # in and out
        is_drawn = self._is_plain & (geometry.triangle_counts < TRIANGLES_PER_RAY * crossed)
        is_drawn &= np.cumsum(geometry.triangle_counts * is_drawn) <= _MOST_TRIANGLES

        def in_doubt(which: Array) -> Array:
            return left if (which & is_around_eye).any() else left[np.unique(crossing[which[instances]])]

        soups = soups_of(geometry, np.flatnonzero(is_drawn))
        yield from between(0, 0.4, _draw(lines, in_doubt(is_drawn), soups, boxed, into))
        is_cast = boxed & ~is_drawn
        yield from between(0.4, 1, self._cast(in_doubt(is_cast), lines.starts, lines.ends, is_cast, into))

    def _box_crossings(self, lines: _Lines, shares: Array, boxed: Array) -> tuple[Array, Array]:
        """The pairs of a line and an instance, for each side of a box that it crosses before its share."""
        grid = SightGrid(lines.eye, lines.ends)
        limits = shares + lines.near_shares
        none = np.empty(0, dtype=int)
        found = [
            hits.where(hits.depths < limits[hits.starts]) for soup in self._boxes for hits in grid.hits(soup, boxed)
        ]
        return (
            np.concatenate([none, *(hits.starts for hits in found)]),
            np.concatenate([none, *(hits.owners for hits in found)]),
        )

    def _cast(self, lines: Array, starts: Array, ends: Array, among: Array, into: FirstHits) -> Work[None]:
        for first in range(0, len(lines), _RAYS_AT_ONCE):
            part = lines[first : first + _RAYS_AT_ONCE]
            offsets = ends[part] - starts[part]
            lengths = length(offsets)
            limits = lengths * np.minimum(into.shares[part], 1 - STOP_SHORT)
            instances, distances = self.caster.nearest(starts[part], unit(offsets), limits, among)
            is_hit = instances != NO_INSTANCE
            into.instances[part[is_hit]] = instances[is_hit]
            into.shares[part[is_hit]] = distances[is_hit] / lengths[is_hit]
            yield first / len(lines)


def _draw(all_lines: _Lines, which: Array, soups: list[Soup], among: Array, into: FirstHits) -> Work[None]:
    if not len(which) or not soups:
        return
    lines = all_lines if len(which) == len(all_lines.ends) else all_lines.only(which)
    grid = SightGrid(lines.eye, lines.ends)
    buffer = DepthBuffer((len(lines.ends),), len(among))

    def draw(soup: Soup) -> None:
        for hits in grid.hits(soup, among):
            near_shares = lines.near_shares[hits.starts]
            shares = (hits.depths - near_shares) / (1 - near_shares).clip(1e-300)
            buffer.draw(hits._replace(depths=shares).where((shares >= 0) & (shares < 1 - STOP_SHORT)))

    yield from in_threads(draw, soups)
    nearer = np.flatnonzero(buffer.depths < into.shares[which])
    into.instances[which[nearer]] = buffer.instances()[nearer]
    into.shares[which[nearer]] = buffer.depths[nearer]
