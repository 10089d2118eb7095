"""The site origin's fields, in the Ground section of the sidebar."""

from bpy.types import Context, UILayout

from ..scene import settings
from .sidebar import SidebarPanel, note


class SIGHTLINE_PT_site(SidebarPanel):
    bl_label = "Site Origin"
    bl_parent_id = "SIGHTLINE_PT_ground"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: Context) -> None:
        stored = settings.scene().site
        column = layout.column(align=True)
        for axis in "xyz":
            column.prop(stored, axis)
        if stored.has_origin and not stored.origin:
            note(layout, context, "From BlenderGIS")
