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
from ...core.coverage.proposing.aims import Aiming
from ...core.coverage.proposing.mounts import MountFinder, Mounts
from ...core.coverage.proposing.planner import Site
from ...core.coverage.proposing.search import Search, Shortfall, Wanted
from ...core.coverage.result import Coverage
from ...core.coverage.storeys import storey_numbers
from ...core.coverage.survey import sight_points
from ...core.jobs import limits
from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Code, Notice, some_of
from ...core.jobs.work import Work, between, step
from ...core.numerics.arrays import Array, length
from ...core.visibility.occluders import Occluders
from .. import settings
from ..cameras import at_full_size, camera_data, own_picture, read_camera
from ..objects import check_editable, current_scene, is_alive, meters_per_unit, world_matrix
from ..surfaces.caster import Caster
from ..surfaces.rendered import as_rendered
from ..surfaces.see_through import Passed, seen_through
from ..surfaces.snapshot import SURFACE_TYPES
from .coverage import Ground, cover
from .floor_surveys import FloorSurvey
from .installing import NEAR_METERS, hang_camera, remove_cameras
from .observers import Viewpoint
from .outlook import outlook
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


@dataclass(frozen=True)
class _Plan:
    cameras: list[Camera]
    ground: Ground
    reach: float
    shortfall: Shortfall  # as shares of the open floor
    spares: int


def suggest(brief: Brief, ground: Ground, *, fits_cell_size: bool) -> Work[Proposal]:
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


def _plan(brief: Brief, ground: Ground, fits_cell_size: bool) -> Work[_Plan]:
    meters = meters_per_unit()
    spot_objects = [obj for obj in brief.mounts or () if obj.type not in SURFACE_TYPES and not obj.is_instancer]
    surfaces, (like, pictures, spots) = as_rendered(
        lambda: (
            _like_camera(brief.like),
            list(map(read_camera, brief.keep)),
            np.reshape([world_matrix(obj)[:3, 3] for obj in spot_objects], (-1, 3)),
        ),
        posed=[brief.like, *brief.keep, *spot_objects],
    )
    scene = seen_through(surfaces) if ground.see_through else surfaces
    seen_surfaces = scene.surfaces if isinstance(scene, Passed) else scene
    kept = []
    for obj, picture in zip(brief.keep, pictures):
        each = outlook(Viewpoint(obj, None, ground.blocking, ignore=ground.ignore), picture, scene)
        assert isinstance(each.view, Camera)
        kept.append((at_full_size(obj, each.view), each.obstacles))
    grid = ground.grid(surfaces)
    if fits_cell_size:
        corners = np.concatenate([grid.floor.middles - grid.floor.reaches, grid.floor.middles + grid.floor.reaches])
        size = max(
            _FINEST_CELL_METERS, float(f"{math.sqrt(np.ptp(corners, axis=0)[:2].prod() / _MOST_CELLS) * meters:.2g}")
        )
        ground, grid = replace(ground, cell_size=size / meters), replace(grid, cell_size=size / meters)
    in_the_way = ground.in_the_way(seen_surfaces)
    holders = ground.in_the_way(surfaces) if brief.mounts is None else surfaces.of(brief.mounts) & ~surfaces.is_result
    no_mount = _no_mount(brief)

    survey = FloorSurvey(grid, seen_surfaces.caster, in_the_way, [picture.eye for picture in pictures])
    yield from between(0, 0.02, survey.lay(also_from=[like.eye]))
    is_open, rooms = yield from between(0.02, 0.04, survey.open_floor())
    if not is_open.any():
        raise SightlineError("No floor is open, as all of it lies under or inside obstacles: choose another")
    points, ends = sight_points(survey.cells, ground.height)
    is_wanted = is_open.copy()
    for index, (camera, obstacles) in enumerate(kept):
        sight = yield from between(0.04, 0.06, step(survey.sight(camera, obstacles, ground.height), index, len(kept)))
        is_wanted[sight.seen[camera.density(points[sight.seen]) >= brief.density * meters]] = False
    survey.keep()

    around = np.concatenate([points, surfaces.geometry.middles[holders], spots])
    farthest = 2 * float(length(np.ptp(around, axis=0))) + 2 * brief.mount_height
    aiming = Aiming(like, max(brief.density * meters, 1e-9), farthest)
    finder = MountFinder(
        caster=surfaces.caster,
        solids=surfaces.is_solid & ~surfaces.of(ground.ignore),
        rooms=rooms,
        floor=Caster(grid.floor),
        cells=survey.cells.centres[is_open],
        storeys=storey_numbers(survey.cells, meters)[is_open],
        height=brief.mount_height,
        reach=aiming.reach,
        meters=meters,
    )
    mounts: Mounts = yield from between(
        0.06, 0.15, finder.on_walls(holders) if brief.mounts is None else finder.on_objects(holders, spots)
    )
    if not len(mounts.eyes):
        raise no_mount

    occluders = Occluders(seen_surfaces.caster, in_the_way, lines=0)
    site = Site(mounts=mounts, aiming=aiming, occluders=occluders, meters=meters, rng=np.random.default_rng(brief.seed))

    def search_for(which: Array) -> Search:
        wanted = Wanted(points[which], ends[which], survey.cells.indices[which, :2], grid.cell_size**2)
        return Search(site, wanted, brief.density * meters)

    search = search_for(is_wanted)
    cells = np.count_nonzero(is_open)
    spares = 0
    if brief.count is None:
        needed = math.ceil(brief.share * cells - 1e-6) - np.count_nonzero(is_open & ~is_wanted)
        aims = yield from between(0.15, 1, search.fewest(needed, cells))
    else:
        aims = yield from between(0.15, 0.98, search.most(brief.count))
        spares = brief.count - len(aims)
        aims = yield from between(0.98, 1, search_for(is_open).second_views(aims, brief.count))
    cameras = sorted(
        map(search.camera, aims), key=lambda camera: (round(camera.eye[2] * meters / 2), -camera.eye[1], camera.eye[0])
    )
    return _Plan(cameras, ground, aiming.reach, Shortfall(*np.divide(search.shortfall, cells)), spares)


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
        causes.append(f"{plan.shortfall.hidden:.1%} is hidden from every {places} that is near enough, so add mounts")
    if len(plan.cameras) >= limits.PROPOSED_CAMERAS:
        causes.append(f"{limits.PROPOSED_CAMERAS} cameras is the limit, so plan it in parts")
    reached = f"The best found is {math.floor(share * 1000) / 1000:.1%} of the open floor at {brief.density:g} px/m"
    return [Notice(f"{reached}: {'; '.join(causes) or 'the rest is in slivers'}", Code.SHARE_NOT_REACHED)]
