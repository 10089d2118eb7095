"""What one observer sees."""

from ..overlay import Painter
from . import cone, listing, live, operators, overlay, panel, results, walk

CLASSES = (*listing.CLASSES, *operators.CLASSES, *cone.CLASSES, walk.SIGHTLINE_OT_walk, *panel.CLASSES)
PAINTERS = (Painter(overlay.draw_results), Painter(cone.draw_cone), Painter(cone.draw_handles, is_on_top=True))
__all__ = ["CLASSES", "PAINTERS", "listing", "live", "results"]
