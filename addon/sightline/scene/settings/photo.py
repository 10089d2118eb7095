"""The record of a photo match, kept on its camera. Read it through `scene.photos.match`, which derives the rest."""

from collections.abc import Sequence
from typing import Literal

from bpy.types import Camera, Image, Material, Object, PropertyGroup, World

from ...core.calibration.lens_options import FULL_FRAME_MM
from ...core.camera.lenses import FURTHER_TERMS
from . import properties as props
from .changes import Topic, announce
from .current import scene_in_use
from .exact import Exact, KeepsDigits
from .footage import FootageSettings
from .lenses import StoredLens
from .photo_marks import PhotoMark, PhotoMeasurement
from .together import GroupSettings

LENSES = (
    ("CENTERED", "Centered", "An uncropped photo", 0),
    ("LEVEL", "Level", "A level camera with a shifted lens, so that verticals stay vertical", 1),
    ("FREE", "Free", "A cropped or shifted photo. Needs vertical lines, more points or a locked focal length", 2),
)
BOARD_PLANES = (
    ("FLOOR", "Floor", "The board lies level, and its plane is the ground", 0),
    ("WALL", "Wall", "The board stands upright: AB is its lower side, and BC rises", 1),
)
_NO_LENS = (1, 0, 0, 0, 0)  # a lens's terms are its focal length, principal point, k1 and k2
_solve = announce(Topic.MATCH)


def _camera_of(record: "PhotoSettings") -> Camera | None:
    data = getattr(record.id_data, "data", None)
    return data if isinstance(data, Camera) else None


def _get_sensor(record: "PhotoSettings") -> float:
    camera = _camera_of(record)
    return FULL_FRAME_MM if camera is None else camera.sensor_width / record.overscan


def _set_sensor(record: "PhotoSettings", sensor: float) -> None:
    """A locked focal length keeps its millimeters. Any other keeps its view."""
    if camera := _camera_of(record):
        growth = sensor / _get_sensor(record)
        camera.sensor_width *= growth
        camera.lens *= growth
        if record.use_focal:
            record.exact_focal = record.exact_focal / growth


def _get_focal_mm(record: "PhotoSettings") -> float:
    return float(record.exact_focal * _get_sensor(record) / max(record.size))


def _set_focal_mm(record: "PhotoSettings", millimeters: float) -> None:
    record.exact_focal = millimeters / _get_sensor(record) * max(record.size)


def _get_photo_row(record: "PhotoSettings") -> int:
    scene = scene_in_use()
    return -1 if scene is None or scene.camera is None else scene.objects.find(scene.camera.name)


def _set_photo_row(record: "PhotoSettings", row: int) -> None:
    scene = scene_in_use()
    if scene is not None and 0 <= row < len(scene.objects) and scene.objects[row].type == "CAMERA":
        scene.camera = scene.objects[row]  # which counts as choosing its photo


