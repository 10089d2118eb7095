"""A compositor group that gives the photo of whichever camera is rendering, as large as that camera sees it.

Timeline markers change the camera in mid-render, also where Sightline is not installed, so drivers do the switching.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy
from bpy.types import Image, NodeSocket, NodeTree, Object

from ..markers.drivers import Source, Variables, drive
from .compositor import color_inputs, fit_to_render

_COLUMN = 200
_ROW = 360
# Drivers read enums as their numbers.
_FIT_AUTO, _FIT_HORIZONTAL = range(2)
_RENDER = {
    "x": Source(None, "render.resolution_x"),
    "y": Source(None, "render.resolution_y"),
    "a": Source(None, "render.pixel_aspect_x"),
    "b": Source(None, "render.pixel_aspect_y"),
    "fit": Source(None, "camera.data.sensor_fit", fallback=_FIT_AUTO),
}


class Plate(NamedTuple):
    camera: Object
    size: tuple[int, int]
    image: Image | None  # or else the group's input, which already fills the render


def camera_ids(camera: Object) -> Variables:
    """`shooting` and `own` are equal while `camera` is the scene's. A driver can compare numbers only."""
    return {"shooting": Source(None, "camera.session_uid", fallback=-1), "own": Source(camera, "session_uid")}


def new_plates(plates: Sequence[Plate]) -> NodeTree:
    """Any other camera gets no photo."""
    group: Any = bpy.data.node_groups.new("Photo by Camera", "CompositorNodeTree")
    group.interface.new_socket("Photo", in_out="INPUT", socket_type="NodeSocketColor")
    group.interface.new_socket("Photo", in_out="OUTPUT", socket_type="NodeSocketColor")
    nothing = _add_node(group, "CompositorNodeRGB", column=3, row=-1)
    shown = nothing.outputs[0]
    shown.default_value = (0, 0, 0, 0)
    for row, plate in enumerate(plates):
        shown = _add_switch(group, plate.camera, off=shown, on=_add_photo(group, plate, row), row=row)
    output = _add_node(group, "NodeGroupOutput", column=4, row=len(plates) - 1)
    group.links.new(shown, output.inputs[0])
    return group  # type: ignore[no-any-return]


def _add_photo(group: NodeTree, plate: Plate, row: int) -> NodeSocket:
    if plate.image is None:
        stretched = _add_node(group, "NodeGroupInput", column=1, row=row)
    else:
        image = _add_node(group, "CompositorNodeImage", column=0, row=row)
        image.image = plate.image
        stretched = _add_node(group, "CompositorNodeScale", column=1, row=row)
        fit_to_render(stretched)
        group.links.new(image.outputs[0], stretched.inputs[0])
    # A render of another shape than the photo crops it or leaves a margin, by the camera's sensor fit.
    width, height = plate.size
    zoom = (
        f"(max(x*a,y*b)/{max(plate.size)} if fit=={_FIT_AUTO} "
        f"else x*a/{width} if fit=={_FIT_HORIZONTAL} else y*b/{height})"
    )
    shaped = _add_node(group, "CompositorNodeScale", column=2, row=row)
    drive(shaped.inputs["X"], "default_value", f"{zoom}*{width}/(x*a)", _RENDER)
    drive(shaped.inputs["Y"], "default_value", f"{zoom}*{height}/(y*b)", _RENDER)
    group.links.new(stretched.outputs[0], shaped.inputs[0])
    return shaped.outputs[0]  # type: ignore[no-any-return]


def _add_switch(group: NodeTree, camera: Object, *, off: NodeSocket, on: NodeSocket, row: int) -> NodeSocket:
    switch = _add_node(group, "CompositorNodeSwitch", column=3, row=row)
    for source, socket in zip((off, on), color_inputs(switch)):
        group.links.new(source, socket)
    if "Switch" in switch.inputs:  # a socket from Blender 4.5 on
        drive(switch.inputs["Switch"], "default_value", "shooting==own", camera_ids(camera))
    else:
        drive(switch, "check", "shooting==own", camera_ids(camera))
    return switch.outputs[0]  # type: ignore[no-any-return]


def _add_node(group: NodeTree, kind: str, *, column: int, row: int) -> Any:
    node = group.nodes.new(kind)
    node.location = (column * _COLUMN, -row * _ROW)
    return node
