"""Makes a camera for a photo, and keeps it in step with the photo's marks."""

import math
from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object

from ...core.calibration.lens_options import LensOptions
from ...core.calibration.marks.origin import ORIGIN
from ...core.calibration.photo_marks import PhotoMarks
from ...core.calibration.solve import Calibration
from ...core.camera.lenses import Perspective
from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Code, Notice
from .. import migrations, site
from ..cameras import camera_data, read_photo_lens
from ..objects import add_object, check_editable, current_scene
from ..settings.changes import Topic, reacts_to, silently
from ..together import groups
from ..together.solving import solve_group
from . import backdrop, refreshing
from .calibrating import calibrated, calibrated_as_stored
from .choosing import use_photo
from .editing import begin_edit
from .mark_edits import remove_kind
from .marks import (
    read_lens_options,
    untyped_warnings,
    write_lens_options,
    write_marks,
)
from .match import Match
from .placement import Placement
from .source import Photo
from .storing import store_on_site, store_snap

_SAME_HEIGHT = 0.05  # about as well as anyone knows a camera's


def add_match(photo: Photo, name: str | None = None, lens: Perspective = backdrop.NO_DISTORTION) -> Match:
    """An unsolved camera with the photo behind it, made the scene's."""
    check_editable(current_scene())
    shown = backdrop.make_backdrop(photo, lens)
    if name is None:
        name = "Photo" if photo.image is None else Path(photo.image.name).stem
    obj = add_object(name, bpy.data.cameras.new(name), "PHOTO")
    obj.location = (0, -6, 1.6)
    obj.rotation_euler = (math.radians(80), 0, 0)
    migrations.upgrade(obj)
    match = Match(obj)
    record = match.record
    record.image = photo.image
    record.size = photo.size
    record.exact_origin = site.origin()
    record.orientation = photo.orientation
    record.exif_focal = photo.exif_focal_px or 0
    with silently():  # what a lock starts from, until there is a solve
        record.focal = photo.exif_focal_px or max(photo.size)
        record.principal_point = np.divide(photo.size, 2).tolist()
    backdrop.show_backdrop(match, shown, lens)
    use_photo(obj)
    return match


def solve_photo(
    photo: Photo,
    marks: PhotoMarks,
    options: LensOptions,
    *,
    snap: bool,
    sensor_mm: float,
    warnings: Sequence[Notice] = (),
) -> Match:
    """A new match. Nothing is added unless the marks can be solved."""
    calibration, traced_sides = calibrated(photo, marks, options, snap=snap)
    match = add_match(photo, lens=calibration.camera.perspective)
    camera_data(match.object).sensor_width = sensor_mm
    if calibration.marks.corners is not None:  # where Snap has moved them
        marks = marks.with_board(calibration.marks.corners)
    write_marks(match, marks)
    write_lens_options(match, options)
    with silently():
        match.record.use_snap = snap
    match.record.traced_sides = traced_sides
    store_on_site(match, Placement.of(match), calibration, (*warnings, *_unused_height(calibration)))
    return match


def _unused_height(calibration: Calibration) -> tuple[Notice, ...]:
    given = calibration.marks.camera_height
    solved = float(calibration.ground.plane.local(calibration.camera.eye)[2])
    if given is None or math.isclose(abs(solved), given, rel_tol=_SAME_HEIGHT):
        return ()
    text = f"The marks give the scale, and put the camera {solved:.4g} high and not {given:g}: check their lengths"
    return (Notice(text, Code.HEIGHT_NOT_USED),)


@silently()
def solve_again(match: Match) -> None:
    """From the stored marks, where the match now stands. If they cannot be solved, the camera stays as it was."""
    begin_edit(match)
    if match.is_footage:  # which takes too long for every edit, and so says that it is out of date
        return
    if len(group := groups.group_of(match)) > 1:
        solve_group(match, group)
        return
    record = match.record
    placement = Placement.of(match)
    solved = calibrated_as_stored(match, read_lens_options(match))

    outdated = (record.backdrop, record.lens_map, record.plate)
    has_new_lens = refreshing.make_for(match, solved.calibration.camera.perspective)
    if record.group.key:  # it is a copy, or the last of its group
        groups.leave(match)
    store_snap(match, solved)
    store_on_site(match, placement, solved.calibration, untyped_warnings(match))
    if has_new_lens:
        refreshing.show_new_lens(match)
    backdrop.discard_if_unused(*outdated)


def solve_if_possible(match: Match) -> None:
    """While marks are being edited, a set that cannot be solved is no error: the panel says what it lacks."""
    try:
        solve_again(match)
    except SightlineError as error:
        match.record.problem = str(error)


@reacts_to(Topic.MATCH)
def _follow_setting(obj: Object) -> None:
    if match := Match.of(obj):
        solve_if_possible(match)


@reacts_to(Topic.BOARD_PLANE)
def _change_board_plane(obj: Object) -> None:
    """The origin was clicked in the plane that the board had."""
    match = Match.solved(obj)
    if match and (match.wall is not None) != (match.record.board_on == "WALL"):
        remove_kind(match, ORIGIN)
    _follow_setting(obj)


@reacts_to(Topic.FOCAL_LOCK)
def _lock_focal_length(obj: Object) -> None:
    """A lock starts from the lens that the camera has, which is also how one that was set by hand is kept."""
    match = Match.solved(obj)
    if match and match.record.use_focal and camera_data(obj).type == "PERSP":
        match.record.exact_focal = read_photo_lens(obj).focal[0]
    _follow_setting(obj)


@reacts_to(Topic.PRINCIPAL_POINT_LOCK)
def _lock_principal_point(obj: Object) -> None:
    match = Match.solved(obj)
    if match and match.record.use_principal_point and camera_data(obj).type == "PERSP":
        match.record.exact_principal_point = read_photo_lens(obj).center
    _follow_setting(obj)
