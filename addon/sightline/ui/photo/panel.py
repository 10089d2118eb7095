"""The Photo section of the sidebar."""

import bpy
from bpy.types import Context, UILayout

from ...core.calibration.field import perspective_field
from ...core.calibration.marks import MARK_KINDS
from ...core.calibration.marks.corners import CORNER
from ...core.calibration.measure import ERROR_BAR_SIGMAS
from ...core.jobs.notices import Code
from ...scene import site
from ...scene.cameras import camera_data
from ...scene.objects import drawn_matrix
from ...scene.photos.backdrop import background_of
from ...scene.photos.choosing import active_match
from ...scene.photos.followers import left_behind_warnings
from ...scene.photos.marks import is_complete, marks_of_kind
from ...scene.photos.match import Match
from ...scene.photos.solution import focal_sigma_px
from ...scene.settings.photo import PhotoMark, PhotoSettings
from ..sidebar import SidebarPanel, big_button, figures, note
from ..units import length_text, shows_blender_units
from .on_photo import current_match, why_read_only


class SIGHTLINE_PT_photo(SidebarPanel):
    bl_label = "Photo"

    def fill(self, layout: UILayout, context: Context) -> None:
        big_button(layout, "sightline.solve_camera", "IMAGE_DATA")
        match = active_match()
        if match is not None or any(camera.background_images for camera in bpy.data.cameras):
            row = layout.row(align=True)
            row.menu("SIGHTLINE_MT_photos", text="Choose a Photo" if match is None else match.object.name)
            row.operator("sightline.use_photo", text="", icon="VIEW_CAMERA")
        if match is None:
            return
        record = match.record
        if record.is_solved and (background := background_of(match)):
            layout.row().prop(background, "display_depth", text="Photo", expand=True)
        if marks_of_kind(match, CORNER):
            inputs = _editable(layout, match)
            sides = inputs.column(align=True)
            sides.prop(record, "width")
            sides.prop(record, "length")
            inputs.prop(record, "use_snap")
        elif not record.is_solved:
            note(layout, context, "Mark a rectangle on the ground, or add lines and points under Marks")
            layout.operator("sightline.add_mark", text=CORNER.menu_text, icon="MESH_PLANE").kind = CORNER.identifier
        if record.problem and any(map(is_complete, record.marks)):
            note(layout, context, record.problem, "ERROR", alert=True)
        elif record.is_solved:
            _result(layout, context, match)


def _editable(layout: UILayout, match: Match) -> UILayout:
    """A column that is gray where an edit could not be solved."""
    column = layout.column()
    column.enabled = why_read_only(match) is None
    return column


def _result(layout: UILayout, context: Context, match: Match) -> None:
    record = match.record
    if not match.has_left_marks:
        figures(layout, *_figures(match))
    has_known_length = record.width or record.length or any(map(_gives_scale, record.marks))
    if match.board_corner is not None and not has_known_length:
        note(layout, context, "Type the board's size to get true lengths")
    as_drawn = drawn_matrix(match.object)
    for warning in (*match.warnings_at(as_drawn), *left_behind_warnings(match, drawn_matrix)):
        if warning.code == Code.LEFT_MARKS:
            note(layout, context, warning, "ERROR", alert=True)
            layout.operator("sightline.solve_again", icon="FILE_REFRESH")
        elif warning.code != Code.NEWER_DATA:  # which heads the sidebar
            note(layout, context, warning, "ERROR")
    if match.is_moved(as_drawn):
        layout.operator("sightline.move_match_back", icon="LOOP_BACK")


def _figures(match: Match) -> list[tuple[str, str]]:
    record = match.record
    camera = match.camera
    millimeters = camera_data(match.object).lens
    focal = f"{millimeters:.1f}"
    if sigma := focal_sigma_px(match):
        focal += f" ± {ERROR_BAR_SIGMAS * sigma / camera.lens.focal[0] * millimeters:.1f}"
    rows = [
        ("Focal Length", f"{focal} mm"),
        ("Fit Error", f"{record.rms:.2f} px"),
        ("Height", length_text(camera.eye[2] - match.ground.plane.height_at(*camera.eye[:2]))),
    ]
    if match.board_corner is not None:
        width, length = abs(match.board_corner)
        if not record.width:
            rows.append(("Solved AB", length_text(width)))
        if not record.length:
            rows.append(("Solved BC", length_text(length)))
    return rows


def _typed_value(mark: PhotoMark) -> str | None:
    """The property that the user types for it."""
    return MARK_KINDS[mark.kind].typed if mark.kind in MARK_KINDS else None


def _gives_scale(mark: PhotoMark) -> bool:
    return _typed_value(mark) is not None and is_complete(mark)


def _mark_fields(layout: UILayout, match: Match, mark: PhotoMark) -> None:
    if _typed_value(mark) != "place":
        layout.prop(mark, _typed_value(mark) or "start")
        return
    if mark.needs_pixel:
        layout.operator("sightline.click_point", icon="RESTRICT_SELECT_OFF")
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
        row = layout.row()
        row.template_list("SIGHTLINE_UL_marks", "", record, "marks", record, "active_mark", rows=4)
        buttons = row.column(align=True)
        buttons.menu("SIGHTLINE_MT_add_mark", text="", icon="ADD")
        buttons.operator("sightline.remove_mark", text="", icon="REMOVE")
        buttons.separator()
        buttons.operator("sightline.solve_again", text="", icon="FILE_REFRESH")
        if 0 <= record.active_mark < len(record.marks):
            _mark_fields(_editable(layout, match), match, record.marks[record.active_mark])
        column = layout.column(heading="Show", align=True)
        column.prop(record, "show_marks")
        column.prop(record, "show_guides")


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
        layout.prop(record, "focal", text="Pixels")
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
    if field := perspective_field(camera.in_frame(match.ground.plane.frame)):
        box = layout.box()
        box.label(text="Perspective Field")
        figures(box, *((name, f"{value:.6g}") for name, value in vars(field).items()))


class SIGHTLINE_PT_photo_measure(_Subpanel):
    bl_label = "Measure"
    needs_solve = True

    def fill(self, layout: UILayout, context: Context) -> None:
        match = current_match()
        record = match.record
        for warning in match.ground_warnings:
            note(layout, context, warning, "ERROR")
        row = layout.row(align=True)
        row.operator("sightline.measure", text="Length", icon="DRIVER_DISTANCE").vertical = False
        row.operator("sightline.measure", text="Height", icon="EMPTY_SINGLE_ARROW").vertical = True
        if not record.measurements:
            return
        layout.template_list(
            "SIGHTLINE_UL_measurements", "", record, "measurements", record, "active_measurement", rows=3
        )
        row = layout.row(align=True)
        row.operator("sightline.remove_measurement", text="Delete", icon="X")
        row.operator("sightline.export_measurements", text="Export", icon="EXPORT")
        note(layout, context, "Error bars hold the truth 95% of the time")


class SIGHTLINE_PT_photo_use(_Subpanel):
    bl_label = "Composite and Texture"
    needs_solve = True

    def fill(self, layout: UILayout, context: Context) -> None:
        column = layout.column(align=True)
        column.operator("sightline.set_up_composite", icon="NODE_COMPOSITING")
        column.operator("sightline.project_photo", icon="MOD_UVPROJECT")
        column.operator("sightline.rectify", icon="VIEW_ORTHO")


CLASSES = (
    SIGHTLINE_PT_photo,
    SIGHTLINE_PT_photo_marks,
    SIGHTLINE_PT_photo_lens,
    SIGHTLINE_PT_photo_measure,
    SIGHTLINE_PT_photo_use,
)
