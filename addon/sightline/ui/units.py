"""Blender units as text in the scene's units."""

from typing import Any

import bpy
import numpy as np

from ..scene.objects import current_scene, meters_per_unit

_UNITS = {
    **{"KILOMETERS": (1e3, "km"), "METERS": (1, "m"), "CENTIMETERS": (1e-2, "cm"), "MILLIMETERS": (1e-3, "mm")},
    **{"MILES": (1609.344, "mi"), "FEET": (0.3048, "ft"), "INCHES": (0.0254, "in")},
}


def _text(value: float, category: Any, power: int, digits: int) -> str:
    system: Any = current_scene().unit_settings.system
    if system == "NONE":
        return f"{value:.{digits}g}"
    return bpy.utils.units.to_string(system, category, value * meters_per_unit() ** power, precision=digits)


def length_text(value: float, digits: int = 4) -> str:
    """Blender's own formatting knows only adaptive units, not the one that the scene has chosen."""
    units = current_scene().unit_settings
    if units.system == "NONE" or units.length_unit not in _UNITS:
        return _text(value, "LENGTH", 1, digits)
    meters, symbol = _UNITS[units.length_unit]
    return (
        f"{np.format_float_positional(value * meters_per_unit() / meters, digits, fractional=False, trim='-')} {symbol}"
    )


def area_text(value: float) -> str:
    if current_scene().unit_settings.system == "METRIC":  # Blender would switch to ares and hectares
        square_meters = value * meters_per_unit() ** 2
        return f"{square_meters:,.0f} m²" if square_meters >= 100 else f"{square_meters:.3g} m²"
    return _text(value, "AREA", 2, 4)


def place_text(point: Any) -> str:
    """To a thousandth of a unit however far from the origin."""
    rounded = [round(float(part), 3) + 0.0 for part in point]
    return "   ".join(f"{axis} {length_text(part, 3 + len(str(int(abs(part)))))}" for axis, part in zip("XYZ", rounded))
