"""The ring that shows where the mouse meets the ground."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.numerics.arrays import Array, as_point
from ...core.rays.plane import Plane
from ...scene import settings
from ...scene.ground import Ground, read_ground
from ...scene.picking import Hit, Surfaces, pick
from ...scene.surfaces.cache import snapshot
from .. import drawing
from ..units import place_text
from ..viewport import Pointer, view_camera

NO_GROUND = "No ground here: point below the horizon"
_RADIUS = 22


def shown_surfaces(pointer: Pointer, ignoring: Any = ()) -> Surfaces:
    surfaces = snapshot()
    return Surfaces.shown_in(surfaces, pointer.space, ~surfaces.is_marker & ~surfaces.placed_by(ignoring))


def snapped(hit: Hit, ground: Ground, surfaces: Surfaces | None) -> Hit:
    """To the ground's own grid; on surfaces, to the surface over that crossing."""
    spacing = settings.scene().ground.grid
    place = ground.plane.snapped(np.array(hit.location), spacing)
    above = surfaces and surfaces.hit(place + ground.plane.normal * spacing, -ground.plane.normal)
    return above or replace(hit, location=as_point(place))


@dataclass
class Ring:
    """It keeps numbers only, so that it can be drawn whatever has been deleted since."""

    region: int = 0
    pixel: Array | None = None
    plane: Plane | None = None

    def aim(
        self, pointer: Pointer | None, snap: bool, use_surfaces: bool | None = None, ignoring: Any = ()
    ) -> Hit | None:
        if pointer is None:
            self.region, self.plane = 0, None
            return None
        ground = read_ground()
        use_surfaces = settings.scene().ground.use_surfaces if use_surfaces is None else use_surfaces
        surfaces = shown_surfaces(pointer, ignoring) if use_surfaces else None
        hit = pick(pointer.camera, pointer.pixel, ground, surfaces)
        return self.show(pointer, snapped(hit, ground, surfaces) if hit and snap else hit)

    def show(self, pointer: Pointer, hit: Hit | None) -> Hit | None:
        self.region, self.pixel = pointer.region.as_pointer(), pointer.pixel
        self.plane = Plane.through(np.array(hit.location), np.array(hit.normal)) if hit else None
        return hit

    @property
    def text(self) -> str:
        return NO_GROUND if self.plane is None else place_text(self.plane.origin)

    def draw(self, context: Any) -> None:
        """Projected here in float64, as the graphics card would make it jitter far from the origin."""
        camera, scale = view_camera(context.region), drawing.ui_scale()
        if self.plane is not None and camera.depth(self.plane.origin) > 0:
            radius = _RADIUS * scale / camera.density(self.plane.origin)
            rim = drawing.path(np.pad(drawing.circle(), ((0, 0), (0, 1))), closed=True)
            spokes = np.array([[(-0.4, 0, 0), (0.4, 0, 0)], [(0, -0.4, 0), (0, 0.4, 0)], [(0, 0, 0), (0, 0, 1)]])
            drawing.outlined(camera.project(self.plane.world(np.concatenate([rim, spokes]) * radius)), drawing.accent())
        if self.pixel is not None and self.region == context.region.as_pointer():
            drawing.label(self.text, self.pixel + np.array([20, 20]) * scale)
