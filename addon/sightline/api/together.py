"""Several photos in one solve, and points in space from them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bpy.types import Object

from ..core.jobs import inputs, limits
from ..core.jobs.errors import SightlineError
from ..core.jobs.notices import Notice
from ..core.jobs.requests import Checked, flag
from ..core.jobs.work import Work, finish
from ..core.numerics.arrays import Array, Vector
from ..formats.files import FilePath
from ..scene import lifetime
from ..scene.cameras import checked_camera
from ..scene.ground import as_fixed_parent, read_ground
from ..scene.markers.style import MarkerStyle
from ..scene.objects import file_path, if_in_scene, view_layer
from ..scene.photos import solving as alone
from ..scene.photos.editing import begin_edit
from ..scene.photos.match import Match, checked_solved
from ..scene.photos.solution import Solution, solution_of
from ..scene.together import exporting, groups, locating, solving
from ..scene.together.locating import Located
from ..scene.together.ties import Plan
from .markers import AddMarkerRequest, run_add_marker


def _checked_photo(value: Any, label: str) -> Match:
    match = checked_solved(value, label)
    name = match.object.name
    if match.is_footage:
        raise SightlineError(f'"{name}" has footage, and only photos are solved together: leave it out')
    if if_in_scene(match.object) is None:
        raise SightlineError(f'"{name}" is not in this scene: link it here, or leave it out')
    return match


def _checked_photos(value: Any, label: str) -> list[Match]:
    matches = list(dict.fromkeys(_checked_photo(one, "Each camera") for one in inputs.items(value, label)))
    if len(matches) < 2:
        raise SightlineError("Solving together takes two or more different photos: match another")
    return matches


def _checked_pixels(value: Any, label: str) -> dict[Object, Array]:
    if not isinstance(value, Mapping) or len(value) < 2:
        raise SightlineError(f"{label} must give one spot's pixel in two or more photos, as {{camera: (x, y), …}}")
    pixels = {}
    for key, pixel in value.items():
        camera = checked_camera(key.object if isinstance(key, Match) else key, f"Each key of {label.lower()}")
        pixels[camera] = inputs.pixel(pixel, f'{label} in "{camera.name}"')
    return pixels


def _checked_ties(value: Any, label: str) -> list[dict[Object, Array]]:
    ties = [value] if isinstance(value, Mapping) else inputs.items(value, label)
    limits.check(len(ties), limits.TIES, "ties", "keep a well-spread selection")
    return [_checked_pixels(tie, f"Tie {number}") for number, tie in enumerate(ties, start=1)]


@dataclass(frozen=True, kw_only=True)
class TogetherRequest:
    cameras: Checked[list[Match]] = Checked(_checked_photos, "The cameras")
    ties: Checked[list[dict[Object, Array]]] = Checked(_checked_ties, "The ties", default=())
    same_lens: Checked[bool] = flag()

    def __post_init__(self) -> None:
        listed = {match.object for match in self.cameras}
        for number, tie in enumerate(self.ties, start=1):
            if others := [camera.name for camera in tie if camera not in listed]:
                raise SightlineError(
                    f'Tie {number} is in "{others[0]}", which is not among the cameras: add it to them'
                )


def run_solve_together(request: TogetherRequest) -> Work[list[Solution]]:
    plan = Plan(groups.with_their_groups(request.cameras))
    plan.add_ties({Match(camera): pixel for camera, pixel in tie.items()} for tie in request.ties)
    plan.share_lens(request.cameras, request.same_lens)
    yield from solving.solve_plan(plan, needed=request.cameras, must_join=True)
    view_layer().update()  # so that the cameras' matrix_world can be read at once
    return [solution_of(match) for match in request.cameras]


@lifetime.registered
def solve_together(
    cameras: Sequence[Object], *, ties: Iterable[Mapping[Object, Vector]] = (), same_lens: bool = False
) -> list[Solution]:
    """Refine solved cameras in place, in the first one's coordinates. They stay together through later edits.

    Each tie is one spot's pixel in two or more of the photos. They are added to those that are stored.
    """
    return finish(run_solve_together(TogetherRequest(cameras=cameras, ties=ties, same_lens=same_lens)))


@dataclass(frozen=True, kw_only=True)
class AddTieRequest:
    pixels: Checked[dict[Object, Array]] = Checked(_checked_pixels, "The tie")

    @property
    def matches(self) -> list[Match]:
        return [_checked_photo(camera, "Each camera") for camera in self.pixels]


def run_add_tie(request: AddTieRequest) -> None:
    """Unlike `run_solve_together`, it keeps a tie that is not yet enough to place a photo."""
    matches = request.matches
    plan = Plan(groups.oldest_first(groups.with_their_groups(matches)))
    [number] = plan.add_ties([dict(zip(matches, request.pixels.values()))])
    finish(solving.solve_plan(plan, needed=matches))
    for match in matches:
        group = match.record.group
        group.active_tie = [tie.number for tie in group.ties].index(number)


@dataclass(frozen=True, kw_only=True)
class TiesRequest:
    camera: Checked[Match] = Checked(_checked_photo, "The camera")
    numbers: Sequence[int]

    def __post_init__(self) -> None:
        if missing := set(self.numbers) - {tie.number for tie in self.camera.record.group.ties}:
            raise SightlineError(f"The photo has no tie {min(missing)}: click one in the list")


def run_remove_ties(request: TiesRequest, *, everywhere: bool) -> None:
    """From the one photo, or from all. A tie that one photo is left with goes too."""
    plan = Plan(groups.group_of(request.camera))
    showing = plan.numbers
    for number in request.numbers:
        from_all = everywhere or showing[number] <= 2
        plan.remove_tie(number, plan.photos if from_all else [request.camera])
    finish(solving.solve_plan(plan, needed=[]))


@dataclass(frozen=True, kw_only=True)
class SolveAloneRequest:
    camera: Checked[Match] = Checked(_checked_photo, "The camera")


def run_solve_alone(request: SolveAloneRequest) -> int:
    """Take a photo out of its group. It stays where it stands. Returns how many clicks of ties it has lost."""
    match = request.camera
    clicks = len(match.record.group.ties)
    others = [other for other in groups.group_of(match) if other != match]
    begin_edit(match)
    groups.leave(match)
    for one in (match, *others[:1]):
        alone.solve_if_possible(one)
    return clicks


@dataclass(frozen=True, kw_only=True)
class LocateRequest:
    pixels: Checked[dict[Object, Array]] = Checked(_checked_pixels, "The spot")
    marker: Checked[bool] = flag()
    label: Checked[str] = Checked(inputs.text, "A label", default="")

    def __post_init__(self) -> None:
        for camera in filter(Match.of, self.pixels):
            checked_solved(camera)


def run_locate(request: LocateRequest) -> Located:
    located = locating.locate_pixels(request.pixels)
    if not request.marker:
        return located
    ground = as_fixed_parent(read_ground())  # the rays place it, so it must not follow a photo's ground
    added = run_add_marker(
        AddMarkerRequest(
            location=located.location, label=request.label, ground=ground, is_picked=True, style=MarkerStyle()
        )
    )
    return replace(located, marker=added.object, warnings=(*located.warnings, *added.warnings))


@lifetime.registered
def locate(pixels: Mapping[Object, Vector], *, marker: bool = False, label: str = LocateRequest.label) -> Located:
    """The point in space that two or more cameras show at these pixels, with its error bar and, if asked, a marker.

    `distance_to` gives the length between two of them.
    """
    return run_locate(LocateRequest(pixels=pixels, marker=marker, label=label))


@dataclass(frozen=True, kw_only=True)
class TiesExportRequest:
    camera: Checked[Match] = Checked(_checked_photo, "The camera")
    path: Checked[Path] = Checked(file_path, "The file")
    bom: Checked[bool] = flag()


def run_ties_export(request: TiesExportRequest) -> tuple[Notice, ...]:
    return exporting.export_ties(request.camera, request.path, bom=request.bom)


@lifetime.registered
def export_ties(camera: Object, path: FilePath, *, bom: bool = False) -> tuple[Notice, ...]:
    """Save the ties of a photo's group as CSV, in site coordinates and with 95% error bars. Returns warnings."""
    return run_ties_export(TiesExportRequest(camera=camera, path=path, bom=bom))
