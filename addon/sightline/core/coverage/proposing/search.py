"""The most floor for a number of cameras, or the fewest cameras for a share. Answers count on every cell."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...camera.model import Camera
from ...jobs import limits
from ...jobs.work import Result, Work, between, finish
from ...numerics.arrays import Array, length
from ...rays.casting import NO_INSTANCE
from .aims import Aim
from .planner import Planner, Problem

# More samples fit the plan to the floor and less to the samples, and take longer.
_SAMPLES_PER_CAMERA = 400
_FEWEST_SAMPLES = 3000
_MOST_SAMPLES = 40_000
_FILLED_SHARE = 0.3  # of the sector that a camera could reach, about this much is floor that no other has
_R2 = np.array([0.7548776662, 0.5698402910])  # Roberts' low-discrepancy sequence, which dithers a grid evenly
_SAMPLING_ERROR = 0.004
_SLIVERS = 0.002  # of the floor: where a share is out of reach, no camera is spent on less
_MOP_UPS = 3


class Wanted(NamedTuple):
    """The cells that are still to be seen."""

    points: Array
    ends: Array  # of the lines of sight to them
    indices: Array  # their columns and rows
    cell_area: float

    def where(self, which: Array) -> "Wanted":
        return Wanted(self.points[which], self.ends[which], self.indices[which], self.cell_area)


class Shortfall(NamedTuple):
    """Numbers of wanted cells."""

    too_far: float
    hidden: float


class Search:
    def __init__(self, problem: Problem, wanted: Wanted, density: float) -> None:
        self._problem = problem
        self._wanted = wanted
        self._density = density
        self._shown: dict[Aim, Array] = {}
        self.cells = len(wanted.points)
        self.shortfall = Shortfall(0, 0)

    def camera(self, aim: Aim) -> Camera:
        aiming = self._problem.aiming
        return aiming.camera(self._problem.mounts.eyes[aim.mount], aim.tilt * aiming.tilt_step, aim.pan)

    def counts(self, aims: Sequence[Aim]) -> Array:
        """How many of them show each cell."""
        counts = np.zeros(self.cells, dtype=int)
        for aim in aims:
            if aim not in self._shown:
                self._shown[aim] = self._cells_shown(self.camera(aim))
            counts[self._shown[aim]] += 1
        return counts

    def most(self, count: int) -> Work[list[Aim]]:
        """Fewer than `count` if more would show nothing new."""
        planner = self._planner(np.ones(self.cells, dtype=bool), cameras=count)
        if planner is None or not (yield from between(0, 0.3, self._survey(planner))):
            return []
        layout = planner.layout()
        while len(layout.aims) < count and layout.add_best():
            yield 0.3
        aims = yield from between(0.3, 0.95, planner.improve(layout.aims))
        return (yield from between(0.95, 1, self._mop_up(aims, math.inf, count)))

    def second_views(self, aims: Sequence[Aim], count: int) -> Work[list[Aim]]:
        """More aims, up to `count` in all, on the cells that the fewest show."""
        aims = list(aims)
        for least in range(2, count + 1):
            if len(aims) >= count:
                break
            planner = self._planner(self.counts(aims) < least, cameras=count - len(aims))
            if planner is not None and (yield from _quietly(planner.survey([aim.mount for aim in aims]))):
                layout = planner.layout()
                while len(aims) + len(layout.aims) < count and layout.add_best():
                    yield 0
                aims += layout.aims
        return aims

    def fewest(self, needed: int, floor_cells: int) -> Work[list[Aim]]:
        """That show `needed` cells, or else all that they can but for slivers of the whole floor."""
        if needed <= 0:
            return []
        planner = self._planner(np.ones(self.cells, dtype=bool))
        if planner is None or not (yield from between(0, 0.2, self._survey(planner))):
            return []
        layout = planner.layout()
        per_cell = len(layout.counts) / self.cells
        while len(layout.aims) < limits.PROPOSED_CAMERAS and layout.add_best():
            if layout.score >= needed * per_cell and self._score(layout.aims) >= needed:
                break
            yield 0.2
        best = yield from between(0.2, 0.25, self._mop_up(layout.aims, needed, limits.PROPOSED_CAMERAS))
        if self._score(best) < needed:
            needed = max(math.ceil(self._score(best) - _SLIVERS * floor_cells), 1)

        enough = needed * per_cell + _SAMPLING_ERROR * len(layout.counts)
        return (yield from self._with_fewer(planner, best, layout.aims, needed=needed, enough=enough))

    def _with_fewer(
        self, planner: Planner, best: list[Aim], trying: list[Aim], *, needed: int, enough: float
    ) -> Work[list[Aim]]:
        """Takes down the aim that is missed least and moves the rest, for as long as they still show `needed` cells.

        `trying` are aims that the planner knows, and `enough` is a number of its samples.
        """
        for attempt in itertools.count():
            best = self._without_spares(best, needed)
            layout = planner.layout(trying)
            while len(layout.aims) >= len(best):
                layout.remove(int(np.argmin(layout.alone_counts())))
            if not layout.aims:
                break
            # The number of attempts is not known, so each takes a share of the progress that is left.
            start, middle, end = (1 - 0.75 * 0.7 ** (attempt + part) for part in (0, 0.9, 1))
            trying = yield from between(start, middle, planner.improve(layout.aims, enough))
            trying = yield from between(middle, end, self._mend(trying, needed))
            if self._score(trying) < needed:
                break
            planner.meet(trying)
            best = trying = self._without_spares(trying, needed)
        return best

    def _survey(self, planner: Planner) -> Work[bool]:
        shows_any = yield from planner.survey()
        can_show = planner.choices.can_show if shows_any else np.zeros_like(planner.is_near)
        is_hidden = planner.is_near & ~can_show
        self.shortfall = Shortfall(self.cells * np.mean(~planner.is_near), self.cells * np.mean(is_hidden))
        return shows_any

    def _mop_up(self, aims: Sequence[Aim], needed: float, most: int) -> Work[list[Aim]]:
        """More aims, for the cells between the samples."""
        aims = list(aims)
        for _ in range(_MOP_UPS):
            if len(aims) >= most or self._score(aims) >= needed:
                break
            planner = self._planner(self.counts(aims) == 0)
            if planner is None or not (yield from _quietly(planner.survey())):
                break
            layout = planner.layout()
            before = self._score(aims)
            while len(aims) < most and self._score(aims) < needed and layout.add_best():
                if self._score([*aims, layout.aims[-1]]) > self._score(aims):
                    aims.append(layout.aims[-1])
                yield 0
            if self._score(aims) - before < _SLIVERS * before and needed - self._score(aims) > _SLIVERS * before:
                break
        return aims

    def _mend(self, aims: list[Aim], needed: int) -> Work[list[Aim]]:
        """Where nearly all is shown, the cells that the samples missed join them, and the same aims are moved."""
        missed = np.zeros(self.cells, dtype=bool)
        for _ in range(_MOP_UPS):
            missed |= self.counts(aims) == 0
            if self._score(aims) >= needed or missed.mean() > _SAMPLING_ERROR:
                break
            planner = self._planner(np.ones_like(missed), cameras=len(aims), also=missed)
            if planner is not None and (yield from _quietly(planner.survey())):
                planner.meet(aims)
                aims = yield from _quietly(planner.improve(aims))
        return aims

    def _without_spares(self, aims: Sequence[Aim], needed: int) -> list[Aim]:
        aims = list(aims)
        while True:
            counts = self.counts(aims)
            alone = [np.count_nonzero(counts[self._shown[aim]] == 1) for aim in aims]
            if np.count_nonzero(counts) - min(alone) < needed:
                return aims
            del aims[int(np.argmin(alone))]

    def _score(self, aims: Sequence[Aim]) -> int:
        return int(np.count_nonzero(self.counts(aims)))

    def _planner(self, which: Array, *, cameras: int = 0, also: Array | None = None) -> Planner | None:
        """For a sample of the cells under a mask, unless it has none, and for all those under `also`."""
        wanted = self._wanted
        aiming = self._problem.aiming
        cells = np.flatnonzero(which)
        if not len(cells):
            return None
        sector = aiming.width / 2 * aiming.reach**2
        expected = max(cameras, len(cells) * wanted.cell_area / (_FILLED_SHARE * sector))
        samples = np.clip(_SAMPLES_PER_CAMERA * expected, _FEWEST_SAMPLES, _MOST_SAMPLES)
        dither = (wanted.indices[cells] @ _R2 + self._problem.rng.random()) % 1
        cells = cells[dither < samples / len(cells)]
        if also is not None:
            cells = np.union1d(cells, np.flatnonzero(also))
        return Planner(self._problem, wanted.points[cells], wanted.ends[cells])

    def _cells_shown(self, camera: Camera) -> Array:
        wanted = self._wanted
        occluders = self._problem.occluders
        cells = np.flatnonzero(length(wanted.points - camera.eye) <= self._problem.aiming.reach * 1.01)
        cells = cells[camera.in_view(wanted.points[cells]) & camera.in_range(wanted.points[cells])]
        cells = cells[camera.density(wanted.points[cells]) >= self._density]
        blockers = finish(occluders.blockers(camera, wanted.ends[cells], occluders.among))
        return np.asarray(cells[blockers == NO_INSTANCE])


def _quietly(work: Work[Result]) -> Work[Result]:
    """With its pauses, and without its progress."""
    return between(0, 1e-9, work)
