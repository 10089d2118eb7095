"""Matching a photo, and working in it.

`finding`, `marking`, `references`, `deleting`, `operators`, `compositing` and `files` are its buttons, on `on_photo`
and `on_board`. `panel`, `status`, `listing` and `mends` are its sidebar, on `subpanel`. `interactions` and `pointing`
click and drag in the `frame` where a view shows the photo, and `overlay` and `guides` draw over it.
"""

from ..handles import SIGHTLINE_GT_handles
from ..overlay import Painter
from . import (
    compositing,
    deleting,
    files,
    finding,
    frame,
    guides,
    listing,
    marking,
    operators,
    overlay,
    panel,
    references,
    status,
)

CLASSES = (
    SIGHTLINE_GT_handles,
    *finding.CLASSES,
    *marking.CLASSES,
    *references.CLASSES,
    deleting.SIGHTLINE_OT_delete_handle,
    *operators.CLASSES,
    *compositing.CLASSES,
    *files.CLASSES,
    overlay.SIGHTLINE_GGT_photo,
    *listing.CLASSES,
    *panel.CLASSES,
    status.SIGHTLINE_PT_photo_status,
)
PAINTERS = (
    Painter(frame.note_frame, is_overlay=False),  # first, as the others go by it
    Painter(guides.draw_guides),
    Painter(overlay.draw_marks, is_on_top=True),
)
