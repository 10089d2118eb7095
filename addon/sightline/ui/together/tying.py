"""Clicking one spot in one photo after another."""

from collections.abc import Callable, Mapping, Sequence

from bpy.types import Context, Event

from ...api.matching import UsePhotoRequest, run_use_photo
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array
from ...scene.photos.match import Match
from .. import drawing
from ..context import region_of
from ..interaction import FINISHED, Interaction, OperatorCall, Outcome, is_click
from ..photo.frame import frame_in, look_through
from ..photo.interactions import PRECISION_HINT, Crosshair
from ..viewport import Pointer
from .overlay import TIE_COLOR, draw_epipolar_lines


class Tying(Interaction):
    """Each click turns to the next photo. It ends when all have been offered, back in the one that it began in."""

    hints = (
        ("MOUSE_LMB", "Place"),
        ("EVENT_TAB", "  Next Photo"),
        ("EVENT_RETURN", "Done"),
        PRECISION_HINT,
        ("BACK", "Backspace: Undo Click"),
    )

    def __init__(
        self, photos: Sequence[Match], stored: Mapping[Match, Array], done: Callable[[Mapping[Match, Array]], None]
    ) -> None:
        """`photos` begin with the current one. `stored` are the clicks that the tie already has."""
        self._home = photos[0]
        self._photos = [photo for photo in photos if photo not in stored]
        self._stored = stored
        self._done = done
        self._clicks: dict[Match, Array] = {}
        self._index = 0
        self._crosshair = Crosshair(self._photo)

    @property
    def _photo(self) -> Match:
        return self._photos[self._index]

    def attach(self, context: Context) -> None:
        self._turn_to(context, 0)
        super().attach(context)

    def handle(self, context: Context, event: Event, pointer: Pointer | None) -> Outcome | None:
        key = event.type if event.value == "PRESS" else None
        hovered = self._crosshair.track(event, pointer)
        is_placed = hovered is not None and is_click(event)
        if hovered is not None and is_placed:
            self._clicks[self._photo] = hovered
        is_last = self._index == len(self._photos) - 1
        is_enough = len(self._clicks) >= 2 - bool(self._stored)
        if is_enough and (key in ("RET", "NUMPAD_ENTER") or (is_placed and is_last)):
            return self._finish(context)
        if is_placed or key == "TAB":
            self._turn_to(context, self._index + (-1 if key == "TAB" and event.shift else 1))
        elif key == "BACK_SPACE" and self._clicks:
            self._turn_to(context, self._photos.index(self._clicks.popitem()[0]))
        return None

    def _finish(self, context: Context) -> Outcome | None:
        try:
            self._done({**self._stored, **self._clicks})
        except SightlineError as error:
            self.header = str(error)
            return None
        _show(context, self._home)
        if not self._stored:  # so that each tie is an undo step of its own
            self.successor = OperatorCall("add_tie", {})
        return FINISHED

    def _turn_to(self, context: Context, index: int) -> None:
        self._index = index % len(self._photos)
        self._crosshair = Crosshair(self._photo)
        _show(context, self._photo)
        name = self._photo.object.name
        self.header = f'Click a spot in "{name}" that another photo shows too'
        if self._clicks or self._stored:
            self.header = f'Click the same spot in "{name}", or press Tab if it does not show it'

    def cancel(self) -> None:
        run_use_photo(UsePhotoRequest(camera=self._home.object))

    def draw_on_top(self, context: Context) -> None:
        frame = frame_in(region_of(context))
        if frame is None:
            return
        draw_epipolar_lines(self._photo, frame, {**self._stored, **self._clicks})
        if self._photo in self._clicks:
            drawing.handle(frame.to_view(self._clicks[self._photo]), TIE_COLOR)
        self._crosshair.draw(context)


def _show(context: Context, photo: Match) -> None:
    if context.scene is not None and context.scene.camera != photo.object:
        run_use_photo(UsePhotoRequest(camera=photo.object))
        look_through(context)
