"""Moving things over the ground, and choosing the ground. Scripts reach these jobs through their operators.

Each takes site coordinates, and returns its warnings.
"""

from dataclasses import dataclass
from typing import Any

from bpy.types import Object

from ..core.jobs import inputs
from ..core.jobs.notices import Notice
from ..core.jobs.requests import Checked, flag, one_of, optional
from ..core.numerics.arrays import Array
from ..core.rays.plane import Plane
from ..scene import site
from ..scene.ground import read_ground, set_ground
from ..scene.objects import checked_objects, current_scene
from ..scene.placing import RestOn, RigidGroup, linked_copies


@dataclass(frozen=True, kw_only=True)
class SendCursorRequest:
    location: Checked[Array] = Checked(inputs.point, "The location")


def run_send_cursor(request: SendCursorRequest) -> tuple[Notice, ...]:
    current_scene().cursor.location = site.to_world(request.location).tolist()
    return site.precision_warnings(request.location)


@dataclass(frozen=True, kw_only=True)
class SendObjectsRequest:
    objects: Checked[list[Object]] = Checked(checked_objects, "The objects")  # the first leads when they are aligned
    location: Checked[Array] = Checked(inputs.point, "The location")
    normal: Checked[Array | None] = optional(inputs.direction, "The normal")  # None for the ground's
    rest_on: Checked[RestOn] = Checked(one_of(RestOn), "What the objects rest on", default=RestOn.LOWEST)
    align: Checked[bool] = flag()
    as_copies: Checked[bool] = flag()


def run_send_objects(request: SendObjectsRequest) -> tuple[Notice, ...]:
    normal = _or_ground_normal(request.normal)
    objects = linked_copies(request.objects) if request.as_copies else request.objects
    group = RigidGroup(objects, request.rest_on)
    group.stand_at(site.to_world(request.location), normal, align=request.align)
    return (*site.precision_warnings(request.location), *group.warnings())


@dataclass(frozen=True, kw_only=True)
class SlideRequest:
    objects: Checked[list[Object]] = Checked(checked_objects, "The objects")
    offset: Checked[Array] = Checked(inputs.pixel, "The offset")  # along the ground's own X and Y


def run_slide(request: SlideRequest) -> tuple[Notice, ...]:
    ground_axes = read_ground().plane.frame[:3, :2]
    group = RigidGroup(request.objects, RestOn.ORIGIN)
    group.shift(ground_axes @ request.offset)
    return group.warnings()


@dataclass(frozen=True, kw_only=True)
class GroundFromFaceRequest:
    location: Checked[Array] = Checked(inputs.point, "The location")
    normal: Checked[Array | None] = optional(inputs.direction, "The normal")  # None for the present ground's


def run_ground_from_face(request: GroundFromFaceRequest) -> tuple[Notice, ...]:
    set_ground(Plane.through(site.to_world(request.location), _or_ground_normal(request.normal)))
    return site.precision_warnings(request.location)


def _three_points(value: Any, label: str) -> Array:
    return inputs.numbers(value, (3, 3), label, "three points (x, y, z)")


@dataclass(frozen=True, kw_only=True)
class GroundFromPointsRequest:
    points: Checked[Array] = Checked(_three_points, "The points")  # the origin, one along X, and any other


def run_ground_from_points(request: GroundFromPointsRequest) -> tuple[Notice, ...]:
    set_ground(Plane.of_points(site.to_world(request.points)))
    return site.precision_warnings(request.points)


def _or_ground_normal(normal: Array | None) -> Array:
    return read_ground().plane.normal if normal is None else normal
