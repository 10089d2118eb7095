"""Dragging objects along the ground."""

from collections.abc import Callable, Iterable

import bpy
import numpy as np
from bpy.types import Context, Event, Object

from ...core.numerics.arrays import length
from ...scene import settings
from ...scene.ground import read_ground
from ...scene.objects import select_only, view_layer
from ...scene.picking import Hit, Surfaces, pick
from ...scene.placing import RestOn, RigidGroup, linked_copies, with_descendants
from ...scene.surfaces.cache import snapshot
from ..interaction import FINISHED, Interaction, Outcome, is_click, is_release
from ..units import length_text
from ..viewport import Pointer
from .ring import SNAP_HINT, Ring, shown_surfaces, snapped


def selection(context: Context) -> list[Object]:
    """The active object first, as it leads."""
    return sorted(context.selected_objects, key=lambda obj: obj != context.active_object)


class Sliding(Interaction):
    """Keeps the point that was grabbed under the mouse.

    That point lies at a fixed offset from the objects' foot. So the mouse's ray, moved back by that offset, meets the
    ground where the foot belongs.
    """

    hints = (("MOUSE_LMB", "Confirm"), SNAP_HINT)
    cursor = "SCROLL_XY"

    def __init__(
        self, context: Context, pointer: Pointer, *, is_drag: bool, warn: Callable[[Iterable[str]], None]
    ) -> None:
        """A drag began with a press, and ends on the release. A slide from the menu ends on a click."""
        self._pointer = pointer
        self._is_drag = is_drag
        self._warn = warn
        self._ring = Ring()
        self._ground = read_ground()
        self._options = settings.scene().ground
        self._was_selected = selection(context)
        self._was_active = view_layer().objects.active

        grabbed = self._under_mouse()
        chosen = self._objects_to_slide(grabbed)
        self._copies = linked_copies(chosen) if self._options.copy else []
        moving = self._copies or chosen
        self._group = RigidGroup(moving, RestOn[self._options.rest_on])
        select_only(moving)

        plane = self._ground.plane
        self._start = self._group.foot(plane.normal)
        self._surfaces: Surfaces | None = None
        if self._options.use_surfaces:
            self._surfaces = shown_surfaces(pointer, ignoring=self._group.objects)
        else:  # on the plane, objects keep their height
            self._start = self._start - plane.normal * plane.local(self._start)[2]
        self._grab_offset = np.zeros(3) if grabbed is None else np.array(grabbed.location) - self._start

    def _under_mouse(self) -> Hit | None:
        """Markers count here, as they too can be grabbed."""
        scene = snapshot()
        everything = np.ones(len(scene.entries), dtype=bool)
        surfaces = Surfaces.shown_in(scene, self._pointer.space, everything)
        return pick(self._pointer.camera, self._pointer.pixel, self._ground, surfaces)

    def _objects_to_slide(self, grabbed: Hit | None) -> list[Object]:
        """The selection, unless a drag began on another object that is neither the ground nor a surface to land on."""
        selected = self._was_selected
        if grabbed is None or not self._is_drag:
            return selected
        pressed = grabbed.instancer or grabbed.object
        if pressed is None or pressed == self._ground.object or pressed.hide_select:
            return selected
        if selected and (self._options.use_surfaces or pressed in with_descendants(selected)):
            return selected
        return [pressed]

    def handle(self, context: Context, event: Event, pointer: Pointer | None) -> Outcome | None:
        is_confirmed = is_release(event) if self._is_drag else is_click(event)
        # Enter may have started this from a menu, and its release must not end it.
        is_enter = event.type in ("RET", "NUMPAD_ENTER") and event.value == "PRESS"
        if is_confirmed or is_enter:
            self._warn(self._group.warnings())
            return FINISHED
        pointer = self._pointer.moved_to(event.mouse_x, event.mouse_y)
        hit = pick(pointer.camera, pointer.pixel, self._ground, self._surfaces, shift=-self._grab_offset)
        if hit is not None and event.ctrl:
            hit = snapped(hit, self._ground, self._surfaces)
        self._ring.show(pointer, hit)
        self.header = self._ring.text
        if hit is not None:
            self._move_to(hit)
        return None

    def _move_to(self, hit: Hit) -> None:
        location = np.array(hit.location)
        if self._surfaces is None:
            self._group.shift(location - self._start)
        else:
            self._group.stand_at(location, np.array(hit.normal), align=self._options.align)
        self.header += f"      Moved {length_text(float(length(location - self._start)))}"

    def cancel(self) -> None:
        self._group.restore()
        bpy.data.batch_remove(self._copies)
        select_only(self._was_selected)
        view_layer().objects.active = self._was_active

    def draw_on_top(self, context: Context) -> None:
        self._ring.draw(context)
