"""Operators that tie a match to the world: its lengths, its axes, and the places of its points."""

from collections.abc import Callable, Sequence

import numpy as np
from bpy.types import Context, Event, OperatorProperties

from ...api import references
from ...core.calibration.marks import MARK_KINDS
from ...core.calibration.marks.heights import HEIGHT
from ...core.numerics.arrays import Array, length
from ...scene import site
from ...scene.objects import as_array, current_scene
from ...scene.photos.marks import typed_value
from ...scene.photos.match import Match
from ...scene.settings import properties as props
from ...scene.vertices import ShownVertices, Vertex
from .. import drawing
from ..context import layout_of, region_of, window_manager
from ..interaction import FINISHED, Interaction, Interactive, Outcome, is_click
from ..units import place_text
from ..viewport import Pointer, main_view, view_camera
from .frame import look_through
from .on_photo import OnPhoto, chosen_id, chosen_mark, needs_chosen_point

_REACH_PIXELS = 16
_MENDS = (
    ("SWAP_SIDES", "Swap Width and Length", "Exchange the board's two sides"),
    ("SWAP_X_AND_Y", "Swap X and Y of Points", "Exchange the first two coordinates of every known point"),
    ("DELETE_OUTLIERS", "Delete Marks Left Out", "Delete the marks that disagree with the others"),
    ("MAKE_HEIGHT", "Make It a Height", "Take the known length as the height of something upright"),
)
MEND_LABELS = {identifier: label for identifier, label, _ in _MENDS}


class SIGHTLINE_OT_set_length(OnPhoto):
    """Give the true length of the chosen known length or height"""

    bl_idname = "sightline.set_length"
    bl_label = "Set Length or Height"

    length: float = props.Float(name="Length", min=0, unit="LENGTH", precision=4)
    pixels: Sequence[float] = props.FloatVector(
        name="Pixels", description="x and y of both ends, to move them", size=4, options={"HIDDEN", "SKIP_SAVE"}
    )

    @classmethod
    def unmet_by(cls, context: Context, match: Match) -> str | None:
        mark = chosen_mark(match)
        has_length = mark is not None and typed_value(mark) == "length"
        return None if has_length else "Choose a known length or height under Marks"

    def invoke(self, context: Context, event: Event) -> Outcome:
        mark = chosen_mark(self.match)
        assert mark is not None
        self.length = mark.length
        return window_manager().invoke_props_dialog(self, title=MARK_KINDS[mark.kind].label, confirm_text="Solve")

    def draw(self, context: Context) -> None:
        layout = layout_of(self)  # a split one would not pass `activate_init` on
        layout.activate_init = True
        mark = chosen_mark(self.match)
        layout.prop(self, "length", text="Height" if mark is not None and mark.kind == HEIGHT.identifier else "Length")

    def run(self, context: Context) -> None:
        match = self.match
        pixels = np.reshape(self.pixels[:], (2, 2)) if self.given("pixels") else None
        request = references.LengthRequest(camera=match, mark_id=chosen_id(match), length=self.length, pixels=pixels)
        references.run_set_length(request)
        self.warn_of_solve()


def _cursor() -> Vertex:
    return Vertex(as_array(current_scene().cursor.location), "3D Cursor")


