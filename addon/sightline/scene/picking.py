"""The ground, or the surface, that a ray meets."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from bpy.types import Object, SpaceView3D

from ..core.camera.model import Camera
from ..core.jobs.notices import Notice
from ..core.numerics.arrays import Array, Point, as_point, unit
from .ground import Ground
from .surfaces.snapshot import Snapshot

# The cosine below which a ray grazes a triangle, and dividing by it would lose more digits than it gains.
_GRAZING = 1e-4
_CLIP_REGION_SIDES = 4  # Alt+B leaves the other two of Blender's six planes unset


@dataclass(frozen=True)
class Hit:
    """`object` is the ground or the surface that was hit, and None for the world floor."""

    location: Point
    normal: Point
    distance: float
    object: Object | None
    instancer: Object | None = None
    warnings: tuple[Notice, ...] = ()
    latitude: float | None = None  # on a map
    longitude: float | None = None


@dataclass(frozen=True, eq=False)
class Surfaces:
    """The instances that a pick may land on. `accepts` is asked only about the objects that a ray meets."""

    snapshot: Snapshot
    among: Array  # for each of the snapshot's instances, whether it counts
    accepts: Callable[[Object], bool] = lambda _placer: True
    clip_planes: Array | None = None  # as rows (a, b, c, d); only where all ax + by + cz + d are positive counts

    @classmethod
    def rendered(cls, snapshot: Snapshot) -> "Surfaces":
        return cls(snapshot, snapshot.blocks & ~snapshot.is_marker)

    @classmethod
    def shown_in(cls, snapshot: Snapshot, viewport: SpaceView3D, among: Array) -> "Surfaces":
        view = viewport.region_3d
        return cls(
            snapshot,
            among & ~snapshot.is_result,
            accepts=lambda placer: placer.visible_get(viewport=viewport),
            clip_planes=np.array(view.clip_planes)[:_CLIP_REGION_SIDES] if view and view.use_clip_planes else None,
        )

    def hit(self, origin: Array, direction: Array, near: float = 0.0, far: float = math.inf) -> Hit | None:
        """The nearest accepted surface along a ray, with a normal that faces the ray's origin."""
        if self.clip_planes is not None:
            near, far = _within(self.clip_planes, origin, direction, near, far)
            if near >= far:
                return None
        start = origin + direction * near
        crossings = self.snapshot.caster.crossings(start[None], direction[None], np.array([far - near]), self.among)
        for index in np.argsort(crossings.distances).tolist():
            instance = crossings.instances[index]
            entry = self.snapshot.entries[instance]
            if not self.accepts(entry.placer):
                continue
            triangle = int(crossings.triangles[index])
            [(a, b, c)] = self.snapshot.geometry.triangles(instance, slice(triangle, triangle + 1))
            normal = unit(np.cross(b - a, c - a))
            cosine = normal @ direction
            distance = float(near + crossings.distances[index])
            if abs(cosine) > _GRAZING:
                # The tree works in float32; the triangle's own plane gives the rest of the digits.
                distance = float((a - origin) @ normal / cosine)
            return Hit(
                location=as_point(origin + direction * distance),
                normal=as_point(-normal if cosine > 0 else normal),
                distance=distance,
                object=entry.object,
                instancer=entry.instancer,
            )
        return None


def _within(planes: Array, origin: Array, direction: Array, near: float, far: float) -> tuple[float, float]:
    """The stretch of a ray on the positive side of every plane (Cyrus and Beck)."""
    heights = planes[:, :3] @ origin + planes[:, 3]
    for height, rate in zip(heights.tolist(), (planes[:, :3] @ direction).tolist()):
        if rate > 0:
            near = max(near, -height / rate)
        elif rate < 0:
            far = min(far, -height / rate)
        elif height < 0:
            return near, near
    return near, far


def pick(
    camera: Camera, pixel: Array, ground: Ground, surfaces: Surfaces | None, shift: Array | float = 0.0
) -> Hit | None:
    """`shift` moves the ray, to find the ground under something that is held at an offset from its foot."""
    origin, direction = camera.rays(pixel)
    if not np.isfinite(direction).all():  # as outside a fisheye's circle
        return None
    origin = origin + shift
    if surfaces is not None:
        near, far = camera.clip_along(direction)
        if hit := surfaces.hit(origin, direction, near=float(near), far=float(far)):
            return hit
    distance = float(ground.plane.distance_along(origin, direction))
    if math.isnan(distance):
        return None
    return Hit(
        location=as_point(origin + direction * distance),
        normal=as_point(ground.plane.normal),
        distance=distance,
        object=ground.object,
        warnings=ground.warnings,
    )
