"""A photo's marks, its solve and its measurements, kept on its camera."""

from collections.abc import Sequence
from typing import Literal

from bpy.types import Image, Material, Object, PropertyGroup

from . import properties as props
from .changes import Topic, announce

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
_solve = announce(Topic.MATCH)
_measure = announce(Topic.MEASUREMENT)


class PhotoMark(props.Declares, PropertyGroup):
    kind: str = props.Enum(name="Kind", items=MARK_KINDS, options=set())
    start: Sequence[float] = props.FloatVector(name="Pixel", size=2, subtype="XYZ", update=_solve, options=set())
    end: Sequence[float] = props.FloatVector(name="End", size=2, subtype="XYZ", update=_solve, options=set())
    place: Sequence[float] = props.FloatVector(
        name="Location", description="Where this spot is", subtype="TRANSLATION", update=_solve, options=set()
    )
    length: float = props.Float(
        name="Length", description="The true length", default=1, min=1e-6, unit="LENGTH", update=_solve, options=set()
    )
    error: float = props.Float(name="Error")


class PhotoMeasurement(props.Declares, PropertyGroup):
    start: Sequence[float] = props.FloatVector(size=2, update=_measure)
    end: Sequence[float] = props.FloatVector(size=2, update=_measure)
    vertical: bool = props.Bool(update=_measure)
    value: float = props.Float()  # NaN while it cannot be measured
    sigma: float = props.Float()


class PhotoSettings(props.Declares, PropertyGroup):
    image: Image | None = props.Pointer(name="Photo", type=Image)
    size: Sequence[int] = props.IntVector(size=2, default=(1, 1), min=1)  # upright
    orientation: int = props.Int(default=1, min=1, max=8)
    exif_focal: float = props.Float()
    # What the camera shows: the photo, or an upright and undistorted copy made with `backdrop_lens`.
    backdrop: Image | None = props.Pointer(type=Image)
    backdrop_lens: Sequence[float] = props.FloatVector(size=5, default=(1, 0, 0, 0, 0))

    marks: props.Items[PhotoMark] = props.Collection(type=PhotoMark)
    active_mark: int = props.Int(name="Mark", options=set())
    width: float = props.Float(
        name="Width AB",
        description="The board's side from corner A to corner B, or 0 if it is unknown",
        min=0,
        unit="LENGTH",
        precision=4,
        update=_solve,
        options=set(),
    )
    length: float = props.Float(
        name="Length BC",
        description="The board's side from corner B to corner C, or 0 if it is unknown",
        min=0,
        unit="LENGTH",
        precision=4,
        update=_solve,
        options=set(),
    )
    use_snap: bool = props.Bool(
        name="Snap to Edges",
        description="Trace the board's sides in the photo, which is far more exact than clicking",
        update=_solve,
        options=set(),
    )
    lens: Literal["CENTERED", "LEVEL", "FREE"] = props.Enum(name="Lens", items=LENSES, update=_solve, options=set())
    use_distortion: bool = props.Bool(
        name="Distortion",
        description="Solve the lens's radial distortion, from snapped edges or many points",
        update=_solve,
        options=set(),
    )
    use_focal: bool = props.Bool(
        name="Lock Focal Length", description="Keep the focal length fixed", update=_solve, options=set()
    )
    focal: float = props.Float(
        name="Focal Length",
        description="The focal length in the photo's pixels",
        default=1000,
        min=1,
        step=100,
        subtype="PIXEL",
        update=_solve,
        options=set(),
    )
    use_principal_point: bool = props.Bool(
        name="Lock Principal Point", description="Keep the principal point fixed", update=_solve, options=set()
    )
    principal_point: Sequence[float] = props.FloatVector(
        name="Principal Point",
        description="The pixel that the lens's axis passes through",
        size=2,
        step=100,
        subtype="XYZ",
        update=_solve,
        options=set(),
    )
    use_known_lens: bool = props.Bool(
        name="Use Imported Lens", description="Hold the imported lens fixed", update=_solve, options=set()
    )
    known_lens: Sequence[float] = props.FloatVector(size=5)  # focal length, principal point, k1, k2

    is_solved: bool = props.Bool()
    problem: str = props.String()  # why the marks as they are now cannot be solved
    warnings: str = props.String()  # one to a line
    pose: Sequence[float] = props.FloatVector(size=(4, 4))  # view space to the board's
    board: Sequence[float] = props.FloatVector(size=2)  # corner C
    solved_lens: Sequence[float] = props.FloatVector(size=5, default=(1, 0, 0, 0, 0))
    covariance: Sequence[float] = props.FloatVector(size=(11, 11))
    rms: float = props.Float()

    measurements: props.Items[PhotoMeasurement] = props.Collection(type=PhotoMeasurement)
    active_measurement: int = props.Int(name="Measurement", options=set())
    show_marks: bool = props.Bool(
        name="Marks", description="Show the marks and their handles", default=True, options=set()
    )
    show_guides: bool = props.Bool(
        name="Guides", description="Show the ground grid, the horizon and a test box", default=True, options=set()
    )
    anchor: Object | None = props.Pointer(type=Object)
    catcher: Object | None = props.Pointer(type=Object)
    board_mesh: Object | None = props.Pointer(type=Object)
    material: Material | None = props.Pointer(type=Material)
