"""Guards, in the Visibility section: the `panel` with its operator, and the `overlay` of their cones and `areas`."""

from ..overlay import Painter
from . import areas, overlay, panel

CLASSES = panel.CLASSES
PAINTERS = (Painter(overlay.draw_guards),)
__all__ = ["CLASSES", "PAINTERS", "areas"]
