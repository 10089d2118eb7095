"""Which instances are looked for, and which of them count as one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..numerics.arrays import Array


@dataclass(frozen=True, eq=False)
class Targets:
    """A target is one instance or a group of them, and goes by one of those, its leader."""

    is_part: Array  # of a target, for each instance
    leader_of: Array  # for each instance; one that is in no group leads itself

    @classmethod
    def separate(cls, is_target: Array) -> "Targets":
        return cls(is_target, np.arange(len(is_target)))

    @cached_property
    def leaders(self) -> Array:
        return np.flatnonzero(self.is_part & (self.leader_of == np.arange(len(self.leader_of))))

    @property
    def has_groups(self) -> bool:
        return len(self.leaders) < np.count_nonzero(self.is_part)

    def parts_of(self, leader: int) -> list[int]:
        return list(np.flatnonzero(self.is_part & (self.leader_of == leader)).tolist())

    def numbers_of(self, parts: Array) -> Array:
        """The place among the leaders of each part's target."""
        return np.searchsorted(self.leaders, self.leader_of[parts])

    def any(self, holds: Array) -> Array:
        """From a mask over the instances to one over the leaders among them: whether it holds for any part."""
        return np.bincount(self.leader_of[holds & self.is_part], minlength=len(holds)) > 0

    def bounds(self, low: Array, high: Array) -> tuple[Array, Array]:
        """The instances' boxes, with each leader's widened to hold its group."""
        low = low.copy()
        high = high.copy()
        followers = np.flatnonzero(self.leader_of != np.arange(len(low)))
        np.minimum.at(low, self.leader_of[followers], low[followers])
        np.maximum.at(high, self.leader_of[followers], high[followers])
        return low, high
