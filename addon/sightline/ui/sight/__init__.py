"""The Visibility section: what one observer sees.

The `operators`, `live` mode and `walk` put their answers in `results`. The `panel`, its `listing` (whose state is in
`rows`) and the `overlay` show them, the last with `sight_lines` and `masks`. `cone` draws the cone and its handles.
"""

from ..overlay import Painter
from . import cone, listing, live, operators, overlay, panel, results, walk

CLASSES = (*listing.CLASSES, *operators.CLASSES, *cone.CLASSES, walk.SIGHTLINE_OT_walk, *panel.CLASSES)
PAINTERS = (
    Painter(overlay.draw_results),
    Painter(overlay.draw_masks, is_on_top=True),
    Painter(cone.draw_cone),
    Painter(cone.draw_handles, is_on_top=True),
)
__all__ = ["CLASSES", "PAINTERS", "listing", "live", "results"]
