"""The board as it was tracked on the current frame, and the corners that were corrected there."""

import numpy as np
from bpy.types import Context

from ...core.camera.model import Camera
from ...scene.footage import frames
from ...scene.objects import as_array
from .. import drawing
from ..photo.frame import shown_in
from ..photo.overlay import draw_board


def draw_tracked_board(context: Context) -> None:
    shown = shown_in(context)
    if shown is None or not (shown[0].is_footage and shown[0].record.show_marks):
        return
    match, frame = shown
    record = match.record
    for correction in record.footage.corrections:
        if correction.frame == match.current_frame:
            for corner in frame.to_view(as_array(correction.corners)):
                drawing.handle(corner, drawing.accent(), radius=3)
    is_tracked = frames.error_on(record, match.current_frame) is not None
    if is_tracked and not match.shows_frame(record.footage.key_frame) and match.board_corners is not None:
        corners = Camera(match.pose, match.solved_lens.pinhole, match.size).project(match.board_corners)
        if np.isfinite(corners).all():
            draw_board(match, frame.from_backdrop(corners))
