"""A marker's look. Its size is a plain custom property instead, so that drivers find it without Sightline."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, cast

import numpy as np
from bpy.types import Object, PropertyGroup, VectorFont, bpy_struct
from mathutils import Matrix

from ...core.markers.style import DEFAULT_COLOR
from ...core.numerics.arrays import Array, transform
from . import properties as props
from .changes import Topic, announce
from .coordinates import coordinate_field
from .current import scene_in_use
from .exact import Exact, KeepsDigits
from .roles import MARKER_ROLES, SURFACE_TYPES, role

# The names of the members of the enums in `core.markers.style`.
StoredSizing: TypeAlias = Literal["SCREEN", "PERSPECTIVE", "WORLD"]
StoredShape: TypeAlias = Literal["PIN", "FLAG", "DISC", "OVERLAY", "MODEL"]
StoredOrientation: TypeAlias = Literal["AUTO", "UPRIGHT", "NORMAL", "FLAT", "CAMERA"]

SIZINGS = (
    ("SCREEN", "Screen", "The same number of pixels everywhere in the picture", 0),
    ("PERSPECTIVE", "Perspective", "That many pixels at the picture's center, and smaller farther away", 1),
    ("WORLD", "World", "A length, like any object", 2),
)
SHAPES = (
    ("PIN", "Pin", "", 0),
    ("FLAG", "Flag", "", 1),
    ("DISC", "Disc", "", 2),
    ("OVERLAY", "Overlay", "A flat dot in the viewport, which does not render", 3),
    ("MODEL", "Object", "A copy of an object, one unit of which is drawn at the marker's size", 4),
)
ORIENTATIONS = (
    ("AUTO", "Automatic", "Pins and flags face the camera, discs lie flat and objects stand upright", 0),
    ("UPRIGHT", "Upright", "Along the world's Z axis", 1),
    ("NORMAL", "Normal", "Along the ground's normal", 2),
    ("FLAT", "Flat", "Lying on the ground", 3),
    ("CAMERA", "Face Camera", "Square to the camera", 4),
)
_PLACE = "Where the marker stands, in site coordinates"
_restyle = announce(Topic.MARKER_LOOK)


def _can_be_model(_group: bpy_struct, obj: Object) -> bool:
    return obj.type in SURFACE_TYPES and role(obj) not in MARKER_ROLES


def _can_be_ground(_group: bpy_struct, obj: Object) -> bool:
    return role(obj) not in MARKER_ROLES


def _ground_z_scale(marker: Object) -> float:
    if marker.parent is None:
        return 1.0
    return marker.parent.matrix_world.col[2].length or 1.0


def _to_ground(marker: Object) -> Matrix:
    """From the space of the marker's location to its ground's."""
    return Matrix() if marker.parent is None else marker.matrix_parent_inverse


def _get_altitude(group: bpy_struct) -> float:
    marker = cast(Object, group.id_data)
    return (_to_ground(marker) @ marker.matrix_basis.translation).z * _ground_z_scale(marker)


def _set_altitude(group: bpy_struct, altitude: float) -> None:
    marker = cast(Object, group.id_data)
    rise = (altitude - _get_altitude(group)) / _ground_z_scale(marker)
    marker.location += _to_ground(marker).to_3x3().inverted_safe().col[2] * rise


def _space(marker: Object) -> Array:
    """From the space of the marker's location to the world, as last drawn."""
    if marker.parent is None:
        return np.eye(4)
    return np.array(marker.parent.matrix_world, dtype=np.float64) @ np.array(_to_ground(marker), dtype=np.float64)


def _read_place(group: "MarkerSettings") -> Array:
    marker = cast(Object, group.id_data)
    scene: Any = scene_in_use()
    in_world = transform(_space(marker), group.exact_location + marker.delta_location[:])
    return np.asarray(in_world + scene.sightline.site.exact_origin)


def _write_place(group: "MarkerSettings", place: Array) -> None:
    to_world = _space(cast(Object, group.id_data))[:3, :3]
    group.exact_location += np.linalg.pinv(to_world) @ (place - _read_place(group))


class MarkerSettings(KeepsDigits, PropertyGroup):
    label: str = props.String(name="Label", description="The text beside the marker", update=_restyle)
    render_label: bool = props.Bool(
        name="Render Labels",
        description="Show labels in renders, and not only in the viewport",
        update=_restyle,
        options=set(),
    )
    font: VectorFont | None = props.Pointer(
        name="Font", description="The font of rendered labels, or none for Blender's", type=VectorFont, update=_restyle
    )
    sizing: StoredSizing = props.Enum(name="Sizing", items=SIZINGS, update=announce(Topic.MARKER_SIZING), options=set())
    shape: StoredShape = props.Enum(name="Shape", items=SHAPES, update=_restyle, options=set())
    model: Object | None = props.Pointer(
        name="Model", description="The object to copy", type=Object, poll=_can_be_model, update=_restyle
    )
    orientation: StoredOrientation = props.Enum(name="Orientation", items=ORIENTATIONS, update=_restyle, options=set())
    color: Sequence[float] = props.FloatVector(
        name="Color",
        description="The marker's color, unless its model has materials of its own",
        subtype="COLOR",
        min=0,
        max=1,
        default=DEFAULT_COLOR,
        update=_restyle,
        options=set(),
    )
    ground: Object | None = props.Pointer(
        name="Ground",
        description="The object that the marker rides on, or none for the world floor",
        type=Object,
        poll=_can_be_ground,
        update=announce(Topic.MARKER_GROUND),
    )
    x: str = coordinate_field(0, _PLACE, _read_place, _write_place)
    y: str = coordinate_field(1, _PLACE, _read_place, _write_place)
    z: str = coordinate_field(2, _PLACE, _read_place, _write_place)
    altitude: float = props.Float(
        name="Altitude",
        description="Height above the ground. To animate it, keyframe the Z location",
        unit="LENGTH",
        get=_get_altitude,
        set=_set_altitude,
        options=set(),
    )
    use_margin: bool = props.Bool(
        name="Own Margin", description="Override the scene's off-screen margin", update=_restyle, options=set()
    )
    margin: float = props.Float(
        name="Margin",
        description="How far outside the picture the marker is kept",
        min=0,
        step=100,
        subtype="PIXEL",
        update=_restyle,
        options=set(),
    )
    priority: float = props.Float()  # of its label, once it is in a set
    keeps_height: bool = props.Bool()  # its row had one, so it is not dropped onto surfaces
    given: int = props.Int()  # as `core.markers.points.Given` counts it
    rig: Object | None = props.Pointer(type=Object)
    problem: str = props.String()  # why the last change could not be made
    exact_location = Exact("location")  # on its ground

    @property
    def location(self) -> Sequence[float]:
        return cast(Object, self.id_data).location[:]

    @location.setter
    def location(self, values: Sequence[float]) -> None:
        cast(Object, self.id_data).location = values
