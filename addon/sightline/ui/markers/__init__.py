"""Adding, editing and showing markers."""

from ..overlay import Painter
from . import operators, overlay, panel

CLASSES = (*operators.CLASSES, *panel.CLASSES)
PAINTERS = (Painter(overlay.draw_markers),)
__all__ = ["CLASSES", "PAINTERS", "overlay"]
