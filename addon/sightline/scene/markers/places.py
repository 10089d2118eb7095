"""Where markers stand: in the world, and on their grounds."""

import numpy as np
from bpy.types import Object

from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array, length, transform
from .. import settings
from ..keyframes import is_keyframed
from ..objects import as_array, check_evaluated, meters_per_unit, parent_matrix, world_matrix
from .ground_rig import is_path
from .sizing import has_other_constraints

# A marker that float32 moves farther than this keeps its digits. Less stores them for markers that have no need.
_ROUNDING_METERS = 1e-4


def on_ground(ground: Object | None, locations: Array) -> Array:
    """World locations as the locations of markers on that ground."""
    if ground is None:
        return locations
    if is_path(ground):
        raise SightlineError(f'The ground "{ground.name}" would carry markers along it: turn off its Path Animation')
    matrix = world_matrix(ground)
    local = in_space(matrix, locations)
    if not np.allclose(transform(matrix, local), locations, atol=1e-4):
        raise SightlineError(
            f'The ground "{ground.name}" has a scale of zero, so nothing can stand above it: apply its scale'
        )
    return local


def in_space(to_world: Array, locations: Array) -> Array:
    """The pseudo-inverse also serves a space that is scaled flat, as long as the world locations lie in it."""
    return np.asarray((locations - to_world[:3, 3]) @ np.linalg.pinv(to_world[:3, :3]).T)


def need_digits(ground: Object | None, local_locations: Array) -> Array:
    """For each location on a ground, whether Blender's own is too coarse for it."""
    to_world = np.eye(3) if ground is None else world_matrix(ground)[:3, :3]
    rounding = (local_locations.astype(np.float32) - local_locations) @ to_world.T
    return np.asarray(length(rounding) * meters_per_unit() > _ROUNDING_METERS)


def stands_at_its_location(marker: Object) -> bool:
    """Whether its location and its parent's matrix are all that place it."""
    if marker.rigid_body is not None or has_other_constraints(marker):
        return False
    return marker.parent is None or (marker.parent_type == "OBJECT" and not is_path(marker.parent))


def marker_location(marker: Object) -> Array:
    """In the world. It is worked out in float64, unless only Blender knows it."""
    if is_animated(marker) or not stands_at_its_location(marker):
        check_evaluated(marker)
        return world_matrix(marker)[:3, 3]
    if marker.parent is not None:
        check_evaluated(marker.parent)
    return transform(parent_matrix(marker), settings.marker(marker).exact_location + as_array(marker.delta_location))


def is_animated(marker: Object) -> bool:
    animation = marker.animation_data
    if animation is None:
        return False
    return is_keyframed(marker, "location") or any(curve.data_path.endswith("location") for curve in animation.drivers)
