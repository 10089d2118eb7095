"""What Sightline stores in a .blend.

Saved files hold each property's name, and each enum item's number, and leave out values that were never set.
So none of those may change, and neither may a default.
"""

from typing import Any

import bpy
from bpy.types import Object, Scene

from .marker import MarkerSettings
from .observer import ObserverSettings
from .photo import PhotoMark, PhotoMeasurement, PhotoSettings
from .world import CoverageSettings, GroundSettings, MarkerRig, SceneSettings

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
_ROLES = (
    ("NONE", "None", "", 0),
    ("PHOTO", "Photo", "A camera with a photo", 1),
    ("MARKER", "Marker", "", 2),
    ("RESULT", "Result", "A map or a helper, which no query sees", 3),
)


def _properties() -> list[tuple[type, str, Any]]:
    props: Any = bpy.props
    # The role stands apart, because reading a group would create it on every object that is looked at.
    return [
        (Object, "sightline_role", props.EnumProperty(name="Role", items=_ROLES, options={"HIDDEN"})),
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


def role(obj: Any) -> str:
    return str(obj.sightline_role)


def photo(obj: Any) -> Any:
    return obj.sightline_photo


def marker(obj: Any) -> Any:
    return obj.sightline_marker


def observer(obj: Any) -> Any:
    return obj.sightline_observer


def scene(owner: Any = None) -> Any:
    owner = owner or bpy.context.scene
    return owner.sightline
