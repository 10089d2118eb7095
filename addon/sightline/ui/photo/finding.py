"""Operators that find a camera, or a board, with no clicks."""

from collections.abc import Callable, Sequence
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Context, Event, OperatorFileListElement

from ...api import finding, marking, matching
from ...core.calibration.automatic import NoLinesError
from ...core.calibration.boards import Board, as_seen_by, under_pixel
from ...core.calibration.marks.corners import CORNER, CORNER_LETTERS
from ...core.calibration.photo_marks import BoardPlane
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array
from ...scene.objects import file_path, meters_per_unit
from ...scene.photos.match import Match
from ...scene.settings import properties as props
from ...scene.settings.photo import BOARD_PLANES
from .. import drawing
from ..context import region_of
from ..files import DropInViewport, OnFile
from ..interaction import CANCELLED, FINISHED, Interaction, Interactive, OperatorCall, Outcome, invoke_next, is_click
from ..viewport import Pointer
from .frame import frame_in, look_through
from .on_photo import OnPhoto

_NO_BOARDS = "No rectangle was found there: use Mark Board Corners"


class SIGHTLINE_OT_match_photo(OnFile):
    """Open one or more photos, and get the camera that took each from its straight edges"""

    bl_idname = "sightline.match_photo"
    bl_label = "Match Photo"
    bl_options = {"UNDO"}

    filter_image: bool = props.Bool(default=True, options={"HIDDEN"})
    filter_folder: bool = props.Bool(default=True, options={"HIDDEN"})
    directory: str = props.String(subtype="DIR_PATH", options={"HIDDEN", "SKIP_SAVE"})
    files: props.Items[OperatorFileListElement] = props.Collection(
        type=OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"}
    )
    # For scripts. The sidebar changes them afterward.
    camera_height: float = props.Float(
        name="Camera Height", description="1.6 m unless given", options={"HIDDEN", "SKIP_SAVE"}
    )
    focal_px: float = props.Float(name="Focal Length", description="0 to solve it", options={"HIDDEN", "SKIP_SAVE"})
    distortion: bool = props.Bool(name="Distortion", options={"HIDDEN", "SKIP_SAVE"})

    def run(self, context: Context) -> None:
        paths = self._paths()
        if len(paths) == 1:
            self._match(paths[0])
        else:
            self._match_each(paths)
        look_through(context)

    def _match_each(self, paths: list[Path]) -> None:
        """One that is refused is named, and stops no other."""
        refusals = []
        for path in paths:
            try:
                self._match(path)
            except SightlineError as error:
                refusals.append(f'"{path.name}" was left out. {error}')
        if len(refusals) == len(paths):
            raise SightlineError(refusals[0])
        self.warn(refusals)

    def _paths(self) -> list[Path]:
        names = sorted(file.name for file in self.files if file.name)
        return [file_path(self.directory) / name for name in names] if len(names) > 1 else [self.path]

    def _match(self, path: Path) -> None:
        usual_height = finding.MatchRequest.camera_height / meters_per_unit()
        request = finding.MatchRequest(
            photo=path,
            camera_height=self.camera_height if self.given("camera_height") else usual_height,
            focal_px=self.focal_px or None,
            distortion=self.distortion,
        )
        try:
            self.warn(finding.run_match(request).warnings)
        except NoLinesError as error:
            if bpy.app.background:
                raise
            matching.run_open_photo(matching.OpenPhotoRequest(photo=path)).record.problem = str(error)
            self.warn([str(error)])


def _placing(match: Match, board: Board) -> tuple[BoardPlane, Array]:
    corners = np.array(board.corners)
    return as_seen_by(match.camera, corners) if match.record.is_solved else (BoardPlane.FLOOR, corners)


