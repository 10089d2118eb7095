"""Matching a photo, and working in it."""

from ..handles import SIGHTLINE_GT_handles
from ..overlay import Painter
from . import files, frame, guides, listing, operators, overlay, panel

CLASSES = (
    SIGHTLINE_GT_handles,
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
