"""A photo's sun. It is aimed from three pixels, and stays aimed through later solves until the user turns it."""

import contextlib
import math
from typing import cast

import bpy
import numpy as np
from bpy.types import Object, SunLight
from mathutils import Vector

from ...core.calibration.sun import toward_sun
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array, unit
from ...core.rays.plane import UP
from ..objects import add_object, as_array, as_matrix, if_in_scene, is_editable, meters_per_unit, world_matrix
from .match import Match

_STRENGTH = 3
_HEIGHT_METERS = 5  # where the lamp is shown, which changes nothing
_AIMED_ANGLE = math.radians(1)
_UNAIMED_ANGLE = math.radians(8)  # soft shadows, which look less wrong
_UNTURNED = 1e-5  # radians: float32's rounding


def own_sun(match: Match) -> Object | None:
    """Unless it has been deleted, or made another kind of lamp."""
    sun = if_in_scene(match.record.sun)
    return sun if sun is not None and isinstance(sun.data, SunLight) and is_editable(sun) else None


def new_sun(direction: Array) -> Object:
    light = cast(SunLight, bpy.data.lights.new("Sun", "SUN"))
    light.energy = _STRENGTH
    light.angle = _UNAIMED_ANGLE
    sun = add_object("Sun", light)
    sun.location = (0, 0, _HEIGHT_METERS / meters_per_unit())
    aim(sun, direction)
    return sun


def likely_direction(match: Match) -> Array:
    """High on the left and a little ahead, so that shadows fall where the camera sees them."""
    right = match.frame()[:3, :3] @ match.record.exact_pose[:3, 0]
    up = match.ground_frame()[:3, 2]
    return unit(up - 0.6 * right + 0.2 * np.cross(up, right))


def direction_of(sun: Object) -> Array:
    """Toward it, in the world."""
    return unit(world_matrix(sun)[:3, 2])


def aim(sun: Object, direction: Array) -> None:
    matrix = world_matrix(sun)
    matrix[:3, :3] = as_array(Vector(direction.tolist()).to_track_quat("Z", "Y").to_matrix())
    sun.matrix_world = as_matrix(matrix)


def sharpen(sun: Object) -> None:
    """Once it is aimed, unless the user has chosen its size."""
    light = cast(SunLight, sun.data)
    if math.isclose(light.angle, _UNAIMED_ANGLE, rel_tol=1e-6):
        light.angle = _AIMED_ANGLE


def direction_in(match: Match, pixels: Array) -> Array:
    match.check_has_pose()
    return unit(match.frame()[:3, :3] @ toward_sun(match.camera, match.ground.plane, UP, pixels))


def keep_aimed(match: Match, sun: Object, pixels: Array) -> None:
    record = match.record
    record.sun = sun
    record.exact_sun_pixels = pixels.ravel()
    if match.is_footage:
        record.sun_frame = match.current_frame
    record.sun_aim = direction_of(sun).tolist()


def follow_match(match: Match) -> None:
    sun = own_sun(match)
    if sun is None or not _is_same(direction_of(sun), as_array(match.record.sun_aim)):
        return
    match = match.on_frame(match.record.sun_frame)
    pixels = match.record.exact_sun_pixels.reshape(3, 2)
    with contextlib.suppress(SightlineError):  # a pixel is above the horizon for now
        direction = direction_in(match, pixels)
        if not _is_same(direction, direction_of(sun)):
            aim(sun, direction)
            keep_aimed(match, sun, pixels)


def _is_same(first: Array, second: Array) -> bool:
    return bool(np.abs(first - second).max() < _UNTURNED)
