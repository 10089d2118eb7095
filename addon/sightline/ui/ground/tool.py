"""The Ground tool in the toolbar."""

import contextlib

import bpy
from bpy.types import Context, Event, UILayout

from ...core.jobs.errors import SightlineError
from ...scene import settings
from ..context import area_of, window_of, workspace_of
from ..interaction import running
from ..operating import PASS_THROUGH, Outcome
from ..viewport import pointer_at
from .ring import Ring

_hover = Ring()


class GroundTool(bpy.types.WorkSpaceTool):
    bl_space_type = "VIEW_3D"
    bl_context_mode = "OBJECT"
    bl_idname = "sightline.ground"
    bl_label = "Ground"
    bl_description = "Click the ground to send the selection or the 3D cursor there.\nDrag to slide objects along it"
    bl_icon = "ops.sculpt.line_project"
    bl_cursor = "CROSSHAIR"
    bl_keymap = (
        ("sightline.pick_ground", {"type": "LEFTMOUSE", "value": "PRESS"}, None),
        ("sightline.pick_ground", {"type": "LEFTMOUSE", "value": "PRESS", "ctrl": True}, None),
        ("sightline.hover_ground", {"type": "MOUSEMOVE", "value": "ANY", "any": True}, None),
    )

    @staticmethod
    def draw_settings(context: Context, layout: UILayout, _tool: bpy.types.WorkSpaceTool) -> None:
        for name in ("move", "rest_on", "use_surfaces", "align", "copy"):
            layout.prop(settings.scene().ground, name)


class SIGHTLINE_OT_hover_ground(bpy.types.Operator):
    """Move the Ground tool's ring to the mouse"""

    bl_idname = "sightline.hover_ground"
    bl_label = "Hover over Ground"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, event: Event) -> Outcome:
        with contextlib.suppress(SightlineError):  # a click will report what is wrong with the ground
            _hover.aim(pointer_at(window_of(context), event.mouse_x, event.mouse_y), snap=event.ctrl)
        area_of(context).tag_redraw()
        return PASS_THROUGH


def draw_hover(context: Context) -> None:
    tool = workspace_of(context).tools.from_space_view3d_mode(context.mode, create=False)
    if tool is not None and tool.idname == GroundTool.bl_idname and not running():
        _hover.draw(context)
    else:
        _hover.hide()


def register() -> None:
    bpy.utils.register_tool(GroundTool, separator=True)


def unregister() -> None:
    bpy.utils.unregister_tool(GroundTool)
