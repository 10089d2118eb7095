"""A ground: a plane with an origin and axes of its own."""

from dataclasses import dataclass

import numpy as np

from ..jobs.errors import SightlineError
from ..numerics.arrays import Array, length, transform, unit

# Rotations are stored as float32, so a ray that should be parallel is off by about this much.
_PARALLEL = 1e-6
# The sine of the smallest angle between three points that span a plane. A smaller one lets rounding tilt the plane.
_COLLINEAR = 1e-4
UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True, eq=False)
class Plane:
    frame: Array  # rigid; its XY plane is the ground

    @classmethod
    def level(cls, height: float = 0.0) -> "Plane":
        return cls.through(UP * height, UP)

    @classmethod
    def through(cls, origin: Array, normal: Array, along: Array | None = None) -> "Plane":
        """Its X is as near `along` as can be: by default the world's X, or Y where the plane nearly faces X."""
        normal = unit(normal)
        if along is None:
            along = np.array([1.0, 0, 0] if abs(normal[0]) < 0.9 else [0, 1.0, 0])
        y_axis = unit(np.cross(normal, along))
        x_axis = np.cross(y_axis, normal)
        frame = np.eye(4)
        frame[:3] = np.column_stack([x_axis, y_axis, normal, origin])
        return cls(frame)

    @classmethod
    def of_matrix(cls, matrix: Array, name: str) -> "Plane":
        """The local XY plane of a transform that may be scaled, sheared or mirrored."""
        x_axis, y_axis, z_axis, origin = matrix[:3].T
        normal = np.cross(unit(x_axis), unit(y_axis))
        if not length(normal) > 1e-9:  # which NaN fails too
            raise SightlineError(f'The ground "{name}" has a scale of zero along X or Y: give it a size')
        if normal @ z_axis < 0:
            normal = -normal
        return cls.through(origin, normal, along=x_axis)

    @classmethod
    def of_points(cls, points: Array) -> "Plane":
        """The plane with its origin at the first point and X toward the second, facing upward."""
        origin, second, third = points
        normal = np.cross(unit(second - origin), unit(third - origin))
        if length(normal) < _COLLINEAR:
            raise SightlineError("The three points lie in a line: choose points that span the ground")
        if normal @ UP < 0:
            normal = -normal
        return cls.through(origin, normal, along=second - origin)

    @property
    def origin(self) -> Array:
        return self.frame[:3, 3]

    @property
    def normal(self) -> Array:
        return self.frame[:3, 2]

    def local(self, points: Array) -> Array:
        return np.asarray((points - self.origin) @ self.frame[:3, :3])

    def world(self, points: Array) -> Array:
        return transform(self.frame, points)

    def distance_along(self, origins: Array, directions: Array) -> Array:
        """How far each ray runs to the plane, t = n · (origin - o) / (n · d). NaN if it is parallel or points away."""
        gap = (self.origin - origins) @ self.normal
        rate = directions @ self.normal
        distance = gap / np.where(np.abs(rate) > _PARALLEL, rate, np.nan)
        return np.where(distance >= 0, distance, np.nan)

    def meet(self, origins: Array, directions: Array) -> Array:
        """Where each ray meets the plane, or NaN."""
        return np.asarray(origins + directions * self.distance_along(origins, directions)[..., None])

    def height_at(self, x: float, y: float) -> float:
        return float(self.heights_at(np.array([x, y])))

    def heights_at(self, points: Array) -> Array:
        """The world z of the plane above or below each (x, y)."""
        if abs(self.normal[2]) < _PARALLEL:
            raise SightlineError("The ground is vertical, so x and y do not fix a point on it: give z too")
        return np.asarray((self.origin @ self.normal - points @ self.normal[:2]) / self.normal[2])

    def snapped(self, point: Array, spacing: float) -> Array:
        """The nearest crossing of the plane's own grid, at the point's height above the plane."""
        local = self.local(point)
        local[:2] = np.round(local[:2] / spacing) * spacing
        return self.world(local)
