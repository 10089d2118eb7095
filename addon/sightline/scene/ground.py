"""Which plane is the ground."""

from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ..core.rays.plane import Plane
from . import settings
from .objects import add_object, check_editable, checked_object, current_scene, if_in_scene, world_matrix
from .photos.board import board_frame


class Ground(NamedTuple):
    plane: Plane
    object: Object | None  # whose XY plane it is


def read_ground(value: Any = None) -> Ground:
    """None means the scene's setting, which falls back on the world floor when its object is gone."""
    if value is not None:
        obj = checked_object(value, "The ground")
        return Ground(Plane.of_matrix(world_matrix(obj), obj.name), obj)
    stored = settings.scene().ground
    if stored.source == "OBJECT" and if_in_scene(stored.object):
        return read_ground(stored.object)
    if stored.source == "PHOTO" and if_in_scene(stored.photo) and settings.photo(stored.photo).is_solved:
        return Ground(Plane.of_matrix(board_frame(stored.photo), stored.photo.name), None)
    return Ground(Plane.level(), None)


def set_ground(plane: Plane) -> Object:
    """Make a plane the scene's ground, as a new empty that the user can move and turn."""
    check_editable(current_scene())
    stored = settings.scene().ground
    stored.source, stored.object = "OBJECT", _empty("Ground", plane)
    obj: Object = stored.object
    return obj


def as_parent(ground: Ground) -> Object | None:
    """The object that things on a ground ride on. A photo's board gets one once it has left the world floor."""
    if ground.object is not None or np.allclose(ground.plane.frame[2], (0, 0, 1, 0), atol=1e-4):
        return ground.object
    photo = settings.photo(settings.scene().ground.photo)
    if not if_in_scene(photo.anchor) or not np.allclose(world_matrix(photo.anchor), ground.plane.frame, atol=1e-4):
        photo.anchor = _empty("Board Ground", ground.plane)
    anchor: Object = photo.anchor
    return anchor


def _empty(name: str, plane: Plane) -> Object:
    obj = add_object(name, None)
    obj.empty_display_type = "ARROWS"
    obj.matrix_world = Matrix(plane.frame.tolist())
    return obj
