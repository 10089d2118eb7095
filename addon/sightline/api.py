"""Sightline's public functions.

They act on the current scene. A pixel is (x, y) from the picture's top-left corner, and points are in world
coordinates. Bad input raises `SightlineError` and changes nothing.
"""

import functools
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ParamSpec, TypeAlias, TypeVar

import numpy as np
from bpy.types import Image, Object

from .core import inputs
from .core.arrays import Array, Pixel, as_pixel
from .core.calibration.field import PerspectiveField
from .core.calibration.marks import Optics, checked_marks
from .core.calibration.measure import Measurement
from .core.calibration.rectify import TopView
from .core.cone import Cone
from .core.coverage.bands import COLOR_BY, DORI, checked_thresholds
from .core.coverage.survey import Coverage
from .core.errors import SightlineError
from .core.view_area import ViewArea
from .core.work import finish
from .formats import camera_json, visibility_report
from .formats.files import FilePath
from .scene import lifetime, objects, picking
from .scene.cameras import checked_camera, read_camera
from .scene.ground import read_ground
from .scene.markers import adding, table
from .scene.markers.adding import Marker
from .scene.objects import Objects, file_path
from .scene.photos import choosing, composite, exchange, measuring, projection, solving, source, top_view
from .scene.photos.board import checked_solved
from .scene.photos.solving import Solution
from .scene.picking import Hit
from .scene.settings.marker import DEFAULT_COLOR
from .scene.sight import area, exports, heat_map, timeline
from .scene.sight.coverage import cover
from .scene.sight.observers import Query, checked_query
from .scene.sight.timeline import Timeline
from .scene.sight.visibility import Report, Sighting, look
from .scene.surfaces.cache import snapshot

__all__ = [
    "Cone",
    "Coverage",
    "Hit",
    "Marker",
    "Measurement",
    "PerspectiveField",
    "Report",
    "Sighting",
    "SightlineError",
    "Solution",
    "Timeline",
    "TopView",
    "ViewArea",
    "add_heat_map",
    "add_marker",
    "coverage",
    "export_camera",
    "export_coverage",
    "export_markers",
    "export_visibility",
    "import_fspy",
    "import_markers",
    "measure",
    "pick",
    "project",
    "project_photo",
    "rectify",
    "set_up_composite",
    "solve_camera",
    "use_photo",
    "view_area",
    "visible",
    "visible_frames",
]

