"""The marks stored on a photo's camera, to and from the solver's."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.calibration.marks import AXES, CORNERS, Marks, Optics, checked_marks
from ...core.camera.lenses import Perspective
from ...core.jobs import limits
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array
from .. import settings
from ..settings.changes import silently
from .board import solved_camera
from .source import stored_photo

CLICKS = {"CORNER": 4, "X": 2, "Y": 2, "Z": 2, "POINT": 1, "LENGTH": 2}


def marks_of(obj: Object, *kinds: str) -> list[Any]:
    return [mark for kind in kinds for mark in settings.photo(obj).marks if mark.kind == kind]


def mark_name(kind: str, number: int) -> str:
    """As the solver's warnings name it."""
    names = {"CORNER": f"Corner {CORNERS[(number - 1) % 4]}", "POINT": f"Point {number}", "LENGTH": "Known length"}
    return names.get(kind, f"{kind} line {number}")


def mark_names(obj: Object) -> Iterator[str]:
    counts = dict.fromkeys(CLICKS, 0)
    for mark in settings.photo(obj).marks:
        counts[mark.kind] += 1
        yield mark_name(mark.kind, counts[mark.kind])


def read_marks(obj: Object) -> Marks:
    photo = settings.photo(obj)
    corners = [mark.start[:] for mark in marks_of(obj, "CORNER")]
    spans = [(mark.start[:], mark.end[:], mark.length) for mark in marks_of(obj, "LENGTH")]
    marks = checked_marks(
        corners or None,
        (photo.width or None, photo.length or None) if corners else None,
        {axis: [(mark.start[:], mark.end[:]) for mark in marks_of(obj, axis.upper())] for axis in AXES},
        [(mark.start[:], mark.place[:]) for mark in marks_of(obj, "POINT")],
        known_length=spans[-1] if spans else None,
    )
    if photo.is_solved and not corners:
        return replace(marks, facing=solved_camera(obj).view[:3, :3])
    return marks


def read_optics(obj: Object) -> Optics:
    photo, source = settings.photo(obj), stored_photo(obj)
    known = Perspective.of_terms(photo.known_lens) if photo.use_known_lens and photo.known_lens[0] else None
    focal = photo.focal if photo.use_focal and known is None else None
    center = photo.principal_point[:] if photo.use_principal_point and known is None else None
    return Optics(source.size, photo.lens.lower(), focal, photo.use_distortion, source.exif_focal_px, known, center)


@silently()
def write_marks(obj: Object, marks: Marks, optics: Optics, snap: bool) -> None:
    photo = settings.photo(obj)
    photo.marks.clear()
    for corner in () if marks.corners is None else marks.corners:
        _append(obj, "CORNER", corner[None])
    for line, axis in zip(marks.lines, marks.axes):
        _append(obj, AXES[axis].upper(), line)
    for pixel, point in zip(marks.pixels, marks.points):
        _append(obj, "POINT", pixel[None]).place = point.tolist()
    if marks.span is not None:
        _append(obj, "LENGTH", marks.span[0]).length = marks.span[1]
    photo.width, photo.length = (side or 0 for side in marks.size)
    photo.lens, photo.use_distortion, photo.use_snap = optics.lens.upper(), optics.distortion, snap
    if optics.focal_px is not None:
        photo.use_focal, photo.focal = True, optics.focal_px
    if optics.principal_point is not None:
        photo.use_principal_point, photo.principal_point = True, optics.principal_point
    if optics.known is not None:
        photo.use_known_lens, photo.known_lens = True, optics.known.terms


@silently()
def add_mark(obj: Object, kind: str, pixels: Array) -> Any:
    """There is one board and one known length, so a new one takes the place of the old."""
    photo = settings.photo(obj)
    limits.check(len(photo.marks) + 1, limits.PHOTO_MARKS, "marks", "delete some")
    if kind == "CORNER":
        checked_marks(pixels)
    elif kind != "POINT" and np.allclose(pixels[0], pixels[1], atol=1):
        raise SightlineError("Both ends are in one place: click the two ends apart")
    if kind in ("CORNER", "LENGTH"):
        _remove_all(obj, kind)
    for part in pixels[:, None] if kind == "CORNER" else pixels[None]:
        mark = _append(obj, kind, part)
    photo.active_mark = len(photo.marks) - 1
    return mark


def remove_mark(obj: Object, index: int) -> None:
    """A board goes as a whole."""
    photo = settings.photo(obj)
    if not 0 <= index < len(photo.marks):
        raise SightlineError("No mark is chosen: click one in the list")
    if photo.marks[index].kind == "CORNER":
        _remove_all(obj, "CORNER")
    else:
        photo.marks.remove(index)
    photo.active_mark = max(min(index, len(photo.marks) - 1), 0)


def _remove_all(obj: Object, kind: str) -> None:
    marks = settings.photo(obj).marks
    for index in reversed(range(len(marks))):
        if marks[index].kind == kind:
            marks.remove(index)


def _append(obj: Object, kind: str, pixels: Array) -> Any:
    mark = settings.photo(obj).marks.add()
    mark.kind, mark.start, mark.end = kind, pixels[0].tolist(), pixels[-1].tolist()
    return mark
