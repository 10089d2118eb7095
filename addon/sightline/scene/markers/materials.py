"""The materials of labels, and those of a set, which take their color from the instance that wears them."""

from collections.abc import Callable, Sequence
from typing import Any

import bpy
from bpy.types import Material

from ..meshes import color_material_name, new_color_material, shader_of
from ..settings.opacity import force_opacity

GLOW = 0.5  # more keeps a marker's color in the dark, and less shows its form


def shadowless_material(color: Sequence[float]) -> Material:
    """Unlit, and there for the camera's rays alone: for a label that is part of its marker's mesh."""

    def hide_from_other_rays(tree: Any, sockets: Any) -> None:
        path = tree.nodes.new("ShaderNodeLightPath")
        path.location = (-300, 200)
        tree.links.new(path.outputs["Is Camera Ray"], sockets["Alpha"])

    return _variant(color, 1, "Label", hide_from_other_rays)


def instance_material(solid_color: Sequence[float], attribute_name: str, glow: float) -> Material:
    """Solid shading reads no instance's color, and shows `solid_color`. One that is unlit takes its alpha too."""

    def read_instance(tree: Any, sockets: Any) -> None:
        attribute = tree.nodes.new("ShaderNodeAttribute")
        attribute.attribute_type = "INSTANCER"
        attribute.attribute_name = attribute_name
        attribute.location = (-500, 200)
        tree.links.new(attribute.outputs["Color"], sockets["Emission Color"])
        if glow == 1:
            tree.links.new(attribute.outputs["Alpha"], sockets["Alpha"])
            return
        lit = tree.nodes.new("ShaderNodeVectorMath")
        lit.operation = "SCALE"
        lit.location = (-250, 300)
        lit.inputs["Scale"].default_value = 1 - glow
        tree.links.new(attribute.outputs["Color"], lit.inputs[0])
        tree.links.new(lit.outputs[0], sockets["Base Color"])

    return _variant(solid_color, glow, "Set", read_instance)


def _variant(color: Sequence[float], glow: float, purpose: str, wire: Callable[[Any, Any], None]) -> Material:
    """Of `color_material`'s, and likewise shared. `wire` takes its node tree and its shader's inputs."""
    name = f"{color_material_name(color, glow)} {purpose}"
    material = bpy.data.materials.get((name, None))  # None leaves out libraries
    if material is None:
        material = new_color_material(name, color, glow)
        wire(material.node_tree, shader_of(material).inputs)
        force_opacity(material, see_through=False)  # for queries, which read neither rays nor instances
    return material
