"""The problem of one photo: which unknowns its marks and its lens options leave free."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..numerics.arrays import Array, length
from .lens_options import LensModel, LensOptions
from .parameters import BoardShift, BoardSide, BoardSize, Heading, Intrinsics, LensCoordinate, Pose, PoseCoordinate
from .photo_marks import PhotoMarks
from .problem import Problem, View


@dataclass(frozen=True, eq=False)
class SinglePhoto:
    marks: PhotoMarks
    options: LensOptions
    view: View

    @classmethod
    def of(cls, marks: PhotoMarks, options: LensOptions) -> "SinglePhoto":
        view = View(
            pose=_pose(marks, options),
            board=_board(marks),
            shift=_shift(marks),
            heading=Heading(free=(0,)) if marks.has_own_heading else None,
            blocks=marks.blocks,
        )
        return cls(marks, options, view)

    def with_marks(self, marks: PhotoMarks) -> "SinglePhoto":
        """With the same parameter blocks, so that a state of this problem is one of that too."""
        return replace(self, marks=marks, view=replace(self.view, blocks=marks.blocks))

    def with_outliers(self, outliers: frozenset[int]) -> "SinglePhoto":
        return replace(self, view=replace(self.view, outliers=outliers))

    @cached_property
    def problem(self) -> Problem:
        return Problem.of(self.view)

    @cached_property
    def inliers(self) -> PhotoMarks:
        if not self.view.outliers:
            return self.marks
        return replace(self.marks, marks=tuple(mark for mark in self.marks.marks if mark.id not in self.view.outliers))

    @property
    def place_count(self) -> int:
        """The corners and the known points. With fewer than three, the axes can be reversed unnoticed."""
        return len(self.inliers.evidence.points) + 4 * (self.view.board is not None)

    def solves(self, coordinate: LensCoordinate) -> bool:
        return coordinate in self.view.lens.free


def _pose(marks: PhotoMarks, options: LensOptions) -> Pose:
    if options.model == LensModel.LEVEL:
        free = [PoseCoordinate.ROLL, PoseCoordinate.YAW]
    else:
        free = [PoseCoordinate.PITCH, PoseCoordinate.PAN, PoseCoordinate.ROLL]
    has_board = marks.corners is not None
    if has_board or len(marks.evidence.points):
        free += [PoseCoordinate.X, PoseCoordinate.Y]
    if has_board or marks.has_scale:
        free.append(PoseCoordinate.ZOOM)
    return Pose(free=tuple(free), pivot=_pivot(marks), lens=lens_block(options, has_found_lines=marks.has_found_lines))


def _pivot(marks: PhotoMarks) -> Array:
    """A place that is surely in front of the camera, even if some points are wrong."""
    if marks.corners is not None and marks.origin is not None:
        return np.zeros(3)
    if marks.corners is not None:
        width, height = (side or 0 for side in marks.board_size)
        return np.asarray(marks.unit_board[2] * (width, height, height) / 2)
    points = marks.evidence.points
    if not len(points):
        return np.zeros(3)
    return np.asarray(points[length(points - np.median(points, axis=0)).argmin()])


def lens_block(options: LensOptions, *, has_found_lines: bool) -> Intrinsics:
    free = []
    if options.held_focal is None:
        free.append(LensCoordinate.FOCAL)
    # Distortion and dozens of found lines show where its center is, so they free even a centered lens's a little.
    shows_center = options.solve_distortion or has_found_lines
    if options.held_center is None and (options.model != LensModel.CENTERED or shows_center):
        free += [LensCoordinate.CENTER_X, LensCoordinate.CENTER_Y]
    if options.known is None and options.solve_distortion:
        free += [LensCoordinate.K1, LensCoordinate.K2]
    return Intrinsics(free=tuple(free), size=options.size, known=options.known)


def _board(marks: PhotoMarks) -> BoardSize | None:
    """Where nothing gives the scale, AB is held at 1."""
    if marks.corners is None:
        return None
    along_ab, along_bc = marks.board_size
    free = []
    if along_ab is None and marks.has_scale:
        free.append(BoardSide.AB)
    if along_bc is None:
        free.append(BoardSide.BC)
    return BoardSize(free=tuple(free))


def _shift(marks: PhotoMarks) -> BoardShift | None:
    if marks.corners is not None and marks.origin is not None:
        return BoardShift(free=tuple(np.flatnonzero(marks.unit_board[2]).tolist()))
    return BoardShift(free=(2,)) if marks.height_gives_floor else None
