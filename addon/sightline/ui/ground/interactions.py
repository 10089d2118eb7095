"""Clicking and dragging on the ground."""

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

from ...core.numerics.arrays import Array, length
from ...scene import settings
from ...scene.ground import read_ground
from ...scene.objects import select_only
from ...scene.picking import Hit, Surfaces, pick
from ...scene.placing import Load, linked_copies
from ...scene.surfaces.cache import snapshot
from .. import drawing
from ..interaction import CANCELLED, FINISHED, Interaction, OperatorCall, is_click, is_release
from ..units import length_text
from ..viewport import Pointer, view_camera
from .ring import Ring, shown_surfaces, snapped

_SNAP_HINT = ("EVENT_CTRL", "  Snap to Grid")


class Clicking(Interaction):
    """Gathers a number of points on the ground, and passes them on."""

    def __init__(
        self, action: str, count: int, done: Callable[[list[Hit]], None], use_surfaces: bool | None = None
    ) -> None:
        self.hints = (("MOUSE_LMB", action), _SNAP_HINT)
        self._action, self._count, self._done, self._use_surfaces = action, count, done, use_surfaces
        self._ring = Ring()
        self._hits: list[Hit] = []

    def handle(self, context: Any, event: Any, pointer: Pointer | None) -> set[str] | None:
        hit = self._ring.aim(pointer, event.ctrl, self._use_surfaces)
        self._hits += [hit] if hit and is_click(event) else []
        if len(self._hits) == self._count:
            self._done(self._hits)
            return FINISHED
        progress = f" {len(self._hits) + 1} of {self._count}" if self._count > 1 else ""
        self.header = f"{self._action}{progress}:   {self._ring.text}"
        return None

    def draw_on_top(self, context: Any) -> None:
        self._ring.draw(context)
        for hit in self._hits:
            drawing.handle(view_camera(context.region).project(np.array(hit.location)), drawing.accent())


class Picking(Interaction):
    """A click is passed on. A drag hands over to the slide operator."""

    hints = (("MOUSE_LMB", "Send Here"), ("MOUSE_LMB_DRAG", "Slide"), _SNAP_HINT)

    def __init__(self, done: Callable[[Hit], None], pressed: tuple[int, int] | None, moving: list[Any]) -> None:
        self._done, self._pressed, self._moving, self._ring = done, pressed, moving, Ring()

    def handle(self, context: Any, event: Any, pointer: Pointer | None) -> set[str] | None:
        hit = self._ring.aim(pointer, event.ctrl, ignoring=self._moving)
        self.header, mouse = self._ring.text, (event.mouse_x, event.mouse_y)
        if is_click(event) and pointer is not None:
            self._pressed = mouse
        elif self._pressed is None:
            return None
        elif is_release(event):
            if hit is not None:
                self._done(hit)
                return FINISHED
            self._pressed = None
        elif length(np.subtract(mouse, self._pressed)) > context.preferences.inputs.drag_threshold_mouse * 2:
            self.successor = OperatorCall("slide_on_ground", {"grab": self._pressed})
            return CANCELLED
        return None

    def draw_on_top(self, context: Any) -> None:
        self._ring.draw(context)


class Sliding(Interaction):
    """Keeps the point that was grabbed under the mouse."""

    hints = (("MOUSE_LMB", "Confirm"), _SNAP_HINT)
    cursor = "SCROLL_XY"

    def __init__(self, context: Any, pointer: Pointer, ends_on_release: bool) -> None:
        self._pointer, self._ends_on_release, self._ring = pointer, ends_on_release, Ring()
        self._ground, self._options = read_ground(), settings.scene().ground
        self._selection, self._active = list(context.selected_objects), context.view_layer.objects.active
        chosen, grabbed = self._grab(pointer)
        self._load = Load(chosen, self._options.rest_on)
        self._copies = linked_copies(chosen) if self._options.copy else []
        if self._copies:
            self._load = Load(self._copies, self._options.rest_on)
        select_only(self._copies or chosen)
        plane = self._ground.plane
        self._surfaces = shown_surfaces(pointer, self._load.objects) if self._options.use_surfaces else None
        self._foot = self._load.foot(plane.normal)
        if self._surfaces is None:
            self._foot = self._foot - plane.normal * plane.local(self._foot)[2]
        self._hold = np.zeros(3) if grabbed is None else np.array(grabbed.location) - self._foot

    def _grab(self, pointer: Pointer) -> tuple[list[Any], Hit | None]:
        """The selection, or else the object that is pressed on, unless that is the ground."""
        surfaces = snapshot()
        movable = Surfaces.shown_in(surfaces, pointer.space, np.ones(len(surfaces.entries), dtype=bool))
        hit = pick(pointer.camera, pointer.pixel, self._ground, movable)
        pressed = hit and (hit.instancer or hit.object)
        chosen = sorted(self._selection, key=lambda obj: obj != self._active)
        if pressed and pressed != self._ground.object and not pressed.hide_select and self._ends_on_release:
            is_carried = bool(chosen) and pressed in Load(chosen, "ORIGIN").objects
            is_underfoot = bool(chosen) and self._options.use_surfaces
            chosen = chosen if is_carried or is_underfoot else [pressed]
        return chosen, hit

    def handle(self, context: Any, event: Any, pointer: Pointer | None) -> set[str] | None:
        if (is_release(event) if self._ends_on_release else is_click(event)) or event.type == "RET":
            return FINISHED
        pointer = self._pointer.moved_to(event.mouse_x, event.mouse_y)
        hit = pick(pointer.camera, pointer.pixel, self._ground, self._surfaces, shift=-self._hold)
        hit = self._ring.show(pointer, snapped(hit, self._ground, self._surfaces) if hit and event.ctrl else hit)
        self.header = self._ring.text
        if hit is not None:
            self._move(np.array(hit.location), np.array(hit.normal))
        return None

    def _move(self, location: Array, normal: Array) -> None:
        if self._surfaces is None:
            self._load.shift(location - self._foot)
        else:
            self._load.stand_at(location, normal, self._options.align)
        self.header += f"      Moved {length_text(float(length(location - self._foot)))}"

    def cancel(self) -> None:
        self._load.restore()
        bpy.data.batch_remove(self._copies)
        select_only(self._selection)
        context: Any = bpy.context
        context.view_layer.objects.active = self._active

    def draw_on_top(self, context: Any) -> None:
        self._ring.draw(context)
