"""A compositor group that gives the photo of whichever camera is rendering, as large as that camera sees it.

Timeline markers change the camera in mid-render, also where Sightline is not installed, so drivers do the switching.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy
from bpy.types import Image, NodeSocket, NodeTree, Object

from ..markers.drivers import Source, Variables, drive
from .compositor import color_inputs, fit_to_render

_SHOT = "sightline_shot"  # a custom property, which needs no Sightline to be read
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


class Cut(NamedTuple):
    """A timeline marker that binds a camera."""

    frame: int
    camera: Object


class _Choice(NamedTuple):
    photo: NodeSocket
    condition: str
    variables: Variables


def number_cameras(cameras: Sequence[Object]) -> None:
    """Gives each a number of its own, as a driver can compare only numbers. Blender's own ids read as 0 there."""
    taken: set[int | None] = {None}
    for camera in sorted(cameras, key=lambda camera: camera.library is None):  # a linked one's would not be saved
        if camera.get(_SHOT) in taken:
            camera[_SHOT] = 1 + max(other.get(_SHOT, 0) for other in bpy.data.objects)
            camera.update_tag()
        taken.add(camera[_SHOT])


def camera_ids(camera: Object) -> Variables:
    """`shooting` and `own` are equal while `camera` is the scene's."""
    return {
        "shooting": Source(None, f'camera["{_SHOT}"]', fallback=-1),
        "own": Source(camera, f'["{_SHOT}"]', fallback=-2),
    }


def new_group() -> NodeTree:
    group: Any = bpy.data.node_groups.new("Photo by Camera", "CompositorNodeTree")
    group.interface.new_socket("Photo", in_out="INPUT", socket_type="NodeSocketColor")
    group.interface.new_socket("Photo", in_out="OUTPUT", socket_type="NodeSocketColor")
    return group  # type: ignore[no-any-return]


def fill_group(group: NodeTree, plates: Sequence[Plate], cuts: Sequence[Cut]) -> None:
    """Any other camera gets no photo.

    With `cuts`, in order, it goes by the frame: in Blender 4's Render Animation the compositor's drivers see the
    camera of the frame before.
    """
    group.animation_data_clear()
    group.nodes.clear()
    nothing = _add_node(group, "CompositorNodeRGB", column=3, row=-1).outputs[0]
    nothing.default_value = (0, 0, 0, 0)
    photos = {plate.camera: _add_photo(group, plate, row) for row, plate in enumerate(plates)}
    choices = [_Choice(photo, "shooting==own", camera_ids(camera)) for camera, photo in photos.items()]
    shown = nothing
    if cuts:
        shown = photos.get(cuts[0].camera, nothing)
        choices = [_Choice(photos.get(cut.camera, nothing), f"frame>={cut.frame}", {}) for cut in cuts[1:]]
    for row, choice in enumerate(choices):
        shown = _add_switch(group, choice, otherwise=shown, row=row)
    output = _add_node(group, "NodeGroupOutput", column=4, row=len(choices) - 1)
    group.links.new(shown, output.inputs[0])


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


def _add_switch(group: NodeTree, choice: _Choice, *, otherwise: NodeSocket, row: int) -> NodeSocket:
    switch = _add_node(group, "CompositorNodeSwitch", column=3, row=row)
    for source, socket in zip((otherwise, choice.photo), color_inputs(switch)):
        group.links.new(source, socket)
    if "Switch" in switch.inputs:  # a socket from Blender 4.5 on
        drive(switch.inputs["Switch"], "default_value", choice.condition, choice.variables)
    else:
        drive(switch, "check", choice.condition, choice.variables)
    return switch.outputs[0]  # type: ignore[no-any-return]


def _add_node(group: NodeTree, kind: str, *, column: int, row: int) -> Any:
    node = group.nodes.new(kind)
    node.location = (column * _COLUMN, -row * _ROW)
    return node
