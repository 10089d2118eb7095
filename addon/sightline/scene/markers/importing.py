"""Turns a table, or plain locations, into points in the scene."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from bpy.types import Object

from ...core.jobs.notices import Code, Notice
from ...core.jobs.work import Work
from ...core.numerics.arrays import Array
from ...core.rays.plane import UP
from ...formats.marker_table import Located, MarkerTable
from .. import site
from ..cameras import read_camera, scene_camera
from ..ground import Ground, read_ground
from ..maps import find_map, required_map
from ..surfaces.for_picking import snapshot_for_picking
from .table import degrees_warnings, locate_pixels, locate_places, on_plane
from .terrain import first_hits, on_surfaces

Listing: TypeAlias = Callable[[Array], tuple[str, list[str]]]  # words the points in a mask, and gives their labels


class Landed(NamedTuple):
    locations: Array  # in the world
    ground: Ground  # that they ride on
    warnings: tuple[Notice, ...]


@dataclass(frozen=True)
class Landing:
    ground: Object | None  # None for the scene's
    camera: Object | None
    surfaces: bool
    undo: ExitStack  # left open until the markers are there, so that a site origin goes again if they fail


def land_table(table: MarkerTable, landing: Landing) -> Work[Landed]:
    ground = read_ground(landing.ground, camera=landing.camera)
    if table.located is Located.PIXELS:
        return _land_pixels(table, ground, landing)
    if table.located is Located.COORDINATES:
        found = find_map(ground.object)
        landed = yield from land_coordinates(table.numbers(), table.listing, landing)
        return landed._replace(warnings=(*landed.warnings, *degrees_warnings(table, found and found.frame)))

    found = required_map("The table has latitudes and longitudes", ground.object)
    if landing.ground is None and found.object is not None:
        ground = read_ground(found.object)
    locations, warnings = locate_places(table, found.frame)
    middle = site.to_site(locations.mean(axis=0))  # a map that is merely wide gains nothing by another origin
    landed = Landed(locations, ground, (*warnings, *site.precision_warnings(middle)))
    if not landing.surfaces:
        return landed
    return (yield from _dropped(landed, np.isnan(table.numbers()[:, 2]), found.frame.up, table.listing))


def land_coordinates(site_points: Array, listing: Listing, landing: Landing) -> Work[Landed]:
    """A z of NaN is not given."""
    ground = read_ground(landing.ground, camera=landing.camera)
    warnings = landing.undo.enter_context(site.room_for(site_points))
    lacks_height = np.isnan(site_points[:, 2])
    of_ground = ground.warnings if lacks_height.any() else ()
    landed = Landed(on_plane(site.to_world(site_points), ground.plane), ground, (*warnings, *of_ground))
    return (yield from _dropped(landed, lacks_height, UP, listing)) if landing.surfaces else landed


def _dropped(landed: Landed, which: Array, up: Array, listing: Listing) -> Work[Landed]:
    if not which.any():
        return landed
    surfaces = snapshot_for_picking()
    hits = np.full_like(landed.locations, np.nan)
    hits[which] = yield from on_surfaces(surfaces, landed.locations[which], up)
    warnings = (*landed.warnings, *surfaces.warnings, *_missed(which & np.isnan(hits[:, 0]), listing))
    return Landed(np.where(np.isnan(hits), landed.locations, hits), landed.ground, warnings)


def _missed(which: Array, listing: Listing) -> tuple[Notice, ...]:
    if not which.any():
        return ()
    rows, labels = listing(which)
    return (Notice(f"On no surface, and so put on the ground's plane: {rows}", Code.NO_SURFACE, labels),)


def _land_pixels(table: MarkerTable, ground: Ground, landing: Landing) -> Landed:
    """What was picked in the scene stays there, however far out: a new site origin would take it elsewhere."""
    camera = read_camera(landing.camera or scene_camera())
    hits = None
    warnings = ground.warnings
    if landing.surfaces:
        surfaces = snapshot_for_picking()
        origins, directions = camera.rays(table.numbers()[:, :2])
        near, far = (np.broadcast_to(clip, len(origins)) for clip in camera.clip_along(directions))
        starts = origins + directions * near[:, None]
        hits = first_hits(surfaces, starts, directions, far - near)
        warnings = (*warnings, *surfaces.warnings, *_missed(np.isnan(hits[:, 0]), table.listing))
    locations = locate_pixels(table, ground.plane, camera, hits)
    return Landed(locations, ground, (*site.precision_warnings(site.to_site(locations)), *warnings))
