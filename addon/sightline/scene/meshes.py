"""Meshes and plain materials made from arrays."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Mesh, Object

from ..core.numerics.arrays import Array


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


def read_attribute(mesh: Any, name: str, dtype: type, field: str = "value", width: int = 1) -> Array:
    data = mesh.attributes[name].data
    values: Array = np.empty(len(data) * width, dtype=dtype)
    data.foreach_get(field, values)
    return values.reshape(-1, width) if width > 1 else values


def write_face_attribute(mesh: Any, name: str, values: Array) -> None:
    kind, dtype = ("INT", np.int32) if values.dtype.kind == "i" else ("FLOAT", np.float32)
    attribute = mesh.attributes.get(name) or mesh.attributes.new(name, kind, "FACE")
    attribute.data.foreach_set("value", values.astype(dtype))


def read_triangles(mesh: Any) -> tuple[Array, Array]:
    """Vertices, and three indices into them for each triangle."""
    loops = np.empty(3 * len(mesh.loop_triangles), dtype=np.int32)
    if not len(loops):
        return np.empty((0, 3), dtype=np.float32), loops.reshape(0, 3)
    # Of a triangle's fields, only its loops are copied as one block.
    mesh.loop_triangles.foreach_get("loops", loops)
    vertices = read_attribute(mesh, "position", np.float32, "vector", 3)
    return vertices, read_attribute(mesh, ".corner_vert", np.int32)[loops].reshape(-1, 3)


def replace_mesh(obj: Object, mesh: Mesh) -> None:
    old, obj.data = obj.data, mesh
    if isinstance(old, Mesh) and not old.users:
        bpy.data.meshes.remove(old)


def new_material(name: str) -> Material:
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):  # later materials always have nodes
        material.use_nodes = True
    return material


def shader_of(material: Any) -> Any:
    return next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")


def color_material(color: Sequence[float], glow: float) -> Material:
    """One shared material for each linear color. With a glow of 1 it ignores the light."""
    code = "".join(f"{round(255 * min(part, 1) ** (1 / 2.2)):02X}" for part in color[:3])
    name = f"Sightline {code}{' Flat' if glow == 1 else ''}"
    material = bpy.data.materials.get((name, None))
    if material is None:
        material = new_material(name)
        material.diffuse_color, material.specular_intensity = (*color[:3], 1), 0
        sockets = shader_of(material).inputs
        sockets["Base Color"].default_value = (*(part * (1 - glow) for part in color[:3]), 1)
        sockets["Specular IOR Level"].default_value = 0.3 * (1 - glow)
        sockets["Emission Color"].default_value = (*color[:3], 1)
        sockets["Emission Strength"].default_value = glow
        if cycles := getattr(material, "cycles", None):
            cycles.emission_sampling = "NONE"  # thousands of markers must not become lamps
    return material
