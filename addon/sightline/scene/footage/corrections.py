"""Footage is marked on one frame, its key frame. The board's corners on any other are a correction."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ...core.calibration.marks.corners import CORNER, unit_board
from ...core.calibration.marks.kind import Mark, MarkKind
from ...core.calibration.marks.points import POINT
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array
from ...core.tracking.following import Key
from ..photos.marks import marks_of_kind
from ..photos.match import Match
from ..settings.changes import silently


def check_takes(match: Match, kind: MarkKind) -> None:
    """Whether footage can be given such a mark on its current frame. A photo can."""
    if not match.is_footage:
        return
    footage = match.record.footage
    if kind is POINT:
        raise SightlineError("Footage is placed by its board, and takes no known points: parent its camera to move it")
    if not 1 <= match.current_frame <= footage.count:
        raise SightlineError(f"The footage has no frame {match.current_frame}: go to one from 1 to {footage.count}")
    if kind is not CORNER and not marks_of_kind(match, CORNER):
        raise SightlineError("Footage is tracked by a board: mark its corners first")
    if kind is not CORNER and match.current_frame != footage.key_frame:
        raise SightlineError(f"This footage is marked on frame {footage.key_frame}: go there to add a mark")


def takes_clicks(match: Match, kind: MarkKind, clicks: Array) -> bool:
    """Stores a correction, if the clicks are one. A first board makes its frame the key frame."""
    check_takes(match, kind)
    footage = match.record.footage
    if kind is not CORNER or (match.current_frame == footage.key_frame and marks_of_kind(match, CORNER)):
        return False
    kind.block([Mark(kind=kind, id=0, pixels=click[None]) for click in clicks]).check([])
    if not marks_of_kind(match, CORNER):
        if match.current_frame != footage.key_frame:
            match.record.marks.clear()
        footage.key_frame = match.current_frame
        footage.corrections.clear()
        return False
    first = keys(match)[0]
    if not np.array_equal(unit_board(clicks, is_on_wall=False), unit_board(first.corners, is_on_wall=False)):
        raise SightlineError(f"These go the other way around than on frame {first.frame}: click A, B, C and D as there")
    remove_correction(match)
    _store(match, Key(match.current_frame, clicks))
    return True


def remove_correction(match: Match) -> None:
    """That of its current frame, if there is one."""
    corrections = match.record.footage.corrections
    for index in [index for index, one in enumerate(corrections) if one.frame == match.current_frame]:
        corrections.remove(index)


def keys(match: Match) -> list[Key]:
    """The key frame first."""
    corners = [mark.exact_start for mark in marks_of_kind(match, CORNER)]
    if not corners:
        raise SightlineError("The footage has no board to track: mark its four corners on any frame")
    footage = match.record.footage
    corrected = (Key(one.frame, one.exact_corners) for one in footage.corrections)
    return [Key(footage.key_frame, np.array(corners)), *corrected]


@contextmanager
def undone_on_failure(match: Match) -> Iterator[None]:
    """Puts the corners of every frame back if the block is refused or canceled."""
    first, *corrected = keys(match)
    try:
        yield
    except BaseException:
        with silently():
            for mark, corner in zip(marks_of_kind(match, CORNER), first.corners):
                mark.exact_start = corner
        match.record.footage.corrections.clear()
        for key in corrected:
            _store(match, key)
        raise


def _store(match: Match, key: Key) -> None:
    stored = match.record.footage.corrections.add()
    stored.frame = key.frame
    stored.exact_corners = key.corners
