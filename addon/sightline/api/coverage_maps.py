"""How well a set of cameras covers a floor."""

import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from bpy.types import Collection, Object

from ..core.coverage.bands import ColorBy, checked_thresholds
from ..core.coverage.cells import DEFAULT_CELL_SIZE
from ..core.coverage.result import DEFAULT_COUNT, DEFAULT_DENSITY, Coverage
from ..core.coverage.survey import DEFAULT_HEIGHT
from ..core.jobs import inputs
from ..core.jobs.errors import SightlineError
from ..core.jobs.requests import Checked, flag, one_of, optional
from ..core.jobs.work import Work, finish
from ..scene import lifetime, settings, site
from ..scene.cameras import checked_camera
from ..scene.objects import Objects, checked_objects, if_in_scene
from ..scene.settings.zones import zone_density
from ..scene.sight import heat_map
from ..scene.sight.coverage import WatchedFloor, cover
from ..scene.sight.observers import cameras_in, chosen_cameras
from ..scene.sight.zones import scene_zones
from .observing import object_tuple


def checked_cameras(value: Any, label: str) -> tuple[Object, ...]:
    """A collection stands for the cameras in it, alone or in a list. Any object that is given must be a camera."""
    if value is None:
        value = []
    elif isinstance(value, Object | Collection):
        value = [value]
    cameras: list[Object] = []
    for item in inputs.items(value, label):
        if isinstance(item, Collection):
            checked_objects(item, label)  # refuses one that was deleted
            cameras += cameras_in(item)
        else:
            cameras.append(checked_camera(item, f"Each of {label.lower()}"))
    if not cameras:
        raise SightlineError("There is no camera: add at least one")
    return tuple(dict.fromkeys(cameras))


def checked_floor(value: Any, label: str) -> tuple[Object, ...]:
    if value is None:
        raise SightlineError("There is no floor: choose a mesh or a collection to map")
    return object_tuple(value, label)


def checked_levels(value: Any, label: str) -> tuple[float, float]:
    low, high = inputs.numbers(value, (2,), label, "two numbers (lowest z, highest z)").tolist()
    if low > high:
        raise SightlineError(f"{label} go from the lowest to the highest, not from {low:g} to {high:g}: swap them")
    return low, high


def _checked_zones(value: Any, label: str) -> tuple[Object, ...]:
    """A collection stands for the zones in it. Any object that is given must be one."""
    objects = object_tuple(value, label)
    if not isinstance(value, Collection) and (others := [obj.name for obj in objects if not zone_density(obj)]):
        raise SightlineError(f'"{others[0]}" is no zone: give it a required density, as sightline_zone_density')
    return tuple(obj for obj in objects if zone_density(obj))


@dataclass(frozen=True, kw_only=True)
class CoverageRequest:
    cameras: Checked[tuple[Object, ...]] = Checked(checked_cameras, "The cameras")
    floor: Checked[tuple[Object, ...]] = Checked(checked_floor, "The floor")
    cell: Checked[float] = Checked(inputs.positive, "The cell size", default=DEFAULT_CELL_SIZE)
    height: Checked[float] = Checked(inputs.not_negative, "The height", default=DEFAULT_HEIGHT)
    obstacles: Checked[tuple[Object, ...] | None] = optional(object_tuple, "The obstacles")
    see_through: Checked[bool] = flag()
    ignore: Checked[tuple[Object, ...] | None] = optional(object_tuple, "The ignored objects")
    levels: Checked[tuple[float, float] | None] = optional(checked_levels, "The levels")
    required_density: Checked[float] = Checked(inputs.not_negative, "The required density", default=DEFAULT_DENSITY)
    required_count: Checked[int] = Checked(inputs.counting, "The required number of cameras", default=DEFAULT_COUNT)
    zones: Checked[tuple[Object, ...] | None] = optional(_checked_zones, "The zones")

    @classmethod
    def from_settings(cls, floor: Object | None = None) -> Self:
        """Filled in from the scene's settings, which the sidebar shows. A `floor` takes the place of theirs."""
        stored = settings.scene().coverage
        return cls(
            cameras=chosen_cameras(),
            floor=floor or stored_floor(),
            cell=stored.cell,
            height=stored.height,
            obstacles=stored.obstacles,
            see_through=stored.see_through,
            levels=stored_levels(),
            required_density=stored.required_density,
            required_count=stored.required_count,
        )


