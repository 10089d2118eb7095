"""The Coverage section: its `operators` and `panel`, the map's `freshness`, and its `legend` in the 3D View."""

from ..overlay import Painter
from . import freshness, legend, operators, panel

CLASSES = (*operators.CLASSES, *panel.CLASSES)
PAINTERS = (Painter(legend.draw_legend, is_on_top=True),)
__all__ = ["CLASSES", "PAINTERS", "freshness"]
