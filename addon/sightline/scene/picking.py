"""The ground, or the surface, that a ray meets."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ..core.camera.model import Camera
from ..core.numerics.arrays import Array, Point, as_point, unit
from .ground import Ground
from .surfaces.snapshot import Snapshot


@dataclass(frozen=True)
class Hit:
    """`object` is the ground or the surface that was hit, and None for the world floor."""

    location: Point
    normal: Point
    distance: float
    object: Object | None
    instancer: Object | None = None


@dataclass(frozen=True, eq=False)
class Surfaces:
    """The instances that a pick may land on. `accepts` is asked only about the objects that a ray meets."""

    snapshot: Snapshot
    among: Array
    accepts: Callable[[Object], bool] = lambda _placer: True

    @classmethod
    def rendered(cls, snapshot: Snapshot) -> "Surfaces":
        return cls(snapshot, snapshot.blocks & ~snapshot.is_marker)

    @classmethod
    def shown_in(cls, snapshot: Snapshot, viewport: Any, among: Array) -> "Surfaces":
        return cls(snapshot, among & ~snapshot.is_result, lambda placer: placer.visible_get(viewport=viewport))

    def hit(self, origin: Array, direction: Array, near: float = 0.0, far: float = math.inf) -> Hit | None:
        start = origin + direction * near
        found = self.snapshot.caster.crossings(start[None], direction[None], np.array([far - near]), self.among)
        for at in np.argsort(found.distances).tolist():
            entry = self.snapshot.entries[found.instances[at]]
            if self.accepts(entry.placer):
                triangle = int(found.triangles[at])
                a, b, c = self.snapshot.geometry.triangles(found.instances[at], slice(triangle, triangle + 1))[0]
                normal = unit(np.cross(b - a, c - a))
                rate = normal @ direction
                # The tree works in float32; the triangle's own plane gives the rest of the digits.
                distance = float((a - origin) @ normal / rate if abs(rate) > 1e-4 else near + found.distances[at])
                facing = -normal if rate > 0 else normal
                return Hit(
                    as_point(origin + direction * distance), as_point(facing), distance, entry.object, entry.instancer
                )
        return None


def pick(
    camera: Camera, pixel: Array, ground: Ground, surfaces: Surfaces | None, shift: Array | float = 0.0
) -> Hit | None:
    """`shift` moves the ray, to find the ground under something that is held at an offset from its foot."""
    origin, direction = camera.rays(pixel)
    if not np.isfinite(direction).all():
        return None
    origin = origin + shift
    if surfaces is not None and (hit := surfaces.hit(origin, direction, *map(float, camera.clip_along(direction)))):
        return hit
    distance = float(ground.plane.distance_along(origin, direction))
    if math.isnan(distance):
        return None
    return Hit(as_point(origin + direction * distance), as_point(ground.plane.normal), distance, ground.object)