class _Offering(Interaction):
    """Shows the likeliest board under the mouse."""

    hints = (("MOUSE_LMB", "Take"), ("EVENT_TAB", "  Next"), ("EVENT_W", "Floor or Wall"), ("EVENT_C", "Click Corners"))

    def __init__(self, match: Match, boards: list[Board], done: Callable[[BoardPlane, Array], None]) -> None:
        self._match = match
        self._boards = boards
        self._done = done
        self._under_mouse: list[Board] = []
        self._skipped = 0
        self._is_switched = False
        self._offer: tuple[BoardPlane, Array] | None = None
        self.header = "Point at a rectangle"

    def handle(self, context: Context, event: Event, pointer: Pointer | None) -> Outcome | None:
        key = event.type if event.value == "PRESS" else None
        if key == "C":
            self.successor = OperatorCall("add_mark", {"kind": CORNER.identifier})
            return CANCELLED
        frame = None if pointer is None else frame_in(pointer.region)
        under_mouse = []
        if pointer is not None and frame is not None:
            under_mouse = under_pixel(self._boards, frame.to_photo(pointer.pixel))
        if under_mouse[:1] != self._under_mouse[:1]:
            self._skipped = 0
            self._is_switched = False
        self._under_mouse = under_mouse
        self._skipped += key == "TAB"
        self._is_switched ^= key == "W"
        self._update_offer()
        if self._offer is None or not is_click(event):
            return None
        self._done(*self._offer)
        return FINISHED

    def _update_offer(self) -> None:
        self._offer = None
        self.header = "Point at a rectangle, or press C to click its corners"
        if not self._under_mouse:
            return
        number = self._skipped % len(self._under_mouse)
        plane, corners = _placing(self._match, self._under_mouse[number])
        if self._is_switched:
            plane = BoardPlane.WALL if plane == BoardPlane.FLOOR else BoardPlane.FLOOR
            corners = np.array(self._under_mouse[number].corners)
        self._offer = plane, corners
        self.header = f"Click to take this as a board on the {plane} ({number + 1} of {len(self._under_mouse)} here)"

    def draw_on_top(self, context: Context) -> None:
        frame = frame_in(region_of(context))
        if frame is None or self._offer is None:
            return
        corners = frame.to_view(self._offer[1])
        drawing.fill(drawing.fan(corners.mean(axis=0), corners), drawing.accent(0.25))
        drawing.outlined(drawing.path(corners, closed=True), drawing.accent(), width=2)
        for letter, corner in zip(CORNER_LETTERS, corners):
            drawing.label(letter, corner)


class SIGHTLINE_OT_pick_board(OnPhoto, Interactive):
    """Point at a rectangle in the photo, and take it as the board with one click"""

    bl_idname = "sightline.pick_board"
    bl_label = "Pick Board"
    bl_options = {"UNDO"}

    pixel: Sequence[float] = props.FloatVector(
        name="Pixel", description="Within the board; by default the likeliest is taken", size=2, options={"SKIP_SAVE"}
    )
    board: str = props.Enum(name="Board On", items=BOARD_PLANES, options={"SKIP_SAVE"})

    def _boards(self) -> list[Board]:
        return finding.run_find_boards(finding.BoardsRequest(photo=self.match))

    def begin(self, context: Context, event: Event) -> Interaction:
        def done(plane: BoardPlane, corners: Array) -> None:
            self._take(plane, corners)
            invoke_next(context, "set_board_size")

        look_through(context, refit=False)
        return _Offering(self.match, self._boards(), done)

    def run(self, context: Context) -> None:
        boards = self._boards()
        if self.given("pixel"):
            boards = under_pixel(boards, np.array(self.pixel[:]))
        if not boards:
            raise SightlineError(_NO_BOARDS)
        if self.given("board"):
            self._take(BoardPlane[self.board], np.array(boards[0].corners))
        else:
            self._take(*_placing(self.match, boards[0]))

    def _take(self, plane: BoardPlane, corners: Array) -> None:
        request = marking.AddMarkRequest(camera=self.match, kind=CORNER, clicks=corners, board_on=plane, snap=True)
        marking.run_add_mark(request)


class SIGHTLINE_FH_photo(DropInViewport):
    bl_label = "Photo to Match"
    bl_import_operator = SIGHTLINE_OT_match_photo.bl_idname
    bl_file_extensions = ";".join(sorted(bpy.path.extensions_image))  # type: ignore[attr-defined]


CLASSES = (SIGHTLINE_OT_match_photo, SIGHTLINE_OT_pick_board, SIGHTLINE_FH_photo)
