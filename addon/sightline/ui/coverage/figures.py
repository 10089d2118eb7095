"""What the panel shows of the map. Reading a large one takes a while, so the latest figures are kept."""

from functools import lru_cache
from typing import NamedTuple

from bpy.types import Object

from ...core.coverage.blind_spots import BlindSpot
from ...core.coverage.page import numbered_cameras
from ...core.coverage.result import Contribution
from ...core.coverage.zones import Zone
from ...scene import settings
from ...scene.objects import drawn_matrix
from ...scene.settings.zones import zone_density
from ...scene.sight.heat_map import identity, read_heat_map, shown_part
from ...scene.sight.zones import scene_zones, zone_box


class Figures(NamedTuple):
    """Of the storey that is shown."""

    storeys: int
    has_open_floor: bool  # a map from an earlier Sightline has none
    open_area: float
    share_at_density: float
    share_at_count: float
    zones: tuple[Zone, ...]
    cameras: tuple[Contribution, ...]
    blind_spots: tuple[BlindSpot, ...]
    warnings: tuple[str, ...]


def figures_of(obj: Object) -> Figures:
    stored = settings.scene().coverage
    zones = tuple(
        (zone.name_full, zone_density(zone), zone_box(zone, drawn_matrix(zone)).matrix.tobytes())
        for zone in scene_zones()
    )
    return _read((identity(obj), zones, stored.required_density, stored.required_count, stored.storey))


@lru_cache(maxsize=1)
def _read(_key: object) -> Figures:
    whole = read_heat_map(drawn_matrix)
    part = shown_part(whole)
    return Figures(
        storeys=len(whole.storeys) if whole.planning else 1,
        has_open_floor=whole.planning is not None,
        open_area=part.open_area,
        share_at_density=part.share_at_density,
        share_at_count=part.share_at_count,
        zones=part.zones,
        cameras=tuple(numbered_cameras(part).values()),
        blind_spots=part.open_blind_spots,
        warnings=whole.warnings,
    )
