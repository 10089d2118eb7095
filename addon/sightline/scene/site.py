"""Site coordinates: the world's plus a float64 origin, so that objects can stay near zero, where float32 is fine.

All that comes in or goes out is in site coordinates, and all in between is in the world's.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from bpy.types import Object
from numpy.typing import ArrayLike

from ..core.jobs.notices import Code, Notice
from ..core.numerics.arrays import Array, length, transform
from . import settings
from .objects import as_array, check_editable, current_scene, meters_per_unit, world_matrix

# Out to here, float32 rounds a coordinate by well under a millimeter.
FAR_METERS = 10_000
_ROUND_TO = 100  # units


def origin() -> Array:
    return settings.scene().site.exact_origin


def set_origin(point: Array) -> None:
    """It moves nothing, so the site coordinates of all that the scene holds change."""
    check_editable(current_scene())
    settings.scene().site.exact_origin = point


def to_site(world_points: ArrayLike) -> Array:
    return np.asarray(as_array(world_points) + origin())


def to_world(site_points: ArrayLike) -> Array:
    return np.asarray(as_array(site_points) - origin())


@contextmanager
def room_for(
    site_points: ArrayLike, *, far_meters: float = FAR_METERS, besides: Object | None = None
) -> Iterator[tuple[Notice, ...]]:
    """Wraps a job that takes points in, and gives its warnings. NaN stands for a coordinate that is not given.

    Points too far out for float32 get a round origin, unless the scene has one, or has objects out there.
    A job that needs finer than millimeters says what is too far for it. `besides` is an object that it will move.
    """
    points = as_array(site_points).reshape(-1, 3)
    if not _is_far(to_world(points), far_meters):
        yield ()
        return
    stored = settings.scene().site
    middle = _middle(points)
    would_help = not stored.has_origin and _is_far(middle, far_meters)
    if not would_help or any(_is_near(obj, middle) for obj in current_scene().objects if obj != besides):
        yield precision_warnings(points, far_meters)
        return

    set_origin(np.floor(middle / _ROUND_TO + (0.5, 0.5, 0)) * _ROUND_TO)  # down in height, to lie below the points
    place = ", ".join(f"{coordinate:.0f}" for coordinate in origin())
    text = f"The coordinates are too large for Blender, so the site origin was set to ({place}): objects count from it"
    try:
        yield (Notice(text, Code.SITE_ORIGIN_SET), *precision_warnings(points, far_meters))
    except BaseException:
        stored.property_unset("origin")
        raise


def _is_far(world_points: Array, far_meters: float) -> bool:
    return bool((np.abs(world_points) > far_meters / meters_per_unit()).any())


def _middle(points: Array) -> Array:
    """Of their box, and zero along an axis that none of them has."""
    return np.asarray(np.nan_to_num((np.fmin.reduce(points) + np.fmax.reduce(points)) / 2))


def _is_near(obj: Object, point: Array) -> bool:
    """Whether the object's box comes more than halfway from zero to the point."""
    corners = transform(world_matrix(obj), as_array(obj.bound_box))
    nearest = np.clip(point, corners.min(axis=0), corners.max(axis=0))
    return bool(length(nearest - point) < length(point) / 2)


def precision_warnings(site_points: Array, far_meters: float = FAR_METERS) -> tuple[Notice, ...]:
    world_points = to_world(site_points)
    if not _is_far(world_points, far_meters):
        return ()
    farthest = float(np.nanmax(np.abs(world_points)))
    meters = meters_per_unit()
    text = (
        f"Points lie {farthest * meters / 1000:,.0f} km from the site origin, where Blender's positions are "
        f"{np.spacing(np.float32(farthest)) * meters:.2g} m apart: set the origin near them, and move the scene to suit"
    )
    return (Notice(text, Code.FAR_FROM_ORIGIN),)
