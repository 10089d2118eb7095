"""The scene's unit of length."""

import bpy


def meters_per_unit() -> float:
    assert bpy.context.scene is not None
    units = bpy.context.scene.unit_settings
    return 1.0 if units.system == "NONE" else units.scale_length
