"""Maps: which latitude and longitude each point stands over."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ..core.jobs import inputs, limits
from ..core.jobs.errors import SightlineError
from ..core.jobs.requests import Checked, one_of, optional
from ..core.maps.projections import ProjectionKind
from ..core.numerics.arrays import Array, Vector, transform
from ..formats.angles import read_place
from ..scene import lifetime, site
from ..scene.ground import read_ground
from ..scene.maps import Georeference, frame_of, local_bounds, tie_ground
from ..scene.markers.remapping import follow_map, placed_on
from ..scene.objects import checked_object, world_matrix


class KnownPlace(NamedTuple):
    place: Array  # latitude and longitude
    point: Array  # in site coordinates


def _known_places(value: Any, label: str) -> list[KnownPlace]:
    pairs = inputs.items(value, label)
    limits.check(len(pairs), limits.KNOWN_PLACES, "known places", "keep a few that are far apart")
    if len(pairs) < 2:
        raise SightlineError(f"A map needs two or more known places, not {len(pairs)}: choose some far apart")
    return [_known_place(pair, f"Place {number}") for number, pair in enumerate(pairs, start=1)]


def _known_place(value: Any, label: str) -> KnownPlace:
    place, point = inputs.pair(value, label, "((latitude, longitude), point)")
    return KnownPlace(_place(place, label), inputs.point(point, f"{label}'s point"))


def _place(value: Any, label: str) -> Array:
    angles = read_place(value, label) if isinstance(value, str) else value
    place = inputs.numbers(angles, (2,), label, "(latitude, longitude)")
    if (np.abs(place) > (90, 360)).any():
        raise SightlineError(f"{label}, {tuple(place.tolist())}, is not on Earth: give the latitude first, within ±90°")
    return place


@dataclass(frozen=True, kw_only=True)
class GeoreferenceRequest:
    ground: Checked[Object | None] = optional(checked_object, "The map")  # None for the scene's ground
    places: Checked[list[KnownPlace]] = Checked(_known_places, "The places")
    projection: Checked[ProjectionKind] = Checked(
        one_of(ProjectionKind), "The projection", default=ProjectionKind.MERCATOR
    )


def run_georeference(request: GeoreferenceRequest) -> Georeference:
    ground = read_ground(request.ground)
    places, points = map(np.array, zip(*request.places))
    before = frame_of(ground.object)
    markers = placed_on(ground.object)
    tied = tie_ground(ground.object, places, site.to_world(points), request.projection)
    if before is None:
        return tied
    return replace(tied, warnings=(*tied.warnings, *follow_map(markers, ground.object, before)))


def corner_places(ground: Object, south_west: Any, north_east: Any, projection: str) -> list[KnownPlace]:
    """Those of a map whose north is along its Y. One that ends west of where it starts goes over the date line."""
    bounds = local_bounds(ground)
    if bounds is None:
        raise SightlineError(f'"{ground.name}" has no surface with corners: choose a map or a terrain')
    south, west = _place(south_west, "The south-west corner")
    north, east = _place(north_east, "The north-east corner")
    if south >= north:
        raise SightlineError("The south-west corner is not south of the north-east one: give the latitudes first")
    if east <= west:
        if east <= 0:
            east += 360
        else:
            west -= 360
    (left, bottom), (right, top) = bounds
    corners = [((south, west), (left, bottom, 0)), ((north, east), (right, top, 0))]
    # The other two show the map's aspect, and a projection that does not suit it. A UTM map's edges are no meridians.
    if projection != ProjectionKind.UTM:
        corners += [((north, west), (left, top, 0)), ((south, east), (right, bottom, 0))]
    places, points = map(np.array, zip(*corners))
    return list(map(KnownPlace, places, site.to_site(transform(world_matrix(ground), points))))


@lifetime.registered
def georeference(
    ground: Object | None,
    places: Iterable[tuple[Vector | str, Vector]],
    *,
    projection: str = GeoreferenceRequest.projection,
) -> Georeference:
    """Ties a map to two or more known places, each as ((latitude, longitude), point). It then takes such tables.

    Markers that came in as places keep them when their map is tied again.
    """
    return run_georeference(GeoreferenceRequest(ground=ground, places=places, projection=projection))
