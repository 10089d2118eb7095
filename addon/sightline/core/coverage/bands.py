"""The classes that a coverage map is colored by."""

import itertools
from collections.abc import Sized
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any, Literal

import numpy as np

from ..jobs import inputs
from ..jobs.errors import SightlineError
from ..numerics.arrays import Array

# Pixels per meter, as third parties report them for two editions of IEC 62676-4.
DORI = (25.0, 62.5, 125.0, 250.0)
DORI_NAMES = ("Detect", "Observe", "Recognize", "Identify")
OODPCVS = (20.0, 40.0, 80.0, 125.0, 250.0, 500.0, 1500.0)
OODPCVS_NAMES = ("Overview", "Outline", "Discern", "Perceive", "Characterize", "Validate", "Scrutinize")
Edition = Literal["2014", "2025"]
EDITIONS = {"2014": DORI, "2025": OODPCVS}
# Each is lighter than the one before, so they stay apart under every kind of color blindness. sRGB.
COLORS = np.array([(38, 38, 42), (72, 52, 130), (50, 108, 150), (34, 160, 138), (122, 209, 81), (253, 236, 70)]) / 255
_FINER_COLORS = np.array([(62, 80, 143), (40, 132, 148), (66, 186, 114)]) / 255
_OODPCVS_COLORS = np.concatenate([COLORS, _FINER_COLORS])[[0, 1, 6, 2, 7, 3, 8, 4, 5]]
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
    thresholds: tuple[float, ...]  # the least density of each band: four of them, or seven

    def classify(self, count: Array, density: Array) -> Array:
        """Each cell's band, as an index into `bands`."""
        if self.by is ColorBy.COUNT:
            return np.minimum(count, len(_COUNT_NAMES) - 1)
        return np.where(count > 0, 1 + np.searchsorted(self.thresholds, density, side="right"), 0)

    def bands(self, classes: Array, cell_area: float) -> tuple[Band, ...]:
        names = self.names()
        cell_counts = np.bincount(classes, minlength=len(names)).tolist()
        return tuple(
            Band(name, color=tuple(color), area=cells * cell_area, share=cells / max(len(classes), 1))
            for name, color, cells in zip(names, self.colors.tolist(), cell_counts)
        )

    @property
    def colors(self) -> Array:
        if self.by is ColorBy.COUNT:
            return np.asarray(_COUNT_COLORS)
        return np.asarray(COLORS if self.edition == "2014" else _OODPCVS_COLORS)

    @property
    def edition(self) -> Edition:
        return edition_of(self.thresholds)

    @property
    def level_names(self) -> tuple[str, ...]:
        return DORI_NAMES if self.edition == "2014" else OODPCVS_NAMES

    def names(self) -> tuple[str, ...]:
        if self.by is ColorBy.COUNT:
            return _COUNT_NAMES
        reached = [f"{name} {least:g} px/m" for name, least in zip(self.level_names, self.thresholds)]
        return ("Not seen", f"Under {self.thresholds[0]:g} px/m", *reached)


def edition_of(thresholds: Sized) -> Edition:
    return "2014" if len(thresholds) == len(DORI) else "2025"


def checked_thresholds(thresholds: Any, label: str = "The thresholds") -> tuple[float, ...]:
    """An edition's year stands for its levels."""
    if isinstance(thresholds, str | int) and str(thresholds) in EDITIONS:
        return EDITIONS[str(thresholds)]
    names = OODPCVS_NAMES if isinstance(thresholds, Sized) and len(thresholds) == len(OODPCVS) else DORI_NAMES
    values = inputs.numbers(thresholds, (len(names),), label, 'four densities in px/m, or seven, or "2025"').tolist()
    if any(low >= high for low, high in itertools.pairwise([0, *values])):
        raise SightlineError(f"{label} must rise from {names[0]} to {names[-1]}, not {values}")
    return tuple(values)
