"""Clicking and dragging on the photo, under a magnifier."""

from collections.abc import Callable, Sequence

import numpy as np
from bpy.types import Context, Event
from gpu.types import GPUTexture

from ...core.calibration.marks.kind import MarkKind
from ...core.calibration.marks.lines import LINES
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array, length
from ...scene.images import as_displayed
from ...scene.objects import current_scene
from ...scene.photos.dragging import Drag
from ...scene.photos.marks import still_missing
from ...scene.photos.match import Match
from ...scene.photos.source import stored_photo
from .. import drawing
from ..context import area_of, region_of, view_of, window_of
from ..interaction import FINISHED, Hint, Interaction, OperatorCall, Outcome, is_click, is_release
from ..operating import CANCELLED, PASS_THROUGH
from ..viewport import Pointer, area_at, side_widths
from .frame import Frame, frame_in
from .overlay import mark_color

_PRECISION = 0.1  # of the mouse's speed, as in Blender's own tools
_LEAST_DRAG_PIXELS = 12  # less is a shaky click
_MAGNIFIER_PIXELS = 150
_MAGNIFIER_ZOOM = 4  # times the view's
_LEAST_ZOOM = 2  # screen pixels to one of the photo's
_FRAME_STEPS = {"LEFT_ARROW": -1, "RIGHT_ARROW": 1, "DOWN_ARROW": -10, "UP_ARROW": 10}
PRECISION_HINT: Hint = ("EVENT_SHIFT", "Precision")


class Crosshair:
    """A spot on the photo that follows the mouse, slowly while Shift is held."""

    def __init__(self, match: Match) -> None:
        self._match = match
        self._pointer: Pointer | None = None
        self._still: GPUTexture | None = None  # of footage, whose image has no one picture
        self._still_of: int | None = None
        self.offset: Array = np.zeros(2)  # from the mouse, in the view's pixels

    def track(self, event: Event, pointer: Pointer | None) -> Array | None:
        """As `follow`, but it returns to the mouse when Shift is let go."""
        if not event.shift:
            self.offset = np.zeros(2)
        return self.follow(pointer, is_precise=event.shift)

    def follow(self, pointer: Pointer | None, is_precise: bool) -> Array | None:
        """The photo's pixel under it."""
        frame = None if pointer is None else frame_in(pointer.region)
        if pointer is None or frame is None:
            self._pointer = None
            return None
        if self._match.is_footage and self._still_of != self._match.current_frame:
            self._still_of = self._match.current_frame
            self._still = _still_of(self._match)
        if is_precise and self._pointer is not None:
            self.offset = self.offset - (1 - _PRECISION) * (pointer.pixel - self._pointer.pixel)
        self._pointer = pointer
        return frame.to_photo(pointer.pixel + self.offset)

    def draw(self, context: Context) -> None:
        frame = frame_in(region_of(context))
        if frame is None or self._pointer is None or self._pointer.region != context.region:
            return
        spot = self._pointer.pixel + self.offset
        _draw_cross(spot, 10 * drawing.ui_scale())
        backdrop = self._match.record.backdrop
        if self._still is not None:
            _draw_magnifier(context, self._still, frame, spot, frame.to_photo(spot))
        elif backdrop is not None and backdrop.has_data and not self._match.is_footage:
            _draw_magnifier(context, drawing.texture_of(backdrop), frame, spot, frame.to_backdrop(spot))


def _still_of(match: Match) -> GPUTexture | None:
    try:
        photo = stored_photo(match)
        return drawing.new_texture(as_displayed(photo.pixels(), photo.check()))
    except SightlineError:  # it is missing, which whatever is clicked for will say
        return None


def _draw_magnifier(context: Context, picture: GPUTexture, frame: Frame, spot: Array, center: Array) -> None:
    """Above the spot and to its right, unless there is no room. `center` is the spot's pixel in the picture."""
    size = _MAGNIFIER_PIXELS * drawing.ui_scale()
    _, sidebar = side_widths(context, area_of(context))
    across = 1 if spot[0] + 1.3 * size < region_of(context).width - sidebar else -1
    down = -1 if spot[1] > 1.7 * size else 1
    middle = spot + np.array([across, down]) * 0.75 * size
    zoom = max(_MAGNIFIER_ZOOM * frame.scale, _LEAST_ZOOM * drawing.ui_scale())
    low = np.clip(center - size / 2 / zoom, 0, frame.size)
    high = np.clip(center + size / 2 / zoom, 0, frame.size)

    drawing.fill_box(middle - size / 2, middle + size / 2, (0, 0, 0, 1))
    drawing.picture(
        picture,
        low=middle + (low - center) * zoom,
        high=middle + (high - center) * zoom,
        source_low=low / frame.size,
        source_high=high / frame.size,
    )
    border = drawing.rectangle(middle - size / 2, middle + size / 2)
    drawing.outlined(drawing.path(border, closed=True), drawing.WHITE, width=1)
    _draw_cross(middle, size / 5)


def _draw_cross(center: Array, reach: float) -> None:
    arms = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
    drawing.outlined(center + arms[:, None] * np.array([[0.25 * reach], [reach]]), drawing.WHITE, width=1)


