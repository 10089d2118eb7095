"""The classes that a coverage map is colored by."""

import itertools
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

import numpy as np

from ..jobs import inputs
from ..jobs.errors import SightlineError
from ..numerics.arrays import Array

# Pixels per meter, from IEC 62676-4.
DORI = (25.0, 62.5, 125.0, 250.0)
DORI_NAMES = ("Detect", "Observe", "Recognize", "Identify")
# Each is lighter than the one before, so they stay apart under every kind of color blindness. sRGB.
COLORS = np.array([(38, 38, 42), (72, 52, 130), (50, 108, 150), (34, 160, 138), (122, 209, 81), (253, 236, 70)]) / 255
_COUNT_NAMES = ("Not seen", "1 camera", "2 cameras", "3 cameras", "4 or more")
_COUNT_COLORS = COLORS[[0, 2, 3, 4, 5]]


class ColorBy(StrEnum):
    DENSITY = auto()
    COUNT = auto()


DEFAULT_COLOR_BY = ColorBy.DENSITY


@dataclass(frozen=True)
class Band:
    name: str
    color: tuple[float, float, float]
    area: float
    share: float


@dataclass(frozen=True)
class Banding:
    """How cells are sorted into bands. The first band is always that of the cells that no camera sees."""

    by: ColorBy
    thresholds: tuple[float, ...]  # the least density of each DORI band

    def classify(self, count: Array, density: Array) -> Array:
        """Each cell's band, as an index into `bands`."""
        if self.by is ColorBy.COUNT:
            return np.minimum(count, len(_COUNT_NAMES) - 1)
        return np.where(count > 0, 1 + np.searchsorted(self.thresholds, density, side="right"), 0)

    def bands(self, classes: Array, cell_area: float) -> tuple[Band, ...]:
        names = self.names()
        colors = _COUNT_COLORS if self.by is ColorBy.COUNT else COLORS
        cell_counts = np.bincount(classes, minlength=len(names)).tolist()
        return tuple(
            Band(name, color=tuple(color), area=cells * cell_area, share=cells / len(classes))
            for name, color, cells in zip(names, colors.tolist(), cell_counts)
        )

    def names(self) -> tuple[str, ...]:
        if self.by is ColorBy.COUNT:
            return _COUNT_NAMES
        reached = [f"{name} {least:g} px/m" for name, least in zip(DORI_NAMES, self.thresholds)]
        return ("Not seen", f"Under {self.thresholds[0]:g} px/m", *reached)


def checked_thresholds(thresholds: Any, label: str = "The thresholds") -> tuple[float, ...]:
    values = inputs.numbers(thresholds, (len(DORI),), label, "four densities in px/m").tolist()
    if any(low >= high for low, high in itertools.pairwise([0, *values])):
        raise SightlineError(f"{label} must rise from Detect to Identify, not {values}")
    return tuple(values)
