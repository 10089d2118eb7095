"""Walks an observer over the ground, sliding along what is in its way."""

import math

import numpy as np
from mathutils import Matrix

from ...core.numerics.arrays import Array, length
from ...core.rays.plane import UP
from ...core.rays.section import section
from ...core.rays.segments import slide
from ..ground import Ground
from ..objects import as_array, meters_per_unit
from ..picking import Surfaces
from ..placing import SavedTransform, with_descendants
from ..surfaces.cache import snapshot
from .observers import Viewpoint, forward_axis

_STEP_HEIGHT_METERS = 0.35  # lower things are stepped over: a stair, but not a bench
# Obstacles are cut at this many heights between a step and the origin. More catch thinner rails, at one section each.
_BODY_LEVELS = 4


class Walker:
    """A disc of `body_radius` that keeps its origin at the same height above the ground, or above the surfaces."""

    def __init__(self, viewpoint: Viewpoint, *, ground: Ground, use_surfaces: bool, body_radius: float) -> None:
        observer = viewpoint.observer
        self._saved = SavedTransform(observer)
        self._ground = ground
        self._body_radius = body_radius
        self._step_height = _STEP_HEIGHT_METERS / meters_per_unit()

        surfaces = snapshot()
        is_solid = surfaces.is_solid & ~surfaces.placed_by(with_descendants([observer]))
        self._geometry = surfaces.geometry
        self._obstacles = viewpoint.obstacles_in(surfaces) & is_solid
        self._terrain = Surfaces(surfaces, is_solid) if use_surfaces else None

        self._first_forward = self._saved.matrix[:3, :3] @ forward_axis(observer)
        self._turn = np.eye(3)
        self._place = self._saved.origin.copy()
        # From a hair above, so that an origin that lies on the floor finds it.
        self._height = self._place[2] - self._floor_below(self._place[2] + 1e-3)

    def move(self, offset: Array) -> None:
        """By a level offset (x, y), as far as the obstacles allow."""
        floor = self._place[2] - self._height
        reach = float(length(offset)) + 2 * self._body_radius
        heights = np.linspace(self._step_height, max(self._height, self._step_height), _BODY_LEVELS)
        walls = [
            section(self._geometry, self._obstacles, np.append(self._place[:2], floor + height), reach)
            for height in np.unique(heights)
        ]
        self._place[:2] += slide(np.concatenate(walls), offset, self._body_radius)
        self._place[2] = self._floor_below(floor + self._step_height) + self._height
        self._saved.put(self._place, self._turn)

    def face(self, point: Array) -> None:
        """Turn about the vertical only, so that a camera keeps its pitch."""
        x, y, _ = point - self._place
        if math.hypot(x, y) > 1e-6:
            angle = math.atan2(y, x) - math.atan2(self._first_forward[1], self._first_forward[0])
            self._turn = as_array(Matrix.Rotation(angle, 3, "Z"))
            self._saved.put(self._place, self._turn)

    def restore(self) -> None:
        self._saved.restore()

    def _floor_below(self, z: float) -> float:
        x, y, _ = self._place
        if self._terrain is not None and (hit := self._terrain.hit(np.array([x, y, z]), -UP)):
            return hit.location[2]
        return self._ground.plane.height_at(x, y)
