"""A photo's marks, its solve and its measurements, kept on its camera."""

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    IntVectorProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Image, Material, Object, PropertyGroup

from .changes import announce

MARK_KINDS = (
    ("CORNER", "Board Corners", "The four corners of any rectangle on the ground, in order", 0),
    ("X", "X Line", "An edge that runs along X, like the board's side AB", 1),
    ("Y", "Y Line", "An edge that runs along Y, like the board's side BC", 2),
    ("Z", "Z Line", "A vertical edge", 3),
    ("POINT", "Point", "A spot whose coordinates are known; the first is the origin", 4),
    ("LENGTH", "Known Length", "Two spots on the ground and the length between them", 5),
)
LENSES = (
    ("CENTERED", "Centered", "An uncropped photo", 0),
    ("LEVEL", "Level", "A level camera with a shifted lens, so that verticals stay vertical", 1),
    ("FREE", "Free", "A cropped or shifted photo. Needs vertical lines, more points or a locked focal length", 2),
)
_solve = announce("photo")
_measure = announce("measurement")


class PhotoMark(PropertyGroup):
    kind: EnumProperty(name="Kind", items=MARK_KINDS, options=set())
    start: FloatVectorProperty(name="Pixel", size=2, subtype="XYZ", update=_solve, options=set())
    end: FloatVectorProperty(name="End", size=2, subtype="XYZ", update=_solve, options=set())
    place: FloatVectorProperty(
        name="Location", description="Where this spot is", subtype="TRANSLATION", update=_solve, options=set()
    )
    length: FloatProperty(
        name="Length", description="The true length", default=1, min=1e-6, unit="LENGTH", update=_solve, options=set()
    )
    error: FloatProperty(name="Error")


class PhotoMeasurement(PropertyGroup):
    start: FloatVectorProperty(size=2, update=_measure)
    end: FloatVectorProperty(size=2, update=_measure)
    vertical: BoolProperty(update=_measure)
    value: FloatProperty()  # NaN while it cannot be measured
    sigma: FloatProperty()


class PhotoSettings(PropertyGroup):
    image: PointerProperty(name="Photo", type=Image)
    size: IntVectorProperty(size=2, default=(1, 1), min=1)  # upright
    orientation: IntProperty(default=1, min=1, max=8)
    exif_focal: FloatProperty()
    # What the camera shows: the photo, or an upright and undistorted copy made with `backdrop_lens`.
    backdrop: PointerProperty(type=Image)
    backdrop_lens: FloatVectorProperty(size=5, default=(1, 0, 0, 0, 0))

    marks: CollectionProperty(type=PhotoMark)
    active_mark: IntProperty(name="Mark", options=set())
    width: FloatProperty(
        name="Width AB",
        description="The board's side from corner A to corner B, or 0 if it is unknown",
        min=0,
        unit="LENGTH",
        precision=4,
        update=_solve,
        options=set(),
    )
    length: FloatProperty(
        name="Length BC",
        description="The board's side from corner B to corner C, or 0 if it is unknown",
        min=0,
        unit="LENGTH",
        precision=4,
        update=_solve,
        options=set(),
    )
    use_snap: BoolProperty(
        name="Snap to Edges",
        description="Trace the board's sides in the photo, which is far more exact than clicking",
        update=_solve,
        options=set(),
    )
    lens: EnumProperty(name="Lens", items=LENSES, update=_solve, options=set())
    use_distortion: BoolProperty(
        name="Distortion",
        description="Solve the lens's radial distortion, from snapped edges or many points",
        update=_solve,
        options=set(),
    )
    use_focal: BoolProperty(
        name="Lock Focal Length", description="Keep the focal length fixed", update=_solve, options=set()
    )
    focal: FloatProperty(
        name="Focal Length",
        description="The focal length in the photo's pixels",
        default=1000,
        min=1,
        step=100,
        subtype="PIXEL",
        update=_solve,
        options=set(),
    )
    use_principal_point: BoolProperty(
        name="Lock Principal Point", description="Keep the principal point fixed", update=_solve, options=set()
    )
    principal_point: FloatVectorProperty(
        name="Principal Point",
        description="The pixel that the lens's axis passes through",
        size=2,
        step=100,
        subtype="XYZ",
        update=_solve,
        options=set(),
    )
    use_known_lens: BoolProperty(
        name="Use Imported Lens", description="Hold the imported lens fixed", update=_solve, options=set()
    )
    known_lens: FloatVectorProperty(size=5)  # focal length, principal point, k1, k2

    is_solved: BoolProperty()
    problem: StringProperty()  # why the marks as they are now cannot be solved
    warnings: StringProperty()  # one to a line
    pose: FloatVectorProperty(size=(4, 4))  # view space to the board's
    board: FloatVectorProperty(size=2)  # corner C
    solved_lens: FloatVectorProperty(size=5, default=(1, 0, 0, 0, 0))
    covariance: FloatVectorProperty(size=(11, 11))
    rms: FloatProperty()

    measurements: CollectionProperty(type=PhotoMeasurement)
    active_measurement: IntProperty(name="Measurement", options=set())
    show_marks: BoolProperty(name="Marks", description="Show the marks and their handles", default=True, options=set())
    show_guides: BoolProperty(
        name="Guides", description="Show the ground grid, the horizon and a test box", default=True, options=set()
    )
    anchor: PointerProperty(type=Object)
    catcher: PointerProperty(type=Object)
    board_mesh: PointerProperty(type=Object)
    material: PointerProperty(type=Material)
