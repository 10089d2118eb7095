"""Several photos in one solve: its `operators`, the `tying` tool, the `panel`, and the ties' `overlay`."""

from ..overlay import Painter
from . import operators, overlay, panel

CLASSES = (*operators.CLASSES, *panel.CLASSES)
PAINTERS = (Painter(overlay.draw_ties, is_on_top=True),)
