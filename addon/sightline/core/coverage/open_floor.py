"""The open floor: the cells that lie neither under an obstacle nor inside one."""

from typing import NamedTuple

import numpy as np

from ..jobs.threads import in_threads
from ..jobs.work import Work, between
from ..numerics.arrays import Array, ranges
from ..rays.casting import RayCaster
from ..rays.nearby import AXIS_DIRECTIONS
from ..rays.plane import UP
from ..rays.scanlines import Triangles, scan
from ..rays.sides import is_from_behind
from ..rays.soups import Soup
from ..visibility.occluders import TRIANGLES_PER_RAY, Occluders
from .cells import Cells

STANDING_METERS = 1.8  # under less, as under a desk, nobody stands; under more, as under a canopy, people do
_NARROWEST_ROOM_METERS = 1.0  # a narrower solid is a wall, whichever way its normals point and whatever is in it
_SHELL_SHARE = 0.9  # a closed shape around this much of the plan is the building, and no obstacle in it
_TRIED_CELLS = 3  # of those that lie alike under an instance, to tell whether it is closed around them
_RAYS_AT_ONCE = 10_000
_LEVEL_DIRECTIONS = AXIS_DIRECTIONS[[0, 3, 1, 4]]  # in opposite pairs


class OpenFloor(NamedTuple):
    is_open: Array  # for each cell
    rooms: Array  # a mask of the instances that are closed around open floor


class _Overhead(NamedTuple):
    """One entry for each face over each cell."""

    cells: Array
    instances: Array
    heights: Array  # above the cell
    faces_up: Array


class Enclosures(NamedTuple):
    """One entry for each pair of a point and an instance that has it between two of its sides."""

    points: Array
    instances: Array
    is_narrow: Array


def find_open_floor(
    cells: Cells, feet: Array, caster: RayCaster, *, among: Array, rooms: Array, meters: float
) -> Work[OpenFloor]:
    """`feet` are a hair above the cells. The instances under the mask `rooms` are known to be no obstacles."""
    occluders = Occluders(caster, among, lines=len(feet), per_line=TRIANGLES_PER_RAY)
    overhead = yield from between(0, 0.8, _overhead(cells, feet, occluders))
    is_open = np.ones(len(feet), dtype=bool)
    is_open[overhead.cells[overhead.heights < STANDING_METERS / meters]] = False

    inside_cells, instances = _inside(overhead, is_open, feet, caster, meters)
    places = cells.places
    most_of_plan = _SHELL_SHARE * np.count_nonzero(cells.indices[:, 2] == 0)
    rooms = rooms.copy()
    for instance in np.flatnonzero(np.bincount(instances) >= most_of_plan).tolist():
        rooms[instance] |= len(np.unique(places[inside_cells[instances == instance]])) >= most_of_plan
    is_open[inside_cells[~rooms[instances]]] = False
    return OpenFloor(is_open, rooms)


def rooms_with(eyes: Array, caster: RayCaster, among: Array, meters: float) -> Array:
    """A mask of the closed shapes that hold one of the eyes, and are no walls."""
    around = enclosures(eyes, caster, among, meters)
    rooms = np.zeros(len(among), dtype=bool)
    rooms[around.instances[~around.is_narrow]] = True
    return rooms


