"""A photo's marks as the closed forms take them: plain arrays in picture coordinates. And what those give back."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array, homogeneous
from .marks.lines import Z_AXIS
from .single_photo import SinglePhoto

# Reversing two axes leaves every line as it was.
AXIS_SIGNS = np.array([(1, 1, 1), (-1, -1, 1), (1, -1, -1), (-1, 1, -1)])
# In half diagonals: 11 to 325 mm on 35 mm film. The refinement bridges the gaps; more would only cost time.
_USUAL_FOCALS = (0.5, 1.0, 1.7, 3.0, 6.0, 15.0)
_BOARD_SIDES = [[0, 1], [3, 2], [0, 3], [1, 2]]


class Guess(NamedTuple):
    """A camera without its position, which is linear once these are given."""

    rotation: Array
    focal: float
    center: Array
    point_weights: Array | None = None  # how far to trust each known point in finding that position


@dataclass(frozen=True, eq=False, kw_only=True)
class Sketch:
    """Outliers, and a known lens's distortion, have been taken out."""

    board: Array  # the corners of the unit board; none where no board is marked
    corners: Array
    origin: Array | None  # where that is marked
    points: Array
    seen: Array  # where each of `points` is
    segments: Array  # the lines, and then the board's sides
    axes: Array
    center: Array  # the principal point, as it is held or else assumed
    held_focal: float | None
    pixels_per_unit: float

    @classmethod
    def of(cls, photo: SinglePhoto) -> "Sketch":
        options = photo.options
        lens = photo.view.lens
        evidence = photo.inliers.evidence

        def in_picture(pixels: Array) -> Array:
            return lens.to_picture(pixels if options.known is None else options.known.undistort(pixels))

        board = photo.marks.unit_board
        corners = np.empty((0, 2))
        segments = in_picture(evidence.segments)
        axes = evidence.axes
        if photo.marks.corners is not None:
            if photo.view.heading is not None:  # the lines' X and Y are not the board's
                is_upright = axes == Z_AXIS
                segments = segments[is_upright]
                axes = axes[is_upright]
            corners = in_picture(photo.marks.corners)
            segments = np.concatenate([segments, corners[_BOARD_SIDES]])
            axes = np.concatenate([axes, np.repeat(np.flatnonzero(board[2]), 2)])
        return cls(
            board=board,
            corners=corners,
            origin=None if photo.marks.origin is None else in_picture(photo.marks.origin),
            points=evidence.points,
            seen=in_picture(evidence.pixels),
            segments=segments,
            axes=axes,
            center=np.zeros(2) if options.held_center is None else lens.to_picture(np.array(options.held_center)),
            held_focal=None if options.held_focal is None else options.held_focal / lens.half_diagonal,
            pixels_per_unit=lens.half_diagonal,
        )

    @property
    def line_count(self) -> int:
        return len(self.segments) - len(self.corners)

    @property
    def focals(self) -> tuple[float, ...]:
        """Those to try where no closed form gives one."""
        return _USUAL_FOCALS if self.held_focal is None else (self.held_focal,)

    def lines_along(self, axis: int) -> Array:
        """As homogeneous lines, counted from the principal point."""
        ends = homogeneous(self.segments[self.axes == axis] - self.center)
        return np.asarray(np.cross(ends[:, 0], ends[:, 1]))
