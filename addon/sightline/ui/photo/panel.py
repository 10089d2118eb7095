"""The Photo section of the sidebar."""

import math
from typing import Any

import bpy

from ...core.calibration.field import perspective_field
from ...scene import settings
from ...scene.photos.backdrop import background_of
from ...scene.photos.board import board_corner, is_solved, solved_camera
from ...scene.photos.choosing import active_photo
from ...scene.photos.marks import marks_of
from ..sidebar import SidebarPanel, big_button, figures, note
from ..units import length_text


class SIGHTLINE_PT_photo(SidebarPanel):
    bl_label = "Photo"

    def fill(self, layout: Any, context: Any) -> None:
        big_button(layout, "sightline.solve_camera", "IMAGE_DATA")
        obj: Any = active_photo()
        if obj is not None or any(camera.background_images for camera in bpy.data.cameras):
            row = layout.row(align=True)
            row.menu("SIGHTLINE_MT_photos", text=obj.name if obj else "Choose a Photo")
            row.operator("sightline.use_photo", text="", icon="VIEW_CAMERA")
        if obj is None:
            return
        photo = settings.photo(obj)
        if photo.is_solved and (background := background_of(obj)):
            layout.row().prop(background, "display_depth", text="Photo", expand=True)
        if marks_of(obj, "CORNER"):
            column = layout.column(align=True)
            column.prop(photo, "width")
            column.prop(photo, "length")
            layout.prop(photo, "use_snap")
        elif not photo.is_solved:
            note(layout, context, "Mark a rectangle on the ground, or add lines and points under Marks")
            layout.operator("sightline.add_mark", text="Mark Board Corners", icon="MESH_PLANE").kind = "CORNER"
        if photo.problem and photo.marks:
            note(layout, context, photo.problem, "ERROR", alert=True)
        elif photo.is_solved:
            _result(layout, context, obj)


def _result(layout: Any, context: Any, obj: Any) -> None:
    photo, corner = settings.photo(obj), board_corner(obj)
    per_pixel = obj.data.sensor_width / max(photo.size)
    bar = 1.96 * math.sqrt(max(photo.covariance[6][6], 0)) * per_pixel
    rows = [("Focal Length", f"{photo.solved_lens[0] * per_pixel:.1f}{f' ± {bar:.1f}' if bar else ''} mm")]
    rows += [("Fit Error", f"{photo.rms:.2f} px"), ("Height", length_text(solved_camera(obj).eye[2]))]
    if corner is not None:
        sides = zip(("Solved AB", "Solved BC"), (photo.width, photo.length), abs(corner))
        rows += [(name, length_text(side)) for name, given, side in sides if not given]
    figures(layout, *rows)
    if corner is not None and not (photo.width or photo.length or marks_of(obj, "POINT", "LENGTH")):
        note(layout, context, "Type the board's size to get true lengths")
    for warning in photo.warnings.splitlines():
        note(layout, context, warning, "ERROR")


class _Subpanel(SidebarPanel):
    bl_parent_id = "SIGHTLINE_PT_photo"
    bl_options = {"DEFAULT_CLOSED"}
    needs_solve = False

    @classmethod
    def poll(cls, context: Any) -> bool:
        obj = active_photo()
        return obj is not None and (is_solved(obj) or not cls.needs_solve)


class SIGHTLINE_PT_photo_marks(_Subpanel):
    bl_label = "Marks"

    def fill(self, layout: Any, context: Any) -> None:
        photo, row = settings.photo(active_photo()), layout.row()
        row.template_list("SIGHTLINE_UL_marks", "", photo, "marks", photo, "active_mark", rows=4)
        buttons = row.column(align=True)
        buttons.menu("SIGHTLINE_MT_add_mark", text="", icon="ADD")
        buttons.operator("sightline.remove_mark", text="", icon="REMOVE")
        buttons.separator()
        buttons.operator("sightline.solve_again", text="", icon="FILE_REFRESH")
        for mark in photo.marks[photo.active_mark : photo.active_mark + 1]:
            layout.prop(mark, {"POINT": "place", "LENGTH": "length"}.get(mark.kind, "start"))
        column = layout.column(heading="Show", align=True)
        column.prop(photo, "show_marks")
        column.prop(photo, "show_guides")


class SIGHTLINE_PT_photo_lens(_Subpanel):
    bl_label = "Lens"

    def fill(self, layout: Any, context: Any) -> None:
        obj: Any = active_photo()
        photo = settings.photo(obj)
        layout.prop(photo, "lens")
        if photo.known_lens[0]:
            layout.prop(photo, "use_known_lens", text="Imported Lens")
        if not photo.use_known_lens:
            column = layout.column()
            column.prop(photo, "use_distortion")
            for name, text in (("focal", "Focal Length"), ("principal_point", "Principal Point")):
                column.column(heading="Lock" if name == "focal" else "").prop(photo, f"use_{name}", text=text)
                if getattr(photo, f"use_{name}"):
                    column.prop(photo, name, text="Pixels")
        if photo.is_solved:
            focal, x, y, k1, k2 = photo.solved_lens
            figures(
                layout,
                ("Focal Length", f"{focal:.1f} px"),
                ("Center", f"{x:.1f}, {y:.1f}"),
                ("k1, k2", f"{k1:.3f}, {k2:.3f}"),
            )
            if field := perspective_field(solved_camera(obj)):
                box = layout.box()
                box.label(text="Perspective Field")
                figures(box, *((name, f"{value:.6g}") for name, value in vars(field).items()))
        column = layout.column(align=True)
        column.operator("sightline.import_lens", icon="IMPORT")
        column.operator("sightline.export_camera", icon="EXPORT")


class SIGHTLINE_PT_photo_measure(_Subpanel):
    bl_label = "Measure"
    needs_solve = True

    def fill(self, layout: Any, context: Any) -> None:
        photo, row = settings.photo(active_photo()), layout.row(align=True)
        row.operator("sightline.measure", text="Length", icon="DRIVER_DISTANCE").vertical = False
        row.operator("sightline.measure", text="Height", icon="EMPTY_SINGLE_ARROW").vertical = True
        if photo.measurements:
            layout.template_list(
                "SIGHTLINE_UL_measurements", "", photo, "measurements", photo, "active_measurement", rows=3
            )
            row = layout.row(align=True)
            row.operator("sightline.remove_measurement", text="Delete", icon="X")
            row.operator("sightline.export_measurements", text="Export", icon="EXPORT")
            note(layout, context, "Error bars hold the truth 95% of the time")


class SIGHTLINE_PT_photo_use(_Subpanel):
    bl_label = "Composite and Texture"
    needs_solve = True

    def fill(self, layout: Any, context: Any) -> None:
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