class _PickingVertex(Interaction):
    hints = (("MOUSE_LMB", "Pair"), ("EVENT_C", "3D Cursor"), ("MOUSE_MMB", "Orbit"))

    def __init__(self, name: str, vertices: ShownVertices, done: Callable[[Array], None]) -> None:
        self._prompt = f"Click the vertex that {name} shows, or the 3D cursor. Esc to type its location"
        self._vertices = vertices
        self._done = done
        self._hovered: Vertex | None = None
        self.header = self._prompt

    def handle(self, context: Context, event: Event, pointer: Pointer | None) -> Outcome | None:
        is_cursor_key = event.type == "C" and event.value == "PRESS"
        self._hovered = _cursor() if is_cursor_key else self._under(pointer)
        if self._hovered is None:
            self.header = self._prompt
            return None
        location = site.to_site(self._hovered.location)
        self.header = f"{self._hovered.owner}:   {place_text(location)}"
        if not (is_cursor_key or is_click(event)):
            return None
        self._done(location)
        return FINISHED

    def _under(self, pointer: Pointer | None) -> Vertex | None:
        if pointer is None:
            return None
        camera = pointer.camera
        reach = _REACH_PIXELS * drawing.ui_scale()
        to_cursor = float(length(camera.project(_cursor().location) - pointer.pixel))
        if to_cursor <= reach:
            return self._vertices.nearest(camera, pointer.pixel, to_cursor) or _cursor()
        return self._vertices.nearest(camera, pointer.pixel, reach)

    def draw_on_top(self, context: Context) -> None:
        if self._hovered is not None:
            drawing.handle(view_camera(region_of(context)).project(self._hovered.location), drawing.accent(), radius=8)


class SIGHTLINE_OT_pick_vertex(OnPhoto, Interactive):
    """Click the vertex of your model that the chosen known point shows"""

    bl_idname = "sightline.pick_vertex"
    bl_label = "Pick Vertex"
    bl_options = {"UNDO"}

    location: Sequence[float] = props.FloatVector(name="Location", options={"SKIP_SAVE"})

    @classmethod
    def unmet_by(cls, context: Context, match: Match) -> str | None:
        return needs_chosen_point(match)

    def begin(self, context: Context, event: Event) -> Interaction:
        def done(location: Array) -> None:
            _place(self.match, location)
            look_through(context, refit=False)

        view = main_view(context)
        assert view is not None
        name = self.match.mark_names[self.match.record.active_mark]
        return _PickingVertex(name, ShownVertices(view.space), done)

    def run(self, context: Context) -> None:
        _place(self.match, np.array(self.location[:]))


class SIGHTLINE_OT_point_at_cursor(OnPhoto):
    """Give the chosen known point the 3D cursor's location"""

    bl_idname = "sightline.point_at_cursor"
    bl_label = "Pair with 3D Cursor"

    @classmethod
    def unmet_by(cls, context: Context, match: Match) -> str | None:
        return needs_chosen_point(match)

    def run(self, context: Context) -> None:
        _place(self.match, site.to_site(_cursor().location))


def _place(match: Match, location: Array) -> None:
    references.run_place_point(references.PlacePointRequest(camera=match, mark_id=chosen_id(match), location=location))


class SIGHTLINE_OT_turn_axes(OnPhoto):
    """Turn the match's axes about its origin, by quarter turns"""

    bl_idname = "sightline.turn_axes"
    bl_label = "Turn Axes"
    needs_solve = True

    about: str = props.Enum(
        name="About", items=[(axis, axis, "") for axis in "XYZ"], default="Z", options={"SKIP_SAVE"}
    )
    quarters: int = props.Int(
        name="Quarter Turns", description="Counterclockwise", default=1, min=-3, max=3, options={"SKIP_SAVE"}
    )

    def run(self, context: Context) -> None:
        request = references.TurnAxesRequest(camera=self.match, about=self.about.lower(), quarters=self.quarters)
        references.run_turn_axes(request)


class SIGHTLINE_OT_mend(OnPhoto):
    """Do what a warning asks for"""

    bl_idname = "sightline.mend"
    bl_label = "Mend Marks"
    bl_options = {"UNDO"}

    mend: str = props.Enum(name="Mend", items=_MENDS)

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        return next(description for identifier, _, description in _MENDS if identifier == properties.mend)

    def run(self, context: Context) -> None:
        references.run_mend(references.MendRequest(camera=self.match, mend=self.mend.lower()))


CLASSES = (
    SIGHTLINE_OT_set_length,
    SIGHTLINE_OT_pick_vertex,
    SIGHTLINE_OT_point_at_cursor,
    SIGHTLINE_OT_turn_axes,
    SIGHTLINE_OT_mend,
)
