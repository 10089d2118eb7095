"""Several observers at once: who sees each target, and where nobody looks."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Collection, Object

from ...core.coverage.blind_spots import BlindSpot, largest_blind_spots
from ...core.coverage.cells import Cells
from ...core.coverage.survey import look_at, sight_points
from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Notice
from ...core.jobs.work import Work, between, step
from ...core.numerics.arrays import Array
from ...core.visibility.occluders import Occluders
from ...core.visibility.view_area import ViewArea
from .. import site
from ..objects import meters_per_unit
from ..surfaces.snapshot import Snapshot
from .area import area_seen
from .coverage import LAYING_SHARE, floor_geometry
from .floor_surveys import FloorGrid
from .observers import Viewpoint, included_in
from .outlook import Outlook
from .visibility import Report


@dataclass(frozen=True, eq=False)
class Unwatched:
    """The cells of a floor that no guard sees."""

    points: Array  # their centers, on the floor
    cell: float
    area: float
    floor_area: float
    spots: tuple[BlindSpot, ...]  # the largest connected parts


@dataclass(frozen=True, eq=False)
class Watch:
    """Guards and targets go by name."""

    seen_by: dict[str, tuple[str, ...]]  # the guards that see each target, which may be none
    reports: dict[str, Report]
    areas: dict[str, ViewArea]  # of the guards that have a heading
    unwatched: Unwatched | None
    warnings: tuple[Notice, ...]


def guards_in(collection: Collection) -> list[Object]:
    """A guard's children are its parts."""
    members = included_in(collection)
    among = set(members)
    return [obj for obj in members if obj.parent not in among]


def who_sees(reports: dict[str, Report]) -> dict[str, tuple[str, ...]]:
    seen_by: dict[str, list[str]] = {}
    for guard, report in reports.items():
        for sighting in report.sightings:
            seen_by.setdefault(sighting.name, []).extend([guard] if sighting.visible else [])
    return {target: tuple(guards) for target, guards in seen_by.items()}


def areas_of(viewpoints: Sequence[Viewpoint], surfaces: Snapshot | None) -> dict[str, ViewArea]:
    areas = {}
    for viewpoint in viewpoints:
        with suppress(SightlineError):  # a view with no heading has none
            areas[viewpoint.observer.name_full] = area_seen(viewpoint, surfaces)
    return areas


def find_unwatched(
    outlooks: Sequence[Outlook], floor: Sequence[Object], *, cell_size: float, height: float
) -> Work[tuple[Unwatched, tuple[Notice, ...]]]:
    """In site coordinates."""
    origin = site.origin()
    geometry = floor_geometry(outlooks[0].scenery.whole, floor)
    grid = FloorGrid(floor=geometry, cell_size=cell_size, meters=meters_per_unit())
    cells = yield from between(0, LAYING_SHARE, grid.lay(grid.rooms([each.view.eye for each in outlooks])))
    points, ends = sight_points(cells, height)
    waiting = np.arange(len(points))
    warnings: list[Notice] = []
    for index, outlook in enumerate(outlooks):
        obstacles = outlook.obstacles & outlook.surfaces.is_solid
        in_range = int(np.count_nonzero(outlook.view.in_range(points[waiting])))
        occluders = Occluders(outlook.surfaces.caster, obstacles, lines=in_range)
        looking = look_at(outlook.view, occluders, points=points[waiting], ends=ends[waiting], obstacles=obstacles)
        sight = yield from between(LAYING_SHARE, 1, step(looking, index, len(outlooks)))
        warnings += outlook.scenery.warnings(sight.blockers)
        waiting = np.delete(waiting, sight.seen)
    return _unwatched(replace(cells, centres=cells.centres + origin), waiting), tuple(warnings)


def _unwatched(cells: Cells, unseen: Array) -> Unwatched:
    is_unseen = np.zeros(len(cells.centres), dtype=bool)
    is_unseen[unseen] = True
    return Unwatched(
        points=cells.centres[unseen],
        cell=cells.size,
        area=len(unseen) * cells.size**2,
        floor_area=len(is_unseen) * cells.size**2,
        spots=largest_blind_spots(cells, is_unseen),
    )
