"""Handles in the 3D View: one gizmo that starts a drag operator when the mouse is on any of them."""

from collections.abc import Iterable
from typing import cast

import bpy
import numpy as np
from bpy.types import Context

from ..core.numerics.arrays import Array, length
from . import drawing
from .context import region_of
from .viewport import region_pixel

_REACH_PIXELS = 11  # a longer reach is easier to hit, and takes more clicks that were meant for the scene
_HIGHLIGHT_RADIUS = 9
_MISSED = -1  # what `test_select` gives Blender for no part of the gizmo


def nearest_handle(places: Array, pixel: Array) -> int | None:
    """None if none is within reach. A place may be NaN, as behind the view."""
    distances = np.nan_to_num(length(places - pixel), nan=np.inf)
    if distances.min(initial=np.inf) > _REACH_PIXELS * drawing.ui_scale():
        return None
    return int(distances.argmin())


class SIGHTLINE_GT_handles(bpy.types.Gizmo):
    bl_idname = "SIGHTLINE_GT_handles"

    def setup(self) -> None:
        self.hovered: int | None = None

    def test_select(self, context: Context, location: Iterable[int]) -> int:
        region = region_of(context)
        hovered = nearest_handle(self._places(context), region_pixel(region, *location))
        if hovered != self.hovered:
            self.hovered = hovered
            region.tag_redraw()
        return _MISSED if hovered is None else 0

    def draw(self, context: Context) -> None:
        if not self.is_highlight or self.hovered is None:
            return
        places = self._places(context)
        if self.hovered < len(places):  # it may have been removed under the mouse
            region = region_of(context)
            with drawing.in_pixels((region.width, region.height)):
                drawing.handle(places[self.hovered], drawing.WHITE, radius=_HIGHLIGHT_RADIUS)

    def _places(self, context: Context) -> Array:
        return cast(Handles, self.group).places(context)


class Handles(bpy.types.GizmoGroup):
    """Subclasses give `poll`, `places` and the `operator` to start."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"PERSISTENT", "SCALE"}
    operator = ""

    def places(self, context: Context) -> Array:
        """The handles' pixels in the context's region."""
        raise NotImplementedError

    def setup(self, context: Context) -> None:
        self.gizmos.new(SIGHTLINE_GT_handles.bl_idname).target_set_operator(self.operator)
