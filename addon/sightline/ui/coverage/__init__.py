"""Coverage maps."""

from ..overlay import Painter
from . import legend, operators, panel

CLASSES = (*operators.CLASSES, *panel.CLASSES)
PAINTERS = (Painter(legend.draw_legend, is_on_top=True),)