class PhotoSettings(KeepsDigits, PropertyGroup):
    # The photo.
    image: Image | None = props.Pointer(name="Photo", type=Image)
    size: Sequence[int] = props.IntVector(size=2, default=(1, 1), min=1)  # upright
    orientation: int = props.Int(default=1, min=1, max=8)
    exif_focal: float = props.Float()

    # What the user marked and knows.
    marks: props.Items[PhotoMark] = props.Collection(type=PhotoMark)
    origin: Sequence[float] = props.FloatVector(size=3)  # of the marks' coordinates, in the site's
    last_mark_id: int = props.Int(options={"HIDDEN"})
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
    board_on: Literal["FLOOR", "WALL"] = props.Enum(
        name="Board On", items=BOARD_PLANES, update=announce(Topic.BOARD_PLANE), options=set()
    )
    camera_height: float = props.Float(
        name="Camera Height",
        description="How far above the ground the photo was taken, or 0 if that is unknown. "
        "It gives the scale where no mark does",
        min=0,
        unit="LENGTH",
        precision=3,
        update=_solve,
        options=set(),
    )
    use_snap: bool = props.Bool(
        name="Snap to Edges",
        description="Trace the board's sides in the photo, which is far more exact than clicking",
        update=_solve,
        options=set(),
    )
    traced_sides: str = props.String(options={"HIDDEN"})  # JSON, which `scene.photos.tracing` reads
    lens: Literal["CENTERED", "LEVEL", "FREE"] = props.Enum(name="Lens", items=LENSES, update=_solve, options=set())
    use_distortion: bool = props.Bool(
        name="Distortion",
        description="Solve the lens's radial distortion, from long lines, snapped edges or many points",
        update=_solve,
        options=set(),
    )
    use_focal: bool = props.Bool(
        name="Lock Focal Length",
        description="Keep the camera's focal length as it is now, or as typed",
        update=announce(Topic.FOCAL_LOCK),
        options=set(),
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
    # Views of `focal` and of the camera's sensor, which store nothing.
    focal_mm: float = props.Float(
        name="Focal Length",
        description="The focal length in millimeters, for the sensor below",
        min=1,
        unit="CAMERA",
        get=_get_focal_mm,
        set=_set_focal_mm,
        options=set(),
    )
    sensor: float = props.Float(
        name="Sensor",
        description="The sensor's long side: 36 mm for a full frame, or for a focal length given as its equivalent",
        min=1,
        unit="CAMERA",
        get=_get_sensor,
        set=_set_sensor,
        options=set(),
    )
    use_principal_point: bool = props.Bool(
        name="Lock Principal Point",
        description="Keep the camera's principal point as it is now, or as typed",
        update=announce(Topic.PRINCIPAL_POINT_LOCK),
        options=set(),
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
    known_lens: Sequence[float] = props.FloatVector(size=5)
    known_lens_further: Sequence[float] = props.FloatVector(size=FURTHER_TERMS)
    measurements: props.Items[PhotoMeasurement] = props.Collection(type=PhotoMeasurement)

    group: GroupSettings = props.Pointer(type=GroupSettings)
    footage: FootageSettings = props.Pointer(type=FootageSettings)

    # What the marks gave, which Blender's camera has no place for.
    is_solved: bool = props.Bool()
    problem: str = props.String()  # why the marks as they are now cannot be solved
    warnings: str = props.String()  # one to a line
    warning_codes: str = props.String(options={"HIDDEN"})  # likewise
    pose: Sequence[Sequence[float]] = props.FloatVector(size=(4, 4))  # view space to the marks' coordinates
    board: Sequence[float] = props.FloatVector(size=2)  # corner C, in the board's own frame
    board_frame: Sequence[Sequence[float]] = props.FloatVector(size=(4, 4))  # zeros from an older Sightline
    ground: Sequence[Sequence[float]] = props.FloatVector(size=(4, 4))  # its frame; zeros from an older Sightline
    is_ground_guess: bool = props.Bool()
    is_surveyed: bool = props.Bool()  # known points tie it to the site
    solved_lens: Sequence[float] = props.FloatVector(size=5, default=_NO_LENS)
    solved_lens_further: Sequence[float] = props.FloatVector(size=FURTHER_TERMS)
    covariance: Sequence[Sequence[float]] = props.FloatVector(size=(11, 11))
    rms: float = props.Float()

    # What was made for this match.
    backdrop: Image | None = props.Pointer(type=Image)  # the photo, or an upright and undistorted copy
    backdrop_lens: Sequence[float] = props.FloatVector(size=5, default=_NO_LENS)  # that the copy was made with
    backdrop_lens_further: Sequence[float] = props.FloatVector(size=FURTHER_TERMS)
    anchor: Object | None = props.Pointer(type=Object)
    catcher: Object | None = props.Pointer(type=Object)
    board_mesh: Object | None = props.Pointer(type=Object)
    followed_frame: Sequence[Sequence[float]] = props.FloatVector(size=(4, 4))  # where those three were last put
    material: Material | None = props.Pointer(type=Material)
    sun: Object | None = props.Pointer(type=Object)
    sun_pixels: Sequence[float] = props.FloatVector(size=6)  # of a foot, its top and its shadow's tip
    sun_frame: int = props.Int()  # that they are on, in footage
    sun_aim: Sequence[float] = props.FloatVector(size=3)  # where those last turned the sun
    world: World | None = props.Pointer(type=World)
    lens_map: Image | None = props.Pointer(type=Image)  # while renders are distorted
    plate: Image | None = props.Pointer(type=Image)  # what those lie on: the photo, or an upright copy
    overscan: float = props.Float(default=1, min=1)  # how much wider than the lens the camera's sensor is
    render_percentage: int = props.Int(default=100, min=1)  # as it was when another camera was chosen

    # The options of Set Up Composite.
    board_only: bool = props.Bool(
        name="Board Only", description="Catch shadows only on the board, as for a table top", options=set()
    )
    match_light: bool = props.Bool(
        name="Light from Photo",
        description="Give the scene a world, and a sun, with the photo's color and brightness",
        options=set(),
    )
    distort: bool = props.Bool(
        name="Distort Render",
        description="Bend the render as the lens bent the photo, and lay it on the original",
        options=set(),
    )

    # The sidebar.
    photo_row: int = props.Int(name="Photo", get=_get_photo_row, set=_set_photo_row, options=set())  # stores nothing
    active_mark: int = props.Int(name="Mark", options=set())
    active_measurement: int = props.Int(name="Measurement", options=set())
    show_marks: bool = props.Bool(
        name="Marks", description="Show the marks and their handles", default=True, options=set()
    )
    show_guides: bool = props.Bool(
        name="Guides", description="Show the ground grid, the horizon and a test box", default=True, options=set()
    )

    exact_width = Exact("width")
    exact_length = Exact("length")
    exact_camera_height = Exact("camera_height")
    exact_board_frame = Exact("board_frame")
    exact_sun_pixels = Exact("sun_pixels")
    exact_focal = Exact("focal")
    exact_principal_point = Exact("principal_point")
    exact_origin = Exact("origin")
    exact_pose = Exact("pose")
    exact_ground = Exact("ground")
    whole_known_lens = StoredLens("known_lens")
    whole_solved_lens = StoredLens("solved_lens")
    whole_backdrop_lens = StoredLens("backdrop_lens")
