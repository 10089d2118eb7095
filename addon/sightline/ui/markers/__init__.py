"""Adding, editing and showing markers.

`operators` fill in the jobs of `api.markers`, `panel` edits the active marker, and `overlay` draws its `sprites`.
`sets`, `set_panel` and `set_overlay` do the same for marker sets, and `maps` georeferences.
"""

from ..overlay import Painter
from . import maps, operators, overlay, panel, set_panel, sets

CLASSES = (*operators.CLASSES, *sets.CLASSES, *panel.CLASSES, *set_panel.CLASSES, *maps.CLASSES)
PAINTERS = (Painter(overlay.draw_markers),)
__all__ = ["CLASSES", "PAINTERS", "overlay"]
