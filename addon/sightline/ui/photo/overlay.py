"""Marks and measurements over the photo, and their handles."""

import numpy as np
from bpy.types import Context

from ...core.calibration.marks import MARK_KINDS
from ...core.calibration.marks.corners import CORNER, CORNER_LETTERS
from ...core.calibration.marks.kind import MarkKind
from ...core.calibration.marks.lines import AXES
from ...core.calibration.measure import Measurement
from ...core.numerics.arrays import Array
from ...scene.objects import as_array
from ...scene.photos.choosing import active_match
from ...scene.photos.dragging import handle_pixels
from ...scene.photos.marks import marks_of_kind
from ...scene.photos.match import Match
from ...scene.photos.measuring import ends_of, measurement_of
from .. import drawing
from ..context import region_of, space_of
from ..handles import Handles
from ..units import length_text
from .frame import Frame, frame_in, shown_in

MEASURE_COLOR = (1.0, 0.9, 0.3, 1.0)
WRONG_COLOR = (1.0, 0.3, 0.25, 1.0)
_MOST_NAMED = 12  # with more marks, names would hide the photo, so only the chosen one has its own
_FOUND_RADIUS = 2.5  # of the handles of found lines, which are many
_LABEL_OFFSET = np.array([10, -26])
_LABEL_OFFSET_BELOW = np.array([10, 4])


def mark_color(kind: MarkKind) -> drawing.Color:
    return drawing.accent() if kind.axis is None else drawing.axis_color(AXES[kind.axis])


def measurement_text(found: Measurement | None) -> str:
    if found is None:
        return "Not on the ground"
    return f"{length_text(found.value)} ± {length_text(found.error_bar, digits=2)}"


def draw_marks(context: Context) -> None:
    shown = shown_in(context)
    if shown is None:
        return
    match, frame = shown
    if match.record.show_marks and match.shows_frame(match.record.footage.key_frame):
        draw_board(match, frame.to_view(as_array([mark.start for mark in marks_of_kind(match, CORNER)]).reshape(-1, 2)))
        _draw_each_mark(match, frame)
    for kept in match.record.measurements:
        if not match.shows_frame(kept.frame):
            continue
        ends = frame.to_view(ends_of(kept))
        drawing.outlined(ends, MEASURE_COLOR)
        for end in ends:
            drawing.handle(end, MEASURE_COLOR, radius=4)
        label_beside(measurement_text(measurement_of(kept)), ends.mean(axis=0), MEASURE_COLOR)


def draw_board(match: Match, corners: Array) -> None:
    """`corners` are in the view."""
    for side, axis in zip(drawing.path(corners, closed=True), "XZXZ" if match.record.board_on == "WALL" else "XYXY"):
        drawing.lines(side, drawing.axis_color(axis, alpha=0.9), width=1.25)
    for letter, corner in zip(CORNER_LETTERS, corners):
        label_beside(letter, corner)


def _draw_each_mark(match: Match, frame: Frame) -> None:
    record = match.record
    clicked = sum(not (mark.found_sigma or mark.needs_pixel) for mark in record.marks)
    for index, (mark, name) in enumerate(zip(record.marks, match.mark_names)):
        kind = MARK_KINDS.get(mark.kind)
        if kind is None or mark.needs_pixel:  # a kind is missing if it comes from a newer Sightline
            continue
        is_chosen = index == record.active_mark
        ends = frame.to_view(as_array([mark.start, mark.end][: kind.ends]))
        color = WRONG_COLOR if mark.is_outlier else mark_color(kind)
        if kind.ends == 2:
            drawing.outlined(ends, mark_color(kind))  # a red one would pass for an X line
        radius = _FOUND_RADIUS if mark.found_sigma else drawing.HANDLE_RADIUS
        for end in ends:
            drawing.handle(end, drawing.WHITE if is_chosen else color, radius=radius)
        is_named = not mark.found_sigma and (clicked <= _MOST_NAMED or mark.is_outlier)
        if kind is not CORNER and (is_chosen or is_named):
            label_beside(name, ends.mean(axis=0), WRONG_COLOR if mark.is_outlier else drawing.WHITE)


def label_beside(text: str, beside: Array, color: drawing.Color = drawing.WHITE, *, is_below: bool = False) -> None:
    offset = _LABEL_OFFSET_BELOW if is_below else _LABEL_OFFSET
    drawing.label(text, beside + offset * drawing.ui_scale(), color)


class SIGHTLINE_GGT_photo(Handles):
    bl_label = "Photo Handles"
    operator = "sightline.drag_mark"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return space_of(context).overlay.show_overlays and active_match() is not None

    def places(self, context: Context) -> Array:
        match = active_match()
        frame = frame_in(region_of(context))
        if match is None or frame is None:
            return np.empty((0, 2))
        return frame.to_view(handle_pixels(match))