class Marking(Interaction):
    """Gathers one pixel for each prompt. If they are refused, the last can be clicked again."""

    hints: tuple[Hint, ...] = (
        ("MOUSE_LMB", "Place"),
        PRECISION_HINT,
        ("BACK", "Backspace: Undo Click"),
        ("MOUSE_MMB", "Pan and Zoom"),
    )

    def __init__(
        self, match: Match, prompts: Sequence[str], color: drawing.Color, done: Callable[[Array], None]
    ) -> None:
        self._match = match
        self._crosshair = Crosshair(match)
        self._prompts = prompts
        self._color = color
        self._done = done
        self._clicks: list[Array] = []
        self._hovered: Array | None = None
        self._refusal = ""
        self._pressed_at: Array | None = None
        self.header = prompts[0]
        if match.is_footage:
            self.hints = (*self.hints, ("ARROW_LEFTRIGHT", "Arrow Keys: Frame"))

    def handle(self, context: Context, event: Event, pointer: Pointer | None) -> Outcome | None:
        if self._steps_frame(event):
            return None
        self._hovered = self._crosshair.track(event, pointer)
        if pointer is None and not self._clicks and event.type in ("MOUSEMOVE", "LEFTMOUSE"):
            return self._outside(context, event)
        if event.type == "BACK_SPACE" and event.value == "PRESS" and self._clicks:
            self._clicks.pop()
        elif self._hovered is not None and (self._ends_drag(event) or is_click(event)):
            self._clicks.append(self._hovered)
            self._refusal = ""
        if len(self._clicks) == len(self._prompts):
            try:
                self._done(np.array(self._clicks))
                return FINISHED
            except SightlineError as error:
                self._refusal = str(error)
                self._clicks.pop()
        if pointer is not None and view_of(pointer.region).view_perspective != "CAMERA":
            self.header = "Look through the camera again (Numpad 0)"
        else:
            self.header = self._refusal or self._prompts[len(self._clicks)]
        return None

    def _outside(self, context: Context, event: Event) -> Outcome:
        """Until the first click, footage can be scrubbed, and any other button ends this and does its own work."""
        area = area_at(window_of(context), event.mouse_x, event.mouse_y)
        is_scrubbing = self._match.is_footage and area is not None and area.ui_type == "TIMELINE"
        return CANCELLED | PASS_THROUGH if is_click(event) and not is_scrubbing else PASS_THROUGH

    def _steps_frame(self, event: Event) -> bool:
        """Footage can be stepped through until the first click."""
        if event.value != "PRESS" or event.type not in _FRAME_STEPS or self._clicks or not self._match.is_footage:
            return False
        frame = self._match.current_frame + _FRAME_STEPS[event.type]
        current_scene().frame_set(min(max(frame, 1), self._match.record.footage.count))
        return True

    def _ends_drag(self, event: Event) -> bool:
        """What has two ends can be drawn in one stroke."""
        mouse = np.array([event.mouse_x, event.mouse_y])
        if is_click(event):
            self._pressed_at = mouse
        if not is_release(event) or self._pressed_at is None or (len(self._clicks), len(self._prompts)) != (1, 2):
            return False
        return bool(length(mouse - self._pressed_at) > _LEAST_DRAG_PIXELS * drawing.ui_scale())

    def draw_on_top(self, context: Context) -> None:
        frame = frame_in(region_of(context))
        if frame is not None and self._clicks:
            path = self._clicks if self._hovered is None else [*self._clicks, self._hovered]
            drawing.outlined(drawing.path(frame.to_view(np.array(path))), self._color)
            for place in frame.to_view(np.array(self._clicks)):
                drawing.handle(place, self._color)
        self._crosshair.draw(context)


class DrawingLines(Marking):
    """Each line starts the tool again, so that it is an undo step of its own."""

    hints = (("MOUSE_LMB_DRAG", "Draw"), ("EVENT_X", ""), ("EVENT_Y", ""), ("EVENT_Z", "Axis"), *Marking.hints[1:])

    def __init__(self, match: Match, kind: MarkKind, done: Callable[[MarkKind, Array], None]) -> None:
        super().__init__(match, kind.prompts, mark_color(kind), lambda clicks: done(self._kind, clicks))
        self._kind = kind

    def handle(self, context: Context, event: Event, pointer: Pointer | None) -> Outcome | None:
        if event.value == "PRESS" and not event.ctrl and event.type.lower() in LINES:
            self._kind = LINES[event.type.lower()]
            self._prompts = self._kind.prompts
            self._color = mark_color(self._kind)
        outcome = super().handle(context, event, pointer)
        if outcome == FINISHED:
            self.successor = OperatorCall("add_mark", {"kind": self._kind.identifier})
        return outcome


class Dragging(Interaction):
    hints = (PRECISION_HINT,)
    cursor = "NONE"

    def __init__(self, match: Match, drag: Drag, pointer: Pointer, place: Array) -> None:
        """`place` is the handle's in the view, which keeps its offset from the mouse."""
        self._match = match
        self._drag = drag
        self._pointer = pointer
        self._crosshair = Crosshair(match)
        self._crosshair.offset = place - pointer.pixel
        self._crosshair.follow(pointer, is_precise=False)
        self._moved_to: Array | None = None

    def handle(self, context: Context, event: Event, pointer: Pointer | None) -> Outcome | None:
        if event.type == "MOUSEMOVE":
            moved = self._pointer.moved_to(event.mouse_x, event.mouse_y)
            pixel = self._crosshair.follow(moved, is_precise=event.shift)
            if pixel is not None:
                self._moved_to = pixel
                self._drag.move(pixel)
                self.header = f"X {pixel[0]:.2f}   Y {pixel[1]:.2f}      {self._fit_text()}"
        if not is_release(event):
            return None
        if self._moved_to is not None:
            self._drag.drop(self._moved_to)
        return FINISHED

    def _fit_text(self) -> str:
        record = self._match.record
        if record.group.key or self._match.is_footage:  # which are not solved during a drag
            return ""
        if record.problem or not record.is_solved:
            return still_missing(self._match) or record.problem
        return f"Focal length {self._match.camera.lens.focal[0]:.0f} px    Error {record.rms:.2f} px"

    def cancel(self) -> None:
        self._drag.restore()

    def draw_on_top(self, context: Context) -> None:
        self._crosshair.draw(context)
