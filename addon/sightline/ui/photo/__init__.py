"""Matching a photo, and working in it.

`marking`, `operators` and `files` are its buttons, on `on_photo`; `panel` and `listing` its sidebar. `interactions`
clicks and drags in the `frame` where a view shows the photo, and `overlay` and `guides` draw over it.
"""

from ..handles import SIGHTLINE_GT_handles
from ..overlay import Painter
from . import files, frame, guides, listing, marking, operators, overlay, panel

CLASSES = (
    SIGHTLINE_GT_handles,
    *marking.CLASSES,
    *operators.CLASSES,
    *files.CLASSES,
    overlay.SIGHTLINE_GGT_photo,
    *listing.CLASSES,
    *panel.CLASSES,
)
PAINTERS = (
    Painter(frame.note_frame, is_on_top=True, is_overlay=False),
    Painter(guides.draw_guides),
    Painter(overlay.draw_marks, is_on_top=True),
)
