"""Marks and measurements over the photo, and their handles."""

import math
from typing import Any, NamedTuple

import numpy as np

from ...core.calibration.marks import CORNERS
from ...core.calibration.measure import Measurement
from ...core.numerics.arrays import Array
from ...scene import settings
from ...scene.objects import as_array
from ...scene.photos.choosing import active_photo
from ...scene.photos.marks import mark_names, marks_of
from .. import drawing
from ..handles import Handles
from ..units import length_text
from .frame import Frame, frame_in

MEASURE_COLOR = (1.0, 0.9, 0.3, 1.0)
_MOST_NAMED = 12


class Grip(NamedTuple):
    group: str
    item: int
    end: str


def grips(obj: Any) -> list[Grip]:
    photo = settings.photo(obj)
    found = [Grip("measurements", at, end) for at in range(len(photo.measurements)) for end in ("start", "end")]
    for at, mark in enumerate(photo.marks if photo.show_marks else ()):
        found += [Grip("marks", at, end) for end in ("start", "end")[: 1 if mark.kind in ("CORNER", "POINT") else 2]]
    return found


def grip_places(obj: Any, frame: Frame) -> Array:
    photo = settings.photo(obj)
    pixels = [getattr(getattr(photo, group)[at], end)[:] for group, at, end in grips(obj)]
    return frame.to_view(as_array(pixels).reshape(-1, 2))


def mark_color(kind: str) -> drawing.Color:
    return drawing.axis_color(kind) if kind in ("X", "Y", "Z") else drawing.accent()


def measurement_text(kept: Any) -> str:
    if math.isnan(kept.value):
        return "Not on the ground"
    return f"{length_text(kept.value)} ± {length_text(Measurement(kept.value, kept.sigma).error_bar, 2)}"


def draw_marks(context: Any) -> None:
    obj, frame = active_photo(), frame_in(context.region)
    if obj is None or frame is None:
        return
    photo, beside = settings.photo(obj), np.array([10, -26]) * drawing.ui_scale()
    if photo.show_marks:
        corners = frame.to_view(as_array([mark.start for mark in marks_of(obj, "CORNER")]).reshape(-1, 2))
        for side, axis in zip(drawing.path(corners, closed=True), "XYXY"):
            drawing.lines(side, drawing.axis_color(axis, 0.9), 1.25)
        for name, corner in zip(CORNERS, corners):
            drawing.label(name, corner + beside)
        for at, (mark, name) in enumerate(zip(photo.marks, mark_names(obj))):
            ends = frame.to_view(as_array([mark.start, mark.end]))
            is_line = mark.kind not in ("CORNER", "POINT")
            if is_line:
                drawing.outlined(ends, mark_color(mark.kind))
            for end in ends[: 1 + is_line]:
                drawing.handle(end, drawing.WHITE if at == photo.active_mark else mark_color(mark.kind))
            if mark.kind != "CORNER" and (len(photo.marks) <= _MOST_NAMED or at == photo.active_mark):
                drawing.label(name, (ends.mean(axis=0) if is_line else ends[0]) + beside)
    for kept in photo.measurements:
        ends = frame.to_view(as_array([kept.start, kept.end]))
        drawing.outlined(ends, MEASURE_COLOR)
        for end in ends:
            drawing.handle(end, MEASURE_COLOR, radius=4)
        drawing.label(measurement_text(kept), ends.mean(axis=0) + beside, MEASURE_COLOR)


class SIGHTLINE_GGT_photo(Handles):
    bl_label = "Photo Handles"
    operator = "sightline.drag_mark"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.space_data.overlay.show_overlays and active_photo())

    def places(self, context: Any) -> Array:
        frame = frame_in(context.region)
        return np.empty((0, 2)) if frame is None else grip_places(active_photo(), frame)
