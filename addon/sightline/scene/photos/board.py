"""A photo's stored solve, which is in the coordinates of its board."""

from typing import Any

import numpy as np
from bpy.types import Object

from ...core.camera.lenses import Perspective
from ...core.camera.model import FLIP, Camera, without_scale
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array
from .. import settings
from ..cameras import checked_camera
from ..objects import as_array, world_matrix


def is_solved(obj: Object) -> bool:
    return settings.role(obj) == "PHOTO" and bool(settings.photo(obj).is_solved)


def checked_solved(value: Any) -> Object:
    obj = checked_camera(value)
    if not is_solved(obj):
        raise SightlineError(f'The camera "{obj.name}" has no solved photo: use Solve Camera from Photo first')
    return obj


def solved_camera(obj: Object) -> Camera:
    photo = settings.photo(obj)
    return Camera(as_array(photo.pose), Perspective.of_terms(photo.solved_lens), (photo.size[0], photo.size[1]))


def board_frame(obj: Object) -> Array:
    """From the board's coordinates to the world. The board goes with its camera, if the user moves that."""
    frame = without_scale(world_matrix(obj)) @ FLIP @ solved_camera(obj).view
    rounding = 2e-6 * max(float(np.abs(solved_camera(obj).eye).max()), 1)
    return np.eye(4) if np.allclose(frame, np.eye(4), atol=rounding) else frame


def board_corner(obj: Object) -> Array | None:
    """Corner C, where a board was marked."""
    corner = as_array(settings.photo(obj).board)
    return corner if corner.all() else None
