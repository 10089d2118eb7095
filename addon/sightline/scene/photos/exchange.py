"""Cameras from fSpy, and cameras and lenses as JSON."""

import contextlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.calibration.solve import calibrate
from ...core.camera.lenses import Perspective
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import length, unit
from ...formats.camera_json import read_lens, write_camera
from ...formats.fspy import Project, read_fspy
from ...formats.fspy_marks import marks_and_optics, pinned_to, scaled, solve_project
from .. import settings
from ..cameras import read_camera
from ..ground import read_ground
from ..objects import as_array, check_editable, meters_per_unit
from ..settings.changes import silently
from .board import board_frame, is_solved
from .marks import write_marks
from .solving import add_photo_camera, solution_of, solve_again, store_calibration, store_camera
from .source import Photo, opened_bytes

_NO_SCALE = "The project has no reference distance in a real unit, so its scale is arbitrary: set the known length"


def import_fspy(path: Path) -> Object:
    project = read_fspy(path)
    if not project.image:
        if project.camera is None:
            raise SightlineError(f'"{path.name}" has neither a camera nor an image: finish the project in fSpy')
        return _add_camera(project, Photo(None, project.camera.size), path.stem)
    with opened_bytes(project.image, path.stem) as photo:
        return _add_camera(project, _as_fspy_showed(photo, project), path.stem)


def _as_fspy_showed(photo: Photo, project: Project) -> Photo:
    """fSpy ignores EXIF orientation, unless the size that it stored says otherwise."""
    unturned = replace(photo, orientation=1, size=photo.size[::-1] if photo.orientation >= 5 else photo.size)
    for shown in (unturned, photo):
        if project.camera is None or project.camera.size == shown.size:
            return replace(shown, exif_focal_px=None)
    raise SightlineError("The project's image is not the size that its camera is for: save it again in fSpy")


def _add_camera(project: Project, photo: Photo, name: str) -> Object:
    marks, optics = marks_and_optics(project, photo.size)
    camera = project.camera
    warnings: tuple[str, ...] = ()
    if camera is None:
        try:
            camera, warnings = solve_project(project, marks, optics)
        except SightlineError as error:
            raise SightlineError(f'"{name}" has no camera, and its control points give none. {error}') from None
    if project.meters_per_unit is not None:
        camera = scaled(camera, project.meters_per_unit / meters_per_unit())
    elif project.controls.reference is None and len(marks.lines):
        warnings += (_NO_SCALE,)
    marks = pinned_to(marks, camera)
    obj: Any = add_photo_camera(photo, name)
    obj.data.sensor_width = project.sensor_mm or obj.data.sensor_width
    write_marks(obj, marks, optics, snap=False)
    # The camera stays exactly fSpy's. Solving its marks gives the error bars, if it comes to the same camera.
    with contextlib.suppress(SightlineError):
        calibration = calibrate(marks, optics) if len(marks.lines) else None
        if calibration and length(calibration.camera.eye - camera.eye) < 0.02 * length(camera.eye):
            store_calibration(obj, calibration)
    store_camera(obj, camera, warnings, np.zeros(3))
    assert isinstance(obj, Object)
    return obj


def export_camera(obj: Object, path: Path) -> None:
    camera = read_camera(obj)
    if not isinstance(camera.lens, Perspective):
        raise SightlineError(f'OpenCV has no model for "{obj.name}": export a perspective camera')
    facts: dict[str, Any] = {}
    if is_solved(obj):
        solution = solution_of(obj)
        facts = {"board_size": solution.size, "focal_sigma_px": solution.focal_sigma_px}
        facts |= {"rms_px": solution.rms_px, "warnings": solution.warnings}
    turn = as_array(Matrix(camera.view[:3, :3].tolist()).to_quaternion())
    rotation_vector = unit(turn[1:]) * 2 * np.arctan2(length(turn[1:]), turn[0])
    write_camera(
        path, camera, rotation_vector, board_frame(obj) if is_solved(obj) else read_ground().plane.frame, facts
    )


@silently()
def import_lens(obj: Object, path: Path) -> tuple[str, ...]:
    """Hold a photo's lens to the one in a file. Returns warnings."""
    check_editable(obj)
    photo, known = settings.photo(obj), read_lens(path)
    before = photo.known_lens[:], photo.use_known_lens
    photo.known_lens, photo.use_known_lens = known.for_photo(photo.size[:]).terms, True
    try:
        if photo.is_solved and photo.marks:
            solve_again(obj)
    except SightlineError:
        photo.known_lens, photo.use_known_lens = before
        raise
    return known.warnings
