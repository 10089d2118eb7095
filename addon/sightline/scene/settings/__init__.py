"""What Sightline stores in a .blend.

Saved files hold each property's name, and each enum item's number, and leave out values that were never set.
So none of those may change, and neither may a default.
"""

# ruff: noqa: B009 (the stubs know only Blender's own properties, so ours are reached by name)

from typing import Any, cast

import bpy
from bpy.types import Object, Scene

from .marker import MarkerSettings
from .observer import ObserverSettings
from .per_scene import CoverageSettings, GroundSettings, MarkerRig, SceneSettings
from .photo import PhotoMark, PhotoMeasurement, PhotoSettings
from .roles import ROLE, ROLES, Role, role, set_role

_CLASSES = (
    PhotoMark,
    PhotoMeasurement,
    PhotoSettings,
    MarkerSettings,
    ObserverSettings,
    GroundSettings,
    CoverageSettings,
    MarkerRig,
    SceneSettings,
)
__all__ = ["Role", "marker", "observer", "photo", "role", "scene", "set_role"]


def _properties() -> list[tuple[type, str, Any]]:
    props: Any = bpy.props
    return [
        (Object, ROLE, props.EnumProperty(name="Role", items=ROLES, options={"HIDDEN"})),
        (Object, "sightline_photo", props.PointerProperty(type=PhotoSettings)),
        (Object, "sightline_marker", props.PointerProperty(type=MarkerSettings)),
        (Object, "sightline_observer", props.PointerProperty(type=ObserverSettings)),
        (Scene, "sightline", props.PointerProperty(type=SceneSettings)),
    ]


def is_registered() -> bool:
    return "bl_rna" in vars(SceneSettings)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    for owner, name, definition in _properties():
        setattr(owner, name, definition)


def unregister() -> None:
    for owner, name, _ in _properties():
        delattr(owner, name)
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)


def photo(obj: Object) -> PhotoSettings:
    return cast(PhotoSettings, getattr(obj, "sightline_photo"))


def marker(obj: Object) -> MarkerSettings:
    return cast(MarkerSettings, getattr(obj, "sightline_marker"))


def observer(obj: Object) -> ObserverSettings:
    return cast(ObserverSettings, getattr(obj, "sightline_observer"))


def scene(owner: Scene | None = None) -> SceneSettings:
    """The current scene's, by default."""
    return cast(SceneSettings, getattr(owner or bpy.context.scene, "sightline"))
