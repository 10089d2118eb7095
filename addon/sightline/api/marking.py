"""Edits to a photo's marks. Each solves the camera again or, where it cannot, leaves the reason in the record."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bpy.types import Object

from ..core.calibration.given_marks import checked_sides
from ..core.calibration.marks import MARK_KINDS
from ..core.calibration.marks.kind import MarkKind
from ..core.calibration.photo_marks import BoardPlane, Sides
from ..core.jobs import inputs
from ..core.jobs.errors import SightlineError
from ..core.jobs.notices import Code, Notice
from ..core.jobs.requests import Checked, flag, one_of, optional
from ..core.numerics.arrays import Array
from ..formats.files import FilePath
from ..scene import lifetime, site
from ..scene.footage import corrections
from ..scene.objects import file_path
from ..scene.photos import followers, known_points, mark_edits, marks, solving
from ..scene.photos.dragging import Drag, Handle, handles
from ..scene.photos.editing import begin_edit
from ..scene.photos.match import Match, checked_match, checked_solved
from ..scene.photos.placement import Placement
from ..scene.settings.changes import silently


def _checked_kind(value: Any, label: str) -> MarkKind:
    return value if isinstance(value, MarkKind) else MARK_KINDS[inputs.choice(value, MARK_KINDS, label)]


def _checked_clicks(value: Any, label: str) -> Array:
    clicks = inputs.items(value, label)
    return inputs.numbers(clicks, (len(clicks), 2), label, "pixels (x, y)")


@dataclass(frozen=True, kw_only=True)
class AddMarkRequest:
    camera: Checked[Match] = Checked(checked_match, "The camera")
    kind: Checked[MarkKind] = Checked(_checked_kind, "The kind of mark")
    clicks: Checked[Array] = Checked(_checked_clicks, "The pixels")
    board_on: Checked[BoardPlane | None] = optional(one_of(BoardPlane), "The board")  # for corners; None keeps it
    snap: Checked[bool] = flag()  # for corners: turns Snap to Edges on
    waits: Checked[bool] = flag()  # for a point: it is not the origin, even if it is the first

    def __post_init__(self) -> None:
        if len(self.clicks) != len(self.kind.prompts):
            raise SightlineError(f"{self.kind.label} takes {len(self.kind.prompts)} pixels, not {len(self.clicks)}")


def run_add_mark(request: AddMarkRequest) -> None:
    begin_edit(request.camera)
    if request.camera.is_footage and corrections.takes_clicks(request.camera, request.kind, request.clicks):
        return
    mark_edits.add_marks(request.camera, request.kind, request.clicks, request.board_on)
    record = request.camera.record
    with silently():
        if request.snap:
            record.use_snap = True
        if request.waits:
            record.marks[-1].needs_place = True
    solving.solve_if_possible(request.camera)


@dataclass(frozen=True, kw_only=True)
class KnownPointsRequest:
    camera: Checked[Match] = Checked(checked_match, "The camera")
    path: Checked[Path] = Checked(file_path, "The table")


def run_import_known_points(request: KnownPointsRequest) -> tuple[Notice, ...]:
    match = request.camera
    corrections.check_takes(match, MARK_KINDS["POINT"])
    table = known_points.read_points(request.path, {})
    begin_edit(match)
    warnings = known_points.add_points(match, table)
    solving.solve_if_possible(match)
    if not any(map(marks.is_complete, match.record.marks)):
        return warnings
    if match.record.problem:
        return (*warnings, Notice(match.record.problem, Code.OUT_OF_DATE, [match.object.name_full]))
    return (*warnings, *match.warnings)


@lifetime.registered
def import_known_points(camera: Object, path: FilePath) -> tuple[Notice, ...]:
    """Add a table's points to a photo's marks, or update those of the same names, and solve. Returns warnings."""
    return run_import_known_points(KnownPointsRequest(camera=camera, path=path))


@dataclass(frozen=True, kw_only=True)
class ClickPointRequest:
    camera: Checked[Match] = Checked(checked_match, "The camera")
    mark_id: int
    pixel: Checked[Array] = Checked(inputs.pixel, "The pixel")


def run_click_point(request: ClickPointRequest) -> None:
    begin_edit(request.camera)
    known_points.put_pixel(request.camera, request.mark_id, request.pixel)
    solving.solve_if_possible(request.camera)


@dataclass(frozen=True, kw_only=True)
class RemoveMarkRequest:
    camera: Checked[Match] = Checked(checked_match, "The camera")
    mark_id: int


def run_remove_mark(request: RemoveMarkRequest) -> None:
    begin_edit(request.camera)
    mark_edits.remove_mark(request.camera, request.mark_id)
    solving.solve_if_possible(request.camera)


@dataclass(frozen=True, kw_only=True)
class DragRequest:
    camera: Checked[Match] = Checked(checked_match, "The camera")
    index: int | None  # among the handles that are shown

    def __post_init__(self) -> None:
        if self.index is None or not 0 <= self.index < len(handles(self.camera)):
            raise SightlineError("There is no such handle: start the drag on one of the photo's marks")

    @property
    def handle(self) -> Handle:
        assert self.index is not None
        return handles(self.camera)[self.index]


def start_drag(request: DragRequest) -> Drag:
    """Move it any number of times, and then drop it or restore it."""
    return Drag(request.camera, request.handle)


@dataclass(frozen=True, kw_only=True)
class BoardSizeRequest:
    camera: Checked[Match] = Checked(checked_match, "The camera")
    size: Checked[Sides] = Checked(checked_sides, "The board's size")
    snap: Checked[bool] = flag()


def run_board_size(request: BoardSizeRequest) -> None:
    begin_edit(request.camera)
    record = request.camera.record
    with silently():
        record.exact_width, record.exact_length = (side or 0 for side in request.size)
        record.use_snap = request.snap
    solving.solve_if_possible(request.camera)


@dataclass(frozen=True, kw_only=True)
class SolveAgainRequest:
    camera: Checked[Match] = Checked(checked_match, "The camera")


def run_solve_again(request: SolveAgainRequest) -> tuple[Notice, ...]:
    """Unlike the edits, it refuses marks that cannot be solved."""
    if request.camera.is_footage:
        raise SightlineError("Footage is solved by tracking it: use Track Again")
    solving.solve_again(request.camera)
    return request.camera.warnings


@dataclass(frozen=True, kw_only=True)
class MoveBackRequest:
    camera: Checked[Match] = Checked(checked_solved, "The camera")


def run_move_back(request: MoveBackRequest) -> None:
    """Put a match that was moved by hand where its marks' coordinates say."""
    match = request.camera
    if match.is_footage:
        raise SightlineError("A tracked camera is moved by its parent: clear that, or move it back")
    if site.precision_warnings(site.to_site((match.home @ match.record.exact_pose)[:3, 3])):
        raise SightlineError("The known points lie too far from the site origin for Blender: set the origin near them")
    begin_edit(match)
    Placement.of(match).at_home().put_camera(match.record.exact_pose)
    followers.catch_up(match)
    if match.record.group.key:
        solving.solve_if_possible(match)
