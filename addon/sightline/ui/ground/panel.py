"""The Ground section of the sidebar."""

from bpy.types import Context, UILayout

from ...scene import settings
from ...scene.objects import if_in_scene
from ..sidebar import SidebarPanel, big_button, note


class SIGHTLINE_PT_ground(SidebarPanel):
    bl_label = "Ground"

    def fill(self, layout: UILayout, context: Context) -> None:
        stored = settings.scene().ground
        big_button(layout, "sightline.pick_ground", "PIVOT_CURSOR")
        column = layout.column()
        column.prop(stored, "source")
        if stored.source == "OBJECT":
            column.prop(stored, "object")
            if not if_in_scene(stored.object):
                note(column, context, "Choose the object. Until then the ground is the world floor")
        elif stored.source == "PHOTO":
            column.prop(stored, "photo")
            if not if_in_scene(stored.photo):
                note(column, context, "Choose the photo. Until then the ground is the world floor")
        column.prop(stored, "use_surfaces")


class SIGHTLINE_PT_ground_options(SidebarPanel):
    bl_label = "Options"
    bl_parent_id = "SIGHTLINE_PT_ground"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: Context) -> None:
        column = layout.column()
        for name in ("move", "rest_on", "align", "copy", "grid"):
            column.prop(settings.scene().ground, name)
        column = layout.column(align=True)
        column.operator("sightline.ground_from_face", icon="SNAP_FACE")
        column.operator("sightline.ground_from_points", icon="SNAP_VERTEX")


CLASSES = (SIGHTLINE_PT_ground, SIGHTLINE_PT_ground_options)
