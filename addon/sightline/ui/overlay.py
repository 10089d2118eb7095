"""The two draw callbacks that everything in the 3D View is drawn from."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

import bpy
import gpu
from bpy.types import Context, SpaceView3D

from .context import region_of, space_of
from .drawing import in_pixels
from .interaction import running
from .operating import redraw

Paint: TypeAlias = Callable[[Context], None]

_draw_handlers: list[object] = []


class Painter(NamedTuple):
    paint: Paint
    is_on_top: bool = False  # in pixels, and not in the scene
    is_overlay: bool = True  # so it goes when the view's overlays are turned off


def _paint_in_scene(painters: Sequence[Painter]) -> None:
    _paint(_shown(painters) + [interaction.draw_in_scene for interaction in running()])


def _paint_on_top(painters: Sequence[Painter]) -> None:
    region = region_of(bpy.context)
    with in_pixels((region.width, region.height)):
        _paint(_shown(painters) + [interaction.draw_on_top for interaction in running()])


def _shown(painters: Sequence[Painter]) -> list[Paint]:
    shows_overlays = space_of(bpy.context).overlay.show_overlays
    return [painter.paint for painter in painters if shows_overlays or not painter.is_overlay]


def _paint(paints: Iterable[Paint]) -> None:
    """Each starts from the same state, whatever the one before it has left."""
    for paint in paints:
        gpu.state.depth_test_set("NONE")
        gpu.state.depth_mask_set(False)
        paint(bpy.context)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def register(painters: Sequence[Painter]) -> None:
    in_scene = [painter for painter in painters if not painter.is_on_top]
    on_top = [painter for painter in painters if painter.is_on_top]
    _draw_handlers.append(SpaceView3D.draw_handler_add(_paint_in_scene, (in_scene,), "WINDOW", "POST_VIEW"))
    _draw_handlers.append(SpaceView3D.draw_handler_add(_paint_on_top, (on_top,), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    while _draw_handlers:
        SpaceView3D.draw_handler_remove(_draw_handlers.pop(), "WINDOW")
    redraw()
