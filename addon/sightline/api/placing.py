"""Moving things over the ground, and choosing the ground. Scripts reach these jobs through their operators."""

from dataclasses import dataclass
from typing import Any

from bpy.types import Object

from ..core.jobs import inputs
from ..core.jobs.requests import Checked, flag, one_of, optional
from ..core.numerics.arrays import Array
from ..core.rays.plane import Plane
from ..scene.ground import read_ground, set_ground
from ..scene.objects import checked_objects, current_scene
from ..scene.placing import RestOn, RigidGroup, linked_copies


@dataclass(frozen=True, kw_only=True)
class SendCursorRequest:
    location: Checked[Array] = Checked(inputs.point, "The location")


def run_send_cursor(request: SendCursorRequest) -> None:
    current_scene().cursor.location = request.location.tolist()


@dataclass(frozen=True, kw_only=True)
class SendObjectsRequest:
    objects: Checked[list[Object]] = Checked(checked_objects, "The objects")  # the first leads when they are aligned
    location: Checked[Array] = Checked(inputs.point, "The location")
    normal: Checked[Array | None] = optional(inputs.direction, "The normal")  # None for the ground's
    rest_on: Checked[RestOn] = Checked(one_of(RestOn), "What the objects rest on", default=RestOn.LOWEST)
    align: Checked[bool] = flag()
    as_copies: Checked[bool] = flag()


def run_send_objects(request: SendObjectsRequest) -> None:
    normal = _or_ground_normal(request.normal)
    objects = linked_copies(request.objects) if request.as_copies else request.objects
    RigidGroup(objects, request.rest_on).stand_at(request.location, normal, align=request.align)


@dataclass(frozen=True, kw_only=True)
class SlideRequest:
    objects: Checked[list[Object]] = Checked(checked_objects, "The objects")
    offset: Checked[Array] = Checked(inputs.pixel, "The offset")  # along the ground's own X and Y


def run_slide(request: SlideRequest) -> None:
    ground_axes = read_ground().plane.frame[:3, :2]
    RigidGroup(request.objects, RestOn.ORIGIN).shift(ground_axes @ request.offset)


@dataclass(frozen=True, kw_only=True)
class GroundFromFaceRequest:
    location: Checked[Array] = Checked(inputs.point, "The location")
    normal: Checked[Array | None] = optional(inputs.direction, "The normal")  # None for the present ground's


def run_ground_from_face(request: GroundFromFaceRequest) -> Object:
    return set_ground(Plane.through(request.location, _or_ground_normal(request.normal)))


def _three_points(value: Any, label: str) -> Array:
    return inputs.numbers(value, (3, 3), label, "three points (x, y, z)")


@dataclass(frozen=True, kw_only=True)
class GroundFromPointsRequest:
    points: Checked[Array] = Checked(_three_points, "The points")  # the origin, one along X, and any other


def run_ground_from_points(request: GroundFromPointsRequest) -> Object:
    return set_ground(Plane.of_points(request.points))


def _or_ground_normal(normal: Array | None) -> Array:
    return read_ground().plane.normal if normal is None else normal
