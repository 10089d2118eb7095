"""The Visibility section of the sidebar."""

from bpy.types import Context, Object, UILayout

from ...core.visibility.records import Record
from ...core.visibility.view_area import ViewArea
from ...scene import settings
from ...scene.objects import current_scene
from ...scene.settings.observer import ObserverSettings
from ...scene.settings.opacity import OPACITY
from ...scene.sight.choosing import is_only_a_point
from ...scene.sight.observers import has_own_forward_axis, scene_observer
from ..sidebar import SidebarPanel, big_button, figures, note
from ..units import area_text, length_text
from . import live, results, rows
from .listing import draw_list, reason_text, record_in_row, records


class SIGHTLINE_PT_visibility(SidebarPanel):
    bl_label = "Visibility"

    def fill(self, layout: UILayout, context: Context) -> None:
        row = big_button(layout, "sightline.check_visibility", "HIDE_OFF")
        row.operator("sightline.toggle_live", text="", icon="PAUSE" if live.is_on() else "PLAY", depress=live.is_on())
        layout.row(align=True).prop(settings.scene(), "observer", placeholder="Scene Camera")
        observer = scene_observer()
        if observer is None:
            note(layout, context, "Add a camera, or choose any object to look from")
            return
        if not _is_plain_camera(observer):
            draw_cone_settings(layout.column(), observer)
        shown = results.current()
        if shown.problem:
            note(layout, context, shown.problem, "ERROR", alert=True)
        if shown.answer is not None:
            _draw_answer(layout, context, shown.answer, is_stale=shown.is_stale and not live.is_on())


def _is_plain_camera(observer: Object) -> bool:
    return observer.type == "CAMERA" and not settings.observer(observer).use_cone


def draw_cone_settings(column: UILayout, observer: Object) -> None:
    stored = settings.observer(observer)
    if observer.type == "CAMERA":
        column.prop(stored, "use_cone")
        if not stored.use_cone:
            return
    column.prop(stored, "angle")
    column.prop(stored, "radius")
    if not has_own_forward_axis(observer):
        column.prop(stored, "axis")
        column.prop(stored, "eye_height")
    column.prop(stored, "flat")


def _draw_answer(layout: UILayout, context: Context, answer: results.Answer, is_stale: bool) -> None:
    count = f"{answer.seen_count:,} of {len(records()):,} seen"
    row = layout.row()
    row.label(text=f"About {count}" if answer.is_rough else count)
    row.operator("sightline.clear_visibility", text="", icon="X", emboss=False)
    if is_stale:
        note(layout, context, results.STALE, "FILE_REFRESH")
    elif answer.is_preview:
        note(layout, context, "A preview from the viewport: Check Visibility asks the render", "RESTRICT_VIEW_OFF")
    if not records():
        note(layout, context, "There are no targets: add objects that render, or change Targets under Options")

    draw_list(layout, "SIGHTLINE_UL_sightings", items="rows", active="row", height=5)
    if record := record_in_row(rows.state().row):
        _draw_record(layout, record)
    row = layout.row(align=True)
    row.operator("sightline.select_visible", text="Visible", icon="RESTRICT_SELECT_OFF")
    row.operator("sightline.select_unseen", text="Unseen", icon="RESTRICT_SELECT_ON")
    row.operator("sightline.export_visibility", text="", icon="EXPORT")
    for warning in answer.records.warnings:
        note(layout, context, warning, "ERROR")


def _draw_record(layout: UILayout, record: Record) -> None:
    state = reason_text(record.reason)
    if record.cropped:
        state += ", cropped"
    shown = [
        ("State", state),
        ("Blocker", record.blocker or "None"),
        ("Distance", length_text(record.distance)),
        ("Angle", f"{record.angle_deg:.1f}°"),
    ]
    if record.pixels:
        shown.append(("Pixels", f"{record.pixels:,}"))
    figures(layout, *shown)


