"""Drops markers onto the highest surface that renders."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Code, Notice, some_of
from ...core.jobs.work import Work, step
from ...core.markers.points import Given
from ...core.numerics.arrays import Array, length, runs
from ...core.rays.plane import UP, Plane
from .. import settings
from ..objects import as_array, check_editable, parent_matrix, world_matrix
from ..surfaces.for_picking import snapshot_for_picking
from ..surfaces.snapshot import Snapshot
from .listing import is_set, points_of
from .places import in_space, is_animated, stands_at_its_location
from .sets.points import check_points_can_change, move_points

_RAYS_PER_STEP = 20_000
# As a share of the surfaces' size. A ray on a terrain's very edge may pass it by, and is tried again this far aside.
_ASIDE = 5e-6
_STEEPEST = 1e-3  # the cosine past which a triangle's plane says less about the height than the ray did


@dataclass(frozen=True)
class Dropped:
    count: int  # of the markers that landed
    kept: int  # their own heights
    warnings: tuple[Notice, ...]


def on_surfaces(surfaces: Snapshot, points: Array, up: Array) -> Work[Array]:
    """Each point, moved along `up` onto the highest solid surface. NaN where there is none."""
    landed = np.full_like(points, np.nan)
    solids = surfaces.is_solid
    if not solids.any():
        return landed
    geometry = surfaces.geometry
    top = float((geometry.middles[solids] @ up + geometry.reaches[solids] @ np.abs(up)).max())
    size = float(length(geometry.reaches[solids]).max())
    starts = points + np.outer(top + size / 100 - points @ up, up)
    diagonals = Plane.through(np.zeros(3), up).world(np.array([(1, 1, 0), (-1, -1, 0), (1, -1, 0), (-1, 1, 0)]))
    for first in range(0, len(points), _RAYS_PER_STEP):
        waiting = np.arange(first, min(first + _RAYS_PER_STEP, len(points)))
        for aside in (np.zeros(3), *(diagonals * size * _ASIDE)):
            landed[waiting] = first_hits(surfaces, starts[waiting], np.tile(-up, (len(waiting), 1)), aside=aside)
            waiting = waiting[np.isnan(landed[waiting, 0])]
        yield first / len(points)
    return landed


def first_hits(
    surfaces: Snapshot, starts: Array, directions: Array, reach: Array | float = np.inf, aside: Array | float = 0.0
) -> Array:
    """On solid surfaces. The tree works in float32, which is coarse on a wide terrain, so triangles give the rest."""
    crossings = surfaces.caster.crossings(starts + aside, directions, np.full(len(starts), reach), surfaces.is_solid)
    by_distance = np.lexsort((crossings.distances, crossings.rays))
    nearest = by_distance[np.diff(crossings.rays[by_distance], prepend=-1) > 0]
    nearest = nearest[np.argsort(crossings.instances[nearest], kind="stable")]
    distances = np.full(len(starts), np.nan)
    for run in runs(crossings.instances[nearest]):
        hits = nearest[run]
        rays = crossings.rays[hits]
        a, b, c = surfaces.geometry.triangles(crossings.instances[hits[0]], crossings.triangles[hits]).swapaxes(0, 1)
        normals = np.cross(b - a, c - a)
        rates = np.einsum("ni,ni->n", normals, directions[rays])
        is_steep = np.abs(rates) <= _STEEPEST * length(normals)
        exact = np.einsum("ni,ni->n", a - starts[rays], normals) / np.where(is_steep, 1, rates)
        distances[rays] = np.where(is_steep, crossings.distances[hits], exact)
    return np.asarray(starts + directions * distances[:, None])


def drop_markers(objects: Sequence[Object], *, given_heights: bool) -> Work[Dropped]:
    """Nothing moves before the last step. A marker with no surface under it stays."""
    for obj in objects:
        check_can_move(obj)
    parts = [points_of(obj) for obj in objects]
    locations = np.concatenate([part.locations for part in parts])
    labels = np.concatenate([part.labels for part in parts])
    owners = np.repeat(np.arange(len(objects)), list(map(len, parts)))
    is_asked = given_heights | ~np.concatenate([part.keeps_height for part in parts])
    ups, up_numbers = np.unique([_up_for(obj) for obj in objects], axis=0, return_inverse=True)
    surfaces = snapshot_for_picking()

    landed = np.full_like(locations, np.nan)
    for number, up in enumerate(ups):
        which = is_asked & (up_numbers.ravel()[owners] == number)
        landed[which] = yield from step(on_surfaces(surfaces, locations[which], up), number, len(ups))
    has_landed = np.isfinite(landed[:, 0])
    moved = np.where(has_landed[:, None], landed, locations)
    for run in runs(owners):
        if has_landed[run].any():
            move_markers(objects[owners[run.start]], moved[run])

    missed = [labels[index] or objects[owners[index]].name for index in np.flatnonzero(is_asked & ~has_landed)]
    warnings = list(surfaces.warnings)
    if missed:
        text = f"These markers have no surface under or over them, and stay where they were: {some_of(missed)}"
        warnings.append(Notice(text, Code.NO_SURFACE, missed))
    return Dropped(count=int(has_landed.sum()), kept=int((~is_asked).sum()), warnings=tuple(warnings))


def check_can_move(obj: Object) -> None:
    check_editable(obj)
    if is_set(obj):
        check_points_can_change(obj)
    elif is_animated(obj) or not stands_at_its_location(obj):
        raise SightlineError(f'"{obj.name}" is animated or constrained, so it cannot be dropped: leave it out')


def _up_for(obj: Object) -> Array:
    """A marker keeps what it was given: its x and y, or on a tilted map its latitude and longitude."""
    if obj.parent is None or Given.PLACE not in Given(settings.marker(obj).given):
        return UP
    return Plane.of_matrix(world_matrix(obj.parent), obj.parent.name).normal


def move_markers(obj: Object, locations: Array) -> None:
    """A single marker or the points of a set, to world locations."""
    if is_set(obj):
        move_points(obj, in_space(world_matrix(obj), locations))
    else:
        [location] = in_space(parent_matrix(obj), locations)
        settings.marker(obj).exact_location = location - as_array(obj.delta_location)