Vector: TypeAlias = Sequence[float] | Array
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def _public(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    @functools.wraps(function)
    def registered(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        lifetime.register()
        return function(*args, **kwargs)

    return registered


@_public
def pick(camera: Object, pixel: Vector, *, ground: Object | None = None, surfaces: bool = False) -> Hit | None:
    """The ground under a pixel or, with `surfaces`, the first surface that renders. None for the sky."""
    view, place, plane = read_camera(camera), inputs.pixel(pixel), read_ground(ground)
    return picking.pick(view, place, plane, picking.Surfaces.rendered(snapshot()) if surfaces else None)


@_public
def project(camera: Object, point: Vector) -> Pixel | None:
    """The pixel that shows a point, which may lie off the picture. None behind the camera."""
    pixel = read_camera(camera).project(inputs.point(point))
    return as_pixel(pixel) if np.isfinite(pixel).all() else None


@_public
def visible(
    observer: Object,
    *,
    cone: Cone | None = None,
    targets: Objects | None = None,
    obstacles: Objects | None = None,
    test: str = "surface",
    exact: bool = False,
) -> Report:
    """What a camera, or any object with a cone, sees of each target, and why not where it does not."""
    return finish(look(checked_query(observer, cone, targets, obstacles, test, exact))).report


@_public
def visible_frames(
    observer: Object | None = None,
    frames: Iterable[int] | None = None,
    *,
    cone: Cone | None = None,
    targets: Objects | None = None,
    obstacles: Objects | None = None,
    test: str = "surface",
    exact: bool = False,
) -> Timeline:
    """`visible` on each frame; by default the scene's range, through the camera that its markers choose."""
    scene = objects.current_scene()
    query = checked_query(observer or scene.camera, cone, targets, obstacles, test, exact)

    def query_now() -> Query:
        return checked_query(observer or scene.camera, cone, query.targets, query.obstacles, test, exact)

    return finish(timeline.watch(query_now, timeline.checked_frames(frames)))


@_public
def export_visibility(result: Report | Timeline, path: FilePath, *, format: str | None = None) -> None:
    """As "json", "csv" or "coco"; by default, as the name ends (.json, .csv, .coco.json)."""
    if not isinstance(result, Report | Timeline):
        raise SightlineError(f"Give what visible or visible_frames returned, not {reprlib.repr(result)}")
    chosen = format and inputs.choice(format, visibility_report.FORMATS, "The format")
    kind = visibility_report.format_of(file_path(path), chosen)
    frames = result.frames if isinstance(result, Timeline) else [result.records()]
    visibility_report.write_report(file_path(path), frames, kind)


@_public
def view_area(observer: Object, *, cone: Cone | None = None, obstacles: Objects | None = None) -> ViewArea:
    """The region that an observer sees in the level plane through its eye."""
    return area.area_seen(checked_query(observer, cone, obstacles=obstacles))


@_public
def coverage(
    cameras: Objects, floor: Objects, *, cell: float = 0.25, height: float = 0.0, obstacles: Objects | None = None
) -> Coverage:
    """How many cameras see each cell of a floor at `height` above it, and at how many pixels per metre."""
    return finish(cover(cameras, floor, cell, height, obstacles))


@_public
def add_heat_map(result: Coverage) -> Object:
    """Show coverage as a mesh, in place of the scene's earlier one."""
    return heat_map.add_heat_map(_checked_coverage(result))


@_public
def export_coverage(
    result: Coverage,
    path: FilePath,
    *,
    color_by: str = "density",
    thresholds: Sequence[float] = DORI,
    title: str = "Camera coverage",
) -> None:
    """A plan (.png), the summary and every cell (.json), or every cell (.csv)."""
    style = inputs.choice(color_by, COLOR_BY, "color_by"), checked_thresholds(thresholds)
    exports.export_coverage(_checked_coverage(result), file_path(path), *style, str(title))


def _checked_coverage(result: Any) -> Coverage:
    if not isinstance(result, Coverage):
        raise SightlineError(f"Give what api.coverage returned, not {reprlib.repr(result)}")
    return result


@_public
def solve_camera(
    photo: FilePath | Image,
    corners: Sequence[Vector] | Array | None = None,
    size: Sequence[float | None] | None = None,
    *,
    lines: Mapping[str, Iterable[Sequence[Vector] | Array]] | None = None,
    points: Iterable[tuple[Vector, Vector]] | None = None,
    lens: str = "centered",
    focal_px: float | None = None,
    distortion: bool = False,
    snap: bool = False,
    origin: Vector | None = None,
    known_length: tuple[Vector, Vector, float] | None = None,
    principal_point: Vector | None = None,
    known_lens: FilePath | None = None,
) -> Solution:
    """A new camera that matches a photo, made the scene's. The render takes the photo's size.

    Without a board, `origin` is the pixel of the world's origin, and `known_length` is two pixels on the
    ground and the length between them. `known_lens` is a file from `export_camera`, whose lens is held fixed.
    """
    marks = checked_marks(corners, size, lines, points, origin, known_length)
    centre = None if principal_point is None else as_pixel(inputs.pixel(principal_point, "The principal point"))
    known = None if known_lens is None else camera_json.read_lens(file_path(known_lens))
    with source.opened(photo) as opened:
        held = known.for_photo(opened.size) if known else None
        optics = Optics(opened.size, lens, focal_px, bool(distortion), opened.exif_focal_px, held, centre)
        camera = solving.solve_photo(opened, marks, optics, bool(snap), known.warnings if known else ())
    return _solution(camera)


@_public
def import_fspy(path: FilePath) -> Solution:
    """The camera of an fSpy project or of its JSON export, made the scene's. The render takes its size."""
    return _solution(exchange.import_fspy(file_path(path)))


def _solution(camera: Object) -> Solution:
    objects.view_layer().update()  # so that the camera's matrix_world can be read at once
    return solving.solution_of(camera)


@_public
def use_photo(camera: Object) -> None:
    """Make a camera the scene's, and give the render the size of its photo."""
    choosing.use_photo(camera)


@_public
def export_camera(camera: Object, path: FilePath) -> None:
    """As JSON in OpenCV's terms, with the board's homography and, for a level camera, the perspective field."""
    exchange.export_camera(checked_camera(camera), file_path(path))


@_public
def measure(camera: Object, a: Vector, b: Vector, *, vertical: bool = False) -> Measurement:
    """The length on the ground between two pixels or, if `vertical`, the height from foot `a` to top `b`."""
    ends = np.array([inputs.pixel(a, "The first pixel"), inputs.pixel(b, "The second pixel")])
    return measuring.measure_in(checked_camera(camera), ends, bool(vertical))


@_public
def set_up_composite(camera: Object, *, board_only: bool = False) -> Object:
    """Make renders show the photo behind the scene, with shadows on its ground. Returns the shadow catcher."""
    catcher = composite.set_up_composite(checked_solved(camera), bool(board_only))
    if objects.current_scene().camera != camera:
        choosing.use_photo(camera)
    return catcher


@_public
def project_photo(camera: Object, meshes: Objects | None = None) -> list[Object]:
    """Texture meshes with a camera's photo; by default a new mesh of its board."""
    return projection.project_photo(checked_solved(camera), objects.checked_objects(meshes or [], "The meshes"))


@_public
def rectify(camera: Object, path: FilePath, *, margin: float = 0.0, pixels_per_unit: float | None = None) -> TopView:
    """Save a true-to-scale top view of a photo's board and `margin` of ground around it."""
    return finish(top_view.save_top_view(checked_solved(camera), file_path(path), margin, pixels_per_unit))


@_public
def add_marker(
    location: Vector,
    *,
    size: float = 32,
    sizing: str = "screen",
    model: Object | None = None,
    ground: Object | None = None,
    label: str = "",
    shape: str = "pin",
    orientation: str = "auto",
    color: Sequence[float] = DEFAULT_COLOR,
    render_label: bool = False,
    margin: float | None = None,
) -> Marker:
    """A marker that rides on `ground`, one unit of whose model is drawn at `size`."""
    style = adding.Style(size, sizing, shape, model, orientation, color, render_label, margin)
    place = inputs.point(location, "The marker's location")
    return finish(adding.add_markers([label], place[None], style, read_ground(ground)))[0]


@_public
def import_markers(
    path: FilePath,
    *,
    camera: Object | None = None,
    size: float = 32,
    sizing: str = "screen",
    model: Object | None = None,
    ground: Object | None = None,
    shape: str = "pin",
    orientation: str = "auto",
    color: Sequence[float] = DEFAULT_COLOR,
    render_label: bool = False,
) -> list[Marker]:
    """From a table with the columns label, x, y and optionally z; or label, pixel_x and pixel_y in `camera`."""
    style = adding.Style(size, sizing, shape, model, orientation, color, render_label)
    return finish(table.import_markers(file_path(path), style, read_ground(ground), camera))


@_public
def export_markers(path: FilePath, *, camera: Object | None = None) -> int:
    """The scene's markers as CSV: coordinates or, given a camera, pixels. Returns how many."""
    return table.export_markers(file_path(path), camera)
