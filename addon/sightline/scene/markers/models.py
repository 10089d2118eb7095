"""The meshes of markers: a built-in shape or a copy of an object, with or without a label.

A mesh is named after all that it is made from, which is how markers that look alike come to share it.
"""

import hashlib

import bmesh
import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...core.jobs.errors import SightlineError
from ...core.markers.style import Shape
from ...core.numerics.arrays import length
from ..lettering import lettering
from ..meshes import color_material, read_triangles, read_vertices
from ..objects import depsgraph
from .shapes import add_grid, build_shape

GLOW = 0.5  # more keeps a marker's color in the dark, and less shows its form
_WHITE = (1.0, 1.0, 1.0)
_DARK = (0.015, 0.015, 0.02)

_EM = 0.5  # the font size of a label, in units of the model
# A label's layout, in ems.
_BASELINE_ABOVE_MODEL = 0.5
_PLATE_PADDING = 0.25
_PLATE_BOTTOM_AND_TOP = np.array([-0.3, 0.95])
_LAYER_GAP = 0.01  # from the model to the plate, and on to the letters; too little makes them flicker


def marker_mesh(shape: Shape, model: Object | None, *, label: str = "") -> Mesh:
    """A model takes the place of the shape. The first material slot is empty where it takes the marker's color."""
    mesh = _built_in(shape) if model is None else _copy_of(model)
    if label.strip():
        return _labeled(mesh, label.strip())
    return mesh


def bounding_radius(mesh: Mesh) -> float:
    """From the anchor to the farthest corner of the mesh's bounds."""
    corner = np.abs(read_vertices(mesh)).max(axis=0)
    return float(length(corner)) or 1.0


def _digest(*parts: bytes) -> str:
    return hashlib.sha1(b"\0".join(parts), usedforsecurity=False).hexdigest()[:12]


def _local_mesh(name: str) -> Mesh | None:
    """Not one of that name from a library, which is what the None says."""
    return bpy.data.meshes.get((name, None))


def _built_in(shape: Shape) -> Mesh:
    name = f"Marker {shape.title()}"
    if existing := _local_mesh(name):
        return existing
    built = bmesh.new()
    build_shape(built, shape)
    mesh = bpy.data.meshes.new(name)
    built.to_mesh(mesh)
    built.free()
    mesh.materials.append(None)
    mesh.materials.append(color_material(_WHITE, glow=GLOW))
    return mesh


def _copy_of(model: Object) -> Mesh:
    """With its modifiers applied, and in its own local units."""
    evaluated = model.evaluated_get(depsgraph())
    try:
        vertices, triangles = read_triangles(evaluated.to_mesh())
    finally:
        evaluated.to_mesh_clear()
    if not len(triangles):
        raise SightlineError(f'The model "{model.name}" has no faces: choose an object with a surface')
    materials = [slot.material for slot in model.material_slots]
    material_names = [material.name.encode() for material in materials if material is not None]
    name = f"Marker {_digest(vertices.tobytes(), triangles.tobytes(), model.name.encode(), *material_names)}"
    if existing := _local_mesh(name):
        return existing

    mesh = bpy.data.meshes.new_from_object(evaluated)
    mesh.name = name
    for index, material in enumerate(materials[: len(mesh.materials)]):
        mesh.materials[index] = material  # the object's slots may override its mesh's
    if not mesh.materials:
        mesh.materials.append(None)
    return mesh


def _labeled(base: Mesh, label: str) -> Mesh:
    """The label on a dark plate above the model."""
    name = f"Marker Label {_digest(base.name.encode(), label.encode())}"
    if existing := _local_mesh(name):
        return existing
    vertices = read_vertices(base)
    front = vertices[:, 1].min()
    baseline = vertices[:, 2].max() + _BASELINE_ABOVE_MODEL * _EM
    letters = lettering(label) * (_EM, -_EM)
    half_width = letters[..., 0].max(initial=0) / 2
    letter_slot = len(base.materials)
    plate_slot = letter_slot + 1

    built = bmesh.new()
    built.from_mesh(base)
    for triangle in (letters + np.array([-half_width, baseline])).tolist():
        corners = [built.verts.new((x, front - 2 * _LAYER_GAP, z)) for x, z in triangle]
        built.faces.new(corners).material_index = letter_slot
    plate_sides = np.array([-1, 1]) * (half_width + _PLATE_PADDING * _EM)
    plate_x, plate_z = np.meshgrid(plate_sides, baseline + _EM * _PLATE_BOTTOM_AND_TOP)
    plate_y = np.full_like(plate_x, front - _LAYER_GAP)
    add_grid(built, np.stack([plate_x, plate_y, plate_z], axis=-1), material=plate_slot, smooth=False)

    mesh = base.copy()
    mesh.name = name
    mesh.materials.append(color_material(_WHITE, glow=1))
    mesh.materials.append(color_material(_DARK, glow=1))
    built.to_mesh(mesh)
    built.free()
    return mesh
