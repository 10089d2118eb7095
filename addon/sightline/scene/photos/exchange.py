"""Cameras from fSpy, and cameras and lenses as JSON."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from bpy.types import Object

from ...core.camera.lenses import Perspective
from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Code, Notice
from ...core.numerics.arrays import length, translation, unit
from ...formats.camera_json import write_camera
from ...formats.fspy import Project, read_fspy
from ...formats.fspy_marks import marks_and_options, pinned_to, reproducing, scaled, solve_project
from ...formats.lens_file import read_lens
from ...formats.units import Unit
from .. import site
from ..cameras import camera_data, read_camera
from ..ground import read_ground
from ..objects import as_array, as_matrix, meters_per_unit
from ..settings.changes import silently
from .editing import begin_edit
from .marks import write_lens_options, write_marks
from .match import Match
from .placement import Placement
from .solution import solution_of
from .solving import add_match, solve_again
from .source import Photo, opened_bytes, turned_size
from .storing import store_calibration, store_camera

_NO_SCALE = Notice(
    "The project has no reference distance in a real unit, so its scale is arbitrary: set the known length",
    Code.NO_SCALE,
)
_NO_UNIT = Notice(
    "The file does not say what unit its lengths are in, so the scene's was assumed: "
    "choose the unit of fSpy's reference distance when you import it",
    Code.UNIT_ASSUMED,
)


def import_fspy(path: Path, length_unit: Unit | None) -> Match:
    """`length_unit` takes the place of the file's own."""
    project = read_fspy(path)
    project = replace(project, unit=length_unit or project.unit)
    if not project.image:
        if project.camera is None:
            raise SightlineError(f'"{path.name}" has neither a camera nor an image: finish the project in fSpy')
        return _add_project(project, Photo(None, project.camera.size), path.stem)
    with opened_bytes(project.image, path.stem) as photo:
        return _add_project(project, _as_fspy_showed(photo, project), path.stem)


def _as_fspy_showed(photo: Photo, project: Project) -> Photo:
    """fSpy ignores EXIF orientation, unless the size that it stored says otherwise."""
    unturned = replace(photo, orientation=1, size=turned_size(photo.size, photo.orientation))
    for shown in (unturned, photo):
        if project.camera is None or project.camera.size == shown.size:
            return replace(shown, exif_focal_px=None)
    raise SightlineError("The project's image is not the size that its camera is for: save it again in fSpy")


def _add_project(project: Project, photo: Photo, name: str) -> Match:
    marks, options = marks_and_options(project, photo.size)
    camera = project.camera
    warnings: tuple[Notice, ...] = ()
    if camera is None:
        try:
            camera, warnings = solve_project(project, marks, options)
        except SightlineError as error:
            raise SightlineError(f'"{name}" has no camera, and its control points give none. {error}') from None
    if project.unit is not None:
        camera = scaled(camera, project.unit.meters / meters_per_unit())
    if project.controls.reference is None and marks.marks:
        warnings += (_NO_SCALE,)
    elif project.unit is None:
        warnings += (_NO_UNIT,)
    marks = pinned_to(marks, camera)
    options, calibration, doubts = reproducing(camera, marks, options)
    warnings += doubts

    match = add_match(photo, name)
    if project.sensor_mm:
        camera_data(match.object).sensor_width = project.sensor_mm
    write_marks(match, marks)
    write_lens_options(match, options)
    placement = Placement.of(match)
    if calibration is not None:
        store_calibration(match, placement, calibration)
    # The camera stays exactly fSpy's.
    store_camera(match, placement, camera, warnings, looks_at=np.zeros(3))
    return match


def export_camera(obj: Object, path: Path) -> None:
    to_site = translation(site.origin())
    camera = read_camera(obj).in_frame(translation(-site.origin()))
    if not isinstance(camera.lens, Perspective):
        raise SightlineError(f'OpenCV has no model for "{obj.name}": export a perspective camera')
    quaternion = as_array(as_matrix(camera.view[:3, :3]).to_quaternion())
    rotation_vector = unit(quaternion[1:]) * 2 * np.arctan2(length(quaternion[1:]), quaternion[0])
    match = Match.solved(obj)
    if match is None:
        write_camera(path, camera, rotation_vector, board=to_site @ read_ground().plane.frame, facts={})
        return
    solution = solution_of(match)
    facts = {
        "board_size": solution.size,
        "focal_sigma_px": solution.focal_sigma_px,
        "rms_px": solution.rms_px,
        "warnings": (*match.warnings, *match.ground_warnings),
    }
    write_camera(path, camera, rotation_vector, board=to_site @ match.frame() @ match.board_plane.frame, facts=facts)


@silently()
def import_lens(match: Match, path: Path) -> tuple[Notice, ...]:
    """Hold a photo's lens to the one in a file. Returns warnings."""
    known = read_lens(path).for_photo(match.size)
    begin_edit(match)
    record = match.record
    old_lens = record.whole_known_lens
    was_used = record.use_known_lens
    record.whole_known_lens = known.lens
    record.use_known_lens = True
    try:
        if record.is_solved and record.marks:
            solve_again(match)
    except SightlineError:
        record.whole_known_lens = old_lens
        record.use_known_lens = was_used
        raise
    return known.warnings
