"""Makes a render stand in its photo: a shadow catcher below, and the photo behind."""

import math
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import length
from .. import settings
from ..objects import add_object, check_editable, current_scene, if_in_scene
from .board import board_corner, solved_camera
from .projection import ground_mesh
from .source import stored_photo

_PHOTO, _FIT, _OVER = "Sightline Photo", "Sightline Fit", "Sightline Over"
_GROUND_REACH = 20  # times the camera's distance


def set_up_composite(obj: Object, board_only: bool) -> Object:
    """Returns the shadow catcher. Running it again changes only what has come undone."""
    scene: Any = current_scene()
    for data in (scene, obj, _tree(scene) or scene):
        check_editable(data)
    stored_photo(obj).check()
    corner = board_corner(obj)
    if board_only and corner is None:
        raise SightlineError("The photo has no board to catch shadows: mark its corners, or use the whole ground")
    if not hasattr(scene, "cycles"):
        raise SightlineError("Shadow catchers need Cycles: enable it under Preferences > Add-ons")
    reach = np.full(2, _GROUND_REACH * length(solved_camera(obj).eye))
    low, high = (np.zeros(2), corner) if board_only and corner is not None else (-reach, reach)
    photo = settings.photo(obj)
    catcher = photo.catcher = ground_mesh(obj, if_in_scene(photo.catcher), "Shadow Catcher", low, high, "RESULT")
    catcher.is_shadow_catcher, catcher.display_type, catcher.hide_render = True, "WIRE", False
    if not any(other.type == "LIGHT" for other in scene.objects):
        _add_sun()
    scene.render.engine, scene.render.film_transparent, scene.render.use_compositing = "CYCLES", True, True
    # Any other view would grade the photo too.
    view = scene.view_settings
    view.view_transform, view.look, view.exposure, view.gamma, view.use_curve_mapping = (
        "Standard",
        "None",
        0,
        1,
        False,
    )
    scene.render.dither_intensity = 0
    _put_photo_behind(_tree(scene) or _new_tree(scene))
    show_in_composite(scene, obj)
    return catcher


def show_in_composite(scene: Any, obj: Object) -> None:
    """If the scene has been set up, its backdrop and its shadow catcher become this photo's."""
    tree = _tree(scene)
    if tree is None or _PHOTO not in tree.nodes:
        return
    tree.nodes[_PHOTO].image = settings.photo(obj).backdrop
    if if_in_scene(settings.photo(obj).catcher):
        for other in scene.objects:
            if settings.role(other) == "PHOTO" and (catcher := settings.photo(other).catcher):
                catcher.hide_render = catcher != settings.photo(obj).catcher


def _add_sun() -> None:
    light: Any = bpy.data.lights.new("Sun", "SUN")
    light.energy, light.angle = 3, math.radians(8)
    sun = add_object("Sun", light)
    sun.location, sun.rotation_euler = (0, 0, 5), (math.radians(30), math.radians(20), 0)


def _tree(scene: Any) -> Any:
    # Blender 5 keeps compositing in a node group, where 4 has a tree inside the scene.
    return scene.compositing_node_group if bpy.app.version >= (5, 0) else scene.node_tree


def _new_tree(scene: Any) -> Any:
    if bpy.app.version >= (5, 0):
        scene.compositing_node_group = bpy.data.node_groups.new("Compositing", "CompositorNodeTree")
    else:
        scene.use_nodes = True
    return _tree(scene)


def _output(tree: Any) -> Any:
    is_group = bpy.app.version >= (5, 0)
    if not is_group:
        current_scene().use_nodes = True
    elif not any(getattr(item, "in_out", "") == "OUTPUT" for item in tree.interface.items_tree):
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    kind = "NodeGroupOutput" if is_group else "CompositorNodeComposite"
    outputs = [node for node in tree.nodes if node.bl_idname == kind]
    outputs.sort(key=lambda node: not getattr(node, "is_active_output", node.inputs[0].is_linked))
    return outputs[0] if outputs else _node(tree, kind, "Output", 400, 0)


def _node(tree: Any, kind: str, name: str, x: float, y: float) -> Any:
    if name not in tree.nodes:
        node = tree.nodes.new(kind)
        node.name, node.label, node.location = name, name, (x, y)
    return tree.nodes[name]


def _put_photo_behind(tree: Any) -> None:
    """Behind whatever reaches the output, so that the user's own nodes keep working on the render."""
    output = _output(tree)
    x, y = output.location
    image = _node(tree, "CompositorNodeImage", _PHOTO, x - 440, y + 520)
    fit = _node(tree, "CompositorNodeScale", _FIT, x - 220, y + 360)
    over = _node(tree, "CompositorNodeAlphaOver", _OVER, x, y + 240)
    if "Type" in fit.inputs:  # options became sockets in Blender 5
        fit.inputs["Type"].default_value = "Render Size"
    else:
        fit.space = "RENDER_SIZE"
    behind, in_front = [socket for socket in over.inputs if socket.type == "RGBA"][:2]
    tree.links.new(image.outputs[0], fit.inputs[0])
    tree.links.new(fit.outputs[0], behind)
    if not (in_front.is_linked and over.outputs[0].is_linked):
        sources = [link.from_socket for link in (*in_front.links, *output.inputs[0].links) if link.from_node != over]
        render = (
            sources[-1] if sources else _node(tree, "CompositorNodeRLayers", "Render Layers", x - 440, y).outputs[0]
        )
        tree.links.new(render, in_front)
        tree.links.new(over.outputs[0], output.inputs[0])
