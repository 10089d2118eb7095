"""What a match warns of as it stands now, beyond what its last solve stored."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ...core.jobs.notices import Code, Notice
from ...core.numerics.arrays import Array
from .. import site
from ..footage import frames
from ..objects import drawn_matrix, world_matrix
from .rounding import ROUNDING, is_same_pose, is_skewed

if TYPE_CHECKING:
    from .match import Match

_TOGETHER = 20 * ROUNDING  # as one camera's rounding turns the other about it


def of_hand_edits(match: "Match", camera_matrix: Array | None) -> Iterator[Notice]:
    if match.is_footage:
        if camera_matrix is None:
            world_matrix(match.object)  # which brings its keyframed values up to date
        yield from frames.warnings_on(match.object, match.current_frame, has_other_lens=match.has_left_marks)
    elif match.has_left_marks:
        name = match.object.name_full
        text = f'The lens of "{name}" was changed by hand, so it has left its marks: use Solve Again'
        yield Notice(text, Code.LEFT_MARKS, [name])


def of_place(match: "Match", camera_matrix: Array | None) -> Iterator[Notice]:
    name = match.object.name_full
    frame = match.frame(camera_matrix)
    first = match.first
    if first is not None:
        yield from _apart(match, first, frame, is_drawing=camera_matrix is not None)
    elif match.record.is_surveyed and not np.array_equal(frame, match.home):
        text = (
            f'"{name}" or the site origin was moved, so picks no longer give the coordinates of its known points: '
            "use Move Match Back"
        )
        yield Notice(text, Code.MATCH_MOVED, [name])
    if is_skewed(frame):
        text = (
            f'"{name}" is skewed by the uneven scale of what carries it, so lengths in the scene are not those '
            "of its photo: make that scale even"
        )
        if match.is_footage:
            text = f'"{name}" is scaled by what carries it, so the scene is not to its scale: give the board\'s size'
        yield Notice(text, Code.MATCH_SKEWED, [name])
    yield from site.precision_warnings(site.to_site((frame @ match.record.exact_pose)[:3, 3]))


def _apart(match: "Match", first: "Match", frame: Array, *, is_drawing: bool) -> Iterator[Notice]:
    pose = match.record.exact_pose
    of_first = first.frame(drawn_matrix(first.object) if is_drawing else None)
    together = of_first @ match.record.group.exact_to_first @ pose
    if not is_same_pose(frame @ pose, together, _TOGETHER):
        names = [match.object.name_full, first.object.name_full]
        text = f'"{names[0]}" and "{names[1]}" were solved together, but one has been moved: use Solve Again'
        yield Notice(text, Code.MOVED_APART, names)


def of_ground(match: "Match") -> tuple[Notice, ...]:
    if not match.ground.is_guess:
        return ()
    name = match.object.name_full
    kinds = {mark.kind for mark in match.record.marks if not mark.needs_pixel}
    text = f'The known points of "{name}" do not show where its ground is: turn On Ground on for those that are'
    if match.record.group.key and "POINT" not in kinds:
        text = (
            f'The photos that "{name}" is tied to do not show where its ground is: '
            "turn On Ground on for their known points that are on it, or for a tie in this photo"
        )
    if match.wall is not None and "ORIGIN" not in kinds:
        text = (
            f'The ground of "{name}" is taken to be level with the lower side of its board: '
            "use Set Origin where that wall meets the floor"
        )
    return (Notice(text, Code.GROUND_ASSUMED, [name]),)
