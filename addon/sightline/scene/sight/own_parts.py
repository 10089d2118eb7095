"""An observer's own parts, such as a guard's body or a camera's dome, which are not in its way."""

import numpy as np
from bpy.types import Object

from ...core.numerics.arrays import Array, length
from ...core.rays.nearby import box_gaps
from ..objects import meters_per_unit
from ..surfaces.snapshot import Snapshot

# A parent may be a body, or the building that a camera hangs on. A body is no larger than this, and no farther.
_LARGEST_METERS = 3.0
_FARTHEST_METERS = 0.5


def own_parts(observer: Object, eye: Array, surfaces: Snapshot, *, has_picture: bool) -> Array:
    """A mask over the instances. What a camera carries farther off, it is taken to be filming."""
    children = _placed_by_family(observer, surfaces)
    if has_picture:
        children &= _is_at_eye(surfaces, eye) & ~surfaces.is_marker
    parts = children | surfaces.placed_by([observer])

    ancestor = observer.parent
    while ancestor is not None:
        for group in (surfaces.placed_by([ancestor]), _placed_by_family(ancestor, surfaces)):
            if _is_body(group, surfaces, eye):
                parts |= group
        ancestor = ancestor.parent
    return np.asarray(parts)


def _placed_by_family(head: Object, surfaces: Snapshot) -> Array:
    return surfaces.placed_by([head, *head.children_recursive])


def _is_at_eye(surfaces: Snapshot, eye: Array) -> Array:
    return np.asarray(length(box_gaps(surfaces.geometry, eye)) * meters_per_unit() <= _FARTHEST_METERS)


def _is_body(group: Array, surfaces: Snapshot, eye: Array) -> bool:
    if not (group & _is_at_eye(surfaces, eye)).any():
        return False
    low, high = surfaces.geometry.bounds(group)
    return bool((high - low).max() * meters_per_unit() <= _LARGEST_METERS)
