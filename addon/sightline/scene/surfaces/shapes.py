"""Evaluated meshes as shapes, shared between all the objects whose meshes are alike."""

import hashlib
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from ...core.rays.geometry import Shape
from ..meshes import read_triangles

_by_content: WeakValueDictionary[bytes, Shape] = WeakValueDictionary()


def shape_of_mesh(mesh: Any) -> Shape | None:
    """None for a mesh with no faces. An unchanged mesh gives the shape that it gave before, trees and all."""
    vertices, triangles = read_triangles(mesh)
    if not len(triangles):
        return None
    digest = hashlib.sha1(vertices.data, usedforsecurity=False)
    digest.update(triangles.data)
    shape = _by_content.get(digest.digest())
    if shape is None:
        is_finite = np.isfinite(vertices).all(axis=1)
        if not is_finite.all():
            vertices, triangles = (
                np.where(is_finite[:, None], vertices, 0),
                triangles[is_finite[triangles].all(axis=1)],
            )
        shape = _by_content[digest.digest()] = Shape.of(vertices, triangles)
    return shape if len(shape.triangles) else None


def shape_of_object(evaluated: Any) -> Shape | None:
    try:
        mesh = evaluated.to_mesh()
        return None if mesh is None else shape_of_mesh(mesh)
    finally:
        evaluated.to_mesh_clear()
