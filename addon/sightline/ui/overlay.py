"""The two draw callbacks that everything in the 3D View is drawn from."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import bpy
import gpu

from .drawing import in_pixels
from .interaction import running
from .operating import redraw

_handles: list[Any] = []


class Painter(NamedTuple):
    paint: Callable[[Any], None]
    is_on_top: bool = False  # in pixels, and not in the scene
    is_overlay: bool = True  # so it goes when the view's overlays are turned off


def _paint(painters: Sequence[Painter], is_on_top: bool) -> None:
    context: Any = bpy.context
    shows_overlays = context.space_data.overlay.show_overlays
    paints = [one.paint for one in painters if one.is_on_top == is_on_top and (shows_overlays or not one.is_overlay)]
    paints += [one.draw_on_top if is_on_top else one.draw_in_scene for one in running()]
    for paint in paints:
        gpu.state.depth_test_set("NONE")
        gpu.state.depth_mask_set(False)
        if is_on_top:
            with in_pixels((context.region.width, context.region.height)):
                paint(context)
        else:
            paint(context)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def register(painters: Sequence[Painter]) -> None:
    space: Any = bpy.types.SpaceView3D
    for stage in ("POST_VIEW", "POST_PIXEL"):
        _handles.append(space.draw_handler_add(_paint, (painters, stage == "POST_PIXEL"), "WINDOW", stage))


def unregister() -> None:
    while _handles:
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    redraw()
