"""The solver's entry points for one photo, and its result."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..camera.batch import FOCAL_TERM
from ..camera.lenses import Perspective
from ..camera.model import Camera
from ..images.edges import Edge
from ..jobs.errors import SightlineError
from ..jobs.notices import Notice
from ..numerics.arrays import Array, homogeneous
from ..rays.plane import UP, Plane
from . import diagnosis
from .ground import MarkedGround
from .lens_options import LensModel, LensOptions
from .marks.corners import EdgeBlock, placed_board
from .marks.kind import Estimate
from .minima import TOO_FEW
from .minimal_solvers import null_space
from .photo_marks import PhotoMarks
from .refinement import Fit, refine
from .search import UNDETERMINED, search
from .single_photo import SinglePhoto

# Six points or twelve lines: fewer rows than that fit any distortion.
_ROWS_FOR_DISTORTION = 12
# A drag is followed to a hundredth of its cost. The drop then solves it fully.
_DRAG_TOLERANCE = 1e-2


@dataclass(frozen=True, eq=False, kw_only=True)
class Calibration:
    camera: Camera  # in the marks' coordinates
    covariance: Array  # of the camera's terms, as `camera.batch` orders them
    marks: PhotoMarks  # with snapped corners moved to where their sides meet
    board: Array | None  # its four corners
    ground: MarkedGround  # of the marks that were used
    errors_px: dict[int, float]  # by the mark's id
    rms_px: float
    warnings: tuple[Notice, ...] = ()
    photo: SinglePhoto
    fit: Fit

    @property
    def outliers(self) -> frozenset[int]:
        return self.photo.view.outliers

    @property
    def is_surveyed(self) -> bool:
        """Whether a known point away from the origin was used."""
        return bool(self.photo.inliers.evidence.points.any())

    @property
    def focal_sigma_px(self) -> float:
        return math.sqrt(max(self.covariance[FOCAL_TERM, FOCAL_TERM], 0))

    @cached_property
    def board_plane(self) -> Plane | None:
        """From corner A, with X along AB. On a wall, Y is up."""
        if self.board is None:
            return None
        return Plane.through(self.board[0], np.array([0.0, -1, 0]) if self.marks.is_on_wall else UP)

    @cached_property
    def board_corner(self) -> Array | None:
        """C's x and y in that plane."""
        if self.board is None or self.board_plane is None:
            return None
        return self.board_plane.local(self.board[2])[:2]

    @property
    def middle(self) -> Array:
        """Of the board, or else of the points that were used, or the origin where there are none."""
        if self.board is not None:
            return np.asarray(self.board.mean(axis=0))
        points = self.photo.inliers.evidence.points
        return np.asarray(points.mean(axis=0)) if len(points) else np.zeros(3)


def calibrate(marks: PhotoMarks, options: LensOptions) -> Calibration:
    warnings = []
    if options.solve_distortion and options.known is None and not _shows_distortion(marks):
        options = replace(options, solve_distortion=False)
        warnings.append(diagnosis.NO_DISTORTION)
    photo = SinglePhoto.of(marks.grounded(), options)
    _check_enough_marks(photo)
    _check_within_field(marks, options)
    found = search(photo)
    estimate = found.photo.view.estimate(found.fit.state)
    for block in photo.marks.blocks:
        block.check_solved(estimate)
    _check_determined(found.photo, found.fit)
    warnings += diagnosis.warnings(found)
    return result_of(found.photo, found.fit, found.uncertainty.covariance, found.photo.inliers.ground, tuple(warnings))


def follow(previous: Calibration, marks: PhotoMarks) -> Calibration:
    """Refit after one mark has moved a little. It is quick because it keeps the error bars, ground and warnings."""
    _check_within_field(marks, previous.photo.options)
    photo = previous.photo.with_marks(marks)
    fit = refine(previous.fit.problem.with_views(photo.view), previous.fit.state, tolerance=_DRAG_TOLERANCE)
    return result_of(photo, fit, previous.covariance, previous.ground, previous.warnings)


def _shows_distortion(marks: PhotoMarks) -> bool:
    rows = 2 * len(marks.evidence.points) + len(marks.evidence.segments)
    is_traced = any(edge.is_traced for edge in marks.edges) or any(mark.bow is not None for mark in marks.marks)
    return rows >= _ROWS_FOR_DISTORTION or is_traced


