"""The Visibility section of the sidebar."""

from typing import Any

from ...scene import settings
from ...scene.sight.observers import scene_observer
from ..sidebar import SidebarPanel, big_button, figures, note
from ..units import area_text, length_text
from . import live, results
from .listing import REASON_NAMES, records


class SIGHTLINE_PT_visibility(SidebarPanel):
    bl_label = "Visibility"

    def fill(self, layout: Any, context: Any) -> None:
        row = big_button(layout, "sightline.check_visibility", "HIDE_OFF")
        row.operator("sightline.toggle_live", text="", icon="PAUSE" if live.is_on() else "PLAY", depress=live.is_on())
        row = layout.row(align=True)
        row.prop(settings.scene(), "observer", placeholder="Scene Camera")
        obj = scene_observer()
        if obj is None:
            note(layout, context, "Add a camera, or choose any object to look from")
            return
        _cone(layout.column(), obj)
        shown = results.current()
        if shown.problem:
            note(layout, context, shown.problem, "ERROR", alert=True)
        if shown.answer is not None:
            _answer(layout, context, shown.answer, shown.is_stale and not live.is_on())


def _cone(column: Any, obj: Any) -> None:
    stored = settings.observer(obj)
    if obj.type == "CAMERA":
        column.prop(stored, "use_cone")
    if obj.type != "CAMERA" or stored.use_cone:
        for name in ("angle", "radius", *(() if obj.type in ("CAMERA", "LIGHT") else ("axis",)), "flat"):
            column.prop(stored, name)


def _answer(layout: Any, context: Any, answer: results.Answer, is_stale: bool) -> None:
    state, row = context.window_manager.sightline, layout.row()
    row.label(text=f"{'About ' * answer.is_rough}{answer.seen_count:,} of {len(records()):,} seen")
    row.operator("sightline.clear_visibility", text="", icon="X", emboss=False)
    if is_stale:
        note(layout, context, "The scene has changed since: check again", "FILE_REFRESH")
    if not records():
        note(layout, context, "There are no targets: add objects that render, or change Targets under Options")
    layout.template_list("SIGHTLINE_UL_sightings", "", state, "rows", state, "row", rows=5)
    for record in records()[state.row : state.row + 1]:
        rows = [
            ("State", REASON_NAMES[record.reason] + ", cropped" * record.cropped),
            ("Blocker", record.blocker or "None"),
        ]
        rows += [("Distance", length_text(record.distance)), ("Angle", f"{record.angle_deg:.1f}°")]
        figures(layout, *rows, *[("Pixels", f"{record.pixels:,}")] * bool(record.pixels))
    row = layout.row(align=True)
    row.operator("sightline.select_visible", text="Visible", icon="RESTRICT_SELECT_OFF")
    row.operator("sightline.select_unseen", text="Unseen", icon="RESTRICT_SELECT_ON")
    row.operator("sightline.export_visibility", text="", icon="EXPORT")
    for warning in answer.records.warnings:
        note(layout, context, warning, "ERROR")


class _Subpanel(SidebarPanel):
    bl_parent_id = "SIGHTLINE_PT_visibility"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return scene_observer() is not None


class SIGHTLINE_PT_visibility_options(_Subpanel):
    bl_label = "Options"

    def fill(self, layout: Any, context: Any) -> None:
        stored, column = settings.observer(scene_observer()), layout.column()
        column.prop(stored, "targets", placeholder="Everything")
        column.prop(stored, "obstacles", placeholder="Everything")
        column.prop(stored, "test")
        if stored.test == "SURFACE":
            column.prop(stored, "exact")
        column.prop(settings.scene(), "show_sight_lines")


class SIGHTLINE_PT_view_area(_Subpanel):
    bl_label = "View Area and Walk"

    def fill(self, layout: Any, context: Any) -> None:
        stored, area = settings.observer(scene_observer()), results.current().area
        layout.prop(stored, "show_area", text="Show Area")
        if area is not None:
            sizes = ("Area", area_text(area.area)), ("Perimeter", length_text(area.perimeter))
            lines = ("Shortest", length_text(area.shortest)), ("Longest", length_text(area.longest))
            figures(layout, *sizes, ("Compactness", f"{area.compactness:.2f}"), *lines)
        elif stored.show_area:
            note(layout, context, "Check visibility to see it. An orthographic or vertical view needs a 360° cone")
        layout.operator("sightline.view_area", icon="MESH_DATA")
        layout.operator("sightline.walk", icon="ARMATURE_DATA")
        column = layout.column()
        column.prop(stored, "walk_speed")
        column.prop(stored, "body_radius")


class SIGHTLINE_PT_frames(_Subpanel):
    bl_label = "Frame Range"

    def fill(self, layout: Any, context: Any) -> None:
        state, timeline, scene = context.window_manager.sightline, results.current().timeline, context.scene
        layout.operator(
            "sightline.check_frames", text=f"Check Frames {scene.frame_start} to {scene.frame_end}", icon="TIME"
        )
        if timeline is not None:
            layout.label(text=f"{len(timeline.seen):,} seen, {len(timeline.never_seen):,} never")
            layout.template_list("SIGHTLINE_UL_frames", "", state, "frame_rows", state, "frame_row", rows=4)
            layout.operator("sightline.export_visibility", text="Export Frames", icon="EXPORT").source = "RANGE"


CLASSES = (SIGHTLINE_PT_visibility, SIGHTLINE_PT_visibility_options, SIGHTLINE_PT_view_area, SIGHTLINE_PT_frames)
