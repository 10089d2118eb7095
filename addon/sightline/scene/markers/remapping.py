"""Keeps markers at their latitudes and longitudes when their map is georeferenced again."""

from collections.abc import Callable
from functools import cache

import numpy as np
from bpy.types import Object

from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Code, Notice, some_of
from ...core.jobs.work import finish
from ...core.maps.frame import MapFrame
from ...core.markers.points import Given, MarkerPoints
from ...core.numerics.arrays import Array, length
from .. import settings
from ..maps import frame_of, map_object
from ..surfaces.for_picking import snapshot_for_picking
from ..surfaces.snapshot import Snapshot
from .listing import is_set, marker_objects, points_of
from .sets.points import mesh_of
from .terrain import check_can_move, move_markers, on_surfaces

_SAME_POINT = 1e-5  # as a share of the farthest coordinate, which float32 rounds by less


def placed_on(ground: Object | None) -> list[Object]:
    """The markers and sets that came in as places on that map."""
    of_places = [obj for obj in marker_objects() if Given.PLACE in Given(settings.marker(obj).given)]
    maps = {parent: map_object(parent) for parent in {obj.parent for obj in of_places}}
    return [obj for obj in of_places if maps[obj.parent] == ground]


def follow_map(markers: list[Object], ground: Object | None, before: MapFrame) -> tuple[Notice, ...]:
    """Moves them from where the map showed their places `before`, and names those that stay."""
    after = frame_of(ground)
    assert after is not None
    surfaces = cache(snapshot_for_picking)
    moves: dict[Object, Array] = {}
    stayed: list[Object] = []
    for obj in markers:
        locations = _new_locations(obj, before, after, surfaces)
        if locations is None:
            stayed.append(obj)
        elif len(locations):
            moves[obj] = locations
    for obj, locations in moves.items():
        move_markers(obj, locations)
    if not stayed:
        return ()
    count = sum(len(mesh_of(obj).vertices) if is_set(obj) else 1 for obj in stayed)
    names = [obj.name for obj in stayed]
    text = (
        f"{count:,} marker(s) that came in as latitudes and longitudes stay where they were "
        f"(if that is wrong, delete them and import them again): {some_of(names)}"
    )
    return (Notice(text, Code.OUT_OF_DATE, names),)


def _new_locations(obj: Object, before: MapFrame, after: MapFrame, surfaces: Callable[[], Snapshot]) -> Array | None:
    """Empty where they are there already, and None where they cannot follow."""
    if before.warnings:  # the map's mesh has changed, so their places are not known any more
        return None
    try:
        points = points_of(obj)
        places, elevations = before.places(points.locations)
        locations = after.points(places, elevations)
        heights = (points.locations - before.affine[:, 2]) @ before.up
        over_plane = after.points(places, np.full(len(places), np.nan)) + np.outer(heights, after.up)
        locations = np.where(points.keeps_height[:, None], locations, over_plane)
        tolerance = _SAME_POINT * np.abs(points.locations).max(initial=1)
        if (length(locations - points.locations) <= tolerance).all():
            return locations[:0]
        check_can_move(obj)
    except SightlineError:
        return None
    # Places that all leave the map were read swapped to suit it, or belong to another map.
    if not np.isfinite(locations).all() or not after.shows(places).any():
        return None
    return _landed_again(points, locations, after.up, surfaces(), tolerance)


def _landed_again(points: MarkerPoints, locations: Array, up: Array, surfaces: Snapshot, tolerance: float) -> Array:
    """Those that stood on a surface stand on one again."""
    under = finish(on_surfaces(surfaces, points.locations, up))
    stood = ~points.keeps_height & (length(under - points.locations) <= tolerance)
    landed = np.full_like(locations, np.nan)
    landed[stood] = finish(on_surfaces(surfaces, locations[stood], up))
    return np.where(np.isnan(landed), locations, landed)
