"""Cameras from photos."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from bpy.types import Image, Object

from ..core.calibration.marks import Optics, checked_marks
from ..core.calibration.measure import Measurement
from ..core.calibration.rectify import TopView
from ..core.jobs import inputs
from ..core.jobs.work import finish
from ..core.numerics.arrays import Array, Vector, as_pixel
from ..formats import camera_json
from ..formats.files import FilePath
from ..scene import lifetime, objects
from ..scene.cameras import checked_camera
from ..scene.objects import Objects, file_path
from ..scene.photos import choosing, composite, exchange, measuring, projection, solving, source, top_view
from ..scene.photos.board import checked_solved
from ..scene.photos.solving import Solution


@lifetime.registered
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
    center = None if principal_point is None else as_pixel(inputs.pixel(principal_point, "The principal point"))
    known = None if known_lens is None else camera_json.read_lens(file_path(known_lens))
    with source.opened(photo) as opened:
        held = known.for_photo(opened.size) if known else None
        optics = Optics(opened.size, lens, focal_px, bool(distortion), opened.exif_focal_px, held, center)
        camera = solving.solve_photo(opened, marks, optics, bool(snap), known.warnings if known else ())
    return _solution(camera)


@lifetime.registered
def import_fspy(path: FilePath) -> Solution:
    """The camera of an fSpy project or of its JSON export, made the scene's. The render takes its size."""
    return _solution(exchange.import_fspy(file_path(path)))


def _solution(camera: Object) -> Solution:
    objects.view_layer().update()  # so that the camera's matrix_world can be read at once
    return solving.solution_of(camera)


@lifetime.registered
def use_photo(camera: Object) -> None:
    """Make a camera the scene's, and give the render the size of its photo."""
    choosing.use_photo(camera)


@lifetime.registered
def export_camera(camera: Object, path: FilePath) -> None:
    """As JSON in OpenCV's terms, with the board's homography and, for a level camera, the perspective field."""
    exchange.export_camera(checked_camera(camera), file_path(path))


@lifetime.registered
def measure(camera: Object, a: Vector, b: Vector, *, vertical: bool = False) -> Measurement:
    """The length on the ground between two pixels or, if `vertical`, the height from foot `a` to top `b`."""
    ends = np.array([inputs.pixel(a, "The first pixel"), inputs.pixel(b, "The second pixel")])
    return measuring.measure_in(checked_camera(camera), ends, bool(vertical))


@lifetime.registered
def set_up_composite(camera: Object, *, board_only: bool = False) -> Object:
    """Make renders show the photo behind the scene, with shadows on its ground. Returns the shadow catcher."""
    catcher = composite.set_up_composite(checked_solved(camera), bool(board_only))
    if objects.current_scene().camera != camera:
        choosing.use_photo(camera)
    return catcher


@lifetime.registered
def project_photo(camera: Object, meshes: Objects | None = None) -> list[Object]:
    """Texture meshes with a camera's photo; by default a new mesh of its board."""
    return projection.project_photo(checked_solved(camera), objects.checked_objects(meshes or [], "The meshes"))


@lifetime.registered
def rectify(camera: Object, path: FilePath, *, margin: float = 0.0, pixels_per_unit: float | None = None) -> TopView:
    """Save a true-to-scale top view of a photo's board and `margin` of ground around it."""
    return finish(top_view.save_top_view(checked_solved(camera), file_path(path), margin, pixels_per_unit))
