"""What lies right around an eye: a wall that it almost touches, or one that it is inside."""

import math

import numpy as np

from ..camera.model import Camera
from ..numerics.arrays import Array
from ..rays.geometry import Geometry
from ..rays.nearby import AXIS_DIRECTIONS, probe
from ..rays.plane import UP
from .cone import View

# An eye rests on what is within this many of float32's steps, and then is on neither side of it.
_RESTING_STEPS = 4
_FLOOR_SLOPE = math.cos(math.radians(45))


def clearance(geometry: Geometry, obstacles: Array, eye: Array, reach: float) -> float:
    """The distance to the nearest wall, if one is within reach. Floors do not count, as a guard may be sunk in one."""
    noise = _RESTING_STEPS * float(np.spacing(np.float32(max(np.abs(eye).max(), 1))))
    nearest = math.inf
    for found in probe(geometry, obstacles, eye, AXIS_DIRECTIONS, reach):
        is_wall = np.isfinite(found.distances) & (np.abs(found.normals[:, 2]) < _FLOOR_SLOPE)
        gaps = found.distances[is_wall] * np.abs((found.normals * AXIS_DIRECTIONS).sum(axis=1))[is_wall]
        nearest = min(nearest, gaps[gaps > noise].min(initial=math.inf))
    return nearest


def enclosing_wall(view: View, geometry: Geometry, obstacles: Array, thickest: float) -> int | None:
    """The instance that the eye is inside, and looks at from within. What is thicker is taken for a room."""
    directions = np.vstack([AXIS_DIRECTIONS, view.forward])
    start = view.near if isinstance(view, Camera) else 0
    around = obstacles & (np.abs(geometry.middles - view.eye) < geometry.reaches).all(axis=1)
    for found in probe(geometry, around, view.eye, directions, thickest):
        inside = np.where(found.is_from_behind, found.distances, np.inf)
        one_way, other_way = inside[:6].reshape(2, 3)
        is_clipped_away = inside[6] < start
        is_at_surface = inside[:6].min() < 1e-4 * thickest and not np.isfinite(inside[6])
        if (one_way + other_way).min() <= thickest and not is_clipped_away and not is_at_surface:
            return found.instance
    return None


def rooms_around(eye: Array, geometry: Geometry, lowest: float) -> set[int]:
    """The instances whose inside is both above and below the eye, and at least this high."""
    around = (np.abs(geometry.middles - eye) < geometry.reaches).all(axis=1)
    probes = probe(geometry, around, eye, np.array([UP, -UP]), reach=(0, 0, geometry.reaches[:, 2].max() * 2))
    return {found.instance for found in probes if found.is_from_behind.all() and found.distances.sum() >= lowest}
