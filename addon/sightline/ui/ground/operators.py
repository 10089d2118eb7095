"""Operators that pick the ground, move things on it, and choose it."""

from typing import Any

import numpy as np
from bpy.props import EnumProperty, FloatVectorProperty, IntVectorProperty

from ... import api
from ...core.jobs import inputs
from ...core.jobs.errors import SightlineError
from ...core.rays.plane import Plane
from ...scene import settings
from ...scene.cameras import scene_camera
from ...scene.ground import read_ground, set_ground
from ...scene.picking import Hit
from ...scene.placing import Load, send, with_descendants
from ...scene.settings.per_scene import MOVES
from ..interaction import Interaction, Interactive, is_click
from ..operating import needs_object_mode
from ..viewport import main_view, pointer_at
from .interactions import Clicking, Picking, Sliding
from .ring import NO_GROUND


def _selection(context: Any) -> list[Any]:
    """The active object first, as it leads."""
    return sorted(context.selected_objects, key=lambda obj: obj != context.active_object)


class AtLocation(Interactive):
    """For scripts, the place is a location, or a pixel in the picture of the scene's camera."""

    location: FloatVectorProperty(name="Location", subtype="TRANSLATION", options={"SKIP_SAVE"})
    normal: FloatVectorProperty(name="Normal", default=(0, 0, 1), options={"SKIP_SAVE", "HIDDEN"})
    pixel: FloatVectorProperty(name="Pixel", size=2, options={"SKIP_SAVE", "HIDDEN"})

    def place(self) -> tuple[Any, Any]:
        if self.given("pixel"):
            hit = api.pick(scene_camera(), self.pixel[:], surfaces=settings.scene().ground.use_surfaces)
            if hit is None:
                raise SightlineError(NO_GROUND)
            return np.array(hit.location), np.array(hit.normal)
        normal = inputs.point(self.normal[:], "The normal") if self.given("normal") else read_ground().plane.normal
        if not normal.any():
            raise SightlineError("The normal has no length: give a direction")
        return inputs.point(self.location[:], "The location"), normal / np.linalg.norm(normal)

    def run_at(self, context: Any, hit: Hit) -> None:
        self.location, self.normal = hit.location, hit.normal
        self.run(context)


class SIGHTLINE_OT_pick_ground(AtLocation):
    """Click the ground to send the selection or the 3D cursor there, or drag to slide objects along it"""

    bl_idname = "sightline.pick_ground"
    bl_label = "Pick Ground"

    move: EnumProperty(name="Move", items=MOVES, options={"SKIP_SAVE"})

    def _moving(self, context: Any) -> list[Any] | None:
        """None for the 3D cursor."""
        move = self.move if self.given("move") else settings.scene().ground.move
        chosen = [obj for obj in _selection(context) if obj != read_ground().object]
        if move == "CURSOR" or (move == "AUTO" and (not chosen or context.mode != "OBJECT")):
            return None
        if reason := needs_object_mode(context):
            raise SightlineError(f"{reason} to move objects")
        return chosen

    def begin(self, context: Any, event: Any) -> Interaction:
        # The toolbar's tool starts this on a press; a menu or a button, on a release.
        is_pressed = is_click(event) and pointer_at(context.window, event.mouse_x, event.mouse_y)
        moving = [] if settings.scene().ground.copy else with_descendants(self._moving(context) or [])
        return Picking(
            lambda hit: self.run_at(context, hit), (event.mouse_x, event.mouse_y) if is_pressed else None, moving
        )

    def run(self, context: Any) -> None:
        (location, normal), moving, options = self.place(), self._moving(context), settings.scene().ground
        if moving is None:
            context.scene.cursor.location = location.tolist()
        else:
            send(moving, location, normal, options.rest_on, options.align, options.copy)


class SIGHTLINE_OT_slide_on_ground(Interactive):
    """Slide objects along the ground, holding the point under the mouse"""

    bl_idname = "sightline.slide_on_ground"
    bl_label = "Slide on Ground"
    bl_options = {"UNDO"}

    offset: FloatVectorProperty(
        name="Offset", description="Along the ground's own X and Y", size=2, options={"SKIP_SAVE"}
    )
    grab: IntVectorProperty(size=2, options={"SKIP_SAVE", "HIDDEN"})

    @classmethod
    def unmet(cls, context: Any) -> str | None:
        return needs_object_mode(context)

    def begin(self, context: Any, event: Any) -> Interaction:
        x, y = self.grab if self.given("grab") else (event.mouse_x, event.mouse_y)
        view = pointer_at(context.window, x, y) or main_view(context)
        assert view is not None
        return Sliding(context, view.moved_to(x, y), ends_on_release=self.given("grab"))

    def run(self, context: Any) -> None:
        offset = read_ground().plane.frame[:3, :2] @ inputs.pixel(self.offset[:], "The offset")
        Load(_selection(context), "ORIGIN").shift(offset)


class SIGHTLINE_OT_ground_from_face(AtLocation):
    """Click a face to make its plane the ground"""

    bl_idname = "sightline.ground_from_face"
    bl_label = "Set Ground from Face"

    def begin(self, context: Any, event: Any) -> Interaction:
        return Clicking("Face", 1, lambda hits: self.run_at(context, hits[0]), use_surfaces=True)

    def run(self, context: Any) -> None:
        set_ground(Plane.through(*self.place()))


class SIGHTLINE_OT_ground_from_points(Interactive):
    """Click three points to make their plane the ground. The first is its origin, and the second lies along its X"""

    bl_idname = "sightline.ground_from_points"
    bl_label = "Set Ground from Points"

    points: FloatVectorProperty(name="Points", size=9, options={"SKIP_SAVE", "HIDDEN"})

    def begin(self, context: Any, event: Any) -> Interaction:
        def done(hits: list[Hit]) -> None:
            self.points = [part for hit in hits for part in hit.location]
            self.run(context)

        return Clicking("Point", 3, done, use_surfaces=True)

    def run(self, context: Any) -> None:
        set_ground(Plane.of_points(inputs.numbers(self.points[:], (9,), "The points", "nine numbers").reshape(3, 3)))


CLASSES = (
    SIGHTLINE_OT_pick_ground,
    SIGHTLINE_OT_slide_on_ground,
    SIGHTLINE_OT_ground_from_face,
    SIGHTLINE_OT_ground_from_points,
)
