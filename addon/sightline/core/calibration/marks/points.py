"""Spots whose coordinates are known."""

from functools import cached_property

import numpy as np

from ...numerics.arrays import Array
from .kind import Estimate, Evidence, MarkKind, ResidualBlock

_ON_GROUND = 0.01  # of the points' extent. Uneven ground is no evidence of how heights are drawn.


class PointBlock(ResidualBlock):
    """The reprojection error of each point."""

    rows_per_mark = 2
    may_be_outlier = True

    @cached_property
    def _places(self) -> Array:
        return np.array([mark.place for mark in self.marks])

    def residuals(self, estimate: Estimate) -> Array:
        return self.reprojection_residuals(estimate.cameras, self._places)

    def evidence(self) -> Evidence:
        return Evidence(pixels=self.pixels[:, 0], points=self._places)

    @property
    def shows_height(self) -> bool:
        heights = self.marks[0].ground.local(self._places)[:, 2]
        return bool(np.abs(heights).max() > _ON_GROUND * np.ptp(self._places, axis=0).max())


POINT = MarkKind(
    identifier="POINT",
    number=4,
    label="Point",
    description="A spot whose coordinates are known, or that a vertex of your model stands for",
    menu_text="Add Known Point",
    icon="EMPTY_AXIS",
    prompts=("Click a spot whose location you know",),
    ends=1,
    name="Point {number}",
    block=PointBlock,
    typed="place",
)
KINDS = (POINT,)
