"""The meshes of markers. Built-in ones are one unit tall, stand on the origin and face -Y."""

import hashlib
import itertools
import math
from collections.abc import Callable
from typing import Any

import bmesh
import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array, length
from ..lettering import lettering
from ..meshes import color_material, read_attribute, read_triangles
from ..objects import depsgraph

_ROUND = 24
_TEXT = 0.5  # of the marker's size, to the em
_WHITE, _DARK = (1.0, 1.0, 1.0), (0.015, 0.015, 0.02)


def marker_mesh(shape: str, model: Object | None, label: str) -> Mesh:
    """Shared by all markers that look alike. Its first material slot is empty where it takes the marker's color."""
    mesh = _copy_of(model) if model is not None else _shared(shape.title(), lambda name: _built_in(name, shape))
    return (
        _shared(f"Label {_digest(mesh.name.encode(), label.encode())}", lambda name: _labeled(name, mesh, label))
        if label
        else mesh
    )


def reach(mesh: Mesh) -> float:
    """From the anchor to the farthest corner of the mesh's bounds."""
    return float(length(np.abs(read_attribute(mesh, "position", np.float32, "vector", 3)).max(axis=0))) or 1.0


def _digest(*parts: Any) -> str:
    return hashlib.sha1(b"\0".join(parts), usedforsecurity=False).hexdigest()[:12]


def _shared(kind: str, make: Callable[[str], Mesh]) -> Mesh:
    name = f"Marker {kind}"
    return bpy.data.meshes.get((name, None)) or make(name)


def _copy_of(model: Any) -> Mesh:
    """With its modifiers applied, and in its own local units."""
    evaluated = model.evaluated_get(depsgraph())
    try:
        vertices, triangles = read_triangles(evaluated.to_mesh())
    finally:
        evaluated.to_mesh_clear()
    if not len(triangles):
        raise SightlineError(f'The model "{model.name}" has no faces: choose an object with a surface')
    materials = [slot.material for slot in model.material_slots]

    def make(name: str) -> Mesh:
        mesh = bpy.data.meshes.new_from_object(evaluated)
        mesh.name = name
        for index, material in enumerate(materials[: len(mesh.materials)]):
            mesh.materials[index] = material
        if not mesh.materials:
            mesh.materials.append(None)
        return mesh

    names = (data.name.encode() for data in (model, *materials) if data is not None)
    return _shared(_digest(vertices.tobytes(), triangles.tobytes(), *names), make)


def _built_in(name: str, shape: str) -> Mesh:
    built = bmesh.new()
    {"PIN": _pin, "FLAG": _flag, "DISC": _disc, "OVERLAY": _ring}[shape](built)
    bmesh.ops.remove_doubles(built, verts=built.verts[:], dist=1e-6)
    bmesh.ops.recalc_face_normals(built, faces=built.faces[:])
    mesh = bpy.data.meshes.new(name)
    built.to_mesh(mesh)
    built.free()
    mesh.materials.append(None)
    mesh.materials.append(color_material(_WHITE, glow=0.5))
    return mesh


def _grid(built: Any, points: Array, material: int = 0, smooth: bool = True) -> None:
    rows = [[built.verts.new(point) for point in row] for row in points.tolist()]
    for row, following in itertools.pairwise(rows):
        for at in range(len(row) - 1):
            face = built.faces.new((row[at], row[at + 1], following[at + 1], following[at]))
            face.material_index, face.smooth = material, smooth


def _turned(profile: Any) -> Array:
    """A profile of (radius, height) swept about Z."""
    angles = np.linspace(0, math.tau, _ROUND + 1)
    radii, heights = np.array(profile, dtype=float).T[..., None]
    return np.stack(np.broadcast_arrays(radii * np.cos(angles), radii * np.sin(angles), heights), axis=-1)


def _ball(radius: float, start: float = -math.pi / 2) -> Array:
    angles = np.linspace(start, math.pi / 2, 11)
    return np.asarray(radius * np.column_stack([np.cos(angles), np.sin(angles)]))


def _pin(built: Any) -> None:
    head, middle = 0.32, 0.68
    _grid(built, _turned([(0, 0), *(_ball(head, -math.asin(head / middle)) + np.array([0, middle]))]) * (1, 0.55, 1))
    _grid(built, _turned(_ball(1))[..., (0, 2, 1)] * (0.2, 0.205, 0.2) + (0, 0, middle), material=1)


def _flag(built: Any) -> None:
    _grid(built, _turned([(0, 0), (0.028, 0.04), (0.028, 0.93)]), material=1)
    _grid(built, _turned(_ball(0.05)) + np.array([0, 0, 0.95]), material=1)
    along, up = np.mgrid[0:1:13j, -1:1:2j]
    cloth = [0.02 + 0.66 * along, 0.07 * along * np.sin(7 * along), 0.68 + 0.22 * up * (1 - along)]
    _grid(built, np.stack(cloth, axis=-1))


def _disc(built: Any) -> None:
    facing = np.array([(1, 0, 0), (0, 0, 1), (0, -1, 0)])
    _grid(built, _turned([(0.4, 0.04), (0, 0.04)]) @ facing, smooth=False)
    _grid(built, _turned([(0, 0.005), (0.5, 0.005), (0.5, 0.04), (0.4, 0.04)]) @ facing, material=1, smooth=False)


def _ring(built: Any) -> None:
    """Edges alone: something to click on that never renders."""
    ring = [built.verts.new(point) for point in _turned([(0.08, 0)])[0, :-1, (0, 2, 1)].T.tolist()]
    for first, second in zip(ring, ring[1:] + ring[:1]):
        built.edges.new((first, second))


def _labeled(name: str, base: Mesh, label: str) -> Mesh:
    """The label on a dark plate above the model."""
    vertices = read_attribute(base, "position", np.float32, "vector", 3)
    letters = lettering(label) * (_TEXT, -_TEXT)
    half, baseline, front = (
        letters[..., 0].max(initial=0) / 2,
        vertices[:, 2].max() + 0.5 * _TEXT,
        vertices[:, 1].min(),
    )
    built = bmesh.new()
    built.from_mesh(base)
    mesh = base.copy()
    mesh.name = name
    for x, z in (letters + np.array([-half, baseline])).transpose(0, 2, 1).tolist():
        corners = [built.verts.new(corner) for corner in zip(x, [front - 0.02] * 3, z)]
        built.faces.new(corners).material_index = len(mesh.materials)
    x, z = np.meshgrid(np.array([-1, 1]) * (half + 0.25 * _TEXT), baseline + _TEXT * np.array([-0.3, 0.95]))
    _grid(built, np.stack([x, np.full_like(x, front - 0.01), z], axis=-1), len(mesh.materials) + 1, smooth=False)
    for color in (_WHITE, _DARK):
        mesh.materials.append(color_material(color, glow=1))
    built.to_mesh(mesh)
    built.free()
    return mesh
