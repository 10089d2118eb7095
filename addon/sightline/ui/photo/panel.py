"""The Photo section of the sidebar."""

import bpy
from bpy.types import Context, UILayout

from ...core.calibration.marks.corners import CORNER
from ...core.calibration.marks.heights import HEIGHT
from ...core.calibration.marks.lengths import LENGTH
from ...core.calibration.marks.lines import LINES
from ...core.calibration.marks.origin import ORIGIN
from ...core.calibration.measure import ERROR_BAR_SIGMAS
from ...scene import site
from ...scene.cameras import camera_data
from ...scene.footage import frames
from ...scene.photos.backdrop import background_of
from ...scene.photos.choosing import active_match
from ...scene.photos.marks import (
    has_marked_scale,
    has_true_scale,
    marks_of_kind,
    takes_camera_height,
    typed_value,
)
from ...scene.photos.match import Match
from ...scene.photos.solution import field_of, focal_sigma_px
from ...scene.settings.photo import PhotoSettings
from ...scene.settings.photo_marks import PhotoMark
from ..footage.panel import draw_tracking
from ..sidebar import SidebarPanel, big_button, figures, note
from ..units import length_text, shows_blender_units
from .on_photo import chosen_mark, current_match
from .subpanel import PhotoSubpanel, editable


class SIGHTLINE_PT_photo(SidebarPanel):
    bl_label = "Photo"

    def fill(self, layout: UILayout, context: Context) -> None:
        match = active_match()
        _ways_in(layout, is_first=match is None)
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
            inputs = editable(layout, match)
            inputs.row().prop(record, "board_on", expand=True)
            sides = inputs.column(align=True)
            sides.prop(record, "width")
            sides.prop(record, "length")
            if not match.is_footage:
                inputs.prop(record, "use_snap")
        if match.is_footage:
            draw_tracking(layout, match)
        if record.is_solved:
            _result(layout, match)


def _ways_in(layout: UILayout, *, is_first: bool) -> None:
    """Once there is a match, its own controls need the room."""
    column = layout.column(align=True)
    row = big_button(column, "sightline.match_photo", "IMAGE_DATA")
    if is_first:
        row = column.row(align=True)
    text = None if is_first else ""
    row.operator("sightline.solve_camera", text=text, icon="VIEW_PERSPECTIVE")
    row.operator("sightline.track_board", text=text, icon="FILE_MOVIE")


def _result(layout: UILayout, match: Match) -> None:
    """Always in the same rows, so that the buttons below stay where they are while marks come and go."""
    record = match.record
    millimeters = camera_data(match.object).lens
    focal = f"{millimeters:.1f}"
    if sigma := focal_sigma_px(match):
        focal += f" ± {ERROR_BAR_SIGMAS * sigma / match.solved_lens.focal[0] * millimeters:.1f}"
    rows = [("Focal Length", f"{focal} mm"), ("Fit Error", _error_text(match))]
    is_to_scale = has_true_scale(match)
    if match.board_corner is not None:
        how = "Solved" if is_to_scale or record.camera_height else "Relative"
        sides = zip((f"{how} AB", f"{how} BC"), abs(match.board_corner), (record.width, record.length))
        rows += [(name, length_text(solved)) for name, solved, given in sides if not given]
    if record.problem or match.has_left_marks:
        rows = [(name, "–") for name, _ in rows]
    column = layout.column(align=True)
    figures(column, *rows)
    if takes_camera_height(match):
        editable(column, match).prop(record, "camera_height")
    else:
        eye = match.pose[:3, 3]
        figures(column, ("Camera Height", length_text(eye[2] - match.ground.plane.height_at(*eye[:2]))))
    has_scale_by_ties = is_to_scale and not has_marked_scale(match)
    if match.board_corner is None and not (record.is_surveyed or has_scale_by_ties):
        row = layout.row(align=True)
        row.operator("sightline.add_mark", text="Known Height", icon=HEIGHT.icon).kind = HEIGHT.identifier  # type: ignore[arg-type]
        row.operator("sightline.pick_board", icon="MESH_PLANE")


def _error_text(match: Match) -> str:
    error = frames.error_on(match.record, match.current_frame) if match.is_footage else match.record.rms
    return "Lost" if error is None else f"{error:.2f} px"


def _mark_fields(layout: UILayout, match: Match, mark: PhotoMark) -> None:
    if typed_value(mark) != "place":
        layout.prop(mark, typed_value(mark) or "start")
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


class SIGHTLINE_PT_photo_marks(PhotoSubpanel):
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
        layout.operator("sightline.import_known_points", icon="IMPORT")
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
            _mark_fields(editable(layout, match), match, mark)


class SIGHTLINE_PT_photo_lens(PhotoSubpanel):
    bl_label = "Lens"

    def fill(self, layout: UILayout, context: Context) -> None:
        match = current_match()
        _lens_options(editable(layout, match), match.record)
        if match.record.is_solved and camera_data(match.object).type == "PERSP":
            _lens_figures(layout, match)
        column = layout.column(align=True)
        column.operator("sightline.import_lens", icon="IMPORT")
        column.operator("sightline.export_camera", icon="EXPORT")


def _lens_options(layout: UILayout, record: PhotoSettings) -> None:
    if record.group.shares_lens:
        layout.label(text="Shared with other photos", icon="LINKED")
    if not record.footage.count:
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


class SIGHTLINE_PT_photo_measure(PhotoSubpanel):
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
        rests_on_height = record.camera_height and takes_camera_height(match)
        proviso = ", if the camera's height is right" if rests_on_height else ""
        note(layout, context, f"Error bars hold the truth 95% of the time{proviso}")


class SIGHTLINE_PT_photo_use(PhotoSubpanel):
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
        if match.record.catcher is not None:
            note(layout, context, "Set it up again to apply a change")
        column = layout.column(align=True)
        column.operator("sightline.set_up_composite", icon="NODE_COMPOSITING")
        column.operator("sightline.add_sun", icon="LIGHT_SUN")
        column = layout.column(align=True)
        column.operator("sightline.project_photo", icon="MOD_UVPROJECT")
        column.operator("sightline.rectify", icon="VIEW_ORTHO")


CLASSES = (
    SIGHTLINE_PT_photo,
    SIGHTLINE_PT_photo_marks,
    SIGHTLINE_PT_photo_lens,
    SIGHTLINE_PT_photo_measure,
    SIGHTLINE_PT_photo_use,
)
