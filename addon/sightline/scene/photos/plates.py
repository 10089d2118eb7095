"""Compositor groups that go by whichever camera is rendering: one gives its photo, and one its lens's distortion.

Timeline markers change the camera in mid-render, also where Sightline is not installed, so drivers do the switching.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy
from bpy.types import Image, NodeSocket, NodeTree, Object

from ..footage.playing import play
from ..markers.drivers import FIT_AUTO, FIT_HORIZONTAL, RENDER_SHAPE, Source, Variables, camera_setting, drive
from .compositor import color_inputs, fit_to_render

_SHOT = "sightline_shot"  # a custom property, which needs no Sightline to be read
_COLUMN = 200
_ROW = 360
_RENDER = RENDER_SHAPE | {"fit": camera_setting("sensor_fit", fallback=FIT_AUTO)}


class Plate(NamedTuple):
    camera: Object
    size: tuple[int, int]
    image: Image | None  # or else the group's input, which already fills the render
    lens_map: Image | None


class Cut(NamedTuple):
    """A timeline marker that binds a camera."""

    frame: int
    camera: Object


class _Choice(NamedTuple):
    shown: NodeSocket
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


def new_group(name: str) -> NodeTree:
    group: Any = bpy.data.node_groups.new(name, "CompositorNodeTree")
    group.interface.new_socket("Photo", in_out="INPUT", socket_type="NodeSocketColor")
    group.interface.new_socket("Photo", in_out="OUTPUT", socket_type="NodeSocketColor")
    return group  # type: ignore[no-any-return]


def fill_with_photos(group: NodeTree, plates: Sequence[Plate], cuts: Sequence[Cut]) -> None:
    """Each as large as its camera sees it. Any other camera gets no photo."""
    _clear(group)
    nothing = _add_node(group, "CompositorNodeRGB", column=3, row=-1).outputs[0]
    nothing.default_value = (0, 0, 0, 0)
    photos = {plate.camera: _add_photo(group, plate, row) for row, plate in enumerate(plates)}
    _add_choices(group, photos, nothing, cuts)


def fill_with_lenses(group: NodeTree, plates: Sequence[Plate], cuts: Sequence[Cut]) -> None:
    """A camera with no lens map leaves the render as it is."""
    _clear(group)
    render = _add_node(group, "NodeGroupInput", column=0, row=-1).outputs[0]
    distorted = {}
    for row, plate in enumerate(plate for plate in plates if plate.lens_map is not None):
        mapped = _add_node(group, "CompositorNodeMapUV", column=2, row=row)
        group.links.new(render, mapped.inputs[0])
        group.links.new(_add_stretched(group, plate.lens_map, row).outputs[0], mapped.inputs[1])
        distorted[plate.camera] = mapped.outputs[0]
    _add_choices(group, distorted, render, cuts)


def _clear(group: NodeTree) -> None:
    group.animation_data_clear()
    group.nodes.clear()


def _add_choices(group: NodeTree, by_camera: dict[Object, NodeSocket], other: NodeSocket, cuts: Sequence[Cut]) -> None:
    """With `cuts`, in order, it goes by the frame: in Blender 4's Render Animation the compositor's drivers see the
    camera of the frame before.
    """
    choices = [_Choice(socket, "shooting==own", camera_ids(camera)) for camera, socket in by_camera.items()]
    shown = other
    if cuts:
        shown = by_camera.get(cuts[0].camera, other)
        choices = [_Choice(by_camera.get(cut.camera, other), f"frame>={cut.frame}", {}) for cut in cuts[1:]]
    for row, choice in enumerate(choices):
        shown = _add_switch(group, choice, otherwise=shown, row=row)
    output = _add_node(group, "NodeGroupOutput", column=4, row=len(choices) - 1)
    group.links.new(shown, output.inputs[0])


def _add_stretched(group: NodeTree, image: Image | None, row: int, camera: Object | None = None) -> Any:
    """`camera` is the one whose picture it is."""
    source = _add_node(group, "CompositorNodeImage", column=0, row=row)
    source.image = image
    if camera is not None:
        play(source, camera)
    stretched = _add_node(group, "CompositorNodeScale", column=1, row=row)
    fit_to_render(stretched)
    group.links.new(source.outputs[0], stretched.inputs[0])
    return stretched


def _add_photo(group: NodeTree, plate: Plate, row: int) -> NodeSocket:
    if plate.image is None:
        stretched = _add_node(group, "NodeGroupInput", column=1, row=row)
    else:
        stretched = _add_stretched(group, plate.image, row, plate.camera)
    # A render of another shape than the photo crops it or leaves a margin, by the camera's sensor fit.
    width, height = plate.size
    zoom = (
        f"(max(x*a,y*b)/{max(plate.size)} if fit=={FIT_AUTO} "
        f"else x*a/{width} if fit=={FIT_HORIZONTAL} else y*b/{height})"
    )
    shaped = _add_node(group, "CompositorNodeScale", column=2, row=row)
    drive(shaped.inputs["X"], "default_value", f"{zoom}*{width}/(x*a)", _RENDER)
    drive(shaped.inputs["Y"], "default_value", f"{zoom}*{height}/(y*b)", _RENDER)
    group.links.new(stretched.outputs[0], shaped.inputs[0])
    return shaped.outputs[0]  # type: ignore[no-any-return]


def _add_switch(group: NodeTree, choice: _Choice, *, otherwise: NodeSocket, row: int) -> NodeSocket:
    switch = _add_node(group, "CompositorNodeSwitch", column=3, row=row)
    for source, socket in zip((otherwise, choice.shown), color_inputs(switch)):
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


def has_lost_switches(group: NodeTree) -> bool:
    """Blender 5 does not carry over the drivers of switches that were made before they had a socket."""
    if bpy.app.version < (5, 0) or group.animation_data is None:
        return False
    return any(".check" in curve.data_path for curve in group.animation_data.drivers)
