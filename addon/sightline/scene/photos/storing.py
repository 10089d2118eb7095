"""Writes a solved camera into a match's record, and into its camera object."""

from collections.abc import Sequence

import numpy as np

from ...core.calibration.marks.corners import CORNER
from ...core.calibration.solve import Calibration
from ...core.camera.model import Camera
from ...core.jobs.notices import Notice
from ...core.numerics.arrays import Array, length
from .. import site
from ..cameras import camera_data, write_lens
from ..objects import meters_per_unit
from . import backdrop, followers
from .calibrating import Calibrated
from .marks import marks_of_kind
from .match import Match
from .placement import Placement
from .projection import update_projection

# Shares of the distance to the marks. A wider clip range shows more, and makes the depth buffer coarser.
_CLIP_START = 1 / 200
_CLIP_END = 500
_DISPLAY_SIZE = 1 / 8
# This many times the known points' extent from Blender's origin, float32 moves their picture by about 0.05 px.
_FAR_EXTENTS = 200
_NEVER_FAR_METERS = 1000


def store_on_site(match: Match, placement: Placement, calibration: Calibration, warnings: Sequence[Notice]) -> None:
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


def store_snap(match: Match, solved: Calibrated) -> None:
    """The traced sides, and the board's corners where those meet. Call it `silently`."""
    match.record.traced_sides = solved.traced_sides
    corners = solved.calibration.marks.corners
    if corners is not None:
        for stored, corner in zip(marks_of_kind(match, CORNER), corners):
            stored.exact_start = corner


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
    record.is_surveyed = calibration.is_surveyed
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
