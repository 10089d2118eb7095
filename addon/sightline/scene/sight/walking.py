"""Walks an observer over the ground, sliding along what is in its way."""

import math
from dataclasses import replace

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
from .observers import Viewpoint, forward_axis
from .outlook import look_from

# Obstacles are cut at this many heights between a step and the eye. More catch thinner rails, at one section each.
_BODY_LEVELS = 4
_TALLEST_METERS = 1.8  # what is higher up than this flies, and passes over what is lower
_HAIR = 1e-3  # a floor is searched for from this far above, so that an origin that lies on it finds it


class Walker:
    """A disc of `body_radius` that keeps its origin at the same height above the ground, or above the surfaces."""

    def __init__(
        self, viewpoint: Viewpoint, *, ground: Ground, use_surfaces: bool, body_radius: float, step_height: float
    ) -> None:
        observer = viewpoint.observer
        self._saved = SavedTransform(observer)
        self._ground = ground
        self._body_radius = body_radius
        self._step_height = step_height

        outlook, _ = look_from(replace(viewpoint, see_through=False), None)  # glass is as solid as a wall
        self.surfaces = outlook.surfaces
        is_solid = self.surfaces.is_solid & ~outlook.is_own & ~self.surfaces.placed_by(with_descendants([observer]))
        self._obstacles = outlook.obstacles & is_solid
        self._solids = Surfaces(self.surfaces, is_solid)
        self._use_surfaces = use_surfaces

        self._first_forward = self._saved.matrix[:3, :3] @ forward_axis(observer)
        self._turn = np.eye(3)
        self._place = self._saved.origin.copy()
        self._height = self._place[2] - self._floor_below(self._place[2] + _HAIR)
        self._body_height = self._height_above_storey()
        self._head_room = max(float(outlook.view.eye[2] - self._place[2]), 0)  # between its origin and its eye

    def move(self, offset: Array) -> None:
        """By a level offset (x, y), as far as the obstacles allow."""
        floor = self._place[2] - self._height
        reach = float(length(offset)) + 2 * self._body_radius
        feet = self._place[2] - self._body_height
        lowest = self._step_height + _HAIR
        heights = np.linspace(lowest, max(self._body_height + self._head_room, lowest), _BODY_LEVELS)
        walls = [
            section(self.surfaces.geometry, self._obstacles, np.append(self._place[:2], feet + height), reach)
            for height in np.unique(heights)
        ]
        self._place[:2] += slide(np.concatenate(walls), offset, self._body_radius)
        self._place[2] = self._floor_below(floor + lowest) + self._height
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

    def _height_above_storey(self) -> float:
        """The ground may be another storey's, so the nearer of it and the surface below counts."""
        hit = self._solids.hit(self._place + _HAIR * UP, -UP)
        heights = [self._height, *([self._place[2] - hit.location[2]] if hit else [])]
        nearest = min((height for height in heights if height >= -_HAIR), default=0.0)
        return float(min(nearest, _TALLEST_METERS / meters_per_unit()))

    def _floor_below(self, z: float) -> float:
        x, y, _ = self._place
        if self._use_surfaces and (hit := self._solids.hit(np.array([x, y, z]), -UP)):
            return hit.location[2]
        return self._ground.plane.height_at(x, y)
