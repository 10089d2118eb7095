"""Moves one end of a mark, a tie or a measurement, and re-solves the camera while it is being dragged."""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple, TypeAlias

import numpy as np
from bpy.types import bpy_struct

from ...core.calibration.marks import MARK_KINDS
from ...core.calibration.photo_marks import PhotoMarks
from ...core.calibration.solve import Calibration, calibrate, follow
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array
from ..cameras import camera_data
from ..settings.changes import silently
from ..settings.photo_marks import PhotoMark, PhotoMeasurement
from ..settings.together import PhotoTie
from . import followers
from .editing import begin_edit
from .marks import index_of, read_lens_options, read_marks
from .match import Match
from .placement import Placement
from .projection import update_projection
from .solving import solve_if_possible
from .storing import store_calibration


class HandleOn(Enum):
    MEASUREMENT = auto()
    MARK = auto()
    TIE = auto()


class Handle(NamedTuple):
    """One end of a mark, by its id, of a tie, by its number, or of a measurement, by its place in the list."""

    on: HandleOn
    number: int
    end: int  # 0 for its start


Handled: TypeAlias = PhotoMark | PhotoMeasurement | PhotoTie


def _shown(match: Match) -> Iterator[tuple[Handle, Handled]]:
    record = match.record
    for index, kept in enumerate(record.measurements):
        if match.shows_frame(kept.frame):
            yield from ((Handle(HandleOn.MEASUREMENT, index, end), kept) for end in (0, 1))
    if record.show_marks and match.shows_frame(record.footage.key_frame):
        for mark, mark_id in zip(record.marks, match.mark_ids):
            if mark.kind and not mark.needs_pixel:  # a kind from a newer Sightline reads as an empty string
                yield from ((Handle(HandleOn.MARK, mark_id, end), mark) for end in range(MARK_KINDS[mark.kind].ends))
        yield from ((Handle(HandleOn.TIE, tie.number, 0), tie) for tie in record.group.ties)


def handles(match: Match) -> list[Handle]:
    """Those that are shown, in the order in which the operator counts them."""
    return [handle for handle, _ in _shown(match)]


def handle_pixels(match: Match) -> Array:
    """In the order of `handles`."""
    pixels = [getattr(item, ("start", "end")[handle.end])[:] for handle, item in _shown(match)]
    return np.array(pixels, dtype=np.float64).reshape(-1, 2)


class Drag:
    def __init__(self, match: Match, handle: Handle) -> None:
        begin_edit(match)
        record = match.record
        self._match = match
        self._handle = handle
        if handle.on is HandleOn.MARK:
            self._index = record.active_mark = index_of(match, handle.number)
        elif handle.on is HandleOn.TIE:
            self._index = record.group.active_tie = [tie.number for tie in record.group.ties].index(handle.number)
        else:
            self._index = record.active_measurement = handle.number
        self._placement = Placement.of(match)
        self._last: Calibration | None = None
        self._before = self._written_values()

    def move(self, pixel: Array) -> None:
        """Quick: it neither snaps nor diagnoses, and leaves the backdrop. A group waits for the drop."""
        self._put(pixel)
        if self._handle.on is not HandleOn.MARK or self._match.record.group.key or self._match.is_footage:
            return
        try:
            if self._last is None:
                self._last = calibrate(read_marks(self._match).checked(), read_lens_options(self._match))
            else:
                self._last = follow(self._last, self._moved(self._last.marks, pixel).checked())
        except SightlineError as error:
            self._last = None
            self._match.record.problem = str(error)
            return
        store_calibration(self._match, self._placement, self._last)

    def drop(self, pixel: Array) -> None:
        self._put(pixel)
        if self._handle.on is not HandleOn.MEASUREMENT:
            solve_if_possible(self._match)

    @silently()
    def restore(self) -> None:
        """Exactly as it was, which solving again would not be for an imported camera or a lens set by hand."""
        outlines = followers.outlines(self._match)
        for owner, name, value in self._before:
            setattr(owner, name, value)
        followers.reshape(self._match, outlines)
        followers.catch_up(self._match)
        update_projection(self._match)

    @property
    def _item(self) -> Handled:
        record = self._match.record
        if self._handle.on is HandleOn.TIE:
            return record.group.ties[self._index]
        return (record.marks if self._handle.on is HandleOn.MARK else record.measurements)[self._index]

    @silently()
    def _put(self, pixel: Array) -> None:
        if isinstance(self._item, PhotoMark):
            self._item.found_sigma = 0
        if isinstance(self._item, PhotoTie) or self._handle.end == 0:
            self._item.exact_start = pixel
        else:
            self._item.exact_end = pixel

    def _moved(self, marks: PhotoMarks, pixel: Array) -> PhotoMarks:
        """As `read_marks` would give them now, without reading them all again."""
        moved = list(marks.marks)
        for index, mark in enumerate(moved):
            if mark.id == self._handle.number:
                pixels = mark.pixels.copy()
                pixels[self._handle.end] = pixel
                moved[index] = replace(mark, pixels=pixels)
        return replace(marks, marks=tuple(moved))

    def _written_values(self) -> list[tuple[bpy_struct, str, object]]:
        """Everything that `move` writes."""
        obj = self._match.object
        record = self._match.record
        written: list[tuple[bpy_struct, str]] = [
            (obj, "location rotation_euler rotation_quaternion rotation_axis_angle scale"),
            (camera_data(obj), "type sensor_fit sensor_width lens shift_x shift_y clip_start clip_end display_size"),
            (record, "is_solved problem warnings warning_codes pose digits board board_frame covariance rms"),
            (record, "solved_lens solved_lens_further ground is_ground_guess is_surveyed"),
            (self._item, "start digits" if self._handle.on is HandleOn.TIE else "start end digits"),
            *((mark, "error is_outlier found_sigma") for mark in record.marks),
        ]
        return [
            (owner, name, np.array(getattr(owner, name)).tolist()) for owner, names in written for name in names.split()
        ]
