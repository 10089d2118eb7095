"""Proposes cameras for a floor, as new objects with their coverage."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Object

from ...core.camera.lenses import Orthographic
from ...core.camera.model import Camera
from ...core.coverage.page import share_text
from ...core.coverage.proposing.aims import Aim, Aiming
from ...core.coverage.proposing.mounts import MountFinder
from ...core.coverage.proposing.planner import Problem
from ...core.coverage.proposing.search import Search, Shortfall, Wanted
from ...core.coverage.result import Coverage
from ...core.coverage.storeys import storey_numbers
from ...core.coverage.survey import sight_points
from ...core.jobs import limits
from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Code, Notice, some_of
from ...core.jobs.work import Work, between, step
from ...core.numerics.arrays import Array, length
from ...core.rays.geometry import Geometry
from ...core.visibility.occluders import Occluders
from .. import settings
from ..cameras import at_full_size, camera_data, own_picture, read_camera
from ..objects import check_editable, current_scene, is_alive, meters_per_unit, world_matrix
from ..surfaces.caster import Caster
from ..surfaces.rendered import as_rendered
from ..surfaces.see_through import scenery_of
from ..surfaces.snapshot import Snapshot
from .choosing import is_only_a_point
from .coverage import WatchedFloor, cover
from .floor_surveys import FloorSurvey
from .installing import NEAR_METERS, hang_camera, remove_cameras
from .zones import scene_zones

_FINEST_CELL_METERS = 0.1
_MOST_CELLS = 400_000  # of a storey, where no size is given


@dataclass(frozen=True)
class Proposal:
    cameras: tuple[Object, ...]  # the new ones
    share: float  # of the open floor, at the density
    coverage: Coverage  # by those and the kept ones
    warnings: tuple[Notice, ...]


@dataclass(frozen=True, kw_only=True)
class Brief:
    """What is asked for."""

    like: Object
    count: int | None
    share: float
    density: float
    mount_height: float
    mounts: Sequence[Object] | None
    keep: Sequence[Object]
    seed: int


@dataclass(frozen=True, kw_only=True)
class _Stage:
    """All that is read from the scene, before the first pause."""

    surfaces: Snapshot
    seen: Snapshot  # the same, without what is seen through
    like: Camera
    kept: list[tuple[Camera, Array]]  # each with a mask of its obstacles
    holders: Array  # a mask of what cameras may hang on
    spots: Array  # the places of mounts that have no surface
    no_mount: SightlineError


@dataclass(frozen=True)
class _Plan:
    cameras: list[Camera]
    ground: WatchedFloor
    reach: float
    shortfall: Shortfall  # as shares of the open floor
    spares: int


def suggest(brief: Brief, ground: WatchedFloor, *, fits_cell_size: bool) -> Work[Proposal]:
    check_editable(current_scene())
    plan = yield from between(0, 0.93, _plan(brief, ground, fits_cell_size))
    if not all(map(is_alive, (brief.like, *brief.keep, *ground.floor))):
        raise SightlineError("A camera or the floor was deleted meanwhile: run this again")
    made: list[Object] = []
    try:
        for camera, name in zip(plan.cameras, _free_names()):
            made.append(_hang_copy(brief.like, camera, name))
        found = yield from between(0.93, 1, cover([*brief.keep, *made], plan.ground, scene_zones()))
    except BaseException:
        remove_cameras(made)
        raise
    found = replace(found, required_density=brief.density)
    warnings = (*_warnings(brief, plan, found.share_at_density), *found.warnings)
    return Proposal(tuple(made), found.share_at_density, found, warnings)


def _plan(brief: Brief, ground: WatchedFloor, fits_cell_size: bool) -> Work[_Plan]:
    meters = meters_per_unit()
    stage = _read_stage(brief, ground)
    grid = ground.grid(stage.surfaces)
    if fits_cell_size:
        size = _fitting_cell_size(grid.floor, meters)
        ground = replace(ground, cell_size=size)
        grid = replace(grid, cell_size=size)
    in_the_way = ground.in_the_way(stage.seen)
    survey = FloorSurvey(grid, stage.seen.caster, in_the_way, [camera.eye for camera, _ in stage.kept])
    yield from between(0, 0.02, survey.lay(also_from=[stage.like.eye]))
    is_open, rooms = yield from between(0.02, 0.04, survey.open_floor())
    if not is_open.any():
        raise SightlineError("No floor is open, as all of it lies under or inside obstacles: choose another")

    density = brief.density * meters
    points, ends = sight_points(survey.cells, ground.height)
    is_wanted = is_open.copy()
    for index, (camera, obstacles) in enumerate(stage.kept):
        looking = step(survey.sight(camera, obstacles, ground.height), index, len(stage.kept))
        seen = (yield from between(0.04, 0.06, looking)).seen
        is_wanted[seen[camera.density(points[seen]) >= density]] = False
    survey.keep()

    around = np.concatenate([points, stage.surfaces.geometry.middles[stage.holders], stage.spots])
    farthest = 2 * float(length(np.ptp(around, axis=0))) + 2 * brief.mount_height
    aiming = Aiming(stage.like, max(density, 1e-9), farthest)
    finder = MountFinder(
        caster=stage.surfaces.caster,
        solids=stage.surfaces.is_solid,
        rooms=rooms,
        floor=Caster(grid.floor),
        cells=survey.cells.centres[is_open],
        storeys=storey_numbers(survey.cells, meters)[is_open],
        height=brief.mount_height,
        reach=aiming.reach,
        meters=meters,
    )
    finding = finder.on_walls(stage.holders) if brief.mounts is None else finder.on_objects(stage.holders, stage.spots)
    mounts = yield from between(0.06, 0.15, finding)
    if not len(mounts.eyes):
        raise stage.no_mount

    occluders = Occluders(stage.seen.caster, in_the_way, lines=0)
    rng = np.random.default_rng(brief.seed)
    problem = Problem(mounts=mounts, aiming=aiming, occluders=occluders, meters=meters, rng=rng)
    floor = Wanted(points, ends, survey.cells.indices[:, :2], grid.cell_size**2)
    search = Search(problem, floor.where(is_wanted), density)
    everywhere = Search(problem, floor.where(is_open), density)
    aims, spares = yield from between(0.15, 1, _choose(brief, search, everywhere))
    cameras = sorted(map(search.camera, aims), key=lambda camera: _reading_order(camera.eye * meters))
    shortfall = Shortfall(*np.divide(search.shortfall, everywhere.cells))
    return _Plan(cameras=cameras, ground=ground, reach=aiming.reach, shortfall=shortfall, spares=spares)


def _read_stage(brief: Brief, ground: WatchedFloor) -> _Stage:
    spot_objects = list(filter(is_only_a_point, brief.mounts or ()))
    surfaces, (like, pictures, spots) = as_rendered(
        lambda: (
            _like_camera(brief.like),
            list(map(read_camera, brief.keep)),
            np.reshape([world_matrix(obj)[:3, 3] for obj in spot_objects], (-1, 3)),
        ),
        posed=[brief.like, *brief.keep, *spot_objects],
    )
    scenery = scenery_of(surfaces, see_through=ground.see_through)
    kept = []
    for obj, picture in zip(brief.keep, pictures):
        looking = ground.outlook(obj, picture, scenery)
        kept.append((at_full_size(obj, looking.camera), looking.obstacles))
    holders = ground.in_the_way(surfaces) if brief.mounts is None else surfaces.of(brief.mounts) & ~surfaces.is_result
    return _Stage(
        surfaces=surfaces,
        seen=scenery.surfaces,
        like=like,
        kept=kept,
        holders=holders,
        spots=spots,
        no_mount=_no_mount(brief),
    )


def _fitting_cell_size(floor: Geometry, meters: float) -> float:
    low, high = floor.bounds()
    side_meters = math.sqrt((high - low)[:2].prod() / _MOST_CELLS) * meters
    return max(_FINEST_CELL_METERS, float(f"{side_meters:.2g}")) / meters


def _choose(brief: Brief, search: Search, everywhere: Search) -> Work[tuple[list[Aim], int]]:
    """Also how many of the aims are spare. `search` is of the floor that the kept cameras leave."""
    if brief.count is None:
        needed = math.ceil(brief.share * everywhere.cells - 1e-6) - (everywhere.cells - search.cells)
        return (yield from search.fewest(needed, everywhere.cells)), 0
    useful = yield from between(0, 0.98, search.most(brief.count))
    aims = yield from between(0.98, 1, everywhere.second_views(useful, brief.count))
    return aims, brief.count - len(useful)


def _reading_order(meters: Array) -> tuple[float, ...]:
    """Storey by storey, and from the north."""
    east, north, up = meters.tolist()
    return round(up / 2), -north, east


def _like_camera(obj: Object) -> Camera:
    camera = own_picture(obj)
    if isinstance(camera.lens, Orthographic) or settings.role(obj) == "PHOTO":
        kind = "is orthographic" if isinstance(camera.lens, Orthographic) else "belongs to a photo"
        raise SightlineError(f'"{obj.name}" {kind}, so it is no model for others: use one from Add Camera')
    return replace(camera, near=min(camera.near, NEAR_METERS / meters_per_unit()))


def _free_names() -> Iterator[str]:
    names = (f"Proposed {number:02}" for number in itertools.count(1))
    return (name for name in names if name not in bpy.data.objects)


def _hang_copy(like: Object, camera: Camera, name: str) -> Object:
    data = camera_data(like).copy()
    data.name = name
    data.animation_data_clear()
    data.clip_start = camera.near
    return hang_camera(data, camera.pose, camera.size, name)


def _no_mount(brief: Brief) -> SightlineError:
    if brief.mounts is None:
        height = f"{brief.mount_height * meters_per_unit():.3g} m"
        return SightlineError(f"No wall near the floor is {height} high: lower the mount height, or choose mounts")
    names = some_of([f'"{obj.name}"' for obj in brief.mounts]) or "an empty collection"
    return SightlineError(f"There is no free place on {names}: choose mounts that render, and are near the floor")


def _warnings(brief: Brief, plan: _Plan, share: float) -> list[Notice]:
    if brief.count is not None and len(plan.cameras) == brief.count:
        text = f"{plan.spares} of the {brief.count} cameras can add no floor, and give second views instead"
        return [Notice(text, Code.SPARE_CAMERAS)] if plan.spares else []
    if brief.count is None and share >= brief.share - 1e-9:
        return []
    places = "wall" if brief.mounts is None else "mount"
    reach = f"{plan.reach * meters_per_unit():.3g} m"
    causes = []
    if plan.shortfall.too_far:
        causes.append(
            f"{plan.shortfall.too_far:.1%} is farther from every {places} than the {reach} at which the camera has "
            "that density, so use a longer lens, more pixels or a lower density"
        )
    if plan.shortfall.hidden:
        causes.append(
            f"{plan.shortfall.hidden:.1%} is hidden from every {places} that is near enough, so add mounts, or lower "
            f"the mount height if a ceiling is under {brief.mount_height * meters_per_unit():.3g} m"
        )
    if len(plan.cameras) >= limits.PROPOSED_CAMERAS:
        causes.append(f"{limits.PROPOSED_CAMERAS} cameras is the limit, so plan it in parts")
    reached = f"The best found is {share_text(share)} of the open floor at {brief.density:g} px/m"
    return [Notice(f"{reached}: {'; '.join(causes) or 'the rest is in slivers'}", Code.SHARE_NOT_REACHED)]
