"""The settings that a scene has one of."""

from typing import Literal

from bpy.types import Collection, Object, PropertyGroup, bpy_struct

from . import properties as props
from .changes import Topic, announce
from .coverage import CoverageSettings
from .dataset import DatasetSettings
from .guards import GuardSettings
from .roles import role
from .site import SiteSettings

GROUND_SOURCES = (
    ("FLOOR", "Automatic", "The ground of the photo that is looked through, or else the world floor", 0),
    ("WORLD", "World Floor", "The plane z = 0", 3),
    ("OBJECT", "Object", "An object's XY plane. Turn the object to tilt it", 1),
    ("PHOTO", "Photo's Ground", "The plane of a solved photo's marks", 2),
)
MOVES = (
    ("AUTO", "Automatic", "The selection if there is one, and otherwise the 3D cursor", 0),
    ("CURSOR", "3D Cursor", "", 1),
    ("SELECTION", "Selection", "", 2),
)
RESTS = (
    ("LOWEST", "Lowest Point", "Stand objects on their lowest point, with modifiers and children", 0),
    ("ORIGIN", "Origin", "Put objects' origins on the ground", 1),
)


def _has_photo(_group: bpy_struct, obj: Object) -> bool:
    return role(obj) == "PHOTO"


class GroundSettings(props.Declares, PropertyGroup):
    source: Literal["FLOOR", "WORLD", "OBJECT", "PHOTO"] = props.Enum(
        name="Ground", items=GROUND_SOURCES, options=set()
    )
    object: Object | None = props.Pointer(
        name="Object", description="The object whose XY plane is the ground", type=Object
    )
    photo: Object | None = props.Pointer(
        name="Photo",
        description="The camera whose marks give the ground",
        type=Object,
        poll=_has_photo,
    )
    use_surfaces: bool = props.Bool(
        name="Surfaces", description="Land on visible surfaces, and on the plane where there are none", options=set()
    )
    move: Literal["AUTO", "CURSOR", "SELECTION"] = props.Enum(name="Move", items=MOVES, options=set())
    rest_on: Literal["LOWEST", "ORIGIN"] = props.Enum(name="Rest On", items=RESTS, options=set())
    align: bool = props.Bool(
        name="Align to Normal", description="Turn objects to stand square on the ground", options=set()
    )
    copy: bool = props.Bool(
        name="Linked Copies", description="Place linked copies, and leave the selection", options=set()
    )
    grid: float = props.Float(
        name="Grid", description="The spacing that Ctrl snaps to", default=1, min=1e-6, unit="LENGTH", options=set()
    )


class MarkerRig(props.Declares, PropertyGroup):
    rig: Object | None = props.Pointer(type=Object)


class SceneSettings(props.Declares, PropertyGroup):
    ground: GroundSettings = props.Pointer(type=GroundSettings)
    site: SiteSettings = props.Pointer(type=SiteSettings)
    coverage: CoverageSettings = props.Pointer(type=CoverageSettings)
    guards: GuardSettings = props.Pointer(type=GuardSettings)
    dataset: DatasetSettings = props.Pointer(type=DatasetSettings)
    observer: Object | None = props.Pointer(
        name="Observer",
        description="The object that looks, or none for the scene's camera",
        type=Object,
        update=announce(Topic.CHOSEN_OBSERVER),
    )
    show_sight_lines: bool = props.Bool(
        name="Sight Lines",
        description="Draw lines to seen targets, and to what blocks the others",
        default=True,
        options=set(),
    )
    show_masks: bool = props.Bool(
        name="Masks",
        description="In the camera view, color the pixels of each target that is seen",
        options=set(),
    )
    marker_margin: float = props.Float(
        name="Off-Screen Margin",
        description="How far outside the picture markers are kept, so that their shadows and blur do not pop",
        default=16,
        min=0,
        step=100,
        subtype="PIXEL",
        update=announce(Topic.MARKER_MARGIN),
        options=set(),
    )
    show_labels: bool = props.Bool(
        name="Viewport Labels",
        description="In the viewport, draw the labels that do not render",
        default=True,
        options=set(),
    )
    marker_collection: Collection | None = props.Pointer(type=Collection)
    latest_map: Object | None = props.Pointer(type=Object)  # the one that was last georeferenced
    view_rig: Object | None = props.Pointer(type=Object)
    ground_rigs: props.Items[MarkerRig] = props.Collection(type=MarkerRig)
