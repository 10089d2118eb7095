"""Operators that take a place: from a click, from the redo panel or from a script."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from bpy.types import Context, UILayout

from ...api.picking import PickRequest, run_pick
from ...core.jobs.errors import SightlineError
from ...scene import settings, site
from ...scene.cameras import scene_camera
from ...scene.objects import meters_per_unit
from ...scene.picking import Hit
from ...scene.settings import properties as props
from ...scene.settings.coordinates import typed_number
from ..context import layout_of
from ..interaction import Interactive
from ..sidebar import split_properties
from .ring import NO_GROUND

_COARSEST_METERS = 0.001
_DESCRIPTION = "The location as text, which keeps all the digits of a site coordinate"


class Place(NamedTuple):
    location: Sequence[float]  # in site coordinates
    normal: Sequence[float] | None  # of what was picked; None for the ground's


def is_coarse(coordinates: Sequence[float]) -> bool:
    """Whether a float property, which is float32, holds them to no better than a millimeter."""
    farthest = np.float32(max(map(abs, coordinates), default=0))
    return bool(np.spacing(farthest) * meters_per_unit() > _COARSEST_METERS)


class AtLocation(Interactive):
    """For scripts, the place is a location in site coordinates, or a pixel in the picture of the scene's camera."""

    location: Sequence[float] = props.FloatVector(name="Location", subtype="TRANSLATION", options={"SKIP_SAVE"})
    x: str = props.String(name="Location X", description=_DESCRIPTION, options={"SKIP_SAVE"})
    y: str = props.String(name="Y", description=_DESCRIPTION, options={"SKIP_SAVE"})
    z: str = props.String(name="Z", description=_DESCRIPTION, options={"SKIP_SAVE"})
    normal: Sequence[float] = props.FloatVector(name="Normal", default=(0, 0, 1), options={"SKIP_SAVE", "HIDDEN"})
    pixel: Sequence[float] = props.FloatVector(name="Pixel", size=2, options={"SKIP_SAVE", "HIDDEN"})

    def place(self) -> Place:
        if not self.given("pixel"):
            return Place(self._location(), self.normal[:] if self.given("normal") else None)
        use_surfaces = settings.scene().ground.use_surfaces
        hit = run_pick(PickRequest(camera=scene_camera(), pixel=self.pixel[:], surfaces=use_surfaces))
        if hit is None:
            raise SightlineError(NO_GROUND)
        self.warn(hit.warnings)
        return Place(hit.location, hit.normal)

    def _location(self) -> list[float]:
        """An axis that is given as text takes the place of the number."""
        axes = list(zip((self.x, self.y, self.z), self.location))
        if is_coarse([number for text, number in axes if not text]):
            self.warn(["Blender has rounded the location to 7 digits: give x, y and z as text"])
        return [typed_number(text) if text else number for text, number in axes]

    def run_at(self, context: Context, hit: Hit) -> None:
        """A click, in the world, goes through the properties, so that the redo panel can run it again."""
        place = site.to_site(hit.location).tolist()
        self.location = place
        if is_coarse(place):
            self.x, self.y, self.z = (f"{coordinate:z.6f}" for coordinate in place)
        self.normal = hit.normal
        self.run(context)

    def draw_place(self, layout: UILayout) -> None:
        column = layout.column(align=True)
        for name in ("x", "y", "z") if self.x or self.y or self.z else ("location",):
            column.prop(self, name)

    def draw(self, context: Context) -> None:
        self.draw_place(split_properties(layout_of(self)))