class _Subpanel(SidebarPanel):
    bl_parent_id = "SIGHTLINE_PT_visibility"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return scene_observer() is not None

    def observer(self) -> Object:
        observer = scene_observer()
        assert observer is not None
        return observer

    def observer_settings(self) -> ObserverSettings:
        return settings.observer(self.observer())


class SIGHTLINE_PT_visibility_options(_Subpanel):
    bl_label = "Options"

    def fill(self, layout: UILayout, context: Context) -> None:
        stored = self.observer_settings()
        column = layout.column()
        if _is_plain_camera(self.observer()):  # or else the panel above has it
            column.prop(stored, "use_cone")
        column.prop(stored, "targets", placeholder="Everything")
        column.prop(stored, "obstacles", placeholder="Everything")
        column.prop(stored, "ignore", placeholder="Nothing")
        column.prop(stored, "test")
        if stored.test == "SURFACE":
            column.prop(stored, "exact")
        column.prop(stored, "group")
        column.prop(stored, "see_through")
        if stored.see_through:
            _draw_opacity(layout, context)
        column = layout.column(heading="Show")
        column.prop(settings.scene(), "show_sight_lines")
        column.prop(settings.scene(), "show_masks")
        answer = results.current().answer
        if settings.scene().show_masks and answer is not None and answer.masks is None:
            note(layout, context, "Masks are drawn for the Surface test of a camera that keeps lines straight")


def _draw_opacity(layout: UILayout, context: Context) -> None:
    """Of the active object and its material."""
    obj = context.active_object
    if obj is not None and not is_only_a_point(obj):
        column = layout.column(align=True)
        column.label(text="Opacity of the Active Object")
        for owner in filter(None, (obj, obj.active_material)):
            column.prop(
                owner, OPACITY, text=owner.name, translate=False, icon="OBJECT_DATA" if owner == obj else "MATERIAL"
            )


class SIGHTLINE_PT_view_area(_Subpanel):
    bl_label = "View Area and Walk"

    def fill(self, layout: UILayout, context: Context) -> None:
        stored = self.observer_settings()
        layout.prop(stored, "show_area", text="Show Area")
        if area := results.current().area:
            _draw_area(layout, area)
        elif stored.show_area:
            note(layout, context, "Check visibility to see it. An orthographic or vertical view needs a 360° cone")
        layout.operator("sightline.view_area", icon="MESH_DATA")
        layout.operator("sightline.walk", icon="ARMATURE_DATA")
        column = layout.column()
        column.prop(stored, "walk_speed")
        column.prop(stored, "body_radius")
        column.prop(stored, "step_height")


def _draw_area(layout: UILayout, area: ViewArea) -> None:
    figures(
        layout,
        ("Area", area_text(area.area)),
        ("Perimeter", length_text(area.perimeter)),
        ("Compactness", f"{area.compactness:.2f}"),
        ("Shortest", length_text(area.shortest)),
        ("Longest", length_text(area.longest)),
    )


class SIGHTLINE_PT_frames(_Subpanel):
    bl_label = "Frame Range"

    def fill(self, layout: UILayout, context: Context) -> None:
        scene = current_scene()
        text = f"Check Frames {scene.frame_start} to {scene.frame_end}"
        layout.operator("sightline.check_frames", text=text, icon="TIME")
        timeline = results.current().timeline
        if timeline is not None:
            layout.label(text=f"{len(timeline.seen):,} seen, {len(timeline.never_seen):,} never")
            if results.current().timeline_is_stale:
                note(layout, context, results.STALE, "FILE_REFRESH")
            draw_list(layout, "SIGHTLINE_UL_frames", items="frame_rows", active="frame_row", height=4)
            layout.operator("sightline.export_visibility", text="Export Frames", icon="EXPORT").source = "RANGE"
            for warning in timeline.warnings:
                note(layout, context, warning, "ERROR")


CLASSES = (SIGHTLINE_PT_visibility, SIGHTLINE_PT_visibility_options, SIGHTLINE_PT_view_area, SIGHTLINE_PT_frames)
