"""Heights that give the scale: of something that stands on the ground, or of the camera."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...camera.batch import CameraBatch
from ...jobs.errors import SightlineError
from ...numerics.arrays import Array
from ...rays.plane import UP, Plane
from ..measure import upright_tops
from .kind import SHORTEST_PX, Estimate, MarkKind, ResidualBlock

_EXACT = 1000  # a camera's height is given and not clicked, so it weighs as much as this many pixels would


class HeightBlock(ResidualBlock):
    """The top's height over the foot, against the known one."""

    has_pixel_error = False
    gives_scale = True

    def residuals(self, estimate: Estimate) -> Array:
        return self.scale_residuals(self.ratios(estimate.cameras))

    def ratios(self, cameras: CameraBatch) -> Array:
        # One that floats above the horizon costs nothing, or the solver would turn the scene over to stand it up.
        ratios = np.abs(self._heights(cameras)) / [mark.length for mark in self.marks]
        return np.where(np.isnan(ratios), 1, ratios)

    def _heights(self, cameras: CameraBatch) -> Array:
        directions = cameras.directions(self.pixels.reshape(-1, 2)).reshape(-1, len(self.marks), 2, 3)
        # The foot is whichever end lies lower.
        ground = self.marks[0].ground
        rises = directions @ ground.normal * ground.local(cameras.eyes)[..., 2:]
        directions = np.take_along_axis(directions, rises.argsort(axis=-1)[..., None], axis=2)
        origins = np.broadcast_to(cameras.eyes[:, None], directions.shape)
        return upright_tops(ground, UP, origins, directions)[1]

    def check(self, names: Sequence[str]) -> None:
        if self.lengths_px.min() < SHORTEST_PX:
            raise SightlineError("The known height has its foot and its top in one place: pull them apart")

    def check_solved(self, estimate: Estimate) -> None:
        if np.isnan(self._heights(estimate.cameras)).any():
            raise SightlineError("Both ends of the known height are above the horizon: put its foot on the ground")


class CameraHeightBlock(ResidualBlock):
    """The camera's height above the ground, as a share of the known one. It has no marks."""

    has_pixel_error = False

    def __init__(self, height: float, ground: Plane, *, is_signed: bool) -> None:
        """A wall shows which way is up. Lines do not, so there a camera under the ground is as good."""
        super().__init__(())
        self._height = height
        self._ground = ground
        self._is_signed = is_signed

    @cached_property
    def weights(self) -> Array:
        return np.ones(1)

    def residuals(self, estimate: Estimate) -> Array:
        shares = self._ground.local(estimate.cameras.eyes)[..., 2] / self._height
        return np.asarray(_EXACT * ((shares if self._is_signed else np.abs(shares)) - 1))


HEIGHT = MarkKind(
    identifier="HEIGHT",
    number=6,
    label="Known Height",
    description="The foot and the top of something upright, such as a door or a person, and its height",
    menu_text="Add Known Height",
    icon="EMPTY_SINGLE_ARROW",
    prompts=("Click the foot, on the ground", "Click the top"),
    ends=2,
    name="Known height",
    block=HeightBlock,
    typed="length",
    is_single=True,
)
KINDS = (HEIGHT,)
