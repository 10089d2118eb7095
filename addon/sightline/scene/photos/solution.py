"""A match as the API gives it."""

import math
from dataclasses import dataclass

from bpy.types import Object

from ...core.calibration.field import PerspectiveField, perspective_field
from ...core.calibration.marks.corners import CORNER
from ...core.calibration.together.solve import tie_name
from ...core.camera.batch import FOCAL_TERM
from ...core.jobs.notices import Notice
from ...core.numerics.arrays import Pixel, as_pixel
from .marks import marks_of_kind
from .match import Match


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
    warnings: tuple[Notice, ...]
    errors_px: dict[str, float]  # by the mark's name
    field: PerspectiveField | None  # for a level camera
    outliers: tuple[str, ...] = ()  # the names of the marks that were left out
    dist_coeffs: tuple[float, ...] = ()  # all of OpenCV's, of which `distortion` is the first two


def focal_sigma_px(match: Match) -> float:
    return math.sqrt(max(match.record.covariance[FOCAL_TERM][FOCAL_TERM], 0))


def field_of(match: Match) -> PerspectiveField | None:
    return None if match.wall is not None else perspective_field(match.camera.in_frame(match.board_plane.frame))


def solution_of(match: Match) -> Solution:
    """For a solved match whose camera is a perspective one."""
    camera = match.camera
    lens = camera.perspective
    corner = match.board_corner
    ties = match.record.group.ties
    mark_errors = {name: mark.error for name, mark in zip(match.mark_names, match.record.marks)}
    tie_errors = {tie_name(tie.number): tie.error for tie in ties if tie.error >= 0}
    return Solution(
        camera=match.object,
        focal_px=lens.focal[0],
        focal_sigma_px=focal_sigma_px(match),
        principal_point=lens.center,
        distortion=lens.distortion,
        corners=tuple(as_pixel(mark.exact_start) for mark in marks_of_kind(match, CORNER)) or None,
        size=None if corner is None else as_pixel(abs(corner)),
        rms_px=match.record.rms,
        warnings=(*match.warnings, *(match.ground_warnings if match.wall is not None else ())),
        errors_px=mark_errors | tie_errors,
        field=field_of(match),
        outliers=(*match.outlier_names, *(tie_name(tie.number) for tie in ties if tie.is_outlier)),
        dist_coeffs=lens.coefficients,
    )
