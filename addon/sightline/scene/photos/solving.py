"""Makes a camera for a photo, and keeps it in step with the photo's marks."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.calibration.field import PerspectiveField, perspective_field
from ...core.calibration.marks import Edge, Marks, Optics
from ...core.calibration.snap import calibrate_to_edges, trace_sides
from ...core.calibration.solve import Calibration, calibrate
from ...core.camera.lenses import Perspective
from ...core.camera.model import Camera
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array, Pixel, as_pixel, length
from .. import settings
from ..cameras import write_camera
from ..images import as_displayed
from ..objects import add_object, check_editable, current_scene
from ..settings.changes import Topic, reacts_to, silently
from . import backdrop
from .board import board_corner, solved_camera
from .choosing import use_photo
from .composite import show_in_composite
from .marks import mark_names, marks_of, read_marks, read_optics, write_marks
from .measuring import update_measurements
from .projection import update_projection
from .source import Photo, stored_photo

# The last trace, so that changing a size or a lens does not read the photo again, nor let the corners creep.
_traced: dict[tuple[int, bool, bytes], tuple[Edge, ...]] = {}


@dataclass(frozen=True)
class Solution:
    """`focal_sigma_px` is one standard deviation, and 0 for a focal length that was given."""

    camera: Object
    focal_px: float
    focal_sigma_px: float
    principal_point: Pixel
    distortion: tuple[float, float]
    corners: tuple[Pixel, ...] | None
    size: tuple[float, float] | None
    rms_px: float
    warnings: tuple[str, ...]
    errors_px: dict[str, float]  # by the mark's name
    field: PerspectiveField | None  # for a level camera


def solution_of(obj: Object) -> Solution:
    photo, camera, corner = settings.photo(obj), solved_camera(obj), board_corner(obj)
    focal, center_x, center_y, k1, k2 = photo.solved_lens
    return Solution(
        obj,
        focal,
        math.sqrt(max(photo.covariance[6][6], 0)),
        (center_x, center_y),
        (k1, k2),
        tuple(as_pixel(mark.start) for mark in marks_of(obj, "CORNER")) or None,
        None if corner is None else as_pixel(np.abs(corner)),
        photo.rms,
        tuple(photo.warnings.splitlines()),
        {name: mark.error for name, mark in zip(mark_names(obj), photo.marks)},
        perspective_field(camera),
    )


def add_photo_camera(photo: Photo, name: str | None = None, lens: Perspective = backdrop.STRAIGHT) -> Object:
    """An unsolved camera with the photo behind it, made the scene's."""
    check_editable(current_scene())
    shown = backdrop.make_backdrop(photo, lens)
    name = name or (Path(photo.image.name).stem if photo.image else "Photo")
    obj = add_object(name, bpy.data.cameras.new(name), "PHOTO")
    obj.location, obj.rotation_euler = (0, -6, 1.6), (math.radians(80), 0, 0)
    stored = settings.photo(obj)
    stored.image, stored.size, stored.orientation = photo.image, photo.size, photo.orientation
    stored.exif_focal = photo.exif_focal_px or 0
    with silently():
        stored.focal, stored.principal_point = (
            photo.exif_focal_px or max(photo.size),
            np.divide(photo.size, 2).tolist(),
        )
    backdrop.show_backdrop(obj, shown, lens)
    use_photo(obj)
    return obj


def solve_photo(photo: Photo, marks: Marks, optics: Optics, snap: bool, notes: tuple[str, ...] = ()) -> Object:
    if snap and marks.corners is None:
        raise SightlineError("Snap traces a board's sides: give its four corners, or turn snap off")
    calibration = _calibrated(photo, marks, optics, snap)
    obj = add_photo_camera(photo, lens=_lens_of(calibration.camera))
    write_marks(obj, marks, optics, snap)
    store_calibration(obj, calibration, notes)
    return obj


def solve_again(obj: Object) -> Calibration:
    """From the stored marks. If they cannot be solved, the camera stays as it was."""
    check_editable(obj)
    photo, stored = stored_photo(obj), settings.photo(obj)
    marks = read_marks(obj)
    calibration = _calibrated(photo, marks, read_optics(obj), stored.use_snap and marks.corners is not None)
    lens, old = _lens_of(calibration.camera), stored.backdrop
    if backdrop.is_outdated(obj, lens):
        backdrop.show_backdrop(obj, backdrop.make_backdrop(photo, lens), lens)
        if current_scene().camera == obj:
            show_in_composite(current_scene(), obj)
    store_calibration(obj, calibration)
    backdrop.discard_if_unused(old)
    return calibration


@reacts_to(Topic.MATCH)
def solve_if_possible(obj: Object) -> None:
    """While marks are being edited, a set that cannot be solved is no error: the panel says what it lacks."""
    try:
        solve_again(obj)
    except SightlineError as error:
        settings.photo(obj).problem = str(error)


def _calibrated(photo: Photo, marks: Marks, optics: Optics, snap: bool) -> Calibration:
    if not snap or marks.corners is None or photo.image is None:
        return calibrate(marks, optics)

    def key(corners: Any) -> tuple[int, bool, bytes]:
        return image.session_uid, optics.is_bent, corners.astype(np.float32).tobytes()

    image = photo.image
    edges = _traced.get(key(marks.corners)) or trace_sides(
        as_displayed(photo.pixels(), image), marks.corners, optics.is_bent
    )
    calibration = calibrate_to_edges(marks, optics, edges)
    _traced.clear()
    _traced[key(calibration.corners)] = edges
    return calibration


def _lens_of(camera: Camera) -> Perspective:
    assert isinstance(camera.lens, Perspective)
    return camera.lens


@silently()
def store_calibration(obj: Object, calibration: Calibration, notes: tuple[str, ...] = ()) -> None:
    photo = settings.photo(obj)
    for mark, corner in zip(marks_of(obj, "CORNER"), () if calibration.corners is None else calibration.corners):
        mark.start = corner.tolist()
    lines = calibration.line_errors[np.argsort(calibration.fit.problem.model.marks.axes, kind="stable")]
    errors = np.concatenate([calibration.corner_errors, lines, calibration.point_errors])
    for mark, error in zip(marks_of(obj, "CORNER", "X", "Y", "Z", "POINT"), errors.tolist()):
        mark.error = error
    photo.board = calibration.board[2, :2].tolist() if len(calibration.board) else (0, 0)
    photo.covariance, photo.rms = calibration.covariance.tolist(), calibration.rms_px
    store_camera(obj, calibration.camera, (*notes, *calibration.warnings), calibration.pivot)


@silently()
def store_camera(obj: Any, camera: Camera, warnings: tuple[str, ...], pivot: Array) -> None:
    photo, lens = settings.photo(obj), _lens_of(camera)
    write_camera(obj, camera)
    if not photo.is_solved and (background := backdrop.background_of(obj)):
        background.display_depth = "BACK"
    distance = float(length(camera.eye - pivot)) or 1.0
    obj.data.clip_start, obj.data.clip_end, obj.data.display_size = (distance / 200, distance * 500, distance / 8)
    photo.pose, photo.solved_lens = camera.pose.tolist(), lens.terms
    photo.is_solved, photo.problem, photo.warnings = True, "", "\n".join(warnings)
    if not photo.use_focal:
        photo.focal = lens.focal[0]
    if not photo.use_principal_point:
        photo.principal_point = lens.center
    update_measurements(obj)
    update_projection(obj)
