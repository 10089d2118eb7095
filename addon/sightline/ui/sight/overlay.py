"""Draws the latest answer: the frustum, the view area and the sight lines."""

from typing import Any

import gpu
import numpy as np

from ...core.visibility.view_area import ViewArea
from ...scene import settings
from .. import drawing
from ..interaction import running
from . import live, results

# Blue and orange stay apart for color-blind eyes.
_SEEN, _BLOCKED, _AREA = (0.35, 0.75, 1.0), (1.0, 0.4, 0.15), (1.0, 0.85, 0.3)


def draw_results(context: Any) -> None:
    shown = results.current()
    if shown.is_stale and not live.is_on() and not running():
        return
    if shown.area is not None:
        _draw_area(shown.area)
    answer, camera = shown.answer, context.space_data.camera
    if answer is None or (
        context.region_data.view_perspective == "CAMERA" and camera and camera.name == answer.records.observer
    ):
        return
    drawing.lines(answer.frustum, drawing.accent(0.7), 1)
    if settings.scene().show_sight_lines:
        strength = 0.9 if len(answer.seen_lines) + len(answer.blocked_lines) < 60 else 0.4
        for depth_test, alpha in (("NONE", 0.25 * strength), ("LESS_EQUAL", strength)):
            gpu.state.depth_test_set(depth_test)
            drawing.lines(answer.blocked_lines, (*_BLOCKED, alpha), 1.25)
            drawing.lines(answer.seen_lines, (*_SEEN, alpha), 1.25)


def _draw_area(area: ViewArea) -> None:
    outline = np.array(area.polygon)
    # No depth test, or a fan that lies on the floor would flicker.
    drawing.fill(drawing.fan(np.array(area.eye), outline), (*_AREA, 0.22))
    drawing.lines(drawing.path(outline, closed=True), (*_AREA, 0.9), 1.25)
