"""The Coverage section: its `operators` and `panel`, and the heat map's `legend` in the 3D View."""

from ..overlay import Painter
from . import legend, operators, panel

CLASSES = (*operators.CLASSES, *panel.CLASSES)
PAINTERS = (Painter(legend.draw_legend, is_on_top=True),)
