"""Clicking a photo's known points, one after another."""

from collections.abc import Callable

from bpy.types import Context, Event

from ...core.calibration.marks.points import POINT
from ...core.numerics.arrays import Array
from ...scene.photos.known_points import choose_next_unclicked
from ...scene.photos.match import Match
from ..interaction import CANCELLED, FINISHED, OperatorCall, Outcome
from ..viewport import Pointer
from .interactions import PRECISION_HINT, Marking
from .overlay import mark_color


class ClickingPoints(Marking):
    """It starts at the chosen point, and ends with the list. Each starts the tool again, as an undo step of its own."""

    hints = (("MOUSE_LMB", "Place"), ("EVENT_TAB", "  Skip Point"), PRECISION_HINT, ("MOUSE_MMB", "Pan and Zoom"))

    def __init__(self, match: Match, done: Callable[[Array], None]) -> None:
        """`done` gives the chosen point its pixel, and chooses the next that has none."""
        super().__init__(match, (_prompt(match),), mark_color(POINT), lambda clicks: done(clicks[0]))

    def handle(self, context: Context, event: Event, pointer: Pointer | None) -> Outcome | None:
        record = self._match.record
        if event.type == "TAB" and event.value == "PRESS":
            if not choose_next_unclicked(self._match, backward=event.shift) and not event.shift:
                return CANCELLED
            self._prompts = (_prompt(self._match),)
            self._refusal = ""
        was_unclicked = record.marks[record.active_mark].needs_pixel
        outcome = super().handle(context, event, pointer)
        if outcome == FINISHED and was_unclicked and record.marks[record.active_mark].needs_pixel:
            self.successor = OperatorCall("click_point", {})
        return outcome


def _prompt(match: Match) -> str:
    return f"Click {match.mark_names[match.record.active_mark]}, or press Tab if the photo does not show it"
