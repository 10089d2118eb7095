"""Where a camera hangs for a click on a wall, a ceiling or the floor."""

import math

import numpy as np

from ...core.coverage.open_floor import enclosures
from ...core.coverage.proposing import DEFAULT_MOUNT_HEIGHT
from ...core.numerics.arrays import Array
from ...core.rays.nearby import probe
from ...core.rays.plane import UP
from ..objects import meters_per_unit
from ..picking import Hit
from ..surfaces.cache import snapshot
from ..surfaces.snapshot import Snapshot

_BRACKET_METERS = 0.12  # how far a camera stands off what was clicked
_FLOOR_NORMAL_Z = 0.7
_LOWEST_METERS = 1.0  # a click that is no higher than this over the target, on a level face, is on the floor
_THICKEST_METERS = 1.0  # of a wall
_MOST_WALLS = 3  # that meet in a corner
_TURNS = np.linspace(0, math.tau, 8, endpoint=False)
_AROUND = np.column_stack([np.cos(_TURNS), np.sin(_TURNS), np.zeros_like(_TURNS)])


def hanging_place(mount: Hit, target: Hit) -> Array:
    """A little off a wall or a ceiling. Over the floor, and for the top of a wall, it is at the mount height."""
    meters = meters_per_unit()
    clicked = np.array(mount.location)
    off_surface: Array = clicked + np.array(mount.normal) * _BRACKET_METERS / meters
    if mount.normal[2] <= _FLOOR_NORMAL_Z:
        return off_surface
    surfaces = snapshot()
    aim = np.array(target.location)
    height = DEFAULT_MOUNT_HEIGHT / meters
    if (clicked[2] - aim[2]) * meters < _LOWEST_METERS:
        # A wall whose top is clipped away shows the floor inside it.
        return _out_of_walls(surfaces, clicked + UP * height, aim, meters)
    under_top = clicked - UP * _BRACKET_METERS / meters
    beside = _out_of_walls(surfaces, under_top, aim, meters)
    if np.array_equal(beside, under_top):  # the top of something wider, such as a roof
        return off_surface
    _, [drop] = surfaces.caster.nearest(beside[None], -UP[None], np.array([1e9]), surfaces.is_solid)
    over_floor = drop if math.isfinite(drop) else beside[2] - aim[2]
    return np.asarray(beside - UP * max(over_floor - height, 0))


def _out_of_walls(surfaces: Snapshot, place: Array, aim: Array, meters: float) -> Array:
    """Through the side of each wall around it that best faces the aim."""
    reach = _THICKEST_METERS / meters
    for _ in range(_MOST_WALLS):
        around = enclosures(place[None], surfaces.caster, surfaces.is_solid, meters)
        is_wall = np.isin(np.arange(len(surfaces.is_solid)), around.instances[around.is_narrow])
        sides = next(probe(surfaces.geometry, is_wall, place, _AROUND, reach), None)
        if sides is None or not (is_near := sides.distances < reach).any():
            break
        cosines = (sides.normals * _AROUND).sum(axis=1)[is_near]
        outward = sides.normals[is_near] * np.sign(cosines)[:, None]
        depths = sides.distances[is_near] * np.abs(cosines)
        best = (outward @ (aim - place)).argmax()
        place = place + outward[best] * (depths[best] + _BRACKET_METERS / meters)
    return place
