"""Operators that open footage, track its board, and correct the track."""

import bpy
import numpy as np
from bpy.types import Context

from ...api import tracking
from ...core.calibration.marks.corners import CORNER
from ...core.jobs.work import Work
from ...core.numerics.runs import runs_of
from ...scene.footage import frames
from ...scene.footage.tracking import Track
from ...scene.objects import current_scene
from ...scene.photos.marks import marks_of_kind
from ...scene.photos.match import Match
from ...scene.settings import properties as props
from ..files import DropInViewport
from ..interaction import Lengthy
from ..operating import Operation
from ..photo.frame import look_through
from ..photo.on_board import OnBoard
from ..photo.on_photo import OnPhoto
from .timeline import show_whole_shot


def _report(operator: Operation, track: Track) -> None:
    count = len(track.frames) + len(track.lost)
    operator.report(
        {"INFO"}, f"Tracked {len(track.frames)} of {count} frames, within {np.median(track.errors_px):.2f} px"
    )
    operator.warn(track.warnings)


class SIGHTLINE_OT_track_board(OnBoard, Lengthy):
    """Open a movie or a numbered sequence, and click the corners of a rectangle in it, to get the moving camera"""

    bl_idname = "sightline.track_board"
    bl_label = "Track Board"

    filter_movie: bool = props.Bool(default=True, options={"HIDDEN"})
    frame: int = props.Int(name="Frame", default=tracking.TrackRequest.frame, options={"HIDDEN", "SKIP_SAVE"})

    def work(self, context: Context) -> Work[None]:
        if self.given("corners"):
            _report(self, (yield from tracking.run_track(self._request())))
        else:
            self.ask_for_corners(lambda: tracking.run_open_footage(tracking.OpenFootageRequest(footage=self.path)))
        look_through(bpy.context)
        if not bpy.app.background:
            show_whole_shot(bpy.context)

    def _request(self) -> tracking.TrackRequest:
        return tracking.TrackRequest(
            footage=self.path,
            marks=self.given_marks(),
            frame=self.frame,
            focal_px=self.focal_px or None,
            distortion=self.distortion,
        )


class _OnFootage(OnPhoto):
    @classmethod
    def unmet_by(cls, context: Context, match: Match) -> str | None:
        if not match.is_footage:
            return "The scene's camera has no footage: use Track Board"
        return None if marks_of_kind(match, CORNER) else "Mark the board's corners first"


class SIGHTLINE_OT_track_again(_OnFootage, Lengthy):
    """Follow the board through the footage, from its marks and corrections as they are now"""

    bl_idname = "sightline.track_again"
    bl_label = "Track Again"
    activity = "Tracking"
    bl_options = {"UNDO"}

    def work(self, context: Context) -> Work[None]:
        _report(self, (yield from tracking.run_track_again(tracking.TrackAgainRequest(camera=self.match))))


class SIGHTLINE_OT_remove_correction(_OnFootage):
    """Delete the corners that were corrected on this frame"""

    bl_idname = "sightline.remove_correction"
    bl_label = "Delete Correction"

    @classmethod
    def unmet_by(cls, context: Context, match: Match) -> str | None:
        is_corrected = any(one.frame == match.current_frame for one in match.record.footage.corrections)
        return super().unmet_by(context, match) or (None if is_corrected else "This frame has no correction")

    def run(self, context: Context) -> None:
        tracking.run_remove_correction(tracking.TrackAgainRequest(camera=self.match))


class SIGHTLINE_OT_next_flagged_frame(_OnFootage):
    """Go to the next frame where the board was lost, marked or corrected"""

    bl_idname = "sightline.next_flagged_frame"
    bl_label = "Next Lost or Marked Frame"
    changes_match = False

    def run(self, context: Context) -> None:
        record = self.match.record
        lost = (run[0] for run in runs_of(frames.lost_frames(record)))
        flagged = sorted({record.footage.key_frame, *lost, *(one.frame for one in record.footage.corrections)})
        current_scene().frame_set(next((frame for frame in flagged if frame > self.match.current_frame), flagged[0]))


class SIGHTLINE_FH_footage(DropInViewport):
    bl_label = "Footage to Track"
    bl_import_operator = SIGHTLINE_OT_track_board.bl_idname
    bl_file_extensions = ";".join(sorted(bpy.path.extensions_movie))  # type: ignore[attr-defined]


CLASSES = (
    SIGHTLINE_OT_track_board,
    SIGHTLINE_OT_track_again,
    SIGHTLINE_OT_remove_correction,
    SIGHTLINE_OT_next_flagged_frame,
    SIGHTLINE_FH_footage,
)
