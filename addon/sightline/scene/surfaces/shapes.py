"""Evaluated meshes as shapes, shared between all the objects whose meshes are alike."""

import hashlib
from weakref import WeakValueDictionary

import numpy as np
from bpy.types import Mesh, Object

from ...core.numerics.arrays import Array
from ...core.rays.geometry import Shape
from ..meshes import read_triangles

_by_content: WeakValueDictionary[bytes, Shape] = WeakValueDictionary()


def shape_of_mesh(mesh: Mesh) -> Shape | None:
    """None for a mesh with no faces. An unchanged mesh gives the shape that it gave before, trees and all."""
    vertices, triangles = read_triangles(mesh)
    if not len(triangles):
        return None
    content = hashlib.sha1(vertices.data, usedforsecurity=False)
    content.update(triangles.data)
    shape = _by_content.get(content.digest())
    if shape is None:
        shape = _finite_shape(vertices, triangles)
        _by_content[content.digest()] = shape
    return shape if len(shape.triangles) else None


def shape_of_object(evaluated: Object) -> Shape | None:
    try:
        mesh = evaluated.to_mesh()
        return None if mesh is None else shape_of_mesh(mesh)
    finally:
        evaluated.to_mesh_clear()


def finite_triangles(vertices: Array, triangles: Array) -> Array | slice:
    """Those that a shape keeps: with no corner at NaN or infinity."""
    is_finite = np.isfinite(vertices)
    return slice(None) if is_finite.all() else np.asarray(is_finite[triangles].all(axis=(1, 2)))


def _finite_shape(vertices: Array, triangles: Array) -> Shape:
    kept = finite_triangles(vertices, triangles)
    if not isinstance(kept, slice):
        vertices = np.where(np.isfinite(vertices).all(axis=1, keepdims=True), vertices, 0)
    return Shape.of(vertices, triangles[kept])
