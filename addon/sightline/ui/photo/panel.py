"""The Photo section of the sidebar."""

import bpy
from bpy.types import Context, UILayout

from ...core.calibration.marks import MARK_KINDS
from ...core.calibration.marks.corners import CORNER
from ...core.calibration.marks.heights import HEIGHT
from ...core.calibration.marks.lengths import LENGTH
from ...core.calibration.marks.lines import LINES
from ...core.calibration.marks.origin import ORIGIN
from ...core.calibration.measure import ERROR_BAR_SIGMAS
from ...core.jobs.notices import Code, Notice
from ...scene import site
from ...scene.cameras import camera_data
from ...scene.objects import drawn_matrix
from ...scene.photos.backdrop import background_of
from ...scene.photos.choosing import active_match
from ...scene.photos.composite import composite_warnings
from ...scene.photos.followers import left_behind_warnings
from ...scene.photos.marks import is_complete, marks_of_kind, still_missing
from ...scene.photos.match import Match
from ...scene.photos.solution import field_of, focal_sigma_px
from ...scene.settings.photo import PhotoMark, PhotoSettings
from ..entries import adding, draw_entries
from ..sidebar import SidebarPanel, big_button, figures, note
from ..units import length_text, shows_blender_units
from . import mends
from .on_photo import chosen_mark, current_match, why_read_only


class SIGHTLINE_PT_photo(SidebarPanel):
    bl_label = "Photo"

    def fill(self, layout: UILayout, context: Context) -> None:
        big_button(layout, "sightline.match_photo", "IMAGE_DATA").operator(
            "sightline.solve_camera", text="", icon="MESH_PLANE"
        )
        match = active_match()
        if match is not None or any(camera.background_images for camera in bpy.data.cameras):
            row = layout.row(align=True)
            row.menu("SIGHTLINE_MT_photos", text="Choose a Photo" if match is None else match.object.name)
            row.operator("sightline.use_photo", text="", icon="VIEW_CAMERA")
        if match is None:
            return
        record = match.record
        if background := background_of(match):
            column = layout.column(align=True)
            column.row().prop(background, "display_depth", text="Photo", expand=True)
            column.prop(background, "alpha", text="Opacity", slider=True)
        if marks_of_kind(match, CORNER):
            inputs = _editable(layout, match)
            inputs.row().prop(record, "board_on", expand=True)
            sides = inputs.column(align=True)
            sides.prop(record, "width")
            sides.prop(record, "length")
            inputs.prop(record, "use_snap")
        if record.is_solved:
            _result(layout, match)


def _editable(layout: UILayout, match: Match) -> UILayout:
    """A column that is gray where an edit could not be solved."""
    column = layout.column()
    column.enabled = why_read_only(match) is None
    return column


def _result(layout: UILayout, match: Match) -> None:
    """Always in the same rows, so that the buttons below stay where they are while marks come and go."""
    record = match.record
    camera = match.camera
    millimeters = camera_data(match.object).lens
    focal = f"{millimeters:.1f}"
    if sigma := focal_sigma_px(match):
        focal += f" ± {ERROR_BAR_SIGMAS * sigma / camera.lens.focal[0] * millimeters:.1f}"
    rows = [("Focal Length", f"{focal} mm"), ("Fit Error", f"{record.rms:.2f} px")]
    if match.board_corner is not None:
        sides = zip(("Solved AB", "Solved BC"), abs(match.board_corner), (record.width, record.length))
        rows += [(name, length_text(solved)) for name, solved, given in sides if not given]
    if record.problem or match.has_left_marks:
        rows = [(name, "–") for name, _ in rows]
    column = layout.column(align=True)
    figures(column, *rows)
    if _has_marked_scale(match):
        figures(column, ("Height", length_text(camera.eye[2] - match.ground.plane.height_at(*camera.eye[:2]))))
    else:
        _editable(column, match).prop(record, "camera_height", text="Height")
    if match.board_corner is None and not record.is_surveyed:
        row = layout.row(align=True)
        row.operator("sightline.add_mark", text="Known Height", icon=HEIGHT.icon).kind = HEIGHT.identifier  # type: ignore[arg-type]
        row.operator("sightline.pick_board", icon="MESH_PLANE")


