"""Operators that mark a photo, and solve its camera from the marks."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Context, Event, OperatorProperties

from ...api import marking
from ...core.calibration.marks import MARK_KINDS
from ...core.calibration.marks.corners import CORNER
from ...core.calibration.marks.kind import MarkKind
from ...core.calibration.marks.origin import ORIGIN
from ...core.calibration.marks.points import POINT
from ...core.jobs import inputs
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array, Vector
from ...scene.footage import corrections
from ...scene.photos.dragging import handle_pixels
from ...scene.photos.marks import is_complete, lacks_floor, marks_of_kind
from ...scene.photos.match import Match
from ...scene.settings import properties as props
from ...scene.settings.photo import BOARD_PLANES
from ...scene.settings.photo_marks import MARK_KIND_ITEMS
from ..context import layout_of, window_manager, window_of
from ..handles import nearest_handle
from ..interaction import Interaction, Interactive, invoke_next
from ..operating import Outcome
from ..sidebar import split_properties
from ..viewport import pointer_at
from .frame import frame_in, look_through
from .interactions import Dragging, DrawingLines, Marking
from .on_photo import OnPhoto, chosen_id, chosen_mark, needs_chosen_point
from .overlay import mark_color
from .pointing import ClickingPoints

_WALL_PROMPTS = (
    "Click corner A, a lower corner of a rectangle on a wall",
    "Click corner B, its other lower corner",
    "Click corner C, above B",
    "Click corner D, above A",
)


class SIGHTLINE_OT_add_mark(OnPhoto, Interactive):
    """Click on the photo to mark what is known in it"""

    bl_idname = "sightline.add_mark"
    bl_label = "Mark Photo"
    bl_options = {"UNDO"}

    kind: str = props.Enum(name="Kind", items=MARK_KIND_ITEMS)
    pixels: Sequence[float] = props.FloatVector(
        name="Pixels", description="x and y of each click", size=8, options={"SKIP_SAVE"}
    )
    board: str = props.Enum(
        name="Board On", description="For corners; by default as before", items=BOARD_PLANES, options={"SKIP_SAVE"}
    )

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        return MARK_KINDS[properties.kind].description

    def begin(self, context: Context, event: Event) -> Interaction:
        kind = MARK_KINDS[self.kind]

        def done(clicks: Array) -> None:
            if (old := _typed_mark(self.match, kind)) is not None:  # it stays until the new length is confirmed
                self.match.record.active_mark = old
                invoke_next(context, "set_length", pixels=clicks.ravel().tolist())
                return
            self._add(kind, clicks, waits=kind is POINT)
            if name := _asked_next(self.match, kind):
                invoke_next(context, name)

        corrections.check_takes(self.match, kind)
        look_through(context, refit=False)
        if kind.axis is not None:
            return DrawingLines(self.match, kind, self._add)
        is_on_wall = (self.board if self.given("board") else self.match.record.board_on) == "WALL"
        prompts = kind.prompts
        if is_on_wall and kind is CORNER:
            prompts = _WALL_PROMPTS
        elif kind is ORIGIN and self.match.wall is not None:
            prompts = ("Click where the board's wall meets the floor",)
        return Marking(self.match, prompts, mark_color(kind), done)

    def run(self, context: Context) -> None:
        kind = MARK_KINDS[self.kind]
        self._add(kind, np.reshape(self.pixels[:], (-1, 2))[: len(kind.prompts)])

    def _add(self, kind: MarkKind, clicks: Array, waits: bool = False) -> None:
        board_on = self.board.lower() if self.given("board") else None
        marking.run_add_mark(
            marking.AddMarkRequest(camera=self.match, kind=kind, clicks=clicks, board_on=board_on, waits=waits)
        )


def _typed_mark(match: Match, kind: MarkKind) -> int | None:
    """The index of the length or height that a new one of this kind replaces."""
    if kind.typed != "length" or not kind.is_single:
        return None
    listed = enumerate(match.record.marks)
    return next((index for index, mark in listed if mark.kind == kind.identifier and is_complete(mark)), None)


def _asked_next(match: Match, kind: MarkKind) -> str | None:
    """The operator that gets what a new mark still lacks."""
    if kind is CORNER and match.is_footage and (match.record.is_solved or match.record.width or match.record.length):
        return "track_again"
    if kind is CORNER:
        return None if match.record.width or match.record.length else "set_board_size"
    if kind.typed == "length":
        return "set_length"
    mark = chosen_mark(match)
    return "pick_vertex" if mark is not None and mark.needs_place else None


class SIGHTLINE_OT_set_board_size(OnPhoto):
    """Give the board's true size"""

    bl_idname = "sightline.set_board_size"
    bl_label = "Set Board Size"

    width: float = props.Float(
        name="Width AB", description="From corner A to corner B, or 0 if unknown", min=0, unit="LENGTH", precision=4
    )
    length: float = props.Float(
        name="Length BC", description="From corner B to corner C, or 0 if unknown", min=0, unit="LENGTH", precision=4
    )
    snap: bool = props.Bool(name="Snap to Edges", description="Trace the board's sides in the photo")

    @classmethod
    def unmet_by(cls, context: Context, match: Match) -> str | None:
        return None if marks_of_kind(match, CORNER) else "Mark the board's corners first"

    def invoke(self, context: Context, event: Event) -> Outcome:
        record = self.match.record
        self.width = record.width
        self.length = record.length
        self.snap = record.use_snap
        return window_manager().invoke_props_dialog(self, confirm_text="Track" if self.match.is_footage else "Solve")

    def draw(self, context: Context) -> None:
        layout = split_properties(layout_of(self))
        for name in ("width", "length") if self.match.is_footage else ("width", "length", "snap"):
            layout.prop(self, name)

    def run(self, context: Context) -> None:
        match = self.match
        size = (self.width or None, self.length or None)
        marking.run_board_size(marking.BoardSizeRequest(camera=match, size=size, snap=self.snap))
        is_by_user = self.options.is_invoke and not self.options.is_repeat
        if is_by_user and match.is_footage:
            invoke_next(context, "track_again")
            return
        self.warn_of_solve()
        if is_by_user and lacks_floor(match):
            invoke_next(context, "add_mark", kind=ORIGIN.identifier)


