"""Where to hang cameras."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bpy.types import Collection, Object

from ..core.coverage.proposing import DEFAULT_MOUNT_HEIGHT, DEFAULT_SHARE
from ..core.coverage.result import DEFAULT_DENSITY
from ..core.coverage.survey import DEFAULT_HEIGHT
from ..core.jobs import inputs, limits
from ..core.jobs.errors import SightlineError
from ..core.jobs.requests import Checked, flag, optional
from ..core.jobs.work import Work, finish
from ..scene import lifetime
from ..scene.cameras import checked_camera
from ..scene.objects import Objects, checked_objects
from ..scene.sight.coverage import WatchedFloor
from ..scene.sight.observers import cameras_in
from ..scene.sight.suggesting import Brief, Proposal, suggest
from .coverage_maps import checked_cameras, checked_floor, checked_levels
from .observing import object_tuple


def _checked_count(value: Any, label: str) -> int:
    count = inputs.counting(value, label)
    limits.check(count, limits.PROPOSED_CAMERAS, "cameras", "plan the site in parts")
    return count


def _checked_share(value: Any, label: str) -> float:
    share = inputs.positive(value, label)
    if share > 1:
        raise SightlineError(f"{label} must be at most 1, such as 0.95 for 95%, not {share:g}")
    return share


def _checked_seed(value: Any, label: str) -> int:
    seed = inputs.not_negative(value, label)
    if seed % 1:
        raise SightlineError(f"{label} must be a whole number, not {seed:g}")
    return int(seed)


def _checked_kept(value: Any, label: str) -> tuple[Object, ...]:
    """A collection may hold no camera."""
    given = [value] if isinstance(value, Object | Collection) else inputs.items(value, label)
    filled = []
    for item in given:
        if isinstance(item, Collection):
            checked_objects(item, label)  # refuses one that was deleted
            if not cameras_in(item):
                continue
        filled.append(item)
    return checked_cameras(filled, label) if filled else ()


@dataclass(frozen=True, kw_only=True)
class SuggestRequest:
    floor: Checked[tuple[Object, ...]] = Checked(checked_floor, "The floor")
    like: Checked[Object] = Checked(checked_camera, "The camera to copy")
    count: Checked[int | None] = optional(_checked_count, "The number of cameras")
    share: Checked[float] = Checked(_checked_share, "The share", default=DEFAULT_SHARE)
    density: Checked[float] = Checked(inputs.not_negative, "The density", default=DEFAULT_DENSITY)
    height: Checked[float] = Checked(inputs.not_negative, "The height", default=DEFAULT_HEIGHT)
    mount_height: Checked[float] = Checked(inputs.positive, "The mount height", default=DEFAULT_MOUNT_HEIGHT)
    mounts: Checked[tuple[Object, ...] | None] = optional(object_tuple, "The mounts")
    keep: Checked[tuple[Object, ...] | None] = optional(_checked_kept, "The kept cameras")
    obstacles: Checked[tuple[Object, ...] | None] = optional(object_tuple, "The obstacles")
    see_through: Checked[bool] = flag()
    levels: Checked[tuple[float, float] | None] = optional(checked_levels, "The levels")
    cell: Checked[float | None] = optional(inputs.positive, "The cell size")
    seed: Checked[int] = Checked(_checked_seed, "The seed", default=0)


def run_suggest(request: SuggestRequest) -> Work[Proposal]:
    brief = Brief(
        like=request.like,
        count=request.count,
        share=request.share,
        density=request.density,
        mount_height=request.mount_height,
        mounts=request.mounts,
        keep=request.keep or (),
        seed=request.seed,
    )
    watched = WatchedFloor(
        floor=request.floor,
        cell_size=request.cell or 0,
        height=request.height,
        levels=request.levels,
        obstacles=request.obstacles,
        see_through=request.see_through,
        ignore=(),
    )
    return suggest(brief, watched, fits_cell_size=request.cell is None)


@lifetime.registered
def suggest_cameras(
    floor: Objects,
    like: Object,
    *,
    count: int | None = None,
    share: float = SuggestRequest.share,
    density: float = SuggestRequest.density,
    height: float = SuggestRequest.height,
    mount_height: float = SuggestRequest.mount_height,
    mounts: Objects | None = None,
    keep: Objects | None = None,
    obstacles: Objects | None = None,
    see_through: bool = False,
    levels: Sequence[float] | None = None,
    cell: float | None = None,
    seed: int = SuggestRequest.seed,
) -> Proposal:
    """Adds cameras like one: `count` that show the most open floor at `density`, or else the fewest for `share`."""
    request = SuggestRequest(
        floor=floor,
        like=like,
        count=count,
        share=share,
        density=density,
        height=height,
        mount_height=mount_height,
        mounts=mounts,
        keep=keep,
        obstacles=obstacles,
        see_through=see_through,
        levels=levels,
        cell=cell,
        seed=seed,
    )
    return finish(run_suggest(request))
