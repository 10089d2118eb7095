"""The 3D View under the mouse, as a camera."""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ..core.camera.model import Camera, from_projection
from ..core.numerics.arrays import Array
from ..scene.objects import as_array


def view_camera(region: Any) -> Camera:
    """Its pixels run from the region's top left, like a picture's."""
    view = region.data
    return from_projection(as_array(view.view_matrix), as_array(view.window_matrix), (region.width, region.height))


@dataclass(frozen=True, eq=False)
class Pointer:
    area: Any
    region: Any
    pixel: Array

    @property
    def camera(self) -> Camera:
        return view_camera(self.region)

    @property
    def space(self) -> Any:
        return self.area.spaces.active

    def moved_to(self, x: int, y: int) -> "Pointer":
        """In the same region, wherever in the window the mouse has gone."""
        return Pointer(self.area, self.region, region_pixel(self.region, x - self.region.x, y - self.region.y))


def region_pixel(region: Any, x: int, y: int) -> Array:
    return np.array([x + 0.5, region.height - y - 0.5])


def pointer_at(window: Any, x: int, y: int) -> Pointer | None:
    """Whichever view is there, so that a tool started in the sidebar works in every quarter of a quad view."""
    for area in window.screen.areas:
        under = {
            region.type: region
            for region in (area.regions if area.type == "VIEW_3D" else ())
            if 0 <= x - region.x < region.width and 0 <= y - region.y < region.height
        }
        if "WINDOW" in under and "UI" not in under:
            return Pointer(area, under["WINDOW"], np.zeros(2)).moved_to(x, y)
    return None


def main_view(context: Any) -> Pointer | None:
    """The 3D View in use, or else the largest."""
    areas = [area for area in context.window.screen.areas if area.type == "VIEW_3D"] if context.window else []
    if not areas or bpy.app.background:
        return None
    area = context.area if context.area in areas else max(areas, key=lambda area: area.width * area.height)
    region = [region for region in area.regions if region.type == "WINDOW"][-1]  # the free quarter of a quad view
    return Pointer(area, region, np.zeros(2))


def side_widths(context: Any, area: Any) -> tuple[int, int]:
    """How much of the view the toolbar and the sidebar cover."""
    widths = {region.type: region.width for region in area.regions}
    return (widths["TOOLS"], widths["UI"]) if context.preferences.system.use_region_overlap else (0, 0)
