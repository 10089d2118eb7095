"""Two spots on the ground, and the length between them."""

import math
from collections.abc import Sequence

import numpy as np

from ...jobs.errors import SightlineError
from ...numerics.arrays import Array, length
from .kind import Estimate, MarkKind, ResidualBlock

_SHORTEST_PX = 1.0


class LengthBlock(ResidualBlock):
    """log(length on the ground / known length), times the length in pixels over √2 for the error of two clicks."""

    has_pixel_error = False
    gives_scale = True

    def residuals(self, estimate: Estimate) -> Array:
        directions = estimate.cameras.directions(self.pixels.reshape(-1, 2))
        rises = directions[..., 2:]
        rises = np.copysign(np.maximum(np.abs(rises), 1e-12), rises)  # the horizon is far, but not infinitely
        ends = directions / rises * estimate.cameras.eyes[..., 2:]
        ratios = length(ends[:, 1::2] - ends[:, ::2]) / [mark.length for mark in self.marks]
        return np.asarray(np.log(np.maximum(ratios, 1e-300)) * self._lengths_px / math.sqrt(2))

    @property
    def _lengths_px(self) -> Array:
        return length(self.pixels[:, 1] - self.pixels[:, 0])

    def check(self, names: Sequence[str]) -> None:
        if self._lengths_px.min() < _SHORTEST_PX:
            raise SightlineError("The known length has both ends in one place: pull them apart")

    def check_solved(self, estimate: Estimate) -> None:
        rises = estimate.cameras.directions(self.pixels.reshape(-1, 2))[..., 2]
        if (rises * estimate.cameras.eyes[..., 2] >= 0).any():
            raise SightlineError("An end of the known length is above the horizon: put both ends on the ground")


LENGTH = MarkKind(
    identifier="LENGTH",
    number=5,
    label="Known Length",
    description="Two spots on the ground and the length between them",
    menu_text="Add Known Length",
    icon="DRIVER_DISTANCE",
    prompts=("Click one end on the ground", "Click the other end, and then type the length in the sidebar"),
    ends=2,
    name="Known length",
    block=LengthBlock,
    typed="length",
    is_single=True,
)
KINDS = (LENGTH,)
