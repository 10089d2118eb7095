"""The ground grid, the horizon and a test box, by which the eye can judge a solve."""

import numpy as np
from bpy.types import Context

from ...core.numerics.arrays import Array, length, transform
from ...core.rays.geometry import BOX_CORNERS, BOX_EDGES
from ...scene.cameras import camera_data
from ...scene.objects import drawn_matrix
from ...scene.photos.choosing import active_match
from .. import drawing
from ..context import region_of
from .frame import frame_in

_CELLS = 4  # along the board's longer side
_REACH = 10  # cells to each side of its middle
_GRID_COLOR = (1, 1, 1, 0.3)
_HORIZON_COLOR = (1, 1, 1, 0.8)
_BOX_COLOR = (0.4, 0.9, 1, 1)


def draw_guides(context: Context) -> None:
    match = active_match()
    if match is None or frame_in(region_of(context)) is None:
        return
    if not (match.record.is_solved and match.record.show_guides):
        return
    ground = match.board_plane
    eye = match.pose[:3, 3]
    corner = match.board_corner
    if corner is None or match.wall is not None:
        ground = match.ground.plane
        corner = np.full(2, float(length(eye - ground.origin)) / 4)
    to_world = match.frame(drawn_matrix(match.object))
    from_ground = to_world @ ground.frame
    # A ring at eye level, just inside the clip range, is drawn where the horizon is.
    ring = np.pad(drawing.circle(24), ((0, 0), (0, 1))) * camera_data(match.object).clip_end / 2
    side = np.abs(corner).min() / 3
    box = BOX_CORNERS * side / 2 + (*corner / 2, side / 2)
    drawing.lines(transform(from_ground, _grid(corner)), _GRID_COLOR, width=1)
    drawing.outlined(transform(to_world, drawing.path(eye + ring, closed=True)), _HORIZON_COLOR, width=1)
    drawing.outlined(transform(from_ground, box[BOX_EDGES]), _BOX_COLOR, width=1.25)


def _grid(corner: Array) -> Array:
    """Its lines run along the board's sides."""
    counts = np.maximum(np.rint(_CELLS * np.abs(corner) / np.abs(corner).max()), 1)
    steps = np.arange(-_REACH, _REACH + 1)[:, None] + counts // 2
    xs, ys = (steps * corner / counts).T
    along_y = [[(x, ys[0], 0), (x, ys[-1], 0)] for x in xs]
    along_x = [[(xs[0], y, 0), (xs[-1], y, 0)] for y in ys]
    return np.array(along_y + along_x)
