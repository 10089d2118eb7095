"""Draws the latest answer: the frustum, the view area, the sight lines and the masks."""

import gpu
from bpy.types import Context

from ...core.visibility.view_area import ViewArea
from ...scene import settings, site
from .. import drawing
from ..context import region_of, space_of, view_of
from ..interaction import running
from . import live, results
from .sight_lines import SightLines

# Blue and orange stay apart for color-blind eyes.
_SEEN = (0.35, 0.75, 1.0)
_BLOCKED = (1.0, 0.4, 0.15)
_AREA = (1.0, 0.85, 0.3)
_LINE_WIDTH = 1.25
_MANY_LINES = 60  # from here on they are fainter, so that the scene shows through


def _drawn_results() -> results.Results:
    """None that are stale, unless new ones are on their way."""
    shown = results.current()
    return results.Results() if shown.is_stale and not (live.is_on() or running()) else shown


def draw_masks(context: Context) -> None:
    answer = _drawn_results().answer
    if settings.scene().show_masks and answer and answer.masks and _looks_through(context, answer.records.observer):
        answer.masks.draw(region_of(context))


def draw_results(context: Context) -> None:
    shown = _drawn_results()
    if shown.area is not None:
        draw_area(shown.area)
    if shown.answer is None or _looks_through(context, shown.answer.records.observer):
        return
    drawing.lines(shown.answer.lines.frustum, drawing.accent(0.7), width=1)
    if settings.scene().show_sight_lines:
        _draw_sight_lines(shown.answer.lines)


def _looks_through(context: Context, observer_name: str) -> bool:
    camera = space_of(context).camera
    is_camera_view = view_of(region_of(context)).view_perspective == "CAMERA"
    return is_camera_view and camera is not None and camera.name == observer_name


def _draw_sight_lines(lines: SightLines) -> None:
    """Faint where something hides them."""
    strength = 0.9 if len(lines.seen) + len(lines.blocked) < _MANY_LINES else 0.4
    for depth_test, alpha in (("NONE", 0.25 * strength), ("LESS_EQUAL", strength)):
        gpu.state.depth_test_set(depth_test)
        drawing.lines(lines.blocked, (*_BLOCKED, alpha), width=_LINE_WIDTH)
        drawing.lines(lines.seen, (*_SEEN, alpha), width=_LINE_WIDTH)


def draw_area(area: ViewArea) -> None:
    outline = site.to_world(area.polygon)
    # No depth test, or a fan that lies on the floor would flicker.
    drawing.fill(drawing.fan(site.to_world(area.eye), outline), (*_AREA, 0.22))
    drawing.lines(drawing.path(outline, closed=True), (*_AREA, 0.9), width=_LINE_WIDTH)
