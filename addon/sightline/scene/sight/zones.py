"""Zones as objects: an empty's cube, or any other object's box, with a density of its own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...core.coverage.result import Coverage
from ...core.coverage.zones import ZoneBox
from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Code
from ...core.numerics.arrays import Array, translation
from ...core.rays.plane import UP
from .. import site
from ..objects import add_object, as_array, check_editable, current_scene, meters_per_unit, world_matrix
from ..settings.zones import set_zone_density, zone_density
from ..surfaces.caveats import Cause
from .observers import included_in

# A zone's box reaches a little under its corners, and over them to less than the next storey.
_BELOW_METERS = 0.25
_ABOVE_METERS = 1.75
_EMPTY = Cause(Code.EMPTY_ZONE, "Zones that hold no cell of open floor fail, so move them or use smaller cells")
_RAISED = Cause(Code.EMPTY_ZONE, "Zones on top of something hold no floor, so mark the floor where people stand")


def scene_zones() -> list[Object]:
    zones = [obj for obj in included_in(current_scene().collection) if zone_density(obj)]
    return sorted(zones, key=lambda obj: obj.name_full)


def zone_box(obj: Object, matrix: Array | None = None) -> ZoneBox:
    """In the world's coordinates."""
    if obj.type == "EMPTY":
        corners = np.array([[-1.0] * 3, [1.0] * 3]) * obj.empty_display_size
    else:
        corners = as_array(obj.bound_box)
    halves = np.ptp(corners, axis=0) / 2
    halves[2] = halves[2] or _BELOW_METERS / meters_per_unit()  # a flat one lies on the floor
    own = translation(corners.min(axis=0) / 2 + corners.max(axis=0) / 2) @ np.diag([*halves, 1])
    return ZoneBox(obj.name_full, zone_density(obj), (world_matrix(obj) if matrix is None else matrix) @ own)


def with_zones(coverage: Coverage, boxes: Sequence[ZoneBox]) -> Coverage:
    """In place of those that it has, and without the ones on levels that were not mapped."""
    low, high = (coverage.planning and coverage.planning.levels) or (-np.inf, np.inf)
    on_levels = tuple(box for box in boxes if box.levels[0] <= high and box.levels[1] >= low)
    zoned = replace(coverage, zone_boxes=on_levels)
    warnings = [warning for warning in coverage.warnings if warning.code is not Code.EMPTY_ZONE]
    empty = [box for box, zone in zip(on_levels, zoned.zones) if not zone.area]
    raised = [box for box in empty if box.is_above(coverage.cells.centres)]
    others = [box for box in empty if box not in raised]
    for cause, which in ((_RAISED, raised), (_EMPTY, others)):
        if which:
            warnings.append(cause.notice(box.name for box in which))
    return replace(zoned, warnings=tuple(warnings))


def add_zone(corner: Array, opposite: Array, *, density: float, name: str) -> Object:
    """Between two places on the floor, in site coordinates."""
    check_editable(current_scene())
    corners = site.to_world([corner, opposite])
    low = corners.min(axis=0) - UP * _BELOW_METERS / meters_per_unit()
    high = corners.max(axis=0) + UP * _ABOVE_METERS / meters_per_unit()
    if not (high > low).all():
        raise SightlineError("The zone has no area: give two opposite corners that differ in both X and Y")
    obj = add_object(name or "Zone", None)
    obj.empty_display_type = "CUBE"
    obj.location = (low + high) / 2
    obj.scale = (high - low) / 2
    obj.show_name = True
    set_zone_density(obj, density)
    return obj
