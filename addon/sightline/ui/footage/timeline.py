"""A strip along the bottom of the Timeline: each frame's error as a bar, and the lost frames in red."""

import bpy
import gpu
import numpy as np
from bpy.types import Context, SpaceDopeSheetEditor

from ...core.numerics.arrays import Array
from ...scene.footage import frames
from ...scene.objects import current_scene
from ...scene.photos.choosing import active_match
from .. import drawing
from ..context import region_of

_HEIGHT_PIXELS = 26
_SCROLL_BAR_PIXELS = 14
_MARKERS_PIXELS = 42  # of the row that Blender draws markers in
_LEAST_RANGE_PX = 0.5  # that the full height stands for
_BAR_COLOR = (0.35, 0.75, 1.0, 0.8)
_LOST_COLOR = (1.0, 0.2, 0.15, 0.7)

_draw_handlers: list[object] = []


def _draw() -> None:
    match = active_match()
    if match is None or not (len(match.record.footage.frames) and match.record.footage.show_errors):
        return
    region = region_of(bpy.context)
    errors = frames.errors_px(match.record)
    is_lost = errors < 0
    full = max(float(errors.max()), _LEAST_RANGE_PX)
    first_shown, last_shown = (region.view2d.region_to_view(x, 0)[0] for x in (0, region.width))
    edges = (np.arange(len(errors) + 1) + 0.5 - first_shown) * region.width / (last_shown - first_shown)

    scale = drawing.ui_scale()
    below = _MARKERS_PIXELS if current_scene().timeline_markers else _SCROLL_BAR_PIXELS
    height = _HEIGHT_PIXELS * scale
    base = max(region.height - below * scale, min(region.height, 2 * height))
    tops = base - np.where(is_lost, 1, errors / full) * height
    with drawing.in_pixels((region.width, region.height)):
        drawing.fill_box(np.array([edges[0], base - height]), np.array([edges[-1], base]), (0, 0, 0, 0.25))
        bars = _bars(edges, base, tops)
        drawing.fill(bars[~is_lost], _BAR_COLOR)
        drawing.fill(bars[is_lost], _LOST_COLOR)
        drawing.label(f"Track error, to {full:.1f} px", np.array([max(edges[0], 0), base - height]), plate=None)
    gpu.state.blend_set("NONE")


def _bars(edges: Array, base: float, tops: Array) -> Array:
    """Two triangles for each."""
    xs = np.column_stack([edges[:-1], edges[1:]])[:, (0, 1, 1, 0, 1, 0)]
    ys = np.column_stack([np.full_like(tops, base), tops])[:, (0, 0, 1, 0, 1, 1)]
    return np.stack([xs, ys], axis=-1)


def show_whole_shot(context: Context) -> None:
    for area in context.screen.areas if context.screen else ():
        if area.ui_type == "TIMELINE":
            region = next(region for region in area.regions if region.type == "WINDOW")
            with context.temp_override(area=area, region=region):
                bpy.ops.anim.scene_range_frame()


def register() -> None:
    _draw_handlers.append(SpaceDopeSheetEditor.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    while _draw_handlers:
        SpaceDopeSheetEditor.draw_handler_remove(_draw_handlers.pop(), "WINDOW")
