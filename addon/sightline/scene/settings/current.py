"""The scene in use, and its unit of length, for properties' callbacks too."""

from bpy.types import Scene


def scene_in_use() -> Scene | None:
    import bpy  # no callback may lead to it: see `changes`

    return bpy.context.scene


def meters_per_unit() -> float:
    scene = scene_in_use()
    assert scene is not None
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else units.scale_length
