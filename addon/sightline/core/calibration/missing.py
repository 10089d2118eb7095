"""What a user who is still marking has yet to add."""

from collections import Counter

from .marks.lines import AXES
from .marks.points import POINT
from .photo_marks import PhotoMarks

_FEWEST_POINTS = 4


def what_is_missing(marks: PhotoMarks) -> str | None:
    """None once there are marks enough, though they may still not fix a camera."""
    points = sum(mark.kind is POINT for mark in marks.marks)
    if marks.corners is not None or points >= _FEWEST_POINTS:
        return None
    counts = Counter(AXES[mark.kind.axis].upper() for mark in marks.marks if mark.kind.axis is not None)
    if not counts and points:
        return f"Add {_FEWEST_POINTS - points} more of the {_FEWEST_POINTS} known points that a camera takes"
    if not counts:
        return "Mark a rectangle, or add lines along two axes, or add four known points"
    (axis, count), *others = counts.most_common()
    other_axes = " or ".join(letter for letter in "XYZ" if letter != axis)
    if count == 1 and others:
        return f"Add a second line along {' or '.join(sorted(counts))}"
    if count == 1:
        return f"Add a second line along {axis}, and one along {other_axes}"
    return None if others else f"Add a line along {other_axes}"
