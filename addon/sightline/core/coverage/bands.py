"""The classes that a coverage map is colored by."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..jobs import inputs
from ..jobs.errors import SightlineError
from ..numerics.arrays import Array

# Pixels per meter, from IEC 62676-4.
DORI = (25.0, 62.5, 125.0, 250.0)
DORI_NAMES = ("Detect", "Observe", "Recognize", "Identify")
COLOR_BY = ("density", "count")
# Each is lighter than the one before, so they stay apart under every kind of color blindness. sRGB.
COLORS = np.array([(38, 38, 42), (72, 52, 130), (50, 108, 150), (34, 160, 138), (122, 209, 81), (253, 236, 70)]) / 255
_MOST_CAMERAS = 4


@dataclass(frozen=True)
class Band:
    name: str
    color: tuple[float, float, float]
    area: float
    share: float


def checked_thresholds(thresholds: Sequence[float]) -> tuple[float, ...]:
    values = inputs.numbers(thresholds, (4,), "The thresholds", "four densities in px/m").tolist()
    if any(low >= high for low, high in itertools.pairwise([0, *values])):
        raise SightlineError(f"The thresholds must rise from Detect to Identify, not {values}")
    return tuple(values)


def classify(count: Array, density: Array, by: str, thresholds: Sequence[float]) -> Array:
    """Each cell's band, as an index into `bands`."""
    if by == "count":
        return np.minimum(count, _MOST_CAMERAS)
    return np.where(count > 0, 1 + np.searchsorted(thresholds, density, side="right"), 0)


def bands(classes: Array, cell_area: float, by: str, thresholds: Sequence[float]) -> tuple[Band, ...]:
    if by == "count":
        names = ["Not seen", "1 camera", "2 cameras", "3 cameras", "4 or more"]
        colors = COLORS[[0, 2, 3, 4, 5]]
    else:
        names = ["Not seen", f"Under {thresholds[0]:g} px/m"]
        names += [f"{name} {least:g} px/m" for name, least in zip(DORI_NAMES, thresholds)]
        colors = COLORS
    cells = np.bincount(classes, minlength=len(names)).tolist()
    return tuple(
        Band(name, (red, green, blue), number * cell_area, number / len(classes))
        for name, (red, green, blue), number in zip(names, colors.tolist(), cells)
    )