class SIGHTLINE_OT_click_point(OnPhoto, Interactive):
    """Click where the photo shows the known point that is chosen in the list, and then those after it"""

    bl_idname = "sightline.click_point"
    bl_label = "Click in Photo"
    bl_options = {"UNDO"}

    pixel: Sequence[float] = props.FloatVector(name="Pixel", size=2, options={"SKIP_SAVE"})

    @classmethod
    def unmet_by(cls, context: Context, match: Match) -> str | None:
        return needs_chosen_point(match)

    def begin(self, context: Context, event: Event) -> Interaction:
        look_through(context, refit=False)
        return ClickingPoints(self.match, self._put)

    def run(self, context: Context) -> None:
        self._put(self.pixel[:])

    def _put(self, pixel: Vector) -> None:
        match = self.match
        marking.run_click_point(marking.ClickPointRequest(camera=match, mark_id=chosen_id(match), pixel=pixel))


class SIGHTLINE_OT_remove_mark(OnPhoto):
    """Delete the chosen mark. A board's corners go together"""

    bl_idname = "sightline.remove_mark"
    bl_label = "Delete Mark"

    @classmethod
    def unmet_by(cls, context: Context, match: Match) -> str | None:
        return None if match.record.marks else "The photo has no marks"

    def run(self, context: Context) -> None:
        match = self.match
        marking.run_remove_mark(marking.RemoveMarkRequest(camera=match, mark_id=chosen_id(match)))


class SIGHTLINE_OT_drag_mark(OnPhoto, Interactive):
    """Drag to move this handle. Hold Shift for precision"""

    bl_idname = "sightline.drag_mark"
    bl_label = "Move Mark"
    bl_options = {"UNDO", "INTERNAL"}

    index: int = props.Int(name="Handle", min=0, options={"SKIP_SAVE"})
    pixel: Sequence[float] = props.FloatVector(name="Pixel", size=2, options={"SKIP_SAVE"})

    def begin(self, context: Context, event: Event) -> Interaction:
        pointer = pointer_at(window_of(context), event.mouse_x, event.mouse_y)
        frame = None if pointer is None else frame_in(pointer.region)
        if pointer is None or frame is None:
            raise SightlineError("Look through the photo's camera to drag its marks")
        places = frame.to_view(handle_pixels(self.match))
        index = nearest_handle(places, pointer.pixel)
        drag = marking.start_drag(marking.DragRequest(camera=self.match, index=index))
        return Dragging(self.match, drag, pointer, places[index])

    def run(self, context: Context) -> None:
        pixel = inputs.pixel(self.pixel[:])
        marking.start_drag(marking.DragRequest(camera=self.match, index=self.index)).drop(pixel)


class SIGHTLINE_OT_solve_again(OnPhoto):
    """Solve the camera from its marks, where the match now stands"""

    bl_idname = "sightline.solve_again"
    bl_label = "Solve Again"

    @classmethod
    def unmet_by(cls, context: Context, match: Match) -> str | None:
        return "Footage is solved by tracking it: use Track Again" if match.is_footage else None

    def run(self, context: Context) -> None:
        self.warn(marking.run_solve_again(marking.SolveAgainRequest(camera=self.match)))


class SIGHTLINE_OT_move_match_back(OnPhoto):
    """Put the camera, with its board and ground, back where the marks' own coordinates say"""

    bl_idname = "sightline.move_match_back"
    bl_label = "Move Match Back"
    needs_solve = True

    def run(self, context: Context) -> None:
        marking.run_move_back(marking.MoveBackRequest(camera=self.match))


CLASSES = (
    SIGHTLINE_OT_add_mark,
    SIGHTLINE_OT_set_board_size,
    SIGHTLINE_OT_click_point,
    SIGHTLINE_OT_remove_mark,
    SIGHTLINE_OT_drag_mark,
    SIGHTLINE_OT_solve_again,
    SIGHTLINE_OT_move_match_back,
)
