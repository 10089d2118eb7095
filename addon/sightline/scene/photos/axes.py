"""Turns a match's axes about its origin."""

from dataclasses import replace

import numpy as np

from ...core.calibration.marks import MARK_KINDS, lines
from ...core.jobs.errors import SightlineError
from ...core.numerics import rotations
from ...core.numerics.arrays import Array
from ..settings.changes import silently
from . import followers
from .editing import begin_edit
from .match import Match
from .placement import Placement
from .solving import solve_if_possible


def turn_axes(match: Match, axis: int, quarters: int) -> None:
    """Counterclockwise about one of them. Lines are named anew; a board keeps its letters, and the match is turned."""
    if match.record.is_surveyed:
        raise SightlineError("The known points fix the axes: change their coordinates, or delete them")
    if match.is_footage:
        raise SightlineError("A tracked camera's axes are its board's: parent the camera to an empty, and turn that")
    if match.record.group.first is not None:
        raise SightlineError(f'Its ties place this photo: turn the axes of "{match.record.group.first.name}"')
    begin_edit(match)
    to_new = np.eye(4)
    to_new[:3, :3] = np.rint(rotations.from_vectors(np.eye(3)[axis] * quarters * np.pi / 2)).T
    placement = Placement.of(match)
    record = match.record
    if match.board_corner is not None or not record.marks:
        replace(placement, frame=match.frame() @ to_new).put_camera(record.exact_pose)
        followers.catch_up(match)
        if record.group.key:
            solve_if_possible(match)
        return
    record.exact_pose = to_new @ record.exact_pose
    placement.put_camera(record.exact_pose)
    _rename_axes(match, np.abs(to_new[:3, :3]).argmax(axis=0))
    solve_if_possible(match)


@silently()
def _rename_axes(match: Match, new_axes: Array) -> None:
    for stored in match.record.marks:
        kind = MARK_KINDS[stored.kind]
        if kind.axis is not None:
            stored.kind = lines.KINDS[new_axes[kind.axis]].identifier
        if stored.along != "ANY":
            stored.along = ("X", "Y", "ANY")[new_axes["XY".index(stored.along)]]
