"""What Sightline stores in a .blend: `photo`, `marker`, `marker_set`, `observer`, `opacity`, `zones` and `per_scene`.

A photo's record holds `photo_marks`, `together` and `footage`, and a scene's holds `coverage`, `guards` and `dataset`.

Saved files hold each property's name, and each enum item's number, and leave out values that were never set. So none
of those may change, and neither may a default, without a new version (`versions`) and a step in `scene.migrations`.

`properties` declares them with types, `exact` keeps them in float64, `coordinates` shows those digits, and `changes`
tells features of their edits.
"""

# ruff: noqa: B009 (the stubs know only Blender's own properties, so ours are reached by name)

from typing import cast

import bpy
from bpy.types import Material, Object, Scene

from . import properties as props
from . import zones
from .coverage import CoverageSettings
from .dataset import DatasetClass, DatasetSettings
from .footage import Correction, FootageSettings, TrackedFrame
from .guards import GuardSettings
from .marker import MarkerSettings
from .marker_set import MarkerSetSettings
from .observer import ObserverSettings
from .opacity import OPACITIES, OPACITY, tell_depsgraph
from .per_scene import GroundSettings, MarkerRig, SceneSettings
from .photo import PhotoSettings
from .photo_marks import PhotoMark, PhotoMeasurement
from .roles import ROLE, ROLES, Role, role, set_role
from .site import SiteSettings
from .together import GroupSettings, PhotoTie
from .versions import FIRST_VERSION, VERSION_PROPERTY

MAP = "sightline_map"  # the georeference of an object, or of a scene's world floor, as `scene.maps` writes it
_CLASSES = (
    PhotoMark,
    PhotoMeasurement,
    PhotoTie,
    GroupSettings,
    TrackedFrame,
    Correction,
    FootageSettings,
    PhotoSettings,
    MarkerSettings,
    MarkerSetSettings,
    ObserverSettings,
    GroundSettings,
    SiteSettings,
    CoverageSettings,
    GuardSettings,
    DatasetClass,
    DatasetSettings,
    MarkerRig,
    SceneSettings,
)
__all__ = ["Role", "has_settings", "marker", "marker_set", "observer", "photo", "role", "scene", "set_role"]


_PROPERTIES: list[tuple[type, str, object]] = [
    (Object, ROLE, props.Enum(name="Role", items=ROLES, options={"HIDDEN"})),
    (Object, "sightline_photo", props.Pointer(type=PhotoSettings)),
    (Object, "sightline_marker", props.Pointer(type=MarkerSettings)),
    (Object, "sightline_marker_set", props.Pointer(type=MarkerSetSettings)),
    (Object, MAP, props.String(options={"HIDDEN"})),
    (Scene, MAP, props.String(options={"HIDDEN"})),
    (Object, "sightline_observer", props.Pointer(type=ObserverSettings)),
    (Object, VERSION_PROPERTY, props.Int(default=FIRST_VERSION, options={"HIDDEN"})),
    (Object, OPACITY, props.Enum(name="Opacity", items=OPACITIES, update=tell_depsgraph, options=set())),
    (Object, zones.ZONE_DENSITY, zones.declaration()),
    (Material, OPACITY, props.Enum(name="Opacity", items=OPACITIES, update=tell_depsgraph, options=set())),
    (Scene, VERSION_PROPERTY, props.Int(default=FIRST_VERSION, options={"HIDDEN"})),
    (Scene, "sightline", props.Pointer(type=SceneSettings)),
]


def is_registered() -> bool:
    return "bl_rna" in vars(SceneSettings)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    for owner, name, definition in _PROPERTIES:
        setattr(owner, name, definition)


def unregister() -> None:
    for owner, name, _ in _PROPERTIES:
        delattr(owner, name)
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)


def photo(obj: Object) -> PhotoSettings:
    return cast(PhotoSettings, getattr(obj, "sightline_photo"))


def has_settings(data: Object | Scene) -> bool:
    """Asked without reading them, which would create them."""
    return any(data.is_property_set(name) for owner, name, _ in _PROPERTIES if isinstance(data, owner))


def marker(obj: Object) -> MarkerSettings:
    return cast(MarkerSettings, getattr(obj, "sightline_marker"))


def marker_set(obj: Object) -> MarkerSetSettings:
    return cast(MarkerSetSettings, getattr(obj, "sightline_marker_set"))


def observer(obj: Object) -> ObserverSettings:
    return cast(ObserverSettings, getattr(obj, "sightline_observer"))


def scene(owner: Scene | None = None) -> SceneSettings:
    """The current scene's, by default."""
    return cast(SceneSettings, getattr(owner or bpy.context.scene, "sightline"))
