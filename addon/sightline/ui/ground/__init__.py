"""The ground tool.

`operators` fill in the jobs of `api.placing`, with a place from `at_location` or the mouse work in `interactions` and
`sliding`, which show a `ring`. `tool` is the toolbar's entry, and `panel` the sidebar's.
"""

from ..overlay import Painter
from . import operators, panel, tool

CLASSES = (*operators.CLASSES, tool.SIGHTLINE_OT_hover_ground, *panel.CLASSES)
PAINTERS = (Painter(tool.draw_hover, is_on_top=True, is_overlay=False),)
__all__ = ["CLASSES", "PAINTERS", "tool"]
