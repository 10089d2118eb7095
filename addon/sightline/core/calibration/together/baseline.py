"""How far apart two cameras stand. Their ties alone cannot tell, since any distance gives the same two pictures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...numerics.arrays import Array, length
from .member import Part
from .relative_pose import depths

_SAME_LEVEL = 0.03  # of the camera's height
FEWEST_ON_GROUND = 3
_LEAST_RISE = 0.08  # of the baseline, for a difference in height to tell its length


class Assumed(NamedTuple):
    length: float
    on_ground: list[int]  # the ties that are taken to lie on the first photo's ground
    shares_ground: bool


@dataclass(frozen=True, eq=False)
class Pair:
    """A part that is placed, and another whose rotation and direction from it are known."""

    first: Part
    second: Part
    ties: Sequence[int]

    @cached_property
    def baseline(self) -> Array:
        return np.asarray(self.second.camera.eye - self.first.camera.eye)

    @cached_property
    def _depths(self) -> tuple[Array, Array]:
        """For a baseline of 1."""
        return depths(self.first.rays(self.ties), self.second.rays(self.ties), self.baseline / length(self.baseline))

    def with_length(self, baseline: float, free: tuple[int, ...]) -> Part:
        to_own = self.second.to_own.copy()
        to_own[:3, 3] -= to_own[:3, :3] @ self.baseline * (baseline / length(self.baseline) - 1)
        return self.second.registered(to_own, free)

    def told_lengths(self, known: Mapping[int, Array], *, by_second: bool) -> Array:
        """By each tie whose place is `known`, or whose distance is told by either photo's marks."""
        distances = [float(length(known[tie] - self.first.camera.eye)) if tie in known else np.nan for tie in self.ties]
        told = [np.array(distances) / self._depths[0], _own_distances(self.first, self.ties) / self._depths[0]]
        if by_second:
            told.append(_own_distances(self.second, self.ties) / self._depths[1])
        lengths = np.concatenate(told)
        return np.asarray(lengths[lengths > 0])

    def told_scale(self) -> float | None:
        """What the second's marks must be scaled by, for the ties on them to lie where the rays meet."""
        scales = self._depths[1] * length(self.baseline) / _own_distances(self.second, self.ties)
        return float(np.median(scales[scales > 0])) if (scales > 0).any() else None

    def assumed_length(self, *, may_use_heights: bool) -> Assumed | None:
        """From the two photos having one ground, or else from the lowest ties lying on the first's."""
        up = self.first.member.ground.normal @ self.first.to_own[:3, :3]
        is_in_front = (self._depths[0] > 0) & (self._depths[1] > 0)
        drops = np.where(is_in_front, -self.first.rays(self.ties) @ up * self._depths[0], np.nan) / self.first.height
        rise = float(self.baseline @ up / length(self.baseline))

        if may_use_heights and abs(rise) > _LEAST_RISE:
            baseline = (self.second.height - self.first.height) / rise
            is_under = drops * baseline > 1 + 3 * _SAME_LEVEL
            if baseline > 0 and np.count_nonzero(is_under) <= len(drops) // 8:
                return Assumed(baseline, self._at(drops * baseline), shares_ground=True)
        # A wrong tie may lie lower still.
        for lowest in np.sort(drops[drops > 0])[::-1][: 1 + len(drops) // 8].tolist():
            on_ground = self._at(drops / lowest / (1 - _SAME_LEVEL / 2))
            if len(on_ground) >= FEWEST_ON_GROUND:
                return Assumed(1 / lowest, on_ground, shares_ground=False)
        return None

    def _at(self, drops: Array) -> list[int]:
        return [tie for tie, drop in zip(self.ties, drops.tolist()) if abs(drop - 1) < _SAME_LEVEL]


def _own_distances(part: Part, ties: Sequence[int]) -> Array:
    planes = part.member.planes
    eye = part.own_camera.eye
    return np.array(
        [planes[tie].distance_along(eye, part.directions[tie]) if tie in planes else np.nan for tie in ties]
    )
