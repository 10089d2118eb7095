"""The meshes of markers: a built-in shape or a copy of an object, with or without a label.

A mesh is named after all that it is made from, which is how markers that look alike come to share it. One with a
label is its marker's own, since looking it up by name would take longer with each that is added.
"""

import hashlib

import bmesh
import bpy
import numpy as np
from bpy.types import ID, Mesh, Object, VectorFont

from ...core.jobs.errors import SightlineError
from ...core.markers.scripts import as_lettered
from ...core.markers.style import Shape
from ...core.numerics.arrays import length
from ..lettering import font_key, lettering, lettering_in, missing_characters
from ..meshes import color_material, read_triangles, read_vertices
from ..objects import depsgraph
from .materials import GLOW, shadowless_material
from .shapes import add_grid, build_shape

WHITE = (1.0, 1.0, 1.0)
DARK = (0.015, 0.015, 0.02)
_BUILT = "sightline_built"  # a mesh's custom property: its outer vertices as they were built
_MADE_FROM = "sightline_label"  # and another: a digest of its model and its label
_MISSING = "sightline_missing"  # and the characters of its label that no font had

# In units of the model.
_EM = 0.5  # the font size of a label
_LAYER_GAP = 0.01  # from the model to the plate, and on to the letters; too little makes them flicker
# A label's layout, in ems.
_BASELINE_ABOVE_MODEL = 0.5
_PLATE_PADDING = 0.25
_PLATE_BOTTOM_AND_TOP = np.array([-0.3, 0.95])


def model_mesh(shape: Shape, model: Object | None) -> Mesh:
    """A model takes the place of the shape. The first material slot is empty where it takes the marker's color."""
    return _built_in(shape) if model is None else _copy_of(model)


def with_label(base: Mesh, label: str, font: VectorFont | None, current: ID | None = None) -> Mesh:
    """`current` is the marker's mesh, which is kept if it is the one asked for."""
    label = label.strip()
    if not as_lettered(label):
        return base
    made_from = _digest(base.name.encode(), label.encode(), *([font_key(font).encode()] if font else []))
    if isinstance(current, Mesh) and current.get(_MADE_FROM) == made_from and not is_edited(current):
        return current
    mesh = _labeled(base, label, font)
    mesh[_MADE_FROM] = made_from
    if missing := missing_characters([label], font):
        mesh[_MISSING] = missing
    return _sealed(mesh)


def missing_in_label(mesh: ID | None) -> str:
    return "" if mesh is None else str(mesh.get(_MISSING, ""))


def is_edited(mesh: ID | None) -> bool:
    """Set Origin and Apply move every vertex. Of a mesh from an earlier release, nothing is known."""
    if not isinstance(mesh, Mesh) or mesh.get(_BUILT) is None:
        return False
    return list(mesh[_BUILT]) != _outer_vertices(mesh)


def _outer_vertices(mesh: Mesh) -> list[float]:
    return [*mesh.vertices[0].co[:], *mesh.vertices[-1].co[:]] if mesh.vertices else []


def _sealed(mesh: Mesh) -> Mesh:
    mesh[_BUILT] = _outer_vertices(mesh)
    return mesh


def bounding_radius(mesh: Mesh) -> float:
    """From the anchor to the farthest corner of the mesh's bounds."""
    corner = np.abs(read_vertices(mesh)).max(axis=0, initial=0)
    return float(length(corner)) or 1.0


def _digest(*parts: bytes) -> str:
    return hashlib.sha1(b"\0".join(parts), usedforsecurity=False).hexdigest()[:12]


def _local_mesh(name: str) -> Mesh | None:
    """One that the user has changed gives up its name."""
    mesh = bpy.data.meshes.get((name, None))  # None leaves out libraries
    if mesh is not None and is_edited(mesh):
        mesh.name = f"Edited {name}"
        return None
    return mesh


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
    mesh.materials.append(color_material(WHITE, glow=GLOW))
    return _sealed(mesh)


def _copy_of(model: Object) -> Mesh:
    """With its modifiers applied, and in its own local units."""
    evaluated = model if _is_plain(model) else model.evaluated_get(depsgraph())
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
    return _sealed(mesh)


def _is_plain(model: Object) -> bool:
    """It then needs no depsgraph update, which would take longer with each marker that is added."""
    mesh = model.data
    return isinstance(mesh, Mesh) and not (model.modifiers or mesh.shape_keys or mesh.is_editmode)


def _labeled(base: Mesh, label: str, font: VectorFont | None) -> Mesh:
    """The label on a dark plate above the model."""
    vertices = read_vertices(base)
    front = vertices[:, 1].min()
    baseline = vertices[:, 2].max() + _BASELINE_ABOVE_MODEL * _EM
    text = as_lettered(label)
    letters = (lettering(text) if font is None else lettering_in(text, font)) * (_EM, -_EM)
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

    mesh = _label_pattern(base).copy()
    built.to_mesh(mesh)
    built.free()
    return mesh


def _label_pattern(base: Mesh) -> Mesh:
    """The model with a label's materials, to be copied: adding a material scans every object in the file."""
    name = f"Marker With Plate {_digest(base.name.encode())}"  # after the models, so that those are found first
    if existing := _local_mesh(name):
        return existing
    mesh = base.copy()
    mesh.name = name
    mesh.materials.append(shadowless_material(WHITE))
    mesh.materials.append(shadowless_material(DARK))
    return mesh
