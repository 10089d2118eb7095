"""Operators that open footage, track its board, and correct the track."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Context

from ...api import tracking
from ...core.calibration.given_marks import checked_marks
from ...core.calibration.marks.corners import CORNER
from ...core.jobs.errors import SightlineError
from ...core.jobs.work import Work
from ...scene.footage import frames
from ...scene.footage.tracking import Track
from ...scene.objects import current_scene
from ...scene.photos.marks import marks_of_kind
from ...scene.photos.match import Match
from ...scene.settings import properties as props
from ...scene.settings.photo import BOARD_PLANES
from ..files import DropInViewport, OnFile
from ..interaction import Lengthy, invoke_next
from ..operating import Operation
from ..photo.frame import look_through
from ..photo.on_photo import OnPhoto
from .timeline import show_whole_shot


def _report(operator: Operation, track: Track) -> None:
    count = len(track.frames) + len(track.lost)
    operator.report(
        {"INFO"}, f"Tracked {len(track.frames)} of {count} frames, within {np.median(track.errors_px):.2f} px"
    )
    operator.warn(track.warnings)


class SIGHTLINE_OT_track_board(OnFile, Lengthy):
    """Open a movie or a numbered sequence, and click the corners of a rectangle in it, to get the moving camera"""

    bl_idname = "sightline.track_board"
    bl_label = "Track Board in Footage"
    bl_options = {"UNDO"}

    filter_movie: bool = props.Bool(default=True, options={"HIDDEN"})
    filter_image: bool = props.Bool(default=True, options={"HIDDEN"})
    filter_folder: bool = props.Bool(default=True, options={"HIDDEN"})
    # For scripts, which cannot click.
    corners: Sequence[float] = props.FloatVector(
        name="Corners", description="x and y of A, B, C and D", size=8, options={"HIDDEN", "SKIP_SAVE"}
    )
    size: Sequence[float] = props.FloatVector(
        name="Size", description="AB and BC, with 0 for an unknown side", size=2, options={"HIDDEN", "SKIP_SAVE"}
    )
    frame: int = props.Int(name="Frame", default=tracking.TrackRequest.frame, options={"HIDDEN", "SKIP_SAVE"})
    board: str = props.Enum(name="Board On", items=BOARD_PLANES, options={"HIDDEN", "SKIP_SAVE"})
    focal_px: float = props.Float(name="Focal Length", description="0 to solve it", options={"HIDDEN", "SKIP_SAVE"})
    distortion: bool = props.Bool(name="Distortion", options={"HIDDEN", "SKIP_SAVE"})

    def work(self, context: Context) -> Work[None]:
        if self.given("corners"):
            _report(self, (yield from tracking.run_track(self._request())))
        elif bpy.app.background:
            raise SightlineError("With no window to click in, give the board's corners")
        else:
            tracking.run_open_footage(tracking.OpenFootageRequest(footage=self.path))
            invoke_next(bpy.context, "add_mark", kind=CORNER.identifier)
        look_through(bpy.context)
        if not bpy.app.background:
            show_whole_shot(bpy.context)

    def _request(self) -> tracking.TrackRequest:
        corners = np.reshape(self.corners[:], (4, 2))
        return tracking.TrackRequest(
            footage=self.path,
            marks=checked_marks(corners, [side or None for side in self.size], board=self.board.lower()),
            frame=self.frame,
            focal_px=self.focal_px or None,
            distortion=self.distortion,
        )


class _OnFootage(OnPhoto):
    @classmethod
    def unmet_by(cls, context: Context, match: Match) -> str | None:
        if not match.is_footage:
            return "The scene's camera has no footage: use Track Board in Footage"
        return None if marks_of_kind(match, CORNER) else "Mark the board's corners first"


class SIGHTLINE_OT_track_again(_OnFootage, Lengthy):
    """Follow the board through the footage, from its marks and corrections as they are now"""

    bl_idname = "sightline.track_again"
    bl_label = "Track Again"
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
        lost = (run[0] for run in frames.runs_of(frames.lost_frames(record)))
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
