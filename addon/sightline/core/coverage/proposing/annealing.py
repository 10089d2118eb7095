"""Chooses aims that together show the most points: greedily, and then by simulated annealing.

A step takes one camera down and hangs it anywhere again, at a place drawn by how much it adds there (Gibbs sampling).
"""

import math
from collections.abc import Iterable

import numpy as np

from ...jobs.work import Work
from ...numerics.arrays import Array
from .aims import Aim
from .choices import Choices


class Layout:
    """Some aims, and how many of them show each point."""

    def __init__(self, choices: Choices, aims: Iterable[Aim] = ()) -> None:
        self._choices = choices
        self.aims: list[Aim] = []
        self._shown: list[Array] = []
        self.counts = np.zeros(len(choices.can_show), dtype=np.int16)
        for aim in aims:
            self._add(aim)

    @property
    def score(self) -> int:
        return int(np.count_nonzero(self.counts))

    def add_best(self) -> bool:
        """False, and nothing added, if no aim would show more."""
        gains = self._choices.gains(self.counts == 0)
        before = self.score
        self._add(self._choices.best_aim(int(gains.max(axis=1).argmax()), gains))
        if self.score == before:
            self.remove(-1)
        return self.score > before

    def alone_counts(self) -> list[int]:
        """How many points each aim is the only one to show."""
        return [int(np.count_nonzero(self.counts[shown] == 1)) for shown in self._shown]

    def remove(self, index: int) -> None:
        self.aims.pop(index)
        self.counts[self._shown.pop(index)] -= 1

    def anneal(self, temperatures: Array, rng: np.random.Generator, enough: float = math.inf) -> Work[list[Aim]]:
        """The best that it passes. There is a step for each temperature, which is a share of what one camera shows."""
        best = list(self.aims)
        best_score = self.score
        enough = min(enough, np.count_nonzero(self._choices.can_show))
        for index, temperature in enumerate(temperatures.tolist()):
            if best_score >= enough or not self.aims:
                break
            self.remove(int(rng.integers(max(len(self.aims) // 2, 1))))  # of those that have stood longest
            gains = self._choices.gains(self.counts == 0)
            noise = rng.gumbel(size=len(gains)) * (temperature * best_score / len(best))
            self._add(self._choices.best_aim(int((gains.max(axis=1) + noise).argmax()), gains))
            if self.score >= best_score:
                best = list(self.aims)
                best_score = self.score
            yield index / len(temperatures)
        return best

    def _add(self, aim: Aim) -> None:
        self.aims.append(aim)
        self._shown.append(self._choices.shown(aim))
        self.counts[self._shown[-1]] += 1
