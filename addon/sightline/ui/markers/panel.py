"""The Markers section of the sidebar."""

from typing import Any

from ...scene import settings
from ...scene.markers.sizing import SIZE
from ..sidebar import SidebarPanel, big_button, note


def _active_marker(context: Any) -> Any:
    obj = context.active_object
    return obj if obj is not None and settings.role(obj) == "MARKER" and SIZE in obj else None


class SIGHTLINE_PT_markers(SidebarPanel):
    bl_label = "Markers"

    def fill(self, layout: Any, context: Any) -> None:
        big_button(layout, "sightline.add_marker", "PINNED")
        obj = _active_marker(context)
        if obj is None:
            if settings.scene().view_rig is not None:
                note(layout, context, "Select a marker to change it")
            return
        stored, column = settings.marker(obj), layout.column()
        column.prop(stored, "label")
        column.prop(stored, "shape")
        if stored.shape == "MODEL":
            column.prop(stored, "model")
        column.prop(stored, "color")
        column.prop(stored, "sizing")
        column.prop(obj, f'["{SIZE}"]', text="Size")
        if stored.problem:
            note(layout, context, stored.problem, "ERROR", alert=True)
        if context.scene.camera is None and stored.sizing != "WORLD":
            note(layout, context, "Add a camera: sizes count in the pixels of its picture")


class SIGHTLINE_PT_marker_options(SidebarPanel):
    bl_label = "Options"
    bl_parent_id = "SIGHTLINE_PT_markers"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: Any, context: Any) -> None:
        if obj := _active_marker(context):
            stored, column = settings.marker(obj), layout.column()
            for name in ("ground", "altitude", "orientation", "render_label", "use_margin"):
                column.prop(stored, name)
            if stored.use_margin:
                column.prop(stored, "margin")
            layout.separator()
        column = layout.column()
        column.prop(settings.scene(), "marker_margin", text="Scene Margin")
        column.prop(settings.scene(), "show_labels", text="Show Labels")
        row = layout.row(align=True)
        row.operator("sightline.import_markers", text="Import", icon="IMPORT")
        row.operator("sightline.export_markers", text="Export", icon="EXPORT")


CLASSES = (SIGHTLINE_PT_markers, SIGHTLINE_PT_marker_options)
