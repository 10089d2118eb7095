"""The buttons for what each warning asks the user to do."""

from bpy.types import Context, UILayout

from ...core.calibration.marks import MARK_KINDS
from ...core.calibration.misfit import POINTS_DISAGREE
from ...core.jobs.notices import Code, Notice
from ...scene.photos.match import Match
from ..entries import Entry, PhotoSetting, Preset, adding, draw_entries
from ..sidebar import note
from .on_photo import chosen_mark
from .references import MEND_LABELS

_ADD = {identifier: adding(kind) for identifier, kind in MARK_KINDS.items()}
_MEND = {identifier: Preset("mend", label, {"mend": identifier}) for identifier, label in MEND_LABELS.items()}
_SNAP = PhotoSetting("use_snap", "Snap to Edges")
_DISTORTION = PhotoSetting("use_distortion", "Distortion")
_LOCK_FOCAL = PhotoSetting("use_focal", "Lock Focal Length")
_CENTERED_LENS = PhotoSetting("lens", "Centered Lens", "CENTERED")
_FREE_LENS = PhotoSetting("lens", "Free Lens", "FREE")

CORRECT = Preset("add_mark", "Correct Corners", {"kind": "CORNER"})
DELETE_WRONG_TIES = Preset("remove_tie", "Delete Wrong Ties", {"wrong": True})

BOARDS: tuple[Entry, ...] = ("pick_board", _ADD["CORNER"])
BY_HAND: tuple[Entry, ...] = (*BOARDS, _ADD["X"], _ADD["Y"], _ADD["Z"], _ADD["POINT"], "import_known_points")
MENDS: dict[Code, tuple[Entry, ...]] = {
    Code.SWAPPED_SIDES: (_MEND["SWAP_SIDES"],),
    Code.SWAPPED_AXES: (_MEND["SWAP_X_AND_Y"],),
    Code.POOR_FIT: (_ADD["Z"], _CENTERED_LENS, _FREE_LENS, _DISTORTION),
    Code.OUTLIER: (_MEND["DELETE_OUTLIERS"],),
    Code.NO_EDGE: (_ADD["CORNER"],),
    Code.NO_DISTORTION: (_SNAP, _ADD["X"], _ADD["POINT"]),
    Code.NO_SCALE: (_ADD["LENGTH"], _ADD["HEIGHT"]),
    Code.FOCAL_ASSUMED: (_LOCK_FOCAL, _ADD["Y"]),
    Code.FOCAL_UNCERTAIN: (_LOCK_FOCAL, _ADD["Y"]),
    Code.FOCAL_UNLIKELY: (_LOCK_FOCAL,),
    Code.EXIF_CONTRADICTED: (_LOCK_FOCAL,),
    Code.PRINCIPAL_POINT_ASSUMED: (_ADD["Z"], "set_board_size"),
    Code.AMBIGUOUS_POSE: (_ADD["Z"], _ADD["POINT"]),
    Code.TILT_UNCERTAIN: (_ADD["CORNER"], _ADD["Z"]),
    Code.LEVEL_ASSUMED: (_ADD["Z"],),
    Code.LINES_UNCERTAIN: ("remove_mark", _ADD["X"]),
    Code.LEFT_MARKS: ("solve_again",),
    Code.LENGTH_NOT_TYPED: ("set_length",),
    Code.NO_PIXEL: ("click_point",),
    Code.NO_LOCATION: ("pick_vertex",),
    Code.WALL_TURNED: (_ADD["CORNER"],),
    Code.LENGTH_UPRIGHT: (_MEND["MAKE_HEIGHT"],),
    Code.OTHER_LAMPS: ("turn_off_lamps",),
    Code.RENDER_RESHAPED: ("use_photo",),
    Code.WRONG_TIE: (DELETE_WRONG_TIES,),
    Code.NOT_JOINED: ("add_tie",),
    Code.BASELINE_ASSUMED: ("add_tie",),
    Code.MOVED_APART: ("solve_again",),
}
FOOTAGE_MENDS: dict[Code, tuple[Entry, ...]] = {
    Code.LOST_FRAMES: ("next_flagged_frame",),
    Code.FRAME_LOST: (CORRECT,),
    Code.LEFT_MARKS: ("track_again",),
    Code.OUT_OF_DATE: ("track_again",),
    Code.POOR_FIT: (_DISTORTION,),
    Code.FOCAL_ASSUMED: (_LOCK_FOCAL,),
    Code.FOCAL_UNCERTAIN: (_LOCK_FOCAL,),
}
# What no other part of the Photo menu has.
MENU_ENTRIES: tuple[Entry, ...] = (*_MEND.values(), None, _SNAP, _DISTORTION, _LOCK_FOCAL, _CENTERED_LENS, _FREE_LENS)


def draw_warnings(layout: UILayout, context: Context, warnings: list[Notice], match: Match) -> None:
    """Warnings of one kind share their buttons."""
    mends = MENDS | FOOTAGE_MENDS if match.is_footage else MENDS
    for warning, following in zip(warnings, [*warnings[1:], None]):
        note(layout, context, warning, "ERROR", alert=warning.code == Code.LEFT_MARKS)
        if following is None or following.code != warning.code:
            column = layout.column(align=True)
            column.use_property_split = False
            entries = mends.get(warning.code, ())
            if warning == POINTS_DISAGREE:  # a poor fit that no lens mends
                entries = (_another_point(match),)
            draw_entries(column, _of_use(entries, match))


def _another_point(match: Match) -> Entry:
    mark = chosen_mark(match)
    return "click_point" if mark is not None and mark.needs_pixel else _ADD["POINT"]


def _of_use(entries: tuple[Entry, ...], match: Match) -> list[Entry]:
    overruled = (_DISTORTION, _LOCK_FOCAL, _CENTERED_LENS, _FREE_LENS) if match.record.use_known_lens else ()
    return [entry for entry in entries if entry not in overruled]
