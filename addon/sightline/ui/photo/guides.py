"""The ground grid, the horizon and a test box, by which the eye can judge a solve."""

from typing import Any

import numpy as np

from ...core.camera.model import FLIP
from ...core.numerics.arrays import Array, length, transform
from ...core.rays.geometry import BOX_CORNERS, BOX_EDGES
from ...scene import settings
from ...scene.objects import as_array
from ...scene.photos.board import board_corner, is_solved, solved_camera
from ...scene.photos.choosing import active_photo
from .. import drawing
from .frame import frame_in

_CELLS = 4  # along the board's longer side
_REACH = 10  # cells to each side of its middle


def draw_guides(context: Any) -> None:
    obj = active_photo()
    if obj is None or frame_in(context.region) is None or not is_solved(obj) or not settings.photo(obj).show_guides:
        return
    camera, corner = solved_camera(obj), board_corner(obj)
    corner = np.full(2, float(length(camera.eye)) / 4) if corner is None else corner
    to_world = as_array(obj.matrix_world.normalized()) @ FLIP @ camera.view
    data: Any = obj.data
    horizon = camera.eye + np.pad(drawing.circle(24), ((0, 0), (0, 1))) * data.clip_end / 2
    side = np.abs(corner).min() / 3
    box = (BOX_CORNERS * side / 2 + (*corner / 2, side / 2))[BOX_EDGES]
    drawing.lines(transform(to_world, _grid(corner)), (1, 1, 1, 0.3), 1)
    drawing.outlined(transform(to_world, drawing.path(horizon, closed=True)), (1, 1, 1, 0.8), 1)
    drawing.outlined(transform(to_world, box), (0.4, 0.9, 1, 1), 1.25)


def _grid(corner: Array) -> Array:
    """Its lines run along the board's sides."""
    counts = np.maximum(np.rint(_CELLS * np.abs(corner) / np.abs(corner).max()), 1)
    xs, ys = ((np.arange(-_REACH, _REACH + 1) + count // 2) * side / count for side, count in zip(corner, counts))
    return np.array([[(x, ys[0], 0), (x, ys[-1], 0)] for x in xs] + [[(xs[0], y, 0), (xs[-1], y, 0)] for y in ys])
