"""Adding, editing and showing markers.

`operators` fill in the jobs of `api.markers`, `panel` edits the active marker, and `overlay` draws dots and labels.
"""

from ..overlay import Painter
from . import operators, overlay, panel

CLASSES = (*operators.CLASSES, *panel.CLASSES)
PAINTERS = (Painter(overlay.draw_markers),)
__all__ = ["CLASSES", "PAINTERS", "overlay"]
