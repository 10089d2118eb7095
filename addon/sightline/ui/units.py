"""Blender units as text in the scene's units."""

from typing import Any

import bpy

from ..scene.objects import current_scene, metres_per_unit


def _text(value: float, category: Any, power: int, digits: int) -> str:
    system: Any = current_scene().unit_settings.system
    if system == "NONE":
        return f"{value:.{digits}g}"
    return bpy.utils.units.to_string(system, category, value * metres_per_unit() ** power, precision=digits)


def length_text(value: float, digits: int = 4) -> str:
    return _text(value, "LENGTH", 1, digits)


def area_text(value: float) -> str:
    if current_scene().unit_settings.system == "METRIC":  # Blender would switch to ares and hectares
        square_metres = value * metres_per_unit() ** 2
        return f"{square_metres:,.0f} m²" if square_metres >= 100 else f"{square_metres:.3g} m²"
    return _text(value, "AREA", 2, 4)


def place_text(point: Any) -> str:
    """To a thousandth of a unit however far from the origin."""
    rounded = [round(float(part), 3) + 0.0 for part in point]
    return "   ".join(f"{axis} {length_text(part, 3 + len(str(int(abs(part)))))}" for axis, part in zip("XYZ", rounded))
