"""Spots whose coordinates are unknown, seen in several photos. Only a problem with several views can use them."""

from functools import cached_property

import numpy as np

from ...numerics.arrays import Array
from .kind import Estimate, ResidualBlock


class TieBlock(ResidualBlock):
    """The reprojection error of each free point that one photo shows."""

    rows_per_mark = 2

    def __init__(self, pixels: Array, points: Array) -> None:
        """`points` has each pixel's index among the free points."""
        super().__init__(())
        self.pixels = pixels[:, None]
        self._points = points

    @cached_property
    def weights(self) -> Array:
        return np.ones(self.pixels.size)

    @property
    def free_points(self) -> Array:
        return np.repeat(self._points, self.rows_per_mark)

    def residuals(self, estimate: Estimate) -> Array:
        drawn = estimate.cameras.project(estimate.points[:, self._points])
        return np.asarray((drawn - self.pixels[:, 0]).reshape(len(drawn), -1))
