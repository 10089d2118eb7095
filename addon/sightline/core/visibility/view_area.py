"""The region that an eye sees in the level plane through it, with the figures that describe its shape."""

import math
from dataclasses import dataclass

import numpy as np

from ..camera.model import Camera
from ..numerics.arrays import Array, Point, as_point, cross_2d, length
from ..rays.geometry import Geometry
from ..rays.section import section
from ..rays.segments import distances_from_origin
from .isovist import isovist_rim

# The section lies a hair above the eye, so that one which stands on the floor sees the walls and not the floor.
_LIFT = 1e-4
_LIFT_PER_HEIGHT = 3e-7  # float32 is coarser far from zero
# Relative. Smaller steps and bends than this are float32's noise, and make no corner.
_LEAST_CORNER = 1e-7
# Rays across a picture to find its angle. Only a fisheye's edge lies between two, and is found to one part in this.
_ANGLE_STEPS = 2048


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


@dataclass(frozen=True, eq=False)
class Sector:
    eye: Array
    start: float  # counterclockwise from +X
    sweep: float
    radius: float


def horizontal_angles(camera: Camera) -> tuple[float, float]:
    """How far the picture's row through the principal point reaches to the left and to the right of forward."""
    columns = np.linspace(0, camera.size[0], _ANGLE_STEPS + 1)
    _, directions = camera.lens.rays(np.column_stack([columns, np.full_like(columns, camera.lens.center[1])]))
    x, _, z = directions.T
    angles = np.unwrap(np.arctan2(x, z)[np.isfinite(z)])
    # Unwrapping starts at the left edge, which in a full panorama may put the middle a whole turn from zero.
    angles -= math.tau * round(angles[len(angles) // 2] / math.tau)
    return -float(angles.min()), float(angles.max())


def view_area(geometry: Geometry, obstacles: Array, sector: Sector) -> ViewArea:
    eye = sector.eye
    lift = _LIFT + _LIFT_PER_HEIGHT * abs(eye[2])
    segments = section(geometry, obstacles, eye + np.array([0, 0, lift]), sector.radius)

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
