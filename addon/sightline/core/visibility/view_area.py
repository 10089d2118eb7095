"""The region that an eye sees in the level plane through it, with the figures that describe its shape."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..camera.model import Camera
from ..jobs.notices import Notice
from ..numerics.arrays import Array, Point, as_point, cross_2d, length, unit
from ..rays.casting import NO_INSTANCE, RayCaster
from ..rays.geometry import Geometry
from ..rays.plane import UP
from ..rays.section import section
from ..rays.segments import distances_from_origin
from .cone import is_vertical
from .isovist import isovist_rim

# The section lies a hair above the eye, so that one which stands on the floor sees the walls and not the floor.
_LIFT = 1e-4
_LIFT_PER_HEIGHT = 3e-7  # float32 is coarser far from zero
# Relative. Smaller steps and bends than this are float32's noise, and make no corner.
_LEAST_CORNER = 1e-7
# An edge of the picture is searched for in this many steps, and then again within the step that holds it.
_ANGLE_STEPS = 256
_ANGLE_ROUNDS = 5
_OUTLINE_RAYS = 2000  # more find a narrower pane in a wall


@dataclass(frozen=True)
class ViewArea:
    """`polygon` runs counterclockwise, and starts at the eye unless the view is a full circle."""

    polygon: tuple[Point, ...]
    area: float
    perimeter: float
    compactness: float  # 4π · area / perimeter², which is 1 for a disc
    shortest: float
    longest: float
    eye: Point
    warnings: tuple[Notice, ...] = ()

    def shifted(self, offset: Array) -> "ViewArea":
        polygon = tuple(map(as_point, self.polygon + offset)) if offset.any() else self.polygon
        return replace(self, polygon=polygon, eye=as_point(self.eye + offset))


@dataclass(frozen=True, eq=False)
class Sector:
    eye: Array
    start: float  # counterclockwise from +X
    sweep: float
    radius: float


def horizontal_angles(camera: Camera) -> tuple[float, float]:
    """How far the picture reaches to the left and to the right of forward, however the camera is rolled."""
    right = camera.pose[:3, 0] if is_vertical(camera.forward) else unit(np.cross(camera.forward, UP))
    _, middle = camera.rays(np.divide(camera.size, 2))
    ahead = camera.forward

    def is_in_view(angles: Array) -> Array:
        return camera.in_view(camera.eye + np.outer(np.cos(angles), ahead) + np.outer(np.sin(angles), right))

    middle_angle = math.atan2(middle @ right, middle @ camera.forward)
    angles = np.sort(np.append(np.linspace(-math.pi, math.pi, _ANGLE_STEPS + 1), np.nan_to_num(middle_angle)))
    if not is_in_view(angles).any():  # a shift or a region leaves the axis above or below the picture
        ahead = (middle - (middle @ right) * right) / (middle @ camera.forward)
    seen = np.flatnonzero(is_in_view(angles))
    if not len(seen):
        return 0.0, 0.0

    def edge(inside: float, outside: float) -> float:
        for _ in range(_ANGLE_ROUNDS):
            steps = np.linspace(inside, outside, _ANGLE_STEPS)
            last = np.flatnonzero(is_in_view(steps)[:-1]).max(initial=0)
            inside, outside = steps[last], steps[last + 1]
        return float(outside)

    first, last = seen[0], seen[-1]
    return -edge(angles[first], angles[max(first - 1, 0)]), edge(angles[last], angles[min(last + 1, len(angles) - 1)])


def view_area(geometry: Geometry, obstacles: Array, sector: Sector) -> ViewArea:
    eye = sector.eye
    segments = section(geometry, obstacles, _lifted(eye), sector.radius)

    # The isovist is found in a frame whose +X is the sector's start.
    cos, sin = math.cos(sector.start), math.sin(sector.start)
    to_world = np.array([[cos, -sin], [sin, cos]])
    rim = isovist_rim(segments @ to_world, sector.sweep, sector.radius)
    is_full_circle = sector.sweep >= math.tau - 1e-9
    outline = rim if is_full_circle else np.concatenate([np.zeros((1, 2)), rim])
    outline = _corners(outline, sector.radius)

    following = np.roll(outline, -1, axis=0)
    area = float(cross_2d(outline, following).sum() / 2)  # the shoelace formula
    perimeter = float(length(following - outline).sum())
    polygon = np.column_stack([outline @ to_world.T, np.zeros(len(outline))]) + eye
    return ViewArea(
        polygon=tuple(map(as_point, polygon)),
        area=area,
        perimeter=perimeter,
        compactness=4 * math.pi * area / perimeter**2 if perimeter else 0.0,
        shortest=float(distances_from_origin(np.stack([rim[:-1], rim[1:]], axis=1)).min()),
        longest=float(length(rim).max()),
        eye=as_point(eye),
    )


def _lifted(eye: Array) -> Array:
    return np.asarray(eye + UP * (_LIFT + _LIFT_PER_HEIGHT * abs(eye[2])))


def bounding_instances(area: ViewArea, caster: RayCaster, obstacles: Array) -> Array:
    """Those that the outline runs along. One side may run along several, so it gets several rays."""
    eye = np.array(area.eye)
    outline = np.array(area.polygon) - eye
    shares = np.linspace(0, 1, max(_OUTLINE_RAYS // len(outline), 1) + 2)[1:-1, None, None]
    offsets = (outline + shares * (np.roll(outline, 1, axis=0) - outline)).reshape(-1, 3)
    starts = _lifted(eye) + offsets * 0.99
    blockers = caster.blockers(starts, starts + offsets * 0.02, obstacles)
    return np.asarray(blockers[blockers != NO_INSTANCE])


def _corners(outline: Array, radius: float) -> Array:
    """Without repeated points, or points in the middle of a straight run. The eye stays."""
    size = min(radius, float(length(outline).max()))
    is_distinct = length(outline - np.roll(outline, 1, axis=0)) > _LEAST_CORNER * size
    if not is_distinct.any():
        return outline[:1]
    outline = outline[is_distinct]

    arriving = outline - np.roll(outline, 1, axis=0)
    leaving = np.roll(outline, -1, axis=0) - outline
    bends = np.abs(cross_2d(arriving, leaving)) > _LEAST_CORNER * length(arriving) * length(leaving)
    turns_back = (arriving * leaving).sum(axis=1) <= 0
    is_eye = ~outline.any(axis=1)
    return np.asarray(outline[bends | turns_back | is_eye])
