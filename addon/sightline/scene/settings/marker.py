"""A marker's look. Its size is a plain custom property instead, so that drivers find it without Sightline."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, PointerProperty, StringProperty
from bpy.types import Object, PropertyGroup

from .changes import announce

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
MODEL_TYPES = frozenset({"MESH", "CURVE", "SURFACE", "FONT", "META"})
DEFAULT_COLOR = (0.9, 0.08, 0.04)
_restyle = announce("marker")


def can_be_model(_group: Any, obj: Any) -> bool:
    return obj.type in MODEL_TYPES and obj.sightline_role != "MARKER"


def _ground_height(group: Any) -> float:
    parent = group.id_data.parent
    return 1.0 if parent is None else (parent.matrix_world.col[2].length or 1.0)


def _get_altitude(group: Any) -> float:
    return float(group.id_data.location.z * _ground_height(group))


def _set_altitude(group: Any, altitude: float) -> None:
    group.id_data.location.z = altitude / _ground_height(group)


class MarkerSettings(PropertyGroup):
    label: StringProperty(name="Label", description="The text beside the marker", update=_restyle)
    render_label: BoolProperty(
        name="Render Label",
        description="Make the label part of the marker, so that it renders",
        update=_restyle,
        options=set(),
    )
    sizing: EnumProperty(name="Sizing", items=SIZINGS, update=announce("marker sizing"), options=set())
    shape: EnumProperty(name="Shape", items=SHAPES, update=_restyle, options=set())
    model: PointerProperty(
        name="Model", description="The object to copy", type=Object, poll=can_be_model, update=_restyle
    )
    orientation: EnumProperty(name="Orientation", items=ORIENTATIONS, update=_restyle, options=set())
    color: FloatVectorProperty(
        name="Color",
        description="The marker's color, unless its model has materials of its own",
        subtype="COLOR",
        min=0,
        max=1,
        default=DEFAULT_COLOR,
        update=_restyle,
        options=set(),
    )
    ground: PointerProperty(
        name="Ground",
        description="The object that the marker rides on, or none for the world floor",
        type=Object,
        poll=lambda _group, obj: obj.sightline_role != "MARKER",
        update=announce("marker ground"),
    )
    altitude: FloatProperty(
        name="Altitude",
        description="Height above the ground. To animate it, keyframe the Z location",
        unit="LENGTH",
        get=_get_altitude,
        set=_set_altitude,
        options=set(),
    )
    use_margin: BoolProperty(
        name="Own Margin", description="Override the scene's off-screen margin", update=_restyle, options=set()
    )
    margin: FloatProperty(
        name="Margin",
        description="How far outside the picture the marker is kept",
        min=0,
        step=100,
        subtype="PIXEL",
        update=_restyle,
        options=set(),
    )
    rig: PointerProperty(type=Object)
    problem: StringProperty()  # why the last change could not be made
