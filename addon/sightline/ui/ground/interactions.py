"""Clicking on the ground."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from bpy.types import Context, Event, Object

from ...scene.picking import Hit
from .. import drawing
from ..context import preferences, region_of
from ..interaction import CANCELLED, FINISHED, Interaction, OperatorCall, Outcome, is_click, is_release
from ..viewport import Pointer, view_camera
from .ring import SNAP_HINT, Ring

# Times Blender's own threshold. More forgives a shaky click, and makes a short slide harder to start.
_DRAG_THRESHOLDS = 2


class Clicking(Interaction):
    """Gathers a number of points on the ground, and passes them on."""

    def __init__(
        self, action: str, done: Callable[[list[Hit]], None], *, count: int = 1, use_surfaces: bool | None = None
    ) -> None:
        self.hints = (("MOUSE_LMB", action), SNAP_HINT)
        self._action = action
        self._done = done
        self._count = count
        self._use_surfaces = use_surfaces
        self._ring = Ring()
        self._hits: list[Hit] = []

    def handle(self, context: Context, event: Event, pointer: Pointer | None) -> Outcome | None:
        hit = self._ring.aim(pointer, snap=event.ctrl, use_surfaces=self._use_surfaces)
        if hit is not None and is_click(event):
            self._hits.append(hit)
        if len(self._hits) == self._count:
            self._done(self._hits)
            return FINISHED
        progress = f" {len(self._hits) + 1} of {self._count}" if self._count > 1 else ""
        self.header = f"{self._action}{progress}:   {self._ring.text}"
        return None

    def draw_on_top(self, context: Context) -> None:
        self._ring.draw(context)
        camera = view_camera(region_of(context))
        for hit in self._hits:
            drawing.handle(camera.project(np.array(hit.location)), drawing.accent())


class Picking(Interaction):
    """A click is passed on. A drag hands over to the slide operator."""

    hints = (("MOUSE_LMB", "Send Here"), ("MOUSE_LMB_DRAG", "Slide"), SNAP_HINT)

    def __init__(
        self, done: Callable[[Hit], None], *, pressed_at: tuple[int, int] | None, ignoring: Sequence[Object]
    ) -> None:
        """`pressed_at` is where in the window the button went down, if it is down already."""
        self._done = done
        self._pressed_at = pressed_at
        self._ignoring = ignoring
        self._ring = Ring()

    def handle(self, context: Context, event: Event, pointer: Pointer | None) -> Outcome | None:
        hit = self._ring.aim(pointer, snap=event.ctrl, ignoring=self._ignoring)
        self.header = self._ring.text
        mouse = (event.mouse_x, event.mouse_y)
        if is_click(event) and pointer is not None:
            self._pressed_at = mouse
        if self._pressed_at is None:
            return None
        if is_release(event):
            self._pressed_at = None
            if hit is None:
                return None
            self._done(hit)
            return FINISHED
        if math.dist(mouse, self._pressed_at) > _DRAG_THRESHOLDS * preferences().inputs.drag_threshold_mouse:
            self.successor = OperatorCall("slide_on_ground", {"grab": self._pressed_at})
            return CANCELLED
        return None

    def draw_on_top(self, context: Context) -> None:
        self._ring.draw(context)
