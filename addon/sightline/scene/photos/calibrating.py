"""Solves one photo from its own marks, after tracing those that can be."""

from typing import NamedTuple

from ...core.calibration.lens_options import LensOptions
from ...core.calibration.photo_marks import PhotoMarks
from ...core.calibration.remembered import remembered
from ...core.calibration.snap import calibrate_to_edges, with_traced_lines
from ...core.calibration.solve import Calibration, calibrate
from ..images import as_displayed
from .marks import read_marks
from .match import Match
from .source import Photo, stored_photo
from .tracing import trace


class Calibrated(NamedTuple):
    calibration: Calibration
    traced_sides: str = ""  # for the record to keep


def calibrated(
    photo: Photo, marks: PhotoMarks, options: LensOptions, *, snap: bool, kept: str = "", may_reuse: bool = False
) -> Calibrated:
    has_lines = len(marks.evidence.segments) > 0
    solves_distortion = options.solve_distortion and options.known is None
    snaps_lines = snap and marks.corners is None
    if has_lines and photo.image is not None and (solves_distortion or snaps_lines):
        picture = as_displayed(photo.pixels(), photo.check())
        marks = with_traced_lines(picture, marks, is_distorted=options.is_distorted)
    if not snap or marks.corners is None or photo.image is None:
        return Calibrated(remembered(calibrate, marks, options, may_reuse=may_reuse))
    traced = trace(photo, marks.corners, is_distorted=options.is_distorted, kept=kept)
    calibration = remembered(calibrate_to_edges, marks, options, traced.edges, may_reuse=may_reuse)
    assert calibration.marks.corners is not None
    return Calibrated(calibration, traced.as_text(calibration.marks.corners))


def calibrated_as_stored(match: Match, options: LensOptions, *, may_reuse: bool = False) -> Calibrated:
    record = match.record
    marks = read_marks(match).checked()
    return calibrated(
        stored_photo(match), marks, options, snap=record.use_snap, kept=record.traced_sides, may_reuse=may_reuse
    )
