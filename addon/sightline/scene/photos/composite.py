"""Makes a render stand in its photo: a shadow catcher below, and the photo behind."""

import math
from enum import StrEnum
from typing import cast

import bpy
from bpy.types import CompositorNodeImage, Node, NodeSocket, NodeTree, Object, Scene, SunLight

from ...core.jobs.errors import SightlineError
from ..objects import add_object, check_editable, current_scene, if_in_scene
from . import followers
from .match import Match, scene_matches
from .source import stored_photo

# Blender 5 keeps compositing in a node group, where 4 has a tree inside the scene.
_HAS_NODE_GROUP = bpy.app.version >= (5, 0)
# Nothing can point at a node, so each of ours says what it is in a custom property, and may be renamed.
_TAG = "sightline_part"


class _Part(StrEnum):
    """The values are the nodes' first names."""

    PHOTO = "Sightline Photo"
    FIT = "Sightline Fit"
    OVER = "Sightline Over"


def set_up_composite(match: Match, *, board_only: bool) -> Object:
    """Returns the shadow catcher. Running it again changes only what has come undone."""
    scene = current_scene()
    for data in (scene, match.object, _tree(scene) or scene):
        check_editable(data)
    stored_photo(match).check()
    outline = followers.board_outline(match) if board_only else followers.ground_outline(match)
    if outline is None:
        raise SightlineError("The photo has no board to catch shadows: mark its corners, or use the whole ground")
    if not hasattr(scene, "cycles"):
        raise SightlineError("Shadow catchers need Cycles: enable it under Preferences > Add-ons")

    catcher = followers.ground_mesh(match, match.record.catcher, "Shadow Catcher", outline, role="RESULT")
    catcher.is_shadow_catcher = True
    catcher.display_type = "WIRE"
    catcher.hide_render = False
    match.record.catcher = catcher
    if not any(obj.type == "LIGHT" for obj in scene.objects):
        _add_sun()
    _set_up_render(scene)
    _put_photo_behind(_tree_in_use(scene))
    show_in_composite(scene, match)
    return catcher


def show_in_composite(scene: Scene, match: Match) -> None:
    """If the scene has been set up, its backdrop and its shadow catcher become this photo's."""
    tree = _tree(scene)
    node = None if tree is None else _find(tree, _Part.PHOTO)
    if node is None:
        return
    cast(CompositorNodeImage, node).image = match.record.backdrop
    followers.settle_owners()
    own_catcher = if_in_scene(match.record.catcher)
    if own_catcher is None:
        return
    for other in scene_matches(scene):
        if catcher := other.record.catcher:
            catcher.hide_render = catcher != own_catcher


def tag_named_nodes(scene: Scene) -> None:
    """The first version knew its nodes by their names alone."""
    tree = _tree(scene)
    if tree is not None and tree.library is None:
        for part in _Part:
            if node := _find(tree, part):
                node[_TAG] = part.name


def _find(tree: NodeTree, part: _Part) -> Node | None:
    tagged = (node for node in tree.nodes if node.get(_TAG) == part.name)
    return next(tagged, None) or tree.nodes.get(part.value)


def _set_up_render(scene: Scene) -> None:
    render = scene.render
    render.engine = "CYCLES"  # type: ignore[assignment]
    render.film_transparent = True
    render.use_compositing = True
    # Anything else would grade the photo too.
    render.dither_intensity = 0
    view = scene.view_settings
    assert view is not None
    view.view_transform = "Standard"  # type: ignore[assignment]
    view.look = "None"  # type: ignore[assignment]
    view.exposure = 0
    view.gamma = 1
    view.use_curve_mapping = False


def _add_sun() -> None:
    light = cast(SunLight, bpy.data.lights.new("Sun", "SUN"))
    light.energy = 3
    light.angle = math.radians(8)  # soft shadows, which look less wrong until it is aimed
    sun = add_object("Sun", light)
    sun.location = (0, 0, 5)
    sun.rotation_euler = (math.radians(30), math.radians(20), 0)


def _tree(scene: Scene) -> NodeTree | None:
    return cast(NodeTree | None, getattr(scene, "compositing_node_group" if _HAS_NODE_GROUP else "node_tree"))


def _tree_in_use(scene: Scene) -> NodeTree:
    if not _HAS_NODE_GROUP:
        scene.use_nodes = True
    elif _tree(scene) is None:
        group = bpy.data.node_groups.new("Compositing", "CompositorNodeTree")
        scene.compositing_node_group = group  # type: ignore[attr-defined]
    tree = _tree(scene)
    assert tree is not None
    return tree


def _output(tree: NodeTree) -> Node:
    kind = "CompositorNodeComposite"
    if _HAS_NODE_GROUP:
        kind = "NodeGroupOutput"
        assert tree.interface is not None
        if not any(getattr(item, "in_out", "") == "OUTPUT" for item in tree.interface.items_tree):
            tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    outputs = [node for node in tree.nodes if node.bl_idname == kind]
    if not outputs:
        return _new_node(tree, kind, "Output", (400, 0))
    return max(outputs, key=lambda node: getattr(node, "is_active_output", node.inputs[0].is_linked))


def _new_node(tree: NodeTree, kind: str, name: str, location: tuple[float, float]) -> Node:
    node = tree.nodes.new(kind)
    node.name = node.label = name
    node.location = location
    return node


def _part(tree: NodeTree, part: _Part, kind: str, location: tuple[float, float]) -> Node:
    node = _find(tree, part) or _new_node(tree, kind, part.value, location)
    node[_TAG] = part.name
    return node


def _put_photo_behind(tree: NodeTree) -> None:
    """Behind whatever reaches the output, so that the user's own nodes keep working on the render."""
    output = _output(tree)
    x, y = output.location[:]
    image = _part(tree, _Part.PHOTO, "CompositorNodeImage", (x - 440, y + 520))
    fit = _part(tree, _Part.FIT, "CompositorNodeScale", (x - 220, y + 360))
    over = _part(tree, _Part.OVER, "CompositorNodeAlphaOver", (x, y + 240))
    if "Type" in fit.inputs:  # options became sockets in Blender 5
        fit.inputs["Type"].default_value = "Render Size"  # type: ignore[attr-defined]
    else:
        fit.space = "RENDER_SIZE"  # type: ignore[attr-defined]
    behind, in_front = [socket for socket in over.inputs if socket.type == "RGBA"][:2]
    tree.links.new(image.outputs[0], fit.inputs[0])
    tree.links.new(fit.outputs[0], behind)
    if in_front.is_linked and over.outputs[0].is_linked:
        return
    links = [*(output.inputs[0].links or ()), *(in_front.links or ())]
    render = next((link.from_socket for link in links if link.from_node != over), None)
    tree.links.new(render or _render_layers(tree, (x - 440, y)), in_front)
    tree.links.new(over.outputs[0], output.inputs[0])


def _render_layers(tree: NodeTree, location: tuple[float, float]) -> NodeSocket:
    kind = "CompositorNodeRLayers"
    node = next((node for node in tree.nodes if node.bl_idname == kind), None)
    return (node or _new_node(tree, kind, "Render Layers", location)).outputs[0]
