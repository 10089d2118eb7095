"""The ring that shows where the mouse meets the ground."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Context, Object

from ...core.numerics.arrays import Array, as_point
from ...core.rays.plane import Plane
from ...formats.angles import angles_text
from ...scene import settings, site
from ...scene.ground import Ground, read_ground
from ...scene.maps import find_map, place_at
from ...scene.picking import Hit, Surfaces, pick
from ...scene.surfaces.cache import snapshot
from .. import drawing
from ..context import region_of
from ..interaction import Hint
from ..units import place_text
from ..viewport import Pointer, view_camera

NO_GROUND = "No ground here: point below the horizon"
SNAP_HINT: Hint = ("EVENT_CTRL", "  Snap to Grid")
_RADIUS_PIXELS = 22
_LABEL_OFFSET_PIXELS = np.array([20, 20])

# The ring's segments, for a radius of 1 on the plane z = 0.
_RIM = drawing.path(np.pad(drawing.circle(), ((0, 0), (0, 1))), closed=True)
_CROSS = np.array([[(-0.4, 0, 0), (0.4, 0, 0)], [(0, -0.4, 0), (0, 0.4, 0)]])
_NORMAL = np.array([[(0, 0, 0), (0, 0, 1)]])
_SEGMENTS = np.concatenate([_RIM, _CROSS, _NORMAL])


def shown_surfaces(pointer: Pointer, ignoring: Sequence[Object] = ()) -> Surfaces:
    scene = snapshot()
    return Surfaces.shown_in(scene, pointer.space, ~scene.is_marker & ~scene.placed_by(ignoring))


def snapped(hit: Hit, ground: Ground, surfaces: Surfaces | None) -> Hit:
    """To the ground's own grid; on surfaces, to the surface over that crossing."""
    spacing = settings.scene().ground.grid
    crossing = ground.plane.snapped(np.array(hit.location), spacing)
    if surfaces is not None:
        # The ray starts one spacing up: high enough to follow a slope, and low enough to stay under a ceiling.
        up = ground.plane.normal
        if on_surface := surfaces.hit(crossing + up * spacing, -up):
            return on_surface
    return replace(hit, location=as_point(crossing))


@dataclass
class Ring:
    """It keeps numbers only, so that it can be drawn whatever has been deleted since."""

    region_address: int | None = None  # of the region that the mouse is in
    pixel: Array | None = None
    plane: Plane | None = None  # through the hit
    place: tuple[float, float] | None = None  # its latitude and longitude, on a map

    def aim(
        self, pointer: Pointer | None, snap: bool, use_surfaces: bool | None = None, ignoring: Sequence[Object] = ()
    ) -> Hit | None:
        """Picks, and shows the hit. A `use_surfaces` of None is the scene's setting."""
        if pointer is None:
            self.hide()
            return None
        if use_surfaces is None:
            use_surfaces = settings.scene().ground.use_surfaces
        ground = read_ground()
        surfaces = shown_surfaces(pointer, ignoring) if use_surfaces else None
        hit = pick(pointer.camera, pointer.pixel, ground, surfaces)
        if hit is not None and snap:
            hit = snapped(hit, ground, surfaces)
        self.show(pointer, hit)
        return hit

    def show(self, pointer: Pointer, hit: Hit | None) -> None:
        self.region_address = pointer.region.as_pointer()
        self.pixel = pointer.pixel
        self.plane = None if hit is None else Plane.through(np.array(hit.location), np.array(hit.normal))
        if hit is not None:
            self.place = place_at(find_map(hit.instancer or hit.object), np.array(hit.location))

    def hide(self) -> None:
        self.region_address = None
        self.plane = None

    @property
    def text(self) -> str:
        if self.plane is None:
            return NO_GROUND
        point = place_text(site.to_site(self.plane.origin))
        return point if self.place is None else f"{point}   {angles_text(*self.place)}"

    def draw(self, context: Context) -> None:
        """Projected here in float64, as the graphics card would make it jitter far from the origin."""
        region = region_of(context)
        camera = view_camera(region)
        scale = drawing.ui_scale()
        if self.plane is not None and camera.depth(self.plane.origin) > 0:
            radius = _RADIUS_PIXELS * scale / camera.density(self.plane.origin)
            drawing.outlined(camera.project(self.plane.world(_SEGMENTS * radius)), drawing.accent())
        if self.pixel is not None and self.region_address == region.as_pointer():
            drawing.label(self.text, self.pixel + _LABEL_OFFSET_PIXELS * scale)
