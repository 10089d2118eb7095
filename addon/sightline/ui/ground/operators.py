"""Operators that pick the ground, move things on it, and choose it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from bpy.types import Context, Event, Object

from ...api import placing
from ...api.picking import PickRequest, run_pick
from ...core.jobs.errors import SightlineError
from ...scene import settings
from ...scene.cameras import scene_camera
from ...scene.ground import read_ground
from ...scene.picking import Hit
from ...scene.placing import RestOn, with_descendants
from ...scene.settings import properties as props
from ...scene.settings.per_scene import MOVES
from ..context import window_of
from ..interaction import Interaction, Interactive, is_click
from ..operating import needs_object_mode
from ..viewport import main_view, pointer_at
from .interactions import Clicking, Picking
from .ring import NO_GROUND
from .sliding import Sliding, selection


class Place(NamedTuple):
    location: Sequence[float]
    normal: Sequence[float] | None  # None for the ground's


class AtLocation(Interactive):
    """For scripts, the place is a location, or a pixel in the picture of the scene's camera."""

    location: Sequence[float] = props.FloatVector(name="Location", subtype="TRANSLATION", options={"SKIP_SAVE"})
    normal: Sequence[float] = props.FloatVector(name="Normal", default=(0, 0, 1), options={"SKIP_SAVE", "HIDDEN"})
    pixel: Sequence[float] = props.FloatVector(name="Pixel", size=2, options={"SKIP_SAVE", "HIDDEN"})

    def place(self) -> Place:
        if not self.given("pixel"):
            return Place(self.location[:], self.normal[:] if self.given("normal") else None)
        use_surfaces = settings.scene().ground.use_surfaces
        hit = run_pick(PickRequest(camera=scene_camera(), pixel=self.pixel[:], surfaces=use_surfaces))
        if hit is None:
            raise SightlineError(NO_GROUND)
        return Place(hit.location, hit.normal)

    def run_at(self, context: Context, hit: Hit) -> None:
        """A click goes through the properties, so that the redo panel can run it again."""
        self.location = hit.location
        self.normal = hit.normal
        self.run(context)


class SIGHTLINE_OT_pick_ground(AtLocation):
    """Click the ground to send the selection or the 3D cursor there, or drag to slide objects along it"""

    bl_idname = "sightline.pick_ground"
    bl_label = "Pick Ground"

    move: Literal["AUTO", "CURSOR", "SELECTION"] = props.Enum(name="Move", items=MOVES, options={"SKIP_SAVE"})

    def _objects_to_send(self, context: Context) -> list[Object] | None:
        """None for the 3D cursor."""
        move = self.move if self.given("move") else settings.scene().ground.move
        if move == "CURSOR":
            return None
        objects = [obj for obj in selection(context) if obj != read_ground().object]
        wrong_mode = needs_object_mode(context)
        if move == "AUTO" and (wrong_mode or not objects):
            return None
        if wrong_mode:
            raise SightlineError(f"{wrong_mode} to move objects")
        return objects

    def begin(self, context: Context, event: Event) -> Interaction:
        mouse = (event.mouse_x, event.mouse_y)
        # The toolbar's tool starts this on a press; a menu or a button, on a release.
        is_pressed = is_click(event) and pointer_at(window_of(context), *mouse) is not None
        # Objects must not land on themselves, but their copies may.
        moving = None if settings.scene().ground.copy else self._objects_to_send(context)
        return Picking(
            lambda hit: self.run_at(context, hit),
            pressed_at=mouse if is_pressed else None,
            ignoring=with_descendants(moving or []),
        )

    def run(self, context: Context) -> None:
        place = self.place()
        objects = self._objects_to_send(context)
        if objects is None:
            placing.run_send_cursor(placing.SendCursorRequest(location=place.location))
            return
        options = settings.scene().ground
        request = placing.SendObjectsRequest(
            objects=objects,
            location=place.location,
            normal=place.normal,
            rest_on=RestOn[options.rest_on],
            align=options.align,
            as_copies=options.copy,
        )
        placing.run_send_objects(request)


class SIGHTLINE_OT_slide_on_ground(Interactive):
    """Slide objects along the ground, holding the point under the mouse"""

    bl_idname = "sightline.slide_on_ground"
    bl_label = "Slide on Ground"
    bl_options = {"UNDO"}

    offset: Sequence[float] = props.FloatVector(
        name="Offset", description="Along the ground's own X and Y", size=2, options={"SKIP_SAVE"}
    )
    grab: Sequence[int] = props.IntVector(size=2, options={"SKIP_SAVE", "HIDDEN"})  # where in the window a drag began

    @classmethod
    def unmet(cls, context: Context) -> str | None:
        return needs_object_mode(context)

    def begin(self, context: Context, event: Event) -> Interaction:
        is_drag = self.given("grab")
        x, y = self.grab if is_drag else (event.mouse_x, event.mouse_y)
        view = pointer_at(window_of(context), x, y) or main_view(context)
        assert view is not None
        return Sliding(context, view.moved_to(x, y), is_drag=is_drag)

    def run(self, context: Context) -> None:
        placing.run_slide(placing.SlideRequest(objects=selection(context), offset=self.offset[:]))


class SIGHTLINE_OT_ground_from_face(AtLocation):
    """Click a face to make its plane the ground"""

    bl_idname = "sightline.ground_from_face"
    bl_label = "Set Ground from Face"

    def begin(self, context: Context, event: Event) -> Interaction:
        return Clicking("Face", lambda hits: self.run_at(context, hits[0]), use_surfaces=True)

    def run(self, context: Context) -> None:
        place = self.place()
        placing.run_ground_from_face(placing.GroundFromFaceRequest(location=place.location, normal=place.normal))


class SIGHTLINE_OT_ground_from_points(Interactive):
    """Click three points to make their plane the ground. The first is its origin, and the second lies along its X"""

    bl_idname = "sightline.ground_from_points"
    bl_label = "Set Ground from Points"

    points: Sequence[float] = props.FloatVector(name="Points", size=9, options={"SKIP_SAVE", "HIDDEN"})

    def begin(self, context: Context, event: Event) -> Interaction:
        def done(hits: list[Hit]) -> None:
            self.points = [coordinate for hit in hits for coordinate in hit.location]
            self.run(context)

        return Clicking("Point", done, count=3, use_surfaces=True)

    def run(self, context: Context) -> None:
        points = np.reshape(self.points[:], (3, 3)).tolist()
        placing.run_ground_from_points(placing.GroundFromPointsRequest(points=points))


CLASSES = (
    SIGHTLINE_OT_pick_ground,
    SIGHTLINE_OT_slide_on_ground,
    SIGHTLINE_OT_ground_from_face,
    SIGHTLINE_OT_ground_from_points,
)
