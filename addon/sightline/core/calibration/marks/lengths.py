"""Two spots on the ground, and the length between them: straight, or along X or Y alone."""

from collections.abc import Sequence

import numpy as np

from ...jobs.errors import SightlineError
from ...numerics.arrays import Array, length, unit
from .kind import SHORTEST_PX, Estimate, MarkKind, ResidualBlock

_LEAST_ALONG = 0.25  # the cosine between a length and its axis, below which the wrong axis was given


class LengthBlock(ResidualBlock):
    """The length between where the ends' rays meet the ground, against the known one."""

    has_pixel_error = False
    gives_scale = True

    def residuals(self, estimate: Estimate) -> Array:
        directions, heights = self._over_ground(estimate)
        rises = directions[..., 2:]
        rises = np.copysign(np.maximum(np.abs(rises), 1e-12), rises)  # the horizon is far, but not infinitely
        ends = directions / rises * heights[..., None]
        spans = (ends[:, 1::2] - ends[:, ::2]) @ self.marks[0].ground.frame[:3, :3].T
        counted = [np.ones(3) if mark.along is None else np.eye(3)[mark.along] for mark in self.marks]
        ratios = length(spans * counted) / [mark.length for mark in self.marks]
        return self.scale_residuals(ratios)

    def _over_ground(self, estimate: Estimate) -> tuple[Array, Array]:
        """The ends' rays in the ground's own axes, and the eyes' heights above it."""
        ground = self.marks[0].ground
        directions = estimate.cameras.directions(self.pixels.reshape(-1, 2))
        return directions @ ground.frame[:3, :3], ground.local(estimate.cameras.eyes)[..., 2]

    def check(self, names: Sequence[str]) -> None:
        if self.lengths_px.min() < SHORTEST_PX:
            raise SightlineError("The known length has both ends in one place: pull them apart")

    def check_solved(self, estimate: Estimate) -> None:
        directions, heights = self._over_ground(estimate)
        if (directions[..., 2] * heights >= 0).any():
            raise SightlineError(
                "An end of the known length is above the horizon: put both ends on the ground, "
                "or use Known Height for something upright"
            )
        ends = directions[0] / directions[0, :, 2:] @ self.marks[0].ground.frame[:3, :3].T
        for mark, span in zip(self.marks, unit(ends[1::2] - ends[::2])):
            if mark.along is not None and abs(span[mark.along]) < _LEAST_ALONG:
                raise SightlineError(f"The known length runs across {'XY'[mark.along]}, not along it: choose its axis")


LENGTH = MarkKind(
    identifier="LENGTH",
    number=5,
    label="Known Length",
    description="Two spots on the ground and the length between them",
    menu_text="Add Known Length",
    icon="DRIVER_DISTANCE",
    prompts=("Click one end on the ground", "Click the other end"),
    ends=2,
    name="Known length",
    block=LengthBlock,
    typed="length",
    is_single=True,
)
KINDS = (LENGTH,)
