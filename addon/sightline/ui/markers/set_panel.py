"""The sidebar's controls for a marker set and its labels."""

from functools import lru_cache

import bpy
from bpy.types import Context, Object, UILayout

from ...core.jobs.notices import Code, Notice
from ...scene import settings
from ...scene.markers.sets.caveats import set_warnings
from ...scene.markers.sets.freshness import bake_warnings, baked_frames, labeled_sets
from ...scene.markers.sets.nodes import has_sets
from ...scene.markers.sets.points import mesh_of
from ...scene.objects import current_scene, view_layer
from ...scene.surfaces.cache import heard_revision
from ..context import layout_of
from ..sidebar import SidebarPanel, figures, note
from .sets import active_set


def draw_set(layout: UILayout, context: Context, obj: Object) -> None:
    mesh = mesh_of(obj)
    stored = settings.marker(obj)
    chosen = settings.marker_set(obj)
    if mesh.is_editmode:
        figures(layout, ("Selected", f"{mesh.total_vert_sel:,}"))
    else:
        figures(layout, ("Markers", f"{len(mesh.vertices):,}"))
    column = layout.column()
    column.enabled = not mesh.is_editmode or mesh.total_vert_sel > 0
    if mesh.is_editmode:
        column.prop(chosen, "label")
    column.prop(chosen, "shape")
    if chosen.shape == "MODEL":
        column.prop(stored, "model")
    column.prop(chosen, "color")
    if not mesh.is_editmode:
        column.prop(stored, "sizing")
    column.prop(chosen, "size")
    if mesh.is_editmode:
        column.prop(chosen, "priority")
        layout.operator("sightline.take_out_markers", icon="UNPINNED")
    else:
        note(layout, context, "Tab edits single points")
    if stored.problem:
        note(layout, context, stored.problem, "ERROR", alert=True)
    if _offers_decluttering(obj):
        _draw_decluttering(layout, context, obj)


def _offers_decluttering(obj: Object | None) -> bool:
    return obj is not None and settings.marker(obj).render_label and not mesh_of(obj).is_editmode


def _draw_decluttering(layout: UILayout, context: Context, obj: Object) -> None:
    row = layout.row(align=True)
    row.operator("sightline.declutter_labels", icon="SORTSIZE")
    if frames := baked_frames(obj):
        row.operator("sightline.clear_fades", text="", icon="X")
        figures(layout, ("Decluttered", f"Frames {frames[0]} to {frames[-1]}"))
    else:
        note(layout, context, "Labels may overlap: set up the camera, then declutter them")


def draw_set_warnings(layout: UILayout, context: Context) -> None:
    """All of the active set's, and any set's fades that are out of date, which spoil a render whatever is active."""
    if not has_sets():
        return
    obj = active_set(context)
    for warning in _warnings(obj and obj.name_full, current_scene().session_uid, heard_revision()):
        note(layout, context, warning, "ERROR", alert=True)
        if warning.code is Code.OUT_OF_DATE and not _offers_decluttering(obj):
            layout.operator("sightline.declutter_labels", icon="FILE_REFRESH")


@lru_cache(maxsize=1)
def _warnings(*_what_they_depend_on: object) -> tuple[Notice, ...]:
    graph = view_layer().depsgraph
    assert graph is not None
    if obj := active_set(bpy.context):
        return set_warnings(obj, graph)
    return next(filter(None, (bake_warnings(each, graph) for each in labeled_sets())), ())


class SIGHTLINE_PT_set_labels(SidebarPanel):
    bl_label = "Render Labels"
    bl_parent_id = "SIGHTLINE_PT_markers"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_set(context) is not None

    def draw_header(self, context: Context) -> None:
        if obj := active_set(context):
            layout_of(self).prop(settings.marker(obj), "render_label", text="")

    def fill(self, layout: UILayout, context: Context) -> None:
        obj = active_set(context)
        assert obj is not None
        layout.active = settings.marker(obj).render_label
        draw_font(layout, obj)
        column = layout.column()
        for name in ("label_size", "label_color", "plate_color", "labels_in_front"):
            column.prop(settings.marker_set(obj), name)


def draw_font(layout: UILayout, marker: Object) -> None:
    layout.template_ID(settings.marker(marker), "font", open="font.open", text="Font")


CLASSES = (SIGHTLINE_PT_set_labels,)
