"""The observer's cone in the 3D View, with handles for its radius and its angle."""

import math
from typing import Any

import numpy as np

from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array, length
from ...core.rays.plane import Plane
from ...core.visibility.cone import PlacedCone
from ...scene import settings
from ...scene.objects import as_array, check_editable
from ...scene.sight.observers import forward_axis, scene_observer, stored_cone
from .. import drawing
from ..handles import Handles, nearest_handle
from ..interaction import FINISHED, Interaction, Interactive, is_release
from ..units import length_text
from ..viewport import Pointer, pointer_at, view_camera


def _shown_cone() -> PlacedCone | None:
    """From the matrix as it is drawn, since a draw callback may not update the scene."""
    obj = scene_observer()
    try:
        if obj is None or (cone := stored_cone(obj)) is None:
            return None
        matrix = as_array(obj.matrix_world)
        return PlacedCone.place(cone, matrix[:3, 3], matrix[:3, :3] @ forward_axis(obj))
    except SightlineError:
        return None


def _handle_pixels(region: Any) -> Array:
    """The radius handle, and then one on each edge."""
    cone = _shown_cone()
    if cone is None:
        return np.empty((0, 2))
    rim = cone.rim(np.array([0, -cone.half_angle, cone.half_angle]))
    # The angle's handles sit inside the rim, so that at 0° they do not cover the radius's.
    return view_camera(region).project(cone.eye + (rim - cone.eye) * [[1], [0.85], [0.85]])


def draw_cone(context: Any) -> None:
    cone = _shown_cone()
    if cone is None:
        return
    drawing.lines(drawing.path(cone.rim(np.linspace(0, math.tau, 97))), drawing.accent(0.3), 1)
    arc = cone.rim(np.linspace(-cone.half_angle, cone.half_angle, 65))
    drawing.lines(drawing.path(np.concatenate([[cone.eye], arc]), closed=True), drawing.accent(0.9))
    if not cone.flat:
        around = drawing.circle(48) @ cone.pose[:3, :2].T * math.sin(cone.half_angle)
        mouth = cone.eye + cone.radius * (around + cone.forward * math.cos(cone.half_angle))
        edges = np.stack(np.broadcast_arrays(cone.eye, mouth[[12, 36]]), axis=1)
        drawing.lines(np.concatenate([drawing.path(mouth, closed=True), edges]), drawing.accent(0.45), 1)


def draw_handles(context: Any) -> None:
    for place in _handle_pixels(context.region) if context.space_data.show_gizmo else ():
        drawing.handle(place, drawing.accent())


class SIGHTLINE_GGT_cone(Handles):
    bl_label = "Cone Handles"
    operator = "sightline.drag_cone"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.space_data.overlay.show_overlays and _shown_cone())

    def places(self, context: Any) -> Array:
        return _handle_pixels(context.region)


class _Dragging(Interaction):
    hints = (("EVENT_CTRL", "  Snap"),)
    cursor = "SCROLL_XY"

    def __init__(self, obj: Any, cone: PlacedCone, pointer: Pointer, name: str) -> None:
        check_editable(obj)
        self._stored, self._cone, self._pointer, self._name = settings.observer(obj), cone, pointer, name
        self._before = getattr(self._stored, name)

    def handle(self, context: Any, event: Any, pointer: Pointer | None) -> set[str] | None:
        if is_release(event):
            return FINISHED
        cone, moved = self._cone, self._pointer.moved_to(event.mouse_x, event.mouse_y)
        origin, direction = moved.camera.rays(moved.pixel)
        # The radius is read on a plane through the axis that faces the view, so it can be dragged from the side too.
        facing = np.cross(cone.forward, np.cross(direction, cone.forward))
        normal = facing if self._name == "radius" and length(facing) > 0.05 else cone.pose[:3, 1]
        point = Plane.through(cone.eye, normal).meet(origin, direction)
        if np.isfinite(point).all():
            if self._name == "radius":
                value, step = max(float((point - cone.eye) @ cone.forward), 0), settings.scene().ground.grid
            else:
                value, step = 2 * float(cone.angle_to(point)), math.radians(5)
            setattr(self._stored, self._name, round(value / step) * step if event.ctrl else value)
        self.header = f"Angle {math.degrees(self._stored.angle):.1f}°    Radius {length_text(self._stored.radius)}"
        return None

    def cancel(self) -> None:
        setattr(self._stored, self._name, self._before)


class SIGHTLINE_OT_drag_cone(Interactive):
    """Drag to change the cone's radius or angle"""

    bl_idname = "sightline.drag_cone"
    bl_label = "Adjust Cone"
    bl_options = {"UNDO", "INTERNAL"}

    def begin(self, context: Any, event: Any) -> Interaction:
        pointer, cone = (pointer_at(context.window, event.mouse_x, event.mouse_y), _shown_cone())
        index = pointer and nearest_handle(_handle_pixels(pointer.region), pointer.pixel)
        if pointer is None or cone is None or index is None:
            raise SightlineError("Start the drag on one of the cone's handles")
        return _Dragging(scene_observer(), cone, pointer, "angle" if index else "radius")

    def run(self, context: Any) -> None:
        raise SightlineError("This follows the mouse: in a script, set the observer's angle and radius")


CLASSES = (SIGHTLINE_OT_drag_cone, SIGHTLINE_GGT_cone)