def stored_floor() -> Collection | Object | None:
    stored = settings.scene().coverage
    return stored.floors or if_in_scene(stored.floor)


def stored_levels() -> tuple[float, float] | None:
    """In site coordinates. The sidebar's are the world's, as an object's location is, and may pass each other."""
    stored = settings.scene().coverage
    if not stored.use_levels:
        return None
    low, high = sorted(level + float(site.origin()[2]) for level in stored.levels)
    return low, high


def differs_from_settings(obj: Object) -> bool:
    """Whether the sidebar now asks for another map than that one. With no floor, it asks for none."""
    floor = stored_floor()
    if floor is None:
        return False
    stored = settings.scene().coverage
    watched = WatchedFloor(
        floor=object_tuple(floor, "The floor"),
        cell_size=stored.cell,
        height=stored.height,
        levels=stored_levels(),
        obstacles=None if stored.obstacles is None else object_tuple(stored.obstacles, "The obstacles"),
        see_through=stored.see_through,
        ignore=(),
    )
    return not heat_map.was_made_for(obj, watched)


def run_coverage(request: CoverageRequest) -> Work[Coverage]:
    watched = WatchedFloor(
        floor=request.floor,
        cell_size=request.cell,
        height=request.height,
        levels=request.levels,
        obstacles=request.obstacles,
        see_through=request.see_through,
        ignore=request.ignore or (),
    )
    zones = scene_zones() if request.zones is None else request.zones
    found = yield from cover(request.cameras, watched, zones)
    return replace(found, required_density=request.required_density, required_count=request.required_count)


@lifetime.registered
def coverage(
    cameras: Objects,
    floor: Objects,
    *,
    cell: float = CoverageRequest.cell,
    height: float = CoverageRequest.height,
    obstacles: Objects | None = None,
    see_through: bool = False,
    ignore: Objects | None = None,
    levels: Sequence[float] | None = None,
    required_density: float = CoverageRequest.required_density,
    required_count: int = CoverageRequest.required_count,
    zones: Objects | None = None,
) -> Coverage:
    """How many cameras see each cell of a floor at `height` above it, and at how many pixels per meter."""
    request = CoverageRequest(
        cameras=cameras,
        floor=floor,
        cell=cell,
        height=height,
        obstacles=obstacles,
        see_through=see_through,
        ignore=ignore,
        levels=levels,
        required_density=required_density,
        required_count=required_count,
        zones=zones,
    )
    return finish(run_coverage(request))


def checked_coverage(result: Any, _label: str) -> Coverage:
    if not isinstance(result, Coverage):
        raise SightlineError(f"Give what api.coverage returned, not {reprlib.repr(result)}")
    return result


@dataclass(frozen=True, kw_only=True)
class HeatMapRequest:
    result: Checked[Coverage] = Checked(checked_coverage, "The result")
    # None leaves the scene's setting as it is.
    color_by: Checked[ColorBy | None] = optional(one_of(ColorBy), "color_by")
    thresholds: Checked[tuple[float, ...] | None] = optional(checked_thresholds, "The thresholds")
    sets_requirement: Checked[bool] = flag()  # the scene's settings take the result's density and count


def run_heat_map(request: HeatMapRequest) -> Object:
    obj = heat_map.add_heat_map(request.result, color_by=request.color_by, thresholds=request.thresholds)
    if request.sets_requirement:
        stored = settings.scene().coverage
        stored.required_density = request.result.required_density
        stored.required_count = request.result.required_count
    return obj


@lifetime.registered
def add_heat_map(result: Coverage) -> Object:
    """Show coverage as a mesh, in place of the scene's earlier one."""
    return run_heat_map(HeatMapRequest(result=result))