def _has_marked_scale(match: Match) -> bool:
    record = match.record
    marks = [mark for mark in record.marks if _typed_value(mark) and is_complete(mark)]
    places = {mark.place[:] for mark in marks if _typed_value(mark) == "place"}
    if match.board_corner is not None or marks_of_kind(match, ORIGIN):
        places.add(record.origin[:])
    has_side = match.board_corner is not None and bool(record.width or record.length)
    return has_side or len(places) > 1 or any(_typed_value(mark) == "length" for mark in marks)


def _typed_value(mark: PhotoMark) -> str | None:
    """The property that the user types for it."""
    return MARK_KINDS[mark.kind].typed if mark.kind in MARK_KINDS else None


def _mark_fields(layout: UILayout, match: Match, mark: PhotoMark) -> None:
    if _typed_value(mark) != "place":
        layout.prop(mark, _typed_value(mark) or "start")
        if mark.kind == LENGTH.identifier:
            layout.row().prop(mark, "along", expand=True)
        return
    row = layout.row(align=True)
    if mark.needs_pixel:
        row.operator("sightline.click_point", icon="RESTRICT_SELECT_OFF")
    else:
        row.operator("sightline.pick_vertex", icon="VERTEXSEL")
        row.operator("sightline.point_at_cursor", text="", icon="PIVOT_CURSOR")
    fields = layout.column(align=True)
    if shows_blender_units() or site.origin().any():  # a number field would round a map's coordinates
        for axis in "xyz":
            fields.prop(mark, axis)
    else:
        fields.prop(mark, "place")
    if not marks_of_kind(match, CORNER):
        layout.prop(mark, "is_on_ground")


class _Subpanel(SidebarPanel):
    bl_parent_id = "SIGHTLINE_PT_photo"
    bl_options = {"DEFAULT_CLOSED"}
    needs_solve = False

    @classmethod
    def poll(cls, context: Context) -> bool:
        match = active_match()
        return match is not None and (match.record.is_solved or not cls.needs_solve)


class SIGHTLINE_PT_photo_marks(_Subpanel):
    bl_label = "Marks"

    def fill(self, layout: UILayout, context: Context) -> None:
        match = current_match()
        record = match.record
        row = layout.row(align=True)
        for kind in LINES.values():
            row.operator("sightline.add_mark", text=kind.label).kind = kind.identifier
        row = layout.row(align=True)
        row.operator("sightline.add_mark", text=ORIGIN.menu_text).kind = ORIGIN.identifier
        row.menu("SIGHTLINE_MT_axes")
        row = layout.row(heading="Show")
        row.prop(record, "show_marks")
        row.prop(record, "show_guides")
        row = layout.row()
        row.template_list("SIGHTLINE_UL_marks", "", record, "marks", record, "active_mark", rows=5, maxrows=5)
        buttons = row.column(align=True)
        buttons.menu("SIGHTLINE_MT_add_mark", text="", icon="ADD")
        buttons.operator("sightline.remove_mark", text="", icon="REMOVE")
        buttons.separator()
        buttons.operator("sightline.solve_again", text="", icon="FILE_REFRESH")
        if mark := chosen_mark(match):
            _mark_fields(_editable(layout, match), match, mark)


class SIGHTLINE_PT_photo_lens(_Subpanel):
    bl_label = "Lens"

    def fill(self, layout: UILayout, context: Context) -> None:
        match = current_match()
        _lens_options(_editable(layout, match), match.record)
        if match.record.is_solved and camera_data(match.object).type == "PERSP":
            _lens_figures(layout, match)
        column = layout.column(align=True)
        column.operator("sightline.import_lens", icon="IMPORT")
        column.operator("sightline.export_camera", icon="EXPORT")


def _lens_options(layout: UILayout, record: PhotoSettings) -> None:
    layout.prop(record, "lens")
    if record.known_lens[0]:
        layout.prop(record, "use_known_lens", text="Imported Lens")
    if record.use_known_lens:
        return
    layout.prop(record, "use_distortion")
    layout.column(heading="Lock").prop(record, "use_focal", text="Focal Length")
    if record.use_focal:
        column = layout.column(align=True)
        column.prop(record, "focal_mm", text="Millimeters")
        column.prop(record, "sensor")
        column.prop(record, "focal", text="Pixels")
    layout.prop(record, "use_principal_point", text="Principal Point")
    if record.use_principal_point:
        layout.prop(record, "principal_point", text="Pixels")


