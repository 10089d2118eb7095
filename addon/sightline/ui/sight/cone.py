"""The observer's cone in the 3D View, with handles for its radius and its angle."""

import math

import numpy as np
from bpy.types import Context, Event, Object, Region

from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array, length
from ...core.rays.plane import Plane
from ...core.visibility.cone import PlacedCone
from ...scene import settings
from ...scene.objects import as_array, check_editable
from ...scene.sight.observers import place_cone, scene_observer, stored_cone
from .. import drawing
from ..context import region_of, space_of, window_of
from ..handles import Handles, nearest_handle
from ..interaction import Interaction, Interactive, is_release
from ..operating import FINISHED, Outcome
from ..units import length_text
from ..viewport import Pointer, pointer_at, view_camera
from .sight_lines import from_point

_RADIUS_HANDLE = 0
# As a share of the radius. They sit inside the rim, so that at 0° they do not cover the radius's handle.
_ANGLE_HANDLE_REACH = 0.85
_ANGLE_SNAP = math.radians(5)


def _shown_cone() -> PlacedCone | None:
    obj = scene_observer()
    return None if obj is None else drawn_cone(obj)


def drawn_cone(obj: Object) -> PlacedCone | None:
    """From the matrix as it is drawn, since a draw callback may not update the scene."""
    try:
        cone = stored_cone(obj)
        return None if cone is None else place_cone(obj, cone, as_array(obj.matrix_world))
    except SightlineError:
        return None


def _handle_pixels(region: Region) -> Array:
    """The radius handle, and then one on each edge."""
    cone = _shown_cone()
    if cone is None:
        return np.empty((0, 2))
    rim = cone.rim(np.array([0, -cone.half_angle, cone.half_angle]))
    reaches = np.array([1, _ANGLE_HANDLE_REACH, _ANGLE_HANDLE_REACH])
    return view_camera(region).project(cone.eye + (rim - cone.eye) * reaches[:, None])


def draw_cone(context: Context) -> None:
    cone = _shown_cone()
    if cone is None:
        return
    full_circle = cone.rim(np.linspace(0, math.tau, 97))
    drawing.lines(drawing.path(full_circle), drawing.accent(0.3), width=1)
    draw_wedge(cone, drawing.accent(0.9))
    if not cone.flat:
        steps = 48
        around = drawing.circle(steps) @ cone.pose[:3, :2].T * math.sin(cone.half_angle)
        mouth = cone.eye + cone.radius * (around + cone.forward * math.cos(cone.half_angle))
        bottom_and_top = from_point(cone.eye, mouth[[steps // 4, 3 * steps // 4]])
        drawing.lines(np.concatenate([drawing.path(mouth, closed=True), bottom_and_top]), drawing.accent(0.45), width=1)


def draw_wedge(cone: PlacedCone, color: drawing.Color) -> None:
    arc = cone.rim(np.linspace(-cone.half_angle, cone.half_angle, 65))
    drawing.lines(drawing.path(np.concatenate([[cone.eye], arc]), closed=True), color)


def draw_handles(context: Context) -> None:
    if space_of(context).show_gizmo:
        for place in _handle_pixels(region_of(context)):
            drawing.handle(place, drawing.accent())


class SIGHTLINE_GGT_cone(Handles):
    bl_label = "Cone Handles"
    operator = "sightline.drag_cone"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return space_of(context).overlay.show_overlays and _shown_cone() is not None

    def places(self, context: Context) -> Array:
        return _handle_pixels(region_of(context))


class _Dragging(Interaction):
    """Follows the mouse on a plane through the eye. Subclasses give `plane_normal` and `drag_to`."""

    hints = (("EVENT_CTRL", "  Snap"),)
    cursor = "SCROLL_XY"

    def __init__(self, observer: Object, cone: PlacedCone, pointer: Pointer) -> None:
        check_editable(observer)
        self.stored = settings.observer(observer)
        self.cone = cone
        self._pointer = pointer
        self._first_angle = self.stored.angle
        self._first_radius = self.stored.radius

    def plane_normal(self, direction: Array) -> Array:
        """That of the cone's own plane, unless a subclass knows better from the mouse's `direction`."""
        return self.cone.pose[:3, 1]

    def drag_to(self, point: Array, snap: bool) -> None:
        raise NotImplementedError

    def handle(self, context: Context, event: Event, pointer: Pointer | None) -> Outcome | None:
        if is_release(event):
            return FINISHED
        moved = self._pointer.moved_to(event.mouse_x, event.mouse_y)
        origin, direction = moved.camera.rays(moved.pixel)
        point = Plane.through(self.cone.eye, self.plane_normal(direction)).meet(origin, direction)
        if np.isfinite(point).all():
            self.drag_to(point, snap=event.ctrl)
        self.header = f"Angle {math.degrees(self.stored.angle):.1f}°    Radius {length_text(self.stored.radius)}"
        return None

    def cancel(self) -> None:
        self.stored.angle = self._first_angle
        self.stored.radius = self._first_radius


class _DraggingAngle(_Dragging):
    def drag_to(self, point: Array, snap: bool) -> None:
        angle = 2 * float(self.cone.angle_to(point))
        self.stored.angle = _snapped(angle, _ANGLE_SNAP) if snap else angle


class _DraggingRadius(_Dragging):
    def plane_normal(self, direction: Array) -> Array:
        """The plane through the axis that faces the view, so that the radius can be dragged from the side too."""
        facing = np.cross(self.cone.forward, np.cross(direction, self.cone.forward))
        is_seen_end_on = length(facing) <= 0.05
        return super().plane_normal(direction) if is_seen_end_on else facing

    def drag_to(self, point: Array, snap: bool) -> None:
        radius = max(float((point - self.cone.eye) @ self.cone.forward), 0)
        self.stored.radius = _snapped(radius, settings.scene().ground.grid) if snap else radius


def _snapped(value: float, step: float) -> float:
    return round(value / step) * step


class SIGHTLINE_OT_drag_cone(Interactive):
    """Drag to change the cone's radius or angle"""

    bl_idname = "sightline.drag_cone"
    bl_label = "Adjust Cone"
    bl_options = {"UNDO", "INTERNAL"}

    def begin(self, context: Context, event: Event) -> Interaction:
        pointer = pointer_at(window_of(context), event.mouse_x, event.mouse_y)
        observer = scene_observer()
        cone = _shown_cone()
        if pointer is not None and observer is not None and cone is not None:
            handle = nearest_handle(_handle_pixels(pointer.region), pointer.pixel)
            if handle == _RADIUS_HANDLE:
                return _DraggingRadius(observer, cone, pointer)
            if handle is not None:
                return _DraggingAngle(observer, cone, pointer)
        raise SightlineError("Start the drag on one of the cone's handles")

    def run(self, context: Context) -> None:
        raise SightlineError("This follows the mouse: in a script, set the observer's angle and radius")


CLASSES = (SIGHTLINE_OT_drag_cone, SIGHTLINE_GGT_cone)
