"""The Markers section of the sidebar."""

import numpy as np
from bpy.types import Context, Object, UILayout

from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import transform
from ...scene import settings, site
from ...scene.maps import find_map, place_at
from ...scene.markers.caveats import instancer_warning, single_label_warnings, size_warning
from ...scene.markers.listing import is_set
from ...scene.markers.places import stands_at_its_location
from ...scene.markers.sets.chosen_points import active_location
from ...scene.markers.sizing import SIZE
from ...scene.objects import current_scene, drawn_matrix
from ..sidebar import SidebarPanel, big_button, figures, note
from .set_panel import draw_font, draw_set, draw_set_warnings
from .sets import active_set


def _active_marker(context: Context) -> Object | None:
    obj = context.active_object
    if obj is None or settings.role(obj) != "MARKER" or obj.get(SIZE) is None:
        return None
    return obj


class SIGHTLINE_PT_markers(SidebarPanel):
    bl_label = "Markers"

    def fill(self, layout: UILayout, context: Context) -> None:
        big_button(layout, "sightline.add_marker", "PINNED").operator(
            "sightline.import_markers", text="", icon="IMPORT"
        )
        if marker_set := active_set(context):
            draw_set(layout, context, marker_set)
        else:
            self._fill_for_single(layout, context)
        draw_set_warnings(layout, context)

    def _fill_for_single(self, layout: UILayout, context: Context) -> None:
        obj = _active_marker(context)
        if obj is None:
            if context.active_object and (problem := instancer_warning(context.active_object)):
                note(layout, context, problem, "ERROR", alert=True)
            elif settings.scene().view_rig is not None:
                note(layout, context, "Select a marker to change it")
            return
        stored = settings.marker(obj)
        column = layout.column()
        column.prop(stored, "label")
        column.prop(stored, "shape")
        if stored.shape == "MODEL":
            column.prop(stored, "model")
        column.prop(stored, "color")
        column.prop(stored, "sizing")
        column.prop(obj, f'["{SIZE}"]', text="Size")
        if problem := stored.problem or size_warning(obj):
            note(layout, context, problem, "ERROR", alert=True)
        for warning in single_label_warnings(obj):
            note(layout, context, warning, "ERROR", alert=True)
        if current_scene().camera is None and stored.sizing != "WORLD":
            note(layout, context, "Add a camera: sizes count in the pixels of its picture")


def _draw_place(layout: UILayout, marker: Object) -> None:
    if not stands_at_its_location(marker):
        place = site.to_site(marker.matrix_world.translation[:])
        figures(layout, *((axis, f"{coordinate:z.3f}") for axis, coordinate in zip("XYZ", place)))
        return
    column = layout.column(align=True)
    for axis in "xyz":
        column.prop(settings.marker(marker), axis)


def _draw_angles(layout: UILayout, obj: Object) -> None:
    """Of a single marker, or of a set's active point."""
    local = active_location(obj) if is_set(obj) else np.zeros(3)
    if local is None:
        return
    try:
        found = find_map(obj.parent)
    except SightlineError:  # the Map panel says why
        return
    if found is None or found.frame.warnings:
        return
    if place := place_at(found, transform(drawn_matrix(obj), local)):
        figures(layout, *zip(("Latitude", "Longitude"), (f"{angle:z.5f}°" for angle in place)))


def _draw_options(layout: UILayout, obj: Object) -> None:
    stored = settings.marker(obj)
    names = ("ground", "orientation") if is_set(obj) else ("ground", "altitude", "orientation", "render_label")
    if not is_set(obj):
        _draw_place(layout, obj)
    _draw_angles(layout, obj)
    column = layout.column()
    for name in names:
        column.prop(stored, name)
    if stored.render_label and not is_set(obj):
        draw_font(column, obj)
    column.prop(stored, "use_margin")
    if stored.use_margin:
        column.prop(stored, "margin")


class SIGHTLINE_PT_marker_options(SidebarPanel):
    bl_label = "Options"
    bl_parent_id = "SIGHTLINE_PT_markers"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: Context) -> None:
        if obj := _active_marker(context) or active_set(context):
            _draw_options(layout, obj)
            layout.separator()
        column = layout.column()
        column.prop(settings.scene(), "marker_margin", text="Scene Margin")
        column.prop(settings.scene(), "show_labels")
        row = layout.row(align=True)
        row.operator("sightline.import_markers", text="Import", icon="IMPORT")
        row.operator("sightline.export_markers", text="Export", icon="EXPORT")
        layout.operator("sightline.gather_markers", icon="OUTLINER_OB_POINTCLOUD")


CLASSES = (SIGHTLINE_PT_markers, SIGHTLINE_PT_marker_options)
