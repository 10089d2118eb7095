"""Adds, removes and mends the marks in a match's record. None of these solves."""

from collections.abc import Sequence

from ...core.calibration.marks import MARK_KINDS
from ...core.calibration.marks.corners import CORNER
from ...core.calibration.marks.heights import HEIGHT
from ...core.calibration.marks.kind import Mark, MarkKind
from ...core.calibration.marks.lengths import LENGTH
from ...core.calibration.marks.origin import ORIGIN
from ...core.calibration.marks.points import POINT
from ...core.calibration.photo_marks import BoardPlane
from ...core.jobs import limits
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array
from .. import site
from ..settings.changes import silently
from .marks import append_mark, index_of, is_complete, marks_of_kind
from .match import Match


@silently()
def add_marks(match: Match, kind: MarkKind, clicks: Array, board_on: BoardPlane | None = None) -> None:
    """One mark, or as many as go together. A board stays on what the last one was on, unless that is given."""
    record = match.record
    limits.check(len(record.marks) + 1, limits.PHOTO_MARKS, "marks", "delete some")
    first_id = record.last_mark_id + 1
    by_mark = clicks.reshape(-1, kind.ends, 2)
    marks = [Mark(kind=kind, id=first_id + number, pixels=pixels, length=0) for number, pixels in enumerate(by_mark)]
    kind.block(marks).check([f"The new {kind.label}"] * len(marks))
    if kind is ORIGIN:
        _remove_origin_point(match)
    if kind is CORNER:
        _prepare_for_board(match, board_on)
    follow_site_origin(match)
    needs_place = kind is POINT and not _lacks_origin(match)
    if kind.is_single:
        remove_kind(match, kind)
    for mark in marks:
        append_mark(match, mark).needs_place = needs_place
    record.active_mark = len(record.marks) - 1


def _prepare_for_board(match: Match, board_on: BoardPlane | None) -> None:
    """An origin that was clicked before need not lie in a new board's plane, so its corner A takes over."""
    remove_kind(match, ORIGIN)
    if board_on is not None:
        match.record.board_on = board_on.name  # type: ignore[assignment]


def _lacks_origin(match: Match) -> bool:
    """Then a first point is the origin, which scripts count on."""
    anchoring = {kind.identifier for kind in (CORNER, POINT, ORIGIN)}
    return not any(stored.kind in anchoring or stored.found_sigma for stored in match.record.marks)


def _remove_origin_point(match: Match) -> None:
    record = match.record
    points = [index for index, mark in enumerate(record.marks) if mark.kind == POINT.identifier and is_complete(mark)]
    if any((record.marks[index].exact_place != record.exact_origin).any() for index in points):
        raise SightlineError("The known points fix the origin: change their coordinates, or delete them")
    _remove(match, points)


@silently()
def make_height(match: Match) -> None:
    """Turns the known length into the known height."""
    if not marks_of_kind(match, LENGTH):
        raise SightlineError("The photo has no known length: use Add Known Height")
    remove_kind(match, HEIGHT)
    (stored,) = marks_of_kind(match, LENGTH)
    stored.kind = HEIGHT.identifier
    stored.along = "ANY"


def follow_site_origin(match: Match) -> None:
    """Until a match has a known point, its marks count from wherever Blender's origin is on the site."""
    if not marks_of_kind(match, POINT) and not match.record.is_surveyed:
        match.record.exact_origin = site.origin()


def remove_mark(match: Match, mark_id: int) -> None:
    """Marks that were added together, as a board's corners are, go together."""
    record = match.record
    index = index_of(match, mark_id)
    kind = MARK_KINDS[record.marks[index].kind]
    if kind.is_single:
        remove_kind(match, kind)
    else:
        _remove(match, [index])
    record.active_mark = max(min(index, len(record.marks) - 1), 0)


@silently()
def swap_sides(match: Match) -> None:
    record = match.record
    record.exact_width, record.exact_length = record.exact_length, record.exact_width


def remove_outliers(match: Match) -> None:
    record = match.record
    _remove(match, [index for index, stored in enumerate(record.marks) if stored.is_outlier])
    record.active_mark = max(min(record.active_mark, len(record.marks) - 1), 0)


def remove_kind(match: Match, kind: MarkKind) -> None:
    _remove(match, [index for index, stored in enumerate(match.record.marks) if stored.kind == kind.identifier])


def _remove(match: Match, indices: Sequence[int]) -> None:
    for index in reversed(indices):
        match.record.marks.remove(index)
