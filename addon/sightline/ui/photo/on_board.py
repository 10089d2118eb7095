"""The base of the operators that open a picture to have a board marked in it."""

from collections.abc import Callable, Sequence

import bpy
import numpy as np

from ...core.calibration.given_marks import checked_marks
from ...core.calibration.marks.corners import CORNER
from ...core.calibration.photo_marks import PhotoMarks
from ...core.jobs.errors import SightlineError
from ...scene.settings import properties as props
from ...scene.settings.photo import BOARD_PLANES
from ..files import OnFile
from ..interaction import invoke_next


class OnBoard(OnFile):
    bl_options = {"UNDO"}

    filter_image: bool = props.Bool(default=True, options={"HIDDEN"})
    filter_folder: bool = props.Bool(default=True, options={"HIDDEN"})
    # For scripts, which cannot click.
    corners: Sequence[float] = props.FloatVector(
        name="Corners", description="x and y of A, B, C and D", size=8, options={"HIDDEN", "SKIP_SAVE"}
    )
    size: Sequence[float] = props.FloatVector(
        name="Size", description="AB and BC, with 0 for an unknown side", size=2, options={"HIDDEN", "SKIP_SAVE"}
    )
    board: str = props.Enum(name="Board On", items=BOARD_PLANES, options={"HIDDEN", "SKIP_SAVE"})
    focal_px: float = props.Float(name="Focal Length", description="0 to solve it", options={"HIDDEN", "SKIP_SAVE"})
    distortion: bool = props.Bool(name="Distortion", options={"HIDDEN", "SKIP_SAVE"})

    def given_marks(self) -> PhotoMarks:
        corners = np.reshape(self.corners[:], (4, 2))
        return checked_marks(corners, [side or None for side in self.size], board=self.board.lower())

    def ask_for_corners(self, open_picture: Callable[[], object]) -> None:
        if bpy.app.background:
            raise SightlineError("With no window to click in, give the board's corners")
        open_picture()
        invoke_next(bpy.context, "add_mark", kind=CORNER.identifier)