def _lens_figures(layout: UILayout, match: Match) -> None:
    camera = match.camera
    lens = camera.perspective
    focal, x, y, k1, k2 = lens.terms
    rows = [("Focal Length", f"{focal:.1f} px"), ("Center", f"{x:.1f}, {y:.1f}"), ("k1, k2", f"{k1:.3f}, {k2:.3f}")]
    if any(lens.further_terms):
        rows.append(("Model", "Fisheye" if lens.is_fisheye else "OpenCV, in full"))
    figures(layout, *rows)
    if field := field_of(match):
        box = layout.box()
        box.label(text="Perspective Field")
        figures(box, *((name, f"{value:.6g}") for name, value in vars(field).items()))


class SIGHTLINE_PT_photo_measure(_Subpanel):
    bl_label = "Measure"
    needs_solve = True

    def fill(self, layout: UILayout, context: Context) -> None:
        match = current_match()
        record = match.record
        row = layout.row(align=True)
        row.operator("sightline.measure", text="Length", icon="DRIVER_DISTANCE").vertical = False
        row.operator("sightline.measure", text="Height", icon="EMPTY_SINGLE_ARROW").vertical = True
        if match.wall is not None:
            row.operator("sightline.measure", text="Wall", icon="MESH_GRID").on_wall = True
        row = layout.row()
        row.template_list(
            "SIGHTLINE_UL_measurements", "", record, "measurements", record, "active_measurement", rows=3, maxrows=3
        )
        buttons = row.column(align=True)
        buttons.operator("sightline.remove_measurement", text="", icon="REMOVE")
        buttons.operator("sightline.export_measurements", text="", icon="EXPORT")
        note(layout, context, "Error bars hold the truth 95% of the time")
        if match.wall is None:  # or else Status has it
            for warning in match.ground_warnings:
                note(layout, context, warning, "ERROR")


class SIGHTLINE_PT_photo_use(_Subpanel):
    bl_label = "Composite and Texture"
    needs_solve = True

    def fill(self, layout: UILayout, context: Context) -> None:
        match = current_match()
        column = layout.column(align=True)
        column.prop(match.record, "match_light")
        for name, applies in (
            ("board_only", match.board_corner is not None),
            ("distort", match.solved_lens.is_distorted),
        ):
            row = column.row()
            row.active = applies
            row.prop(match.record, name)
        column = layout.column(align=True)
        column.operator("sightline.set_up_composite", icon="NODE_COMPOSITING")
        column.operator("sightline.add_sun", icon="LIGHT_SUN")
        column = layout.column(align=True)
        column.operator("sightline.project_photo", icon="MOD_UVPROJECT")
        column.operator("sightline.rectify", icon="VIEW_ORTHO")


class SIGHTLINE_PT_photo_status(_Subpanel):
    """It comes last, so that its text can come and go without moving a button."""

    bl_label = "Status"
    bl_options = set()

    @classmethod
    def poll(cls, context: Context) -> bool:
        match = active_match()
        if match is None:
            return False
        record = match.record
        return bool(
            record.problem
            or not record.is_solved
            or _warnings(match)
            or _scale_note(match)
            or match.is_moved(drawn_matrix(match.object))
        )

    def fill(self, layout: UILayout, context: Context) -> None:
        match = current_match()
        record = match.record
        if record.problem or not record.is_solved:
            _problem(layout, context, match)
            return
        if text := _scale_note(match):
            note(layout, context, text)
        mends.draw_warnings(layout, context, _warnings(match))
        if match.wall is not None and match.ground.is_guess:
            draw_entries(layout, [adding(ORIGIN)])
        if match.is_moved(drawn_matrix(match.object)):
            layout.operator("sightline.move_match_back", icon="LOOP_BACK")


def _problem(layout: UILayout, context: Context, match: Match) -> None:
    record = match.record
    missing = still_missing(match)
    if missing is None and record.problem:
        note(layout, context, record.problem, "ERROR", alert=True)
    elif missing is not None:
        # With no marks, the problem is why none were found.
        note(layout, context, missing if record.marks else record.problem or missing)
    draw_entries(layout.column(align=True), mends.BY_HAND)


def _scale_note(match: Match) -> str | None:
    if match.board_corner is None or _has_marked_scale(match):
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
        *(match.ground_warnings if match.wall is not None else ()),
    )
    return [warning for warning in warnings if warning.code != Code.NEWER_DATA]  # which heads the sidebar


CLASSES = (
    SIGHTLINE_PT_photo,
    SIGHTLINE_PT_photo_marks,
    SIGHTLINE_PT_photo_lens,
    SIGHTLINE_PT_photo_measure,
    SIGHTLINE_PT_photo_use,
    SIGHTLINE_PT_photo_status,
)
