"""Makes a camera for a photo, and keeps it in step with the photo's marks."""

import math
from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object

from ...core.calibration.lens_options import LensOptions
from ...core.calibration.marks.corners import CORNER
from ...core.calibration.marks.origin import ORIGIN
from ...core.calibration.photo_marks import PhotoMarks
from ...core.calibration.snap import calibrate_to_edges, with_traced_lines
from ...core.calibration.solve import Calibration, calibrate
from ...core.camera.lenses import Perspective
from ...core.camera.model import Camera
from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Code, Notice
from ...core.numerics.arrays import Array, length
from .. import migrations, site
from ..cameras import camera_data, read_photo_lens, write_lens
from ..images import as_displayed
from ..objects import add_object, check_editable, current_scene, meters_per_unit
from ..settings.changes import Topic, reacts_to, silently
from . import backdrop, followers, redistortion
from .choosing import use_photo
from .editing import begin_edit
from .mark_edits import remove_kind
from .marks import (
    marks_of_kind,
    read_lens_options,
    read_marks,
    untyped_warnings,
    write_lens_options,
    write_marks,
)
from .match import Match
from .placement import Placement
from .projection import show_in_projection, update_projection
from .shots import show_in_composite
from .source import Photo, stored_photo
from .tracing import trace

# Shares of the distance to the marks. A wider clip range shows more, and makes the depth buffer coarser.
_CLIP_START = 1 / 200
_CLIP_END = 500
_DISPLAY_SIZE = 1 / 8
# This many times the known points' extent from Blender's origin, float32 moves their picture by about 0.05 px.
_FAR_EXTENTS = 200
_NEVER_FAR_METERS = 1000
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
    calibration, traced_sides = _calibrated(photo, marks, options, snap=snap)
    match = add_match(photo, lens=calibration.camera.perspective)
    camera_data(match.object).sensor_width = sensor_mm
    write_marks(match, marks if calibration.marks.corners is None else marks.with_board(calibration.marks.corners))
    write_lens_options(match, options)
    with silently():
        match.record.use_snap = snap
    match.record.traced_sides = traced_sides
    _store_on_site(match, Placement.of(match), calibration, (*warnings, *_unused_height(calibration)))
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
    record = match.record
    photo = stored_photo(match)
    placement = Placement.of(match)
    marks = read_marks(match).checked()
    options = read_lens_options(match)
    calibration, traced_sides = _calibrated(photo, marks, options, snap=record.use_snap, kept=record.traced_sides)

    lens = calibration.camera.perspective
    old_backdrop = record.backdrop
    has_new_lens = backdrop.is_outdated(match, lens)
    if has_new_lens:
        if record.lens_map is not None:
            redistortion.check(lens, match.size)
        backdrop.show_backdrop(match, backdrop.make_backdrop(photo, lens), lens)
        show_in_projection(match)
    record.traced_sides = traced_sides
    if calibration.marks.corners is not None:
        for stored, corner in zip(marks_of_kind(match, CORNER), calibration.marks.corners):
            stored.exact_start = corner
    _store_on_site(match, placement, calibration, untyped_warnings(match))
    outdated = (old_backdrop, record.lens_map, record.plate)
    if has_new_lens and record.lens_map is not None:
        redistortion.set_redistortion(match, is_wanted=True)
    if has_new_lens and current_scene().camera == match.object:
        show_in_composite(current_scene(), match)
    backdrop.discard_if_unused(*outdated)


def solve_if_possible(match: Match) -> None:
    """While marks are being edited, a set that cannot be solved is no error: the panel says what it lacks."""
    try:
        solve_again(match)
    except SightlineError as error:
        match.record.problem = str(error)


def _calibrated(
    photo: Photo, marks: PhotoMarks, options: LensOptions, *, snap: bool, kept: str = ""
) -> tuple[Calibration, str]:
    """Also gives the traced sides, for the record to keep."""
    has_lines = len(marks.evidence.segments) > 0
    wants_bows = options.solve_distortion and options.known is None
    if has_lines and photo.image is not None and (wants_bows or (snap and marks.corners is None)):
        picture = as_displayed(photo.pixels(), photo.check())
        marks = with_traced_lines(picture, marks, is_distorted=options.is_distorted)
    if not snap or marks.corners is None or photo.image is None:
        return calibrate(marks, options), ""
    traced = trace(photo, marks.corners, is_distorted=options.is_distorted, kept=kept)
    calibration = calibrate_to_edges(marks, options, traced.edges)
    assert calibration.marks.corners is not None
    return calibration, traced.as_text(calibration.marks.corners)


def _store_on_site(match: Match, placement: Placement, calibration: Calibration, warnings: Sequence[Notice]) -> None:
    """Known points that lie too far out for Blender's camera give the scene a site origin."""
    places = calibration.photo.inliers.evidence.points
    if placement.frame is not None or not places.any():
        store_calibration(match, placement, calibration, warnings)
        return
    on_site = places + match.record.exact_origin
    extent_meters = float(length(np.ptp(places, axis=0))) * meters_per_unit()
    far_meters = float(np.clip(_FAR_EXTENTS * extent_meters, _NEVER_FAR_METERS, site.FAR_METERS))
    if not on_site[:, :2].all():  # a point is still being typed, and the origin is set only once
        store_calibration(match, placement, calibration, (*warnings, *site.precision_warnings(on_site, far_meters)))
        return
    with site.room_for(on_site, far_meters=far_meters, besides=match.object) as site_warnings:
        store_calibration(match, placement, calibration, (*warnings, *site_warnings))


def store_calibration(
    match: Match, placement: Placement, calibration: Calibration, warnings: Sequence[Notice] = ()
) -> None:
    """`warnings` go ahead of the calibration's own."""
    record = match.record
    for stored in record.marks:
        stored.error = calibration.errors_px.get(stored.id, 0)
        stored.is_outlier = stored.id in calibration.outliers
    record.covariance = calibration.covariance.tolist()
    record.rms = calibration.rms_px
    outlines = followers.outlines(match)
    record.board = (0, 0) if calibration.board_corner is None else calibration.board_corner.tolist()
    if calibration.board_plane is not None:
        record.exact_board_frame = calibration.board_plane.frame
    record.exact_ground = followers.steadied(match, calibration.ground.plane).frame
    record.is_ground_guess = calibration.ground.is_guess
    record.is_surveyed = bool(calibration.photo.inliers.evidence.points.any())
    store_camera(match, placement, calibration.camera, (*warnings, *calibration.warnings), calibration.middle)
    followers.reshape(match, outlines)
    followers.catch_up(match)


def store_camera(
    match: Match, placement: Placement, camera: Camera, warnings: Sequence[Notice], looks_at: Array
) -> None:
    """`camera` and `looks_at` are in the marks' coordinates."""
    record = match.record
    if not record.is_solved:
        backdrop.let_scene_show(match)
    record.is_solved = True
    record.exact_pose = camera.pose
    record.whole_solved_lens = camera.perspective
    record.problem = ""
    record.warnings = "\n".join(warnings)
    record.warning_codes = "\n".join(warning.code for warning in warnings)

    placement.put_camera(camera.pose)
    write_lens(match.object, camera.perspective, camera.size)
    distance = float(length(camera.eye - looks_at)) or 1.0
    data = camera_data(match.object)
    data.clip_start = distance * _CLIP_START
    data.clip_end = distance * _CLIP_END
    data.display_size = distance * _DISPLAY_SIZE
    update_projection(match)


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
