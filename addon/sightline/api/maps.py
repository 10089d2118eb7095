"""Maps: which latitude and longitude each point stands over."""

from collections.abc import Iterable
from dataclasses import dataclass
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
from ..scene.maps import Georeference, local_bounds, tie_ground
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
    angles = read_place(place, label) if isinstance(place, str) else place
    checked = inputs.numbers(angles, (2,), label, "(latitude, longitude)")
    if (np.abs(checked) > (90, 360)).any():
        raise SightlineError(
            f"{label}, {tuple(checked.tolist())}, is not on Earth: give the latitude first, within ±90°"
        )
    return KnownPlace(checked, inputs.point(point, f"{label}'s point"))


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
    return tie_ground(ground.object, places, site.to_world(points), request.projection)


def corner_places(ground: Object, south_west: Any, north_east: Any) -> list[KnownPlace]:
    """Those of a map whose north is along its Y. One that ends west of where it starts goes over the date line."""
    bounds = local_bounds(ground)
    if bounds is None:
        raise SightlineError(f'"{ground.name}" has no surface with corners: choose a map or a terrain')
    corners = site.to_site(transform(world_matrix(ground), np.pad(bounds, ((0, 0), (0, 1)))))
    first = _known_place((south_west, corners[0]), "The south-west corner")
    last = _known_place((north_east, corners[1]), "The north-east corner")
    if first.place[0] >= last.place[0]:
        raise SightlineError("The south-west corner is not south of the north-east one: give the latitudes first")
    if last.place[1] <= first.place[1]:
        last.place[1] += 360
    if last.place[1] > 360:
        first.place[1] -= 360
        last.place[1] -= 360
    # With all four, the map's aspect need not be assumed, and a projection that does not suit it shows.
    (south, west), (north, east) = first.place, last.place
    (left, bottom), (right, top) = bounds
    others = site.to_site(transform(world_matrix(ground), np.array([(left, top, 0), (right, bottom, 0)])))
    return [first, last, *map(KnownPlace, np.array([(north, west), (south, east)]), others)]


@lifetime.registered
def georeference(
    ground: Object | None,
    places: Iterable[tuple[Vector | str, Vector]],
    *,
    projection: str = GeoreferenceRequest.projection,
) -> Georeference:
    """Ties a map to two or more known places, each as ((latitude, longitude), point). It then takes such tables."""
    return run_georeference(GeoreferenceRequest(ground=ground, places=places, projection=projection))
