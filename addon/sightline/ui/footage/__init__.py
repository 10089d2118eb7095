"""Footage: its `operators`, rows for the Photo `panel`, the board's `overlay`, and a strip on the `timeline`."""

from ..overlay import Painter
from . import operators, overlay, timeline

__all__ = ["CLASSES", "PAINTERS", "timeline"]

CLASSES = operators.CLASSES
PAINTERS = (Painter(overlay.draw_tracked_board, is_on_top=True),)
