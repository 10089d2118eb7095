"""Coverage of a floor by a set of cameras."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ...core.camera.model import Camera
from ...core.coverage.result import Coverage
from ...core.coverage.schedule import installation_of
from ...core.coverage.storeys import hangs_over
from ...core.coverage.survey import sum_up
from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Code, Notice, some_of
from ...core.jobs.threads import side_by_side
from ...core.jobs.work import Work, between
from ...core.numerics.arrays import Array
from ...core.rays.geometry import Geometry
from .. import site
from ..cameras import at_full_size, read_camera, stated_focal_mm
from ..objects import meters_per_unit
from ..surfaces.cache import snapshot
from ..surfaces.caveats import Cause
from ..surfaces.rendered import as_rendered
from ..surfaces.see_through import Scenery, scenery_of
from ..surfaces.snapshot import Snapshot
from .fingerprint import camera_digests, fingerprint
from .floor_surveys import FloorGrid, FloorSurvey
from .observers import Viewpoint
from .outlook import Outlook, outlook
from .zones import with_zones, zone_box

LAYING_SHARE = 0.1  # of the time, for the progress bar
_IN_REGION = Cause(Code.RENDER_REGION, "Only what lies in the Render Region counts as seen by")
_SEES_NO_FLOOR = Cause(Code.SEES_NO_FLOOR, "Cameras that see none of the floor")


@dataclass(frozen=True, kw_only=True)
class WatchedFloor:
    """A floor to watch, and what is in the way."""

    floor: Sequence[Object]
    cell_size: float
    height: float
    levels: tuple[float, float] | None  # in site coordinates
    obstacles: Sequence[Object] | None
    see_through: bool
    ignore: Sequence[Object]

    @property
    def blocking(self) -> list[Object] | None:
        return None if self.obstacles is None else [*self.obstacles, *self.floor]

    def outlook(self, obj: Object, picture: Camera, scenery: Scenery) -> Outlook:
        return outlook(Viewpoint(obj, obstacles=self.blocking, ignore=self.ignore), picture, scenery)

    def grid(self, surfaces: Snapshot) -> FloorGrid:
        base = float(site.origin()[2])
        return FloorGrid(
            floor=floor_geometry(surfaces, self.floor),
            cell_size=self.cell_size,
            meters=meters_per_unit(),
            levels=None if self.levels is None else (self.levels[0] - base, self.levels[1] - base),
        )

    def in_the_way(self, surfaces: Snapshot) -> Array:
        """A mask over the instances."""
        blocks = surfaces.is_solid & ~surfaces.of(self.ignore)
        return np.asarray(blocks if self.blocking is None else blocks & surfaces.of(self.blocking))


def cover(cameras: Sequence[Object], watched: WatchedFloor, zones: Sequence[Object] = ()) -> Work[Coverage]:
    """In site coordinates."""
    # All that is read from Blender comes before the first pause, during which the user may change it.
    surfaces, (pictures, digests, boxes) = as_rendered(
        lambda: (list(map(read_camera, cameras)), camera_digests(cameras), list(map(zone_box, zones))),
        posed=[*cameras, *zones],
    )
    scenery = scenery_of(surfaces, see_through=watched.see_through)
    outlooks = [watched.outlook(obj, picture, scenery) for obj, picture in zip(cameras, pictures)]
    warnings = [*surfaces.warnings, *(warning for each in outlooks for warning in each.warnings)]
    cropped = [obj.name_full for obj, each, whole in zip(cameras, outlooks, pictures) if each.camera.size != whole.size]
    if cropped:
        warnings.append(_IN_REGION.notice(cropped))
    full_views = {obj.name_full: at_full_size(obj, each.camera) for obj, each in zip(cameras, outlooks)}
    grid = watched.grid(surfaces)
    installations = [
        installation_of(at_full_size(obj, picture), grid.floor, stated_focal_mm(obj))
        for obj, picture in zip(cameras, pictures)
    ]
    made_from = fingerprint(
        surfaces, digests, floor=watched.floor, obstacles=watched.obstacles, see_through=watched.see_through
    )
    origin = site.origin()
    floor_names = [obj.name_full for obj in watched.floor]
    eyes = [picture.eye for picture in pictures]
    survey = FloorSurvey(grid, scenery.surfaces.caster, watched.in_the_way(scenery.surfaces), eyes)

    yield from between(0, LAYING_SHARE, survey.lay())
    open_floor = yield from between(LAYING_SHARE, 2 * LAYING_SHARE, survey.open_floor())
    looking = [survey.sight(view, each.obstacles, watched.height) for view, each in zip(full_views.values(), outlooks)]
    sights = yield from between(2 * LAYING_SHARE, 1, side_by_side(looking))
    survey.keep()

    coverage = sum_up(
        full_views,
        sights,
        installations,
        cells=copy.deepcopy(survey.cells),  # the caller may change its arrays
        is_open=open_floor.is_open,
        height=watched.height,
        levels=grid.levels,
        meters_per_unit=grid.meters,
    )
    if outlooks:
        warnings += scenery.warnings(np.unique(np.concatenate([sight.blockers for sight in sights])))
    if survey.roof_height is not None:
        warnings.append(_roof_warning(floor_names, (survey.roof_height + origin[2]) * grid.meters))
    warnings += _blind_camera_warnings(coverage, grid.levels, warnings)
    coverage = replace(coverage, warnings=tuple(warnings), fingerprint=made_from)
    return with_zones(coverage, boxes).shifted(origin)


def _roof_warning(floor_names: list[str], height_meters: float) -> Notice:
    text = (
        f"The top of {some_of(floor_names)}, at {height_meters:z.2f} m, was left out as a roof: "
        "to count it, include it in Between Heights (levels)"
    )
    return Notice(text, Code.ROOF_AS_FLOOR, floor_names)


def _blind_camera_warnings(
    coverage: Coverage, levels: tuple[float, float] | None, warnings: Sequence[Notice]
) -> list[Notice]:
    named = {name for warning in warnings if warning.code is Code.OBSERVER_INSIDE for name in warning.objects}
    blind = [each for each in coverage.cameras if not each.area and each.camera not in named]
    if levels is not None and coverage.covered_area:
        blind = [each for each in blind if hangs_over(coverage.storeys, each.location[2], coverage.metres_per_unit)]
    return [_SEES_NO_FLOOR.notice([each.camera for each in blind])] if blind else []


def floor_geometry(rendered: Snapshot, floor: Sequence[Object]) -> Geometry:
    """A floor may be an outline that does not render, which only the viewport has."""
    sources = [(rendered, floor)]
    if unrendered := [obj for obj in floor if obj.session_uid not in rendered.placers]:
        sources.append((snapshot(), unrendered))
    parts = []
    for surfaces, objects in sources:
        is_floor = surfaces.placed_by(objects) & ~surfaces.is_marker
        # A view area may be mapped when it is chosen alone, but a collection's earlier heat map is no floor.
        if len(floor) > 1:
            is_floor &= ~surfaces.is_result
        parts.append((surfaces.geometry, is_floor))
    geometry = Geometry.joined(parts)
    if not len(geometry):
        names = some_of([f'"{obj.name}"' for obj in floor]) or "collection"
        raise SightlineError(f"The floor {names} has no faces here: choose a mesh that is in the view layer")
    return geometry
