"""Re-solves a photo's camera while one of its handles is being dragged."""

from typing import Any

import numpy as np
from bpy.types import Object

from ...core.calibration.solve import Calibration, calibrate, follow
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array
from .. import settings
from ..objects import as_array, check_editable
from ..settings.changes import silently
from .marks import read_marks, read_optics
from .measuring import update_measurements
from .projection import update_projection
from .solving import solve_if_possible, store_calibration


class Handle:
    """One end of a mark or a measurement. `group` is "marks" or "measurements", and `end` "start" or "end"."""

    def __init__(self, obj: Object, group: str, index: int, end: str) -> None:
        check_editable(obj)
        items = getattr(settings.photo(obj), group)
        if not 0 <= index < len(items):
            raise SightlineError(f"The photo has no handle {index} among its {group}")
        self._camera, self._group, self._index, self._end = obj, group, index, end
        self.origin = as_array(getattr(self._item, end))
        self._last: Calibration | None = None
        self._before = _values(obj)

    @property
    def _item(self) -> Any:
        return getattr(settings.photo(self._camera), self._group)[self._index]

    def drag(self, pixel: Array) -> None:
        """Quick: it neither snaps nor diagnoses, and leaves the backdrop."""
        self._put(pixel)
        if self._group != "marks":
            update_measurements(self._camera)
            return
        try:
            marks = read_marks(self._camera)
            self._last = (
                calibrate(marks, read_optics(self._camera)) if self._last is None else follow(self._last, marks)
            )
            store_calibration(self._camera, self._last)
        except SightlineError as error:
            self._last, settings.photo(self._camera).problem = None, str(error)

    def drop(self, pixel: Array) -> None:
        self._put(pixel)
        (solve_if_possible if self._group == "marks" else update_measurements)(self._camera)

    def restore(self) -> None:
        """Exactly as it was, which solving again would not be for an imported or a moved camera."""
        with silently():
            for owner, name, value in self._before:
                setattr(owner, name, value)
        update_measurements(self._camera)
        update_projection(self._camera)

    def _put(self, pixel: Array) -> None:
        with silently():
            setattr(self._item, self._end, pixel.tolist())


def _values(obj: Object) -> list[tuple[Any, str, Any]]:
    """Everything that a drag writes."""
    photo = settings.photo(obj)
    written = [
        (obj, "location rotation_euler rotation_quaternion scale"),
        (obj.data, "type sensor_fit sensor_width lens shift_x shift_y clip_start clip_end display_size"),
        (photo, "is_solved problem warnings pose board solved_lens covariance rms focal principal_point"),
        *((mark, "start end error") for mark in photo.marks),
        *((kept, "start end") for kept in photo.measurements),
    ]
    return [
        (owner, name, np.array(getattr(owner, name)).tolist()) for owner, names in written for name in names.split()
    ]
