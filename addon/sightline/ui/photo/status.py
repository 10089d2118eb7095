"""The Status subpanel: what is missing from a photo's marks or doubtful about them, and the buttons that mend it."""

from bpy.types import Context, UILayout

from ...core.calibration.marks.origin import ORIGIN
from ...core.jobs.notices import Code, Notice
from ...scene.objects import current_scene, drawn_matrix
from ...scene.photos.choosing import active_match
from ...scene.photos.composite import composite_warnings
from ...scene.photos.followers import left_behind_warnings
from ...scene.photos.marks import (
    has_true_scale,
    lacks_floor,
    still_missing,
)
from ...scene.photos.match import Match, scene_matches
from ..entries import adding, draw_entries
from ..sidebar import note
from . import mends
from .on_photo import chosen_mark, current_match
from .subpanel import PhotoSubpanel


class SIGHTLINE_PT_photo_status(PhotoSubpanel):
    """It comes last, so that its text can come and go without moving a button."""

    bl_label = "Status"
    bl_options = set()
    bl_order = 1

    @classmethod
    def poll(cls, context: Context) -> bool:
        match = active_match()
        if match is None:
            return False
        record = match.record
        return bool(
            record.problem or not record.is_solved or _warnings(match) or _scale_note(match) or _can_move_back(match)
        )

    def fill(self, layout: UILayout, context: Context) -> None:
        match = current_match()
        record = match.record
        if record.problem or not record.is_solved:
            _problem(layout, context, match)
            return
        if text := _scale_note(match):
            note(layout, context, text)
        mends.draw_warnings(layout, context, _warnings(match), match)
        if lacks_floor(match):
            draw_entries(layout, [adding(ORIGIN)])
        if _can_move_back(match):
            if not record.is_surveyed:  # or else a warning has said why
                note(layout, context, "The match was moved, so its origin and axes are not the scene's")
            layout.operator("sightline.move_match_back", icon="LOOP_BACK")


def _can_move_back(match: Match) -> bool:
    is_placed_otherwise = match.is_footage or match.record.group.first is not None
    if is_placed_otherwise or not match.is_moved(drawn_matrix(match.object)):
        return False
    # A photo that ties once placed in a survey has no place of its own there to go back to.
    return match.record.is_surveyed or not any(other.record.is_surveyed for other in scene_matches(current_scene()))


def _problem(layout: UILayout, context: Context, match: Match) -> None:
    record = match.record
    if match.is_footage:
        text = "Go to a frame that shows a whole rectangle, and mark its corners"
        note(layout, context, "Use Track to follow the board" if record.marks else text)
        draw_entries(layout.column(align=True), mends.BOARDS)
        return
    missing = still_missing(match)
    if missing is None and record.problem:
        note(layout, context, record.problem, "ERROR", alert=True)
    elif missing is not None:
        # With no marks, the problem is why none were found.
        note(layout, context, missing if record.marks else record.problem or missing)
    mark = chosen_mark(match)
    if mark is not None and mark.needs_pixel:
        layout.operator("sightline.click_point", icon="RESTRICT_SELECT_OFF")
    draw_entries(layout.column(align=True), mends.BY_HAND)


def _scale_note(match: Match) -> str | None:
    if lacks_floor(match) and not match.ground.is_guess:
        return "The floor follows from the camera's height, until you click where the board's wall meets it"
    if match.board_corner is None or has_true_scale(match):
        return None
    if match.record.camera_height:
        return "Lengths follow from the camera's height above the ground, until you type the board's size"
    return "Type the board's size to get true lengths"


def _warnings(match: Match) -> list[Notice]:
    if not match.record.is_solved:
        return []
    warnings = (
        *match.warnings_at(drawn_matrix(match.object)),
        *left_behind_warnings(match, drawn_matrix),
        *composite_warnings(match),
        *match.ground_warnings,
    )
    return [warning for warning in warnings if warning.code != Code.NEWER_DATA]  # which heads the sidebar
