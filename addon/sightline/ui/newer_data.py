"""The warning that heads the sidebar while it shows data from a newer Sightline."""

from bpy.types import Context, UILayout

from ..core.jobs.notices import Notice
from ..scene.objects import current_scene
from ..scene.settings.versions import newer_data_warnings
from .sidebar import SidebarPanel, note


def _warnings(context: Context) -> tuple[Notice, ...]:
    scene = current_scene()
    return newer_data_warnings([scene, scene.camera, context.active_object])


class SIGHTLINE_PT_newer_data(SidebarPanel):
    bl_label = "Newer File"
    bl_options = {"HIDE_HEADER"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(_warnings(context))

    def fill(self, layout: UILayout, context: Context) -> None:
        for warning in _warnings(context):
            note(layout, context, warning, "ERROR", alert=True)
