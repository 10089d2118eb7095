"""Dataset, in the Visibility section: the `panel`, and the `operators` that list classes and export."""

from ..overlay import Painter
from . import operators, panel

CLASSES = (*operators.CLASSES, *panel.CLASSES)
PAINTERS: tuple[Painter, ...] = ()
