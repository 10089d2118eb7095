"""Handles in the 3D View: one gizmo that starts a drag operator when the mouse is on any of them."""

from typing import Any

import bpy
import numpy as np

from ..core.numerics.arrays import Array, length
from . import drawing
from .viewport import region_pixel

_REACH = 11


def nearest_handle(places: Array, pixel: Array) -> int | None:
    distances = np.nan_to_num(length(places - pixel), nan=np.inf)
    return int(distances.argmin()) if distances.min(initial=np.inf) <= _REACH * drawing.ui_scale() else None


class SIGHTLINE_GT_handles(bpy.types.Gizmo):
    bl_idname = "SIGHTLINE_GT_handles"

    def setup(self) -> None:
        self.hovered: int | None = None

    def test_select(self, context: Any, location: Any) -> int:
        group: Any = self.group
        hovered = nearest_handle(group.places(context), region_pixel(context.region, *location))
        if hovered != self.hovered:
            self.hovered = hovered
            context.region.tag_redraw()
        return -1 if hovered is None else 0

    def draw(self, context: Any) -> None:
        group: Any = self.group
        if self.is_highlight and self.hovered is not None:
            with drawing.in_pixels((context.region.width, context.region.height)):
                for place in group.places(context)[self.hovered : self.hovered + 1]:
                    drawing.handle(place, drawing.WHITE, radius=9)


class Handles(bpy.types.GizmoGroup):
    """Subclasses give `poll`, `places` (in pixels) and the `operator` to start."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"PERSISTENT", "SCALE"}
    operator = ""

    def setup(self, context: Any) -> None:
        self.gizmos.new(SIGHTLINE_GT_handles.bl_idname).target_set_operator(self.operator)
