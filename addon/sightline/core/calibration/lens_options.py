"""What is known about a photo's lens, and what is to be solved."""

import math
from dataclasses import dataclass
from enum import StrEnum, auto

from ..camera.lenses import Perspective
from ..numerics.arrays import Pixel

FULL_FRAME_MM = 36.0
FILM_DIAGONAL_MM = math.hypot(FULL_FRAME_MM, 24)


class LensModel(StrEnum):
    CENTERED = auto()  # the principal point is the picture's middle
    LEVEL = auto()  # the camera looks along the ground, and its lens is shifted
    FREE = auto()


DEFAULT_LENS_MODEL = LensModel.CENTERED


@dataclass(frozen=True, kw_only=True)
class LensOptions:
    size: tuple[int, int]  # of the photo
    model: LensModel = DEFAULT_LENS_MODEL
    focal_px: float | None = None
    principal_point: Pixel | None = None
    solve_distortion: bool = False
    exif_focal_px: float | None = None
    known: Perspective | None = None  # takes the place of all the terms above

    @property
    def is_distorted(self) -> bool:
        return self.solve_distortion if self.known is None else not self.known.is_linear

    @property
    def held_focal(self) -> float | None:
        return self.focal_px if self.known is None else self.known.focal[0]

    @property
    def held_center(self) -> Pixel | None:
        return self.principal_point if self.known is None else self.known.center

    @property
    def half_diagonal(self) -> float:
        return math.hypot(*self.size) / 2

    def times_larger_than(self, long_side_px: float) -> float:
        """What a tolerance in pixels grows by, if it is meant for pictures up to that size."""
        return max(max(self.size) / long_side_px, 1)
