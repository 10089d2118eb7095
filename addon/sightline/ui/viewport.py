"""The 3D View under the mouse, as a camera."""

from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Area, Context, Region, SpaceView3D, Window

from ..core.camera.model import Camera, from_projection
from ..core.numerics.arrays import Array
from ..scene.objects import as_array
from .context import preferences, view_of


def view_camera(region: Region) -> Camera:
    """Its pixels run from the region's top left, like a picture's."""
    view = view_of(region)
    return from_projection(as_array(view.view_matrix), as_array(view.window_matrix), (region.width, region.height))


@dataclass(frozen=True, eq=False)
class Pointer:
    """A pixel of `view_camera` in one 3D View."""

    area: Area
    region: Region
    pixel: Array

    @property
    def camera(self) -> Camera:
        return view_camera(self.region)

    @property
    def space(self) -> SpaceView3D:
        space = self.area.spaces.active
        assert isinstance(space, SpaceView3D)
        return space

    def moved_to(self, x: int, y: int) -> "Pointer":
        """In the same region, wherever in the window the mouse has gone."""
        return replace(self, pixel=region_pixel(self.region, x - self.region.x, y - self.region.y))


def region_pixel(region: Region, x: int, y: int) -> Array:
    """The center of a pixel that Blender counts from the region's bottom left."""
    return np.array([x + 0.5, region.height - y - 0.5])


def pointer_at(window: Window, x: int, y: int) -> Pointer | None:
    """Whichever view is there, so that a tool started in the sidebar works in every quarter of a quad view."""
    for area in _views_in(window):
        under_mouse = {region.type: region for region in area.regions if _contains(region, x, y)}
        if "WINDOW" in under_mouse and "UI" not in under_mouse:  # the sidebar lies over the view
            return Pointer(area, under_mouse["WINDOW"], np.zeros(2)).moved_to(x, y)
    return None


def area_at(window: Window, x: int, y: int) -> Area | None:
    return next((area for area in window.screen.areas if _contains(area, x, y)), None)


def main_view(context: Context) -> Pointer | None:
    """The 3D View in use, or else the largest."""
    if context.window is None or bpy.app.background:
        return None
    areas = _views_in(context.window)
    if not areas:
        return None
    area = context.area
    if area is None or area not in areas:
        area = max(areas, key=lambda other: other.width * other.height)
    region = [region for region in area.regions if region.type == "WINDOW"][-1]  # the free quarter of a quad view
    return Pointer(area, region, np.zeros(2))


def side_widths(context: Context, area: Area) -> tuple[int, int]:
    """How much of the view the toolbar and the sidebar cover."""
    if not preferences().system.use_region_overlap:
        return 0, 0
    widths = {region.type: region.width for region in area.regions}
    return widths["TOOLS"], widths["UI"]


def _views_in(window: Window) -> list[Area]:
    return [area for area in window.screen.areas if area.type == "VIEW_3D"]


def _contains(part: Area | Region, x: int, y: int) -> bool:
    return 0 <= x - part.x < part.width and 0 <= y - part.y < part.height
