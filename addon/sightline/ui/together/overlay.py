"""Ties over the photo, and the lines on which the other photos say that one must lie."""

from collections.abc import Mapping

from bpy.types import Context

from ...core.calibration.together.epipolar import epipolar_line
from ...core.calibration.together.solve import tie_name
from ...core.camera.lenses import Perspective
from ...core.numerics.arrays import Array
from ...scene.objects import as_array
from ...scene.photos.match import Match
from ...scene.settings.together import PhotoTie
from ...scene.together.groups import placed_together
from ...scene.together.locating import camera_in_world, tie_clicks
from .. import drawing
from ..photo.frame import Frame, shown_in
from ..photo.overlay import WRONG_COLOR, label_beside

TIE_COLOR = (0.3, 0.9, 0.9, 1.0)
_MOST_NAMED = 20


def chosen_tie(match: Match) -> PhotoTie | None:
    group = match.record.group
    return group.ties[min(max(group.active_tie, 0), len(group.ties) - 1)] if len(group.ties) else None


def draw_ties(context: Context) -> None:
    shown = shown_in(context)
    if shown is None or not shown[0].record.show_marks:
        return
    match, frame = shown
    chosen = chosen_tie(match)
    if chosen is None:
        return
    ties = match.record.group.ties
    if chosen.is_outlier:
        draw_epipolar_lines(match, frame, tie_clicks(match, chosen.number))
    for tie, place in zip(ties, frame.to_view(as_array([tie.start for tie in ties]))):
        color = WRONG_COLOR if tie.is_outlier else TIE_COLOR
        drawing.handle(place, drawing.WHITE if tie == chosen else color, radius=4.5)
        if tie == chosen or tie.is_outlier or len(ties) <= _MOST_NAMED:
            label_beside(tie_name(tie.number), place, color, is_below=True)  # a known point there has its own above


def draw_epipolar_lines(match: Match, frame: Frame, clicks: Mapping[Match, Array]) -> None:
    """Only from photos that stand together with this one. Another's would mislead."""
    camera = camera_in_world(match, is_drawing=True)
    if not isinstance(camera.lens, Perspective):
        return
    for other in placed_together(match):
        if other in clicks and other != match:
            ends = epipolar_line(camera, camera_in_world(other, is_drawing=True), clicks[other])
            if ends is not None:
                drawing.outlined(frame.from_backdrop(ends), TIE_COLOR, width=1)
