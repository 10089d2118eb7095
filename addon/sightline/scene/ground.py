"""Which plane is the ground."""

from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ..core.jobs.notices import Notice
from ..core.rays.plane import Plane
from . import settings
from .objects import (
    add_object,
    as_array,
    as_matrix,
    check_editable,
    check_evaluated,
    checked_object,
    current_scene,
    if_in_scene,
    world_matrix,
)
from .photos import followers
from .photos.editing import bring_up_to_date
from .photos.match import Match
from .photos.rounding import is_skewed

_SAME_PLANE = 1e-4  # above the rounding of float32 matrices, in scenes of ordinary size
_FIXED_NAME = "Site Ground"


class Ground(NamedTuple):
    plane: Plane
    object: Object | None  # whose XY plane it is
    match: Match | None = None  # whose marks give it

    @property
    def warnings(self) -> tuple[Notice, ...]:
        return () if self.match is None else self.match.ground_warnings


WORLD_FLOOR = Ground(Plane.level(), None)


def read_ground(value: Any = None, *, camera: Object | None = None) -> Ground:
    """None means the scene's setting, which falls back on the world floor when its object is gone.

    `camera` is the one that is looked through. The automatic ground is its photo's, before the scene camera's.
    """
    if value is not None:
        obj = checked_object(value, "The ground")
        check_evaluated(obj)
        return Ground(Plane.of_matrix(world_matrix(obj), obj.name), obj)
    stored = settings.scene().ground
    if stored.source == "OBJECT" and if_in_scene(stored.object):
        return read_ground(stored.object)
    if match := _ground_match(camera):
        return Ground(Plane.of_matrix(match.ground_frame(), match.object.name), None, match)
    return WORLD_FLOOR


def set_ground(plane: Plane) -> Object:
    """Make a plane the scene's ground, as a new empty that the user can move and turn."""
    check_editable(current_scene())
    empty = _add_empty("Ground")
    empty.matrix_world = as_matrix(plane.frame)
    stored = settings.scene().ground
    stored.source = "OBJECT"
    stored.object = empty
    return empty


def as_parent(ground: Ground) -> Object | None:
    """The object that things on a ground ride on. A photo's board gets one once it has left the world floor.

    On a surveyed site their coordinates are the result, so they do not follow a ground that the next point may change.
    """
    match = ground.match
    if match is None or not _needs_empty(ground) or match.stands_in_survey:
        return as_fixed_parent(ground)
    bring_up_to_date(match)
    anchor = if_in_scene(match.record.anchor)
    if anchor is None or not np.allclose(world_matrix(anchor), ground.plane.frame, atol=_SAME_PLANE):
        anchor = match.record.anchor = _add_empty("Board Ground")
        followers.put_in_place(match, anchor)
    return anchor


def as_fixed_parent(ground: Ground) -> Object | None:
    """As `as_parent`, but no solve moves it. It still tells markers which plane they stand on."""
    if not _needs_empty(ground):
        return ground.object
    frame = ground.plane.frame
    for obj in current_scene().objects:
        is_ours = obj.name.startswith(_FIXED_NAME) and obj.type == "EMPTY" and obj.parent is None
        if is_ours and np.allclose(as_array(obj.matrix_basis), frame, atol=_SAME_PLANE):
            return obj
    check_editable(current_scene())
    empty = _add_empty(_FIXED_NAME)
    empty.matrix_world = as_matrix(frame)
    return empty


def _needs_empty(ground: Ground) -> bool:
    """Whether it is a photo's, away from the world floor, and an object can stand for it."""
    is_world_floor = np.allclose(ground.plane.frame[2], (0, 0, 1, 0), atol=_SAME_PLANE)
    return ground.match is not None and not is_world_floor and not is_skewed(ground.match.frame())


def _ground_match(camera: Object | None) -> Match | None:
    stored = settings.scene().ground
    if stored.source == "FLOOR":
        return Match.solved(camera) or Match.solved(current_scene().camera)
    return Match.solved(if_in_scene(stored.photo)) if stored.source == "PHOTO" else None


def _add_empty(name: str) -> Object:
    obj = add_object(name, None)
    obj.empty_display_type = "ARROWS"
    return obj
