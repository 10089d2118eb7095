"""Operators that pick the ground, move things on it, and choose it."""

from collections.abc import Sequence
from typing import Literal

from bpy.types import Context, Event, Object

from ...api import placing
from ...core.jobs.errors import SightlineError
from ...scene import settings, site
from ...scene.ground import read_ground
from ...scene.picking import Hit
from ...scene.placing import RestOn, with_descendants
from ...scene.settings import properties as props
from ...scene.settings.exact import Exact, KeepsDigits
from ...scene.settings.per_scene import MOVES
from ..context import layout_of, window_of
from ..interaction import Interaction, Interactive, is_click
from ..operating import needs_object_mode
from ..sidebar import split_properties
from ..viewport import main_view, pointer_at
from .at_location import AtLocation, is_coarse
from .interactions import Clicking, Picking
from .sliding import Sliding, selection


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
            self.warn(placing.run_send_cursor(placing.SendCursorRequest(location=place.location)))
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
        self.warn(placing.run_send_objects(request))

    def draw(self, context: Context) -> None:
        layout = split_properties(layout_of(self))
        self.draw_place(layout)
        layout.prop(self, "move")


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
        return Sliding(context, view.moved_to(x, y), is_drag=is_drag, warn=self.warn)

    def run(self, context: Context) -> None:
        self.warn(placing.run_slide(placing.SlideRequest(objects=selection(context), offset=self.offset[:])))


class SIGHTLINE_OT_ground_from_face(AtLocation):
    """Click a face to make its plane the ground"""

    bl_idname = "sightline.ground_from_face"
    bl_label = "Set Ground from Face"

    def begin(self, context: Context, event: Event) -> Interaction:
        return Clicking("Face", lambda hits: self.run_at(context, hits[0]), use_surfaces=True)

    def run(self, context: Context) -> None:
        place = self.place()
        request = placing.GroundFromFaceRequest(location=place.location, normal=place.normal)
        self.warn(placing.run_ground_from_face(request))


class SIGHTLINE_OT_ground_from_points(Interactive, KeepsDigits):
    """Click three points to make their plane the ground. The first is its origin, and the second lies along its X"""

    bl_idname = "sightline.ground_from_points"
    bl_label = "Set Ground from Points"

    points: Sequence[float] = props.FloatVector(name="Points", size=9, options={"SKIP_SAVE", "HIDDEN"})
    digits: str = props.String(options={"SKIP_SAVE", "HIDDEN"})  # those of the last clicks must not be remembered
    exact_points = Exact("points")

    def begin(self, context: Context, event: Event) -> Interaction:
        def done(hits: list[Hit]) -> None:
            self.exact_points = site.to_site([hit.location for hit in hits]).ravel()
            self.run(context)

        return Clicking("Point", done, count=3, use_surfaces=True)

    def run(self, context: Context) -> None:
        points = self.exact_points.reshape(3, 3)
        if not self.digits and is_coarse(self.points):
            self.warn(["Blender has rounded the points to 7 digits: click them instead"])
        self.warn(placing.run_ground_from_points(placing.GroundFromPointsRequest(points=points)))


CLASSES = (
    SIGHTLINE_OT_pick_ground,
    SIGHTLINE_OT_slide_on_ground,
    SIGHTLINE_OT_ground_from_face,
    SIGHTLINE_OT_ground_from_points,
)