def _check_enough_marks(photo: SinglePhoto) -> None:
    options = photo.options
    has_lines = len(photo.marks.evidence.segments) > 0
    knows_some_lens = options.held_focal is not None or options.held_center is not None
    has_more_than_corners = has_lines or photo.place_count > 4 or options.solve_distortion
    if options.model == LensModel.FREE and not (knows_some_lens or has_more_than_corners):
        raise SightlineError(
            "Four corners are too few for the free lens: add vertical lines or more points, or give the focal length"
        )
    if not has_lines and photo.marks.corners is None and len(np.unique(photo.marks.evidence.points, axis=0)) < 4:
        raise SightlineError(TOO_FEW)


def _check_within_field(marks: PhotoMarks, options: LensOptions) -> None:
    if options.known is None or not options.known.is_fisheye:
        return
    pixels = np.concatenate([mark.pixels for mark in marks.marks])
    ids = np.repeat([mark.id for mark in marks.marks], [len(mark.pixels) for mark in marks.marks])
    outside = ids[np.isnan(options.known.to_normalized(pixels)[:, 0])]
    if len(outside):
        raise SightlineError(
            f"{marks.names[outside[0]]} lies 90° or more from the fisheye's axis, where its model ends: move it inward"
        )


def _check_determined(photo: SinglePhoto, fit: Fit) -> None:
    """A lens can be assumed, but no prior stands in for a pose or a board's side."""
    view = photo.view
    blocks = [block for block in view.camera_parameters if block is not view.lens]
    # What the marks leave open is limited only by rounding, which grows with the photo's size.
    limit = UNDETERMINED * view.lens.half_diagonal / 100
    if any(fit.sigma(block, *block.free) > limit for block in blocks):
        raise SightlineError(TOO_FEW)


def result_of(
    photo: SinglePhoto, fit: Fit, covariance: Array, ground: MarkedGround, warnings: tuple[Notice, ...]
) -> Calibration:
    view = photo.view
    estimate = view.estimate(fit.state)
    camera = estimate.cameras.first(photo.options.size)
    marks = photo.marks
    if marks.edges:
        marks = marks.with_board(_where_edges_meet(marks.edges, camera.perspective))
    board = None if marks.corners is None else placed_board(marks.unit_board, estimate)[0]
    errors = mark_errors(marks, estimate)
    return Calibration(
        camera=camera,
        covariance=covariance,
        marks=marks,
        board=board,
        ground=ground,
        errors_px=errors,
        rms_px=_rms(photo, estimate, errors),
        warnings=warnings,
        photo=photo,
        fit=fit,
    )


def mark_errors(marks: PhotoMarks, estimate: Estimate) -> dict[int, float]:
    """Each mark's reprojection error by its id, for the kinds that have one."""
    errors: dict[int, float] = {}
    for block in marks.blocks:
        if block.has_pixel_error:
            distances = block.errors_px(block.residuals(estimate)[0])
            errors.update(zip((mark.id for mark in block.marks), distances.tolist()))
    return errors


def _rms(photo: SinglePhoto, estimate: Estimate, errors: dict[int, float]) -> float:
    """Over what was fitted: the inliers, and the traced sides in place of their corners."""
    distances: list[float] = []
    for block in photo.view.blocks:
        if isinstance(block, EdgeBlock):
            distances += block.residuals(estimate)[0].tolist()
        elif block.has_pixel_error:
            distances += [errors[mark.id] for mark in block.marks if mark.id not in photo.view.outliers]
    return math.hypot(*distances) / math.sqrt(len(distances))


def _where_edges_meet(edges: list[Edge], lens: Perspective) -> Array:
    """Corners from the traced sides alone, so that they stay true to the photo if the size given is wrong."""
    lines = []
    for edge in edges:
        normalized = lens.to_normalized(edge.pixels)
        middle = normalized.mean(axis=0)
        normal = null_space(normalized - middle, 1)[0]
        lines.append([*normal, -normal @ middle])
    meetings = np.cross(np.roll(lines, 1, axis=0), lines)
    return lens.project(homogeneous(meetings[:, :2] / meetings[:, 2:]))
