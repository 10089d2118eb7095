"""Plans for one sample of a floor's points: first among mounts a meter apart, and then around the ones it chose."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ...camera.lenses import Equirectangular
from ...camera.model import Camera
from ...jobs.work import Work, between, finish, step
from ...numerics.arrays import Array, length, translation
from ...rays.casting import NO_INSTANCE
from ...visibility.occluders import Occluders
from .aims import Aim, Aiming, Bearings
from .annealing import Layout
from .choices import Choices
from .mounts import Mounts

_SPACING_METERS = 1.0  # of the mounts that are tried first, unless there are too many
_MOST_MOUNTS = 1500
_MOST_BEARINGS = 1_200_000  # of all those mounts; each takes about 100 bytes
_TRIAL_MOUNTS = 12  # that the tilts are chosen on
_TILTS = 2
_NEIGHBORS = 10  # of a chosen mount, that are tried in a round
_FINER_PANS = 3
_TILT_NUDGES = ((0, -3, 3), (0, -1, 1), (0, -2, 2))  # in steps, for each round
# Warmer escapes a poor layout more often, and needs more steps to settle.
_TEMPERATURES = (0.09, 0.008)
_ROUND_TEMPERATURES = (0.004, 0.0005)
_STEPS_PER_CAMERA = 120
_ROUND_STEPS_PER_CAMERA = 6
_FEWEST_STEPS = 1000  # with fewer, a small plan often stays in its second-best layout
_MOST_STEPS = 3000
_ALL_AROUND = Equirectangular((1, 1), (math.pi, math.pi / 2))


@dataclass(frozen=True, kw_only=True)
class Problem:
    """Where cameras may hang, what they are like, and what is in their way."""

    mounts: Mounts
    aiming: Aiming
    occluders: Occluders
    meters: float  # the length of a unit
    rng: np.random.Generator


class Planner:
    """It starts with `survey`. Lines of sight to the `points` stop at their `ends`."""

    choices: Choices

    def __init__(self, problem: Problem, points: Array, ends: Array) -> None:
        self._problem = problem
        self._points = points
        self._ends = ends
        self._bearings: dict[int, Bearings] = {}
        self.is_near = np.zeros(len(points), dtype=bool)  # enough to a mount, be it hidden or not

    def survey(self, besides: Iterable[int] = ()) -> Work[bool]:
        """False if no mount shows any point. It leaves out the mounts `besides`, unless there are no others."""
        problem = self._problem
        self._spacing = _SPACING_METERS / problem.meters
        spread = problem.rng.permutation(problem.mounts.spread(self._spacing))
        yield from between(0, 0.1, self._look_from(spread[: 2 * _TRIAL_MOUNTS].tolist()))
        points_per_mount = sum(len(bearings.points) for bearings in self._bearings.values()) / len(self._bearings)
        while len(spread) > min(_MOST_MOUNTS, _MOST_BEARINGS / max(points_per_mount, 1)):
            self._spacing *= 1.25
            spread = problem.rng.permutation(problem.mounts.spread(self._spacing))
        yield from between(0.1, 1, self._look_from(spread.tolist()))
        useful = [mount for mount in spread.tolist() if len(self._bearings[mount].points)]
        if not useful:
            return False
        taken = set(besides)
        useful = [mount for mount in useful if mount not in taken] or useful
        tilts = self._best_tilts(useful[:_TRIAL_MOUNTS])
        self.choices = self._choices([(mount, tilt) for mount in useful for tilt in tilts], problem.aiming.pans)
        return bool(self.choices.can_show.any())

    def layout(self, aims: Iterable[Aim] = ()) -> Layout:
        return Layout(self.choices, aims)

    def meet(self, aims: Sequence[Aim]) -> None:
        """Readies it for aims that another planner chose."""
        finish(self._look_from([aim.mount for aim in aims]))

    def improve(self, aims: Sequence[Aim], enough: float = math.inf) -> Work[list[Aim]]:
        """As many aims, that show as many points or more. It may stop once they show `enough`."""
        problem = self._problem
        steps = int(np.clip(_STEPS_PER_CAMERA * len(aims), _FEWEST_STEPS, _MOST_STEPS))
        temperatures = np.geomspace(*_TEMPERATURES, steps)
        best = yield from between(0, 0.6, self.layout(aims).anneal(temperatures, problem.rng, enough))
        for index, nudges in enumerate(_TILT_NUDGES):
            if not best or self.layout(best).score >= enough:
                break
            best = yield from between(0.6, 1, step(self._refine(best, nudges), index, len(_TILT_NUDGES)))
        return best

    def _refine(self, aims: Sequence[Aim], nudges: Sequence[int]) -> Work[list[Aim]]:
        problem = self._problem
        aiming = problem.aiming
        rows = {
            (mount, aiming.tilt_steps((aim.tilt + nudge) * aiming.tilt_step))
            for aim in aims
            for mount in problem.mounts.around(aim.mount, 0.8 * self._spacing, _NEIGHBORS, problem.rng)
            for nudge in ((0,) if aiming.keeps_tilt else nudges)
        }
        yield from between(0, 0.5, self._look_from(sorted({mount for mount, _ in rows})))
        layout = Layout(self._choices(sorted(rows), aiming.pans * _FINER_PANS), aims)
        temperatures = np.geomspace(*_ROUND_TEMPERATURES, min(_ROUND_STEPS_PER_CAMERA * len(aims), _MOST_STEPS // 5))
        return (yield from between(0.5, 1, layout.anneal(temperatures, problem.rng)))

    def _best_tilts(self, mounts: Sequence[int]) -> list[int]:
        """Of those that put far ground at the top of the picture, or any ground in its middle."""
        aiming = self._problem.aiming
        if aiming.keeps_tilt:
            return [aiming.own_tilt]
        dips = np.concatenate([self._bearings[mount].dips for mount in mounts])
        far, *nearer = np.quantile(dips * np.abs(dips), (0, 0.1, 0.3, 0.6, 0.9)).tolist()
        angles = [*(aiming.top + angle for angle in (far, *nearer[:3])), *nearer, math.pi / 2]
        tilts = sorted({aiming.tilt_steps(angle) for angle in angles})
        trial = self._choices([(mount, tilt) for tilt in tilts for mount in mounts], aiming.pans)
        gains = trial.gains(np.ones(len(self._points), dtype=bool)).reshape(len(tilts), -1)
        chosen: list[int] = []
        for _ in range(_TILTS):
            chosen.append(int(np.maximum(gains, gains[chosen].max(axis=0, initial=0)).sum(axis=1).argmax()))
        return [tilts[index] for index in sorted(set(chosen))]

    def _choices(self, rows: Sequence[tuple[int, int]], pans: int) -> Choices:
        return Choices(rows, pans, aiming=self._problem.aiming, bearings=self._bearings, points=len(self._points))

    def _look_from(self, mounts: Sequence[int]) -> Work[None]:
        for index, mount in enumerate(mounts):
            if mount not in self._bearings:
                self._bearings[mount] = yield from step(self._in_sight(mount), index, len(mounts))

    def _in_sight(self, mount: int) -> Work[Bearings]:
        problem = self._problem
        eye = problem.mounts.eyes[mount]
        offsets = self._points - eye
        near = np.flatnonzero(length(offsets) < problem.aiming.reach)
        self.is_near[near] = True
        view = Camera(translation(eye), _ALL_AROUND, (1, 1))
        blockers = yield from problem.occluders.blockers(view, self._ends[near], problem.occluders.among)
        seen = near[blockers == NO_INSTANCE]
        return Bearings.of(seen, offsets[seen])
