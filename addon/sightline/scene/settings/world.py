"""The settings that a scene has one of."""

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    PointerProperty,
)
from bpy.types import Collection, Object, PropertyGroup

from ...core.coverage.bands import DORI
from .changes import announce

GROUND_SOURCES = (
    ("FLOOR", "World Floor", "The plane z = 0", 0),
    ("OBJECT", "Object", "An object's XY plane. Turn the object to tilt it", 1),
    ("PHOTO", "Photo's Board", "The board of a solved photo", 2),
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
_recolor = announce("heat map")


class GroundSettings(PropertyGroup):
    source: EnumProperty(name="Ground", items=GROUND_SOURCES, options=set())
    object: PointerProperty(name="Object", description="The object whose XY plane is the ground", type=Object)
    photo: PointerProperty(
        name="Photo",
        description="The camera whose board is the ground",
        type=Object,
        poll=lambda _group, obj: obj.sightline_role == "PHOTO",
    )
    use_surfaces: BoolProperty(
        name="Surfaces", description="Land on visible surfaces, and on the plane where there are none", options=set()
    )
    move: EnumProperty(name="Move", items=MOVES, options=set())
    rest_on: EnumProperty(name="Rest On", items=RESTS, options=set())
    align: BoolProperty(name="Align to Normal", description="Turn objects to stand square on the ground", options=set())
    copy: BoolProperty(name="Linked Copies", description="Place linked copies, and leave the selection", options=set())
    grid: FloatProperty(
        name="Grid", description="The spacing that Ctrl snaps to", default=1, min=1e-6, unit="LENGTH", options=set()
    )


class CoverageSettings(PropertyGroup):
    floor: PointerProperty(
        name="Floor", description="The mesh to map", type=Object, poll=lambda _group, obj: obj.type == "MESH"
    )
    floors: PointerProperty(
        name="Or Collection", description="A collection to map instead of one mesh", type=Collection
    )
    cameras: PointerProperty(name="Cameras", description="The cameras to use, or none for all", type=Collection)
    obstacles: PointerProperty(
        name="Obstacles", description="What blocks the view, or none for all that renders", type=Collection
    )
    cell: FloatProperty(
        name="Cell Size", description="The side of one cell", default=0.25, min=1e-6, unit="LENGTH", options=set()
    )
    height: FloatProperty(
        name="Height",
        description="How far above the floor to look, such as a face's height",
        min=0,
        unit="LENGTH",
        options=set(),
    )
    color_by: EnumProperty(
        name="Color By",
        items=(
            ("DENSITY", "Density", "The best pixel density, in the DORI bands of IEC 62676-4", 0),
            ("COUNT", "Count", "How many cameras see each cell", 1),
        ),
        update=_recolor,
        options=set(),
    )
    thresholds: FloatVectorProperty(
        name="Thresholds",
        description="The least pixels per meter for this band",
        size=4,
        default=DORI,
        min=0.001,
        step=100,
        precision=1,
        update=_recolor,
        options=set(),
    )
    heat_map: PointerProperty(type=Object)


class MarkerRig(PropertyGroup):
    rig: PointerProperty(type=Object)


class SceneSettings(PropertyGroup):
    ground: PointerProperty(type=GroundSettings)
    coverage: PointerProperty(type=CoverageSettings)
    observer: PointerProperty(
        name="Observer",
        description="The object that looks, or none for the scene's camera",
        type=Object,
        update=announce("observer"),
    )
    show_sight_lines: BoolProperty(
        name="Sight Lines",
        description="Draw lines to seen targets, and to what blocks the others",
        default=True,
        options=set(),
    )
    marker_margin: FloatProperty(
        name="Off-Screen Margin",
        description="How far outside the picture markers are kept, so that their shadows and blur do not pop",
        default=16,
        min=0,
        step=100,
        subtype="PIXEL",
        update=announce("marker margin"),
        options=set(),
    )
    show_labels: BoolProperty(
        name="Labels", description="Draw markers' labels in the viewport", default=True, options=set()
    )
    marker_collection: PointerProperty(type=Collection)
    view_rig: PointerProperty(type=Object)
    ground_rigs: CollectionProperty(type=MarkerRig)
