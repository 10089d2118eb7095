"""Blender units as text in the scene's units."""

import math
from collections.abc import Iterable
from typing import Literal

import bpy
import numpy as np

from ..scene.objects import current_scene, meters_per_unit

# For each of the scene's length units, its size in meters and its symbol.
_LENGTH_UNITS = {
    "KILOMETERS": (1e3, "km"),
    "METERS": (1, "m"),
    "CENTIMETERS": (1e-2, "cm"),
    "MILLIMETERS": (1e-3, "mm"),
    "MILES": (1609.344, "mi"),
    "FEET": (0.3048, "ft"),
    "INCHES": (0.0254, "in"),
}
_PLACE_DECIMALS = 3


def _adaptive_text(value: float, category: Literal["LENGTH", "AREA"], digits: int) -> str:
    """In whichever unit of the scene's system Blender finds to suit the value."""
    system = current_scene().unit_settings.system
    if system == "NONE":
        return f"{value:.{digits}g}"
    dimensions = 2 if category == "AREA" else 1
    return bpy.utils.units.to_string(system, category, value * meters_per_unit() ** dimensions, precision=digits)


def length_text(value: float, digits: int = 4) -> str:
    """Blender's own formatting knows only adaptive units, not the one that the scene has chosen."""
    units = current_scene().unit_settings
    if units.system == "NONE" or units.length_unit not in _LENGTH_UNITS:
        return _adaptive_text(value, "LENGTH", digits)
    meters, symbol = _LENGTH_UNITS[units.length_unit]
    number = np.format_float_positional(value * meters_per_unit() / meters, digits, fractional=False, trim="-")
    return f"{number} {symbol}"


def shows_blender_units() -> bool:
    """Whether a bare number means the same in a length field as in a script."""
    units = current_scene().unit_settings
    meters, _ = _LENGTH_UNITS.get(units.length_unit, (1 if units.system == "METRIC" else 0, ""))
    return units.system == "NONE" or math.isclose(meters, meters_per_unit(), rel_tol=1e-6)


def area_text(value: float) -> str:
    if current_scene().unit_settings.system != "METRIC":
        return _adaptive_text(value, "AREA", digits=4)
    square_meters = value * meters_per_unit() ** 2  # Blender would switch to ares and hectares
    return f"{square_meters:,.0f} m²" if square_meters >= 100 else f"{square_meters:.3g} m²"


def coordinate_text(coordinate: float) -> str:
    """To a thousandth of a unit however far from the origin."""
    rounded = round(float(coordinate), _PLACE_DECIMALS) + 0.0  # adding zero turns -0.0 into 0.0
    whole_digits = len(str(int(abs(rounded))))
    return length_text(rounded, whole_digits + _PLACE_DECIMALS)


def place_text(point: Iterable[float]) -> str:
    return "   ".join(f"{axis} {coordinate_text(coordinate)}" for axis, coordinate in zip("XYZ", point))
