"""Walks an observer over the ground, sliding along what is in its way."""

import math

import numpy as np
from mathutils import Matrix

from ...core.numerics.arrays import Array, length
from ...core.rays.plane import UP
from ...core.rays.section import section, slide
from .. import settings
from ..ground import Ground
from ..objects import as_array, meters_per_unit
from ..picking import Surfaces
from ..placing import Held, with_descendants
from ..surfaces.cache import snapshot
from .observers import Query, forward_axis

_STEP_METERS = 0.35  # lower things are stepped over


class Walker:
    def __init__(self, query: Query, ground: Ground, use_surfaces: bool) -> None:
        self._held, self._ground = Held(query.observer), ground
        self._surfaces = snapshot()
        solid = self._surfaces.blocks & ~self._surfaces.is_marker
        solid &= ~self._surfaces.placed_by(with_descendants([query.observer]))
        self._obstacles = query.others(self._surfaces, query.obstacles) & solid
        self._terrain = Surfaces(self._surfaces, solid) if use_surfaces else None
        self._radius = settings.observer(query.observer).body_radius
        self._step = _STEP_METERS / meters_per_unit()
        self._forward = self._held.matrix[:3, :3] @ forward_axis(query.observer)
        self._turn = np.eye(3)
        self.place: Array = self._held.origin.copy()
        self._height = self.place[2] - self._floor(self.place + UP * 1e-3)

    def move(self, offset: Array) -> None:
        """By a level offset (x, y), keeping the same height above the ground."""
        floor = self.place[2] - self._height
        reach = float(length(offset)) + 2 * self._radius
        levels = np.linspace(self._step, max(self._height, self._step), 4) + floor
        walls = [
            section(self._surfaces.geometry, self._obstacles, np.append(self.place[:2], z), reach) for z in set(levels)
        ]
        self.place[:2] += slide(np.concatenate(walls), offset, self._radius)
        self.place[2] = self._floor(np.append(self.place[:2], floor + self._step)) + self._height
        self._held.put(self.place, self._turn)

    def face(self, point: Array) -> None:
        """Turn about the vertical only, so that a camera keeps its pitch."""
        x, y = (point - self.place)[:2]
        if math.hypot(x, y) > 1e-6:
            angle = math.atan2(y, x) - math.atan2(self._forward[1], self._forward[0])
            self._turn = as_array(Matrix.Rotation(angle, 3, "Z"))
            self._held.put(self.place, self._turn)

    def restore(self) -> None:
        self._held.restore()

    def _floor(self, above: Array) -> float:
        hit = self._terrain and self._terrain.hit(above, -UP)
        return hit.location[2] if hit else self._ground.plane.height_at(above[0], above[1])
