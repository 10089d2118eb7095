"""Keeps the latest single-photo solves, so that a group need not repeat those of the photos that have not changed."""

from collections.abc import Callable, Hashable
from dataclasses import fields, is_dataclass, replace

import numpy as np

from ..jobs import limits
from ..numerics import rotations
from .marks.kind import MarkKind
from .photo_marks import PhotoMarks
from .solve import Calibration

_SAME_FACING = np.radians(20)

_latest: dict[Hashable, Calibration] = {}


def remembered(solve: Callable[..., Calibration], marks: PhotoMarks, *given: object, may_reuse: bool) -> Calibration:
    """What `solve(marks, *given)` gives."""
    named = tuple(replace(mark, name=marks.names[mark.id]) for mark in marks.marks)
    key = (solve, _as_key(replace(marks, marks=named, facing=None, origin_row=None)), _as_key(given))
    found = _latest.pop(key, None)
    if found is None or not (may_reuse and _faces_as_asked(found, marks)):
        found = solve(marks, *given)
    _latest[key] = found
    if len(_latest) > limits.PHOTOS_TOGETHER:
        del _latest[next(iter(_latest))]
    return found


def _faces_as_asked(found: Calibration, marks: PhotoMarks) -> bool:
    if marks.facing is None:
        return found.marks.facing is None
    return bool(rotations.angle_between(found.camera.pose[:3, :3].T, marks.facing) < _SAME_FACING)


def _as_key(value: object) -> Hashable:
    if isinstance(value, np.ndarray):
        return value.tobytes()
    if isinstance(value, tuple | list):
        return tuple(map(_as_key, value))
    if is_dataclass(value) and not isinstance(value, MarkKind):
        return tuple(_as_key(getattr(value, field.name)) for field in fields(value))
    return value
