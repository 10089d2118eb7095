"""The Coverage section: its `operators`, those that add `cameras`, and its `panel` with the map's `figures`.

`freshness` and `following` watch the scene, and the 3D View shows a `legend` and the active camera's `bands`.
"""

from ..overlay import Painter
from . import bands, cameras, following, freshness, legend, operators, panel

CLASSES = (*operators.CLASSES, *cameras.CLASSES, *panel.CLASSES)
PAINTERS = (Painter(bands.draw_bands), Painter(legend.draw_legend, is_on_top=True))
__all__ = ["CLASSES", "PAINTERS", "following", "freshness"]
