"""Meshes and plain materials made from arrays."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Mesh, Node, Object

from ..core.numerics.arrays import Array

_COLOR_PREFIX = "Sightline "


def new_mesh(name: str, vertices: Array, faces: Array) -> Mesh:
    """Every face has the same number of corners."""
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(vertices))
    mesh.loops.add(faces.size)
    mesh.polygons.add(len(faces))
    mesh.vertices.foreach_set("co", vertices.astype(np.float32).ravel())
    mesh.loops.foreach_set("vertex_index", faces.astype(np.int32).ravel())
    mesh.polygons.foreach_set("loop_start", np.arange(0, faces.size, faces.shape[1], dtype=np.int32))
    mesh.update(calc_edges=True)
    mesh.shade_flat()
    return mesh


def _attribute_data(mesh: Mesh, name: str) -> Any:
    attribute: Any = mesh.attributes[name]  # the stubs give `data` only to its subclasses
    return attribute.data


def read_attribute(mesh: Mesh, name: str, dtype: type, field: str = "value", width: int = 1) -> Array:
    data = _attribute_data(mesh, name)
    values: Array = np.empty(len(data) * width, dtype=dtype)
    data.foreach_get(field, values)
    return values.reshape(-1, width) if width > 1 else values


def write_face_attribute(mesh: Mesh, name: str, values: Array) -> None:
    is_whole = values.dtype.kind == "i"
    if name not in mesh.attributes:
        mesh.attributes.new(name, "INT" if is_whole else "FLOAT", "FACE")
    _attribute_data(mesh, name).foreach_set("value", values.astype(np.int32 if is_whole else np.float32))


def read_vertices(mesh: Mesh) -> Array:
    return read_attribute(mesh, "position", np.float32, field="vector", width=3)


def triangle_loops(mesh: Mesh) -> Array:
    """The three face corners of each triangle."""
    loops = np.empty(3 * len(mesh.loop_triangles), dtype=np.int32)
    # Of a triangle's fields, only its loops are copied as one block.
    mesh.loop_triangles.foreach_get("loops", loops)
    return loops.reshape(-1, 3)


def read_triangles(mesh: Mesh) -> tuple[Array, Array]:
    """Vertices, and three indices into them for each triangle."""
    loops = triangle_loops(mesh)
    if not len(loops):
        return np.empty((0, 3), dtype=np.float32), loops
    return read_vertices(mesh), read_attribute(mesh, ".corner_vert", np.int32).take(loops)


def replace_mesh(obj: Object, mesh: Mesh) -> None:
    """The old mesh is deleted if nothing else uses it."""
    old = obj.data
    obj.data = mesh
    if isinstance(old, Mesh) and not old.users:
        bpy.data.meshes.remove(old)


def new_material(name: str) -> Material:
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):  # later materials always have nodes
        material.use_nodes = True
    return material


def shader_of(material: Material) -> Node:
    assert material.node_tree is not None
    return next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")


def color_material(color: Sequence[float], glow: float) -> Material:
    """One shared material for each linear color. `glow` is the share of it that is emitted: 1 ignores the light."""
    name = color_material_name(color, glow)
    existing = bpy.data.materials.get((name, None))  # None leaves out libraries
    return existing or new_color_material(name, color, glow)


def color_material_name(color: Sequence[float], glow: float) -> str:
    return _COLOR_PREFIX + _hex_code(color[:3]) + (" Flat" if glow == 1 else "")


def new_color_material(name: str, color: Sequence[float], glow: float) -> Material:
    rgb = tuple(color[:3])
    material = new_material(name)
    material.diffuse_color = (*rgb, 1)
    material.specular_intensity = 0
    sockets: Any = shader_of(material).inputs  # the stubs give `default_value` only to subclasses
    sockets["Base Color"].default_value = (*(channel * (1 - glow) for channel in rgb), 1)
    sockets["Specular IOR Level"].default_value = 0.3 * (1 - glow)
    sockets["Emission Color"].default_value = (*rgb, 1)
    sockets["Emission Strength"].default_value = glow
    if cycles := getattr(material, "cycles", None):
        cycles.emission_sampling = "NONE"  # thousands of markers must not become lamps
    return material


def is_color_material(material: Material) -> bool:
    return material.name.startswith(_COLOR_PREFIX)


def _hex_code(linear: Sequence[float]) -> str:
    """With a gamma of 2.2, so that colors share a code only where they look the same."""
    return "".join(f"{round(255 * min(channel, 1) ** (1 / 2.2)):02X}" for channel in linear)