def enclosures(points: Array, caster: RayCaster, among: Array, meters: float) -> Enclosures:
    """Level rays go both ways along X and Y, and a pair that both meet an instance from behind started in it.

    A shape whose normals point inward is a room, unless it is narrow and all four rays meet it.
    """
    geometry = caster.geometry
    directions = np.tile(_LEVEL_DIRECTIONS, (len(points), 1))
    around = caster.crossings_from_within(np.repeat(points, 4, axis=0), directions, among)
    keys, pair = np.unique(around.rays // 4 * len(among) + around.instances, return_inverse=True)
    distances = np.full((len(keys), 4), np.inf)
    distances[pair, around.rays % 4] = around.distances
    from_behind = np.zeros((len(keys), 4), dtype=bool)
    from_behind[pair, around.rays % 4] = is_from_behind(geometry, around, directions)

    is_narrow = distances.reshape(-1, 2, 2).sum(axis=2).min(axis=1) < _NARROWEST_ROOM_METERS / meters
    is_flipped_wall = is_narrow & np.isfinite(distances).all(axis=1) & ~from_behind.any(axis=1)
    is_inside = from_behind.reshape(-1, 2, 2).all(axis=2).any(axis=1) | is_flipped_wall
    inside_points, instances = np.divmod(keys[is_inside], len(among))
    return Enclosures(inside_points, instances, is_narrow[is_inside])


def _overhead(cells: Cells, feet: Array, occluders: Occluders) -> Work[_Overhead]:
    places = cells.places
    drawn = yield from between(0, 0.7, in_threads(lambda soup: _scanned(soup, cells, places, feet), occluders.soups))
    none = np.empty(0, dtype=int)
    found = [_Overhead(none, none, np.empty(0), none.astype(bool)), *(part for parts in drawn for part in parts)]

    geometry = occluders.caster.geometry
    top = geometry.highs[:, 2].max(initial=0)
    for first in range(0, len(feet) if occluders.is_boxed.any() else 0, _RAYS_AT_ONCE):
        starts = feet[first : first + _RAYS_AT_ONCE]
        directions = np.broadcast_to(UP, starts.shape)
        cast = occluders.caster.crossings(starts, directions, top - starts[:, 2] + cells.size, occluders.is_boxed)
        faces_up = is_from_behind(geometry, cast, directions)
        found.append(_Overhead(first + cast.rays, cast.instances, heights=cast.distances, faces_up=faces_up))
        yield 0.7 + 0.3 * first / len(feet)
    return _Overhead(*(np.concatenate(field) for field in zip(*found)))


def _scanned(soup: Soup, cells: Cells, places: Array, feet: Array) -> list[_Overhead]:
    """By scan conversion in plan, on the cells' own grid."""
    size = cells.grid_size
    in_plan = (soup.vertices[:2] - cells.first_center[:, None]) / cells.size
    columns, rows = np.clip(np.ceil(in_plan), 0, size[:, None]).astype(np.int32).take(soup.corners, axis=1)
    kept = np.flatnonzero((columns.max(axis=0) > columns.min(axis=0)) & (rows.max(axis=0) > rows.min(axis=0)))
    corners = soup.corners[:, kept]
    x, y = in_plan.take(corners, axis=1)
    faces_up = (x[1] - x[0]) * (y[2] - y[0]) > (x[2] - x[0]) * (y[1] - y[0])
    one_window = np.zeros(len(kept), dtype=int)
    triangles = Triangles.in_plane(np.stack([x, y]).T, depth=soup.vertices[2].take(corners).T, window=one_window)

    found = []
    for spans in scan(triangles, np.zeros((1, 2), dtype=int), size[None]):
        starts = spans.row * size[0] + spans.start
        firsts = np.searchsorted(places, starts)
        counts = np.searchsorted(places, starts + spans.count) - firsts
        under = ranges(firsts, counts)
        span = np.repeat(np.arange(len(counts)), counts)
        heights = spans.depth[span] + spans.slope[span] * (places[under] - starts[span]) - feet[under, 2]
        is_over = heights > 0
        triangle = spans.triangle[span[is_over]]
        found.append(_Overhead(under[is_over], soup.instances[kept[triangle]], heights[is_over], faces_up[triangle]))
    return found


def _inside(
    overhead: _Overhead, has_headroom: Array, feet: Array, caster: RayCaster, meters: float
) -> tuple[Array, Array]:
    """The pairs of a cell and an instance that it is in.

    A ceiling looks like the top of a solid from below, so only level rays can tell the two apart. Those are cast
    from a few of the cells that have the same faces of an instance over them.
    """
    count = len(caster.geometry)
    overhead = _Overhead(*(field[has_headroom[overhead.cells]] for field in overhead))
    keys, pair = np.unique(overhead.cells * count + overhead.instances, return_inverse=True)
    cells, instances = np.divmod(keys, count)
    ups = np.bincount(pair, overhead.faces_up).astype(int)
    downs = np.bincount(pair).astype(int) - ups
    is_odd = ups != downs  # a slab overhead has a face of each kind
    cells = cells[is_odd]
    instances = instances[is_odd]
    # One number for an instance and its counts of faces, to sort by.
    kinds = (instances << 16) + (np.minimum(ups[is_odd], 255) << 8) + np.minimum(downs[is_odd], 255)

    order = np.argsort(kinds, kind="stable")
    _, firsts, sizes = np.unique(kinds[order], return_index=True, return_counts=True)
    shares = (np.arange(_TRIED_CELLS) + 0.43) / _TRIED_CELLS
    tried = order[firsts[:, None] + (sizes[:, None] * shares).astype(int)].ravel()
    among = np.zeros(count, dtype=bool)
    among[instances] = True
    around = enclosures(feet[cells[tried]] + UP * (STANDING_METERS / 2 / meters), caster, among, meters)
    confirmed = around.points[around.instances == instances[tried[around.points]]]
    is_closed = np.bincount(confirmed // _TRIED_CELLS, minlength=len(sizes)) > _TRIED_CELLS / 2
    inside = order[np.repeat(is_closed, sizes)]
    return cells[inside], instances[inside]
