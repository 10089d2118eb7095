"""What stands between eyes and many points: a depth image from each eye, and rays only where that is in doubt.

Plain instances are drawn as they are. One that has holes, or too many triangles for its size, is drawn as its box,
and the lines that cross such a box are cast as rays.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..camera.lenses import Orthographic
from ..camera.model import Camera
from ..jobs.threads import in_threads
from ..jobs.work import Work, between
from ..numerics.arrays import Array, length, unit
from ..rays.box_tree import BOX_SLACK
from ..rays.casting import NO_INSTANCE, STOP_SHORT, RayCaster
from ..rays.sight_grid import SightGrid
from ..rays.soups import Soup, box_soups, soups_of
from .cone import View
from .depth_buffer import DepthBuffer

_TRIANGLES_PER_LINE = 20  # that are drawn at most: with more, rays are quicker
_FEWEST_TRIANGLES = 20_000  # that are drawn for any number of lines
_MOST_TRIANGLES = 6_000_000  # each takes 30 bytes
_LINES_AT_ONCE = 300_000  # more draws the triangles fewer times, and holds up the interface for longer
_RAYS_AT_ONCE = 10_000


class FirstHits(NamedTuple):
    instances: Array  # NO_INSTANCE where a line is clear
    shares: Array  # of the line that lies before the hit, or else infinity


class Occluders:
    """The instances under the mask `among`, made ready for about that many `lines` from each eye."""

    def __init__(self, caster: RayCaster, among: Array, lines: int) -> None:
        geometry = caster.geometry
        self.caster = caster
        self.among = among
        has_holes = np.array([shape.cutout is not None for shape in geometry.shapes], dtype=bool)[geometry.shape_of]
        plain = np.flatnonzero(among & ~has_holes)
        crowding = geometry.triangle_counts[plain] / length(geometry.reaches[plain]).clip(1e-9) ** 2
        plain = plain[np.argsort(crowding, kind="stable")]
        budget = np.clip(_TRIANGLES_PER_LINE * lines, _FEWEST_TRIANGLES, _MOST_TRIANGLES)
        plain = plain[geometry.triangle_counts[plain] <= budget]
        self._drawn = plain[np.cumsum(geometry.triangle_counts[plain]) <= budget]
        self.is_boxed = among.copy()
        self.is_boxed[self._drawn] = False

    @cached_property
    def soups(self) -> list[Soup]:
        """Of all that is not boxed."""
        return soups_of(self.caster.geometry, self._drawn)

    @cached_property
    def _boxes(self) -> list[Soup]:
        boxed = np.flatnonzero(self.is_boxed)
        return box_soups(self.caster.geometry, boxed, BOX_SLACK * length(self.caster.geometry.halves[boxed]))

    def first_hits(self, view: View, ends: Array, among: Array) -> Work[FirstHits]:
        """On the lines of sight to points in view. `among` may leave out more."""
        found = FirstHits(np.full(len(ends), NO_INSTANCE), np.full(len(ends), np.inf))
        has_eye = not (isinstance(view, Camera) and isinstance(view.lens, Orthographic))
        for first in range(0, len(ends), _LINES_AT_ONCE):
            part = slice(first, min(first + _LINES_AT_ONCE, len(ends)))
            starts = view.sight_starts(ends[part])
            into = FirstHits(found.instances[part], found.shares[part])
            if has_eye:
                tracing = self._draw_and_cast(view.eye, starts, ends[part], among & self.among, into)
            else:
                tracing = self._cast(np.arange(len(starts)), starts, ends[part], among & self.among, into)
            yield from between(part.start / len(ends), part.stop / len(ends), tracing)
        return found

    def _draw_and_cast(self, eye: Array, starts: Array, ends: Array, among: Array, into: FirstHits) -> Work[None]:
        grid = SightGrid(eye, ends)
        near_shares = length(starts - eye) / length(ends - eye).clip(1e-300)
        buffer = DepthBuffer((len(ends),), len(among))

        def draw(soup: Soup) -> None:
            for hits in grid.hits(soup, among):
                shares = (hits.depths - near_shares[hits.starts]) / (1 - near_shares[hits.starts]).clip(1e-300)
                buffer.draw(hits._replace(depths=shares).where((shares >= 0) & (shares < 1 - STOP_SHORT)))

        yield from between(0, 0.7, in_threads(draw, self.soups))
        into.instances[:] = buffer.instances()
        into.shares[:] = buffer.depths

        boxed = among & self.is_boxed
        if boxed.any():
            geometry = self.caster.geometry
            is_eye_in_box = (np.abs(geometry.middles - eye) <= geometry.reaches)[boxed].all(axis=1).any()
            is_in_doubt = np.full(len(ends), is_eye_in_box)
            for soup in () if is_eye_in_box else self._boxes:
                for hits in grid.hits(soup, boxed):
                    is_in_doubt[hits.starts[hits.depths < into.shares[hits.starts] + near_shares[hits.starts]]] = True
            yield from between(0.7, 1, self._cast(np.flatnonzero(is_in_doubt), starts, ends, boxed, into))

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
