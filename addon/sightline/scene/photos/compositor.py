"""The nodes that put a photo behind a scene's render, in the compositor of each Blender version."""

from enum import StrEnum
from typing import Any, cast

import bpy
from bpy.types import Node, NodeSocket, NodeTree, Scene

# Blender 4 has a tree inside the scene, 5.0 has one node group, and 5.3 has a stack of effects with a group each.
_HAS_NODE_GROUP = bpy.app.version >= (5, 0)
_HAS_EFFECTS = bpy.app.version >= (5, 3)
# Nothing can point at a node, so each of ours says what it is in a custom property, and may be renamed.
_TAG = "sightline_part"


class Part(StrEnum):
    """In the order that the photo runs through them. The values are the nodes' first names."""

    PHOTO = "Sightline Photo"
    FIT = "Sightline Fit"
    PLATES = "Sightline Cameras"
    OVER = "Sightline Over"
    LENSES = "Sightline Lenses"  # which the render runs through


def tree_of(scene: Scene) -> NodeTree | None:
    """The tree that has Sightline's nodes, or that will be given them."""
    if not _HAS_EFFECTS:
        return cast(NodeTree | None, getattr(scene, "compositing_node_group" if _HAS_NODE_GROUP else "node_tree"))
    effect = _own_effect(scene)
    return None if effect is None else cast(NodeTree, effect.node_group)


def find(tree: NodeTree, part: Part) -> Node | None:
    tagged = (node for node in tree.nodes if node.get(_TAG) == part.name)
    return next(tagged, None) or tree.nodes.get(part.value)


def tag_named_nodes(scene: Scene) -> None:
    """The first version knew its nodes by their names alone."""
    tree = tree_of(scene)
    if tree is not None and tree.library is None:
        for part in Part:
            if node := find(tree, part):
                node[_TAG] = part.name


def put_photo_behind(scene: Scene) -> None:
    """Behind whatever reaches the output, so that the user's own nodes keep working on the render."""
    tree = _tree_in_use(scene)
    output = _output(tree)
    x, y = output.location[:]
    image = _part(tree, Part.PHOTO, "CompositorNodeImage", (x - 660, y + 520))
    fit = _part(tree, Part.FIT, "CompositorNodeScale", (x - 440, y + 360))
    over = _part(tree, Part.OVER, "CompositorNodeAlphaOver", (x, y + 240))
    fit_to_render(fit)
    behind, in_front = color_inputs(over)
    tree.links.new(image.outputs[0], fit.inputs[0])
    tree.links.new(fit.outputs[0], behind)
    if in_front.is_linked and over.outputs[0].is_linked:
        return
    links = [*(output.inputs[0].links or ()), *(in_front.links or ())]
    render = next((link.from_socket for link in links if link.from_node != over), None)
    tree.links.new(render or _render_source(tree, (x - 440, y)), in_front)
    tree.links.new(over.outputs[0], output.inputs[0])


def put_in_group(tree: NodeTree, part: Part, group: NodeTree) -> None:
    """The plates go last in whatever leads to the Over node from the photo, and the lenses last from the render."""
    over = find(tree, Part.OVER)
    assert over is not None
    side = (Part.PLATES, Part.LENSES).index(part)
    x, y = over.location[:]
    node: Any = _part(tree, part, "CompositorNodeGroup", (x - 220, y + 120 - 200 * side))
    target = color_inputs(over)[side]
    leads = [*(target.links or ()), *(link for socket in node.inputs for link in socket.links)]
    source = next((link.from_socket for link in leads if link.from_node != node), None)
    node.node_tree = group
    if source is not None and not node.outputs[0].is_linked:
        tree.links.new(source, node.inputs[0])
        tree.links.new(node.outputs[0], target)


def fit_to_render(scale: Any) -> None:
    """Makes a Scale node stretch its image over the render."""
    if "Type" in scale.inputs:  # options became sockets in Blender 5
        scale.inputs["Type"].default_value = "Render Size"
    else:
        scale.space = "RENDER_SIZE"


def color_inputs(node: Node) -> list[NodeSocket]:
    """Their names and places differ between Blender's versions."""
    return [socket for socket in node.inputs if socket.type == "RGBA"]


def _own_effect(scene: Any) -> Any:
    effects = (effect for effect in scene.compositor_effects if effect.node_group is not None)
    return next((effect for effect in effects if any(find(effect.node_group, part) for part in Part)), None)


def _tree_in_use(scene: Any) -> NodeTree:
    tree: Any = tree_of(scene)
    if not _HAS_NODE_GROUP:
        scene.use_nodes = True
        return cast(NodeTree, scene.node_tree)
    if _HAS_EFFECTS:
        effect = _own_effect(scene) or scene.compositor_effects.new("Photo")
        tree = tree or bpy.data.node_groups.new("Photo Composite", "CompositorNodeTree")
        tree.allow_usage_in_scene_compositor_effect = True  # or the render passes it by
        effect.node_group = tree
        effect.enable_for_render = True
    elif tree is None:
        tree = scene.compositing_node_group = bpy.data.node_groups.new("Compositing", "CompositorNodeTree")
    return cast(NodeTree, tree)


def _output(tree: NodeTree) -> Node:
    kind = "CompositorNodeComposite"
    if _HAS_NODE_GROUP:
        kind = "NodeGroupOutput"
        _ensure_image_socket(tree, "OUTPUT")
    outputs = [node for node in tree.nodes if node.bl_idname == kind]
    if not outputs:
        return _new_node(tree, kind, "Output", (400, 0))
    return max(outputs, key=lambda node: getattr(node, "is_active_output", node.inputs[0].is_linked))


def _render_source(tree: NodeTree, location: tuple[float, float]) -> NodeSocket:
    kind, name = "CompositorNodeRLayers", "Render Layers"
    if _HAS_EFFECTS:  # the render, as the effects above this one leave it
        kind, name = "NodeGroupInput", "Render"
        _ensure_image_socket(tree, "INPUT")
    node = next((node for node in tree.nodes if node.bl_idname == kind), None)
    return (node or _new_node(tree, kind, name, location)).outputs[0]


def _ensure_image_socket(tree: Any, side: str) -> None:
    if not any(getattr(item, "in_out", "") == side for item in tree.interface.items_tree):
        tree.interface.new_socket("Image", in_out=side, socket_type="NodeSocketColor")


def _new_node(tree: NodeTree, kind: str, name: str, location: tuple[float, float]) -> Node:
    node = tree.nodes.new(kind)
    node.name = node.label = name
    node.location = location
    return node


def _part(tree: NodeTree, part: Part, kind: str, location: tuple[float, float]) -> Node:
    node = find(tree, part) or _new_node(tree, kind, part.value, location)
    node[_TAG] = part.name
    return node
