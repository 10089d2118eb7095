"""Tells convex solids, in which a triangle that faces away is always behind one that does not."""

import numpy as np

from ..numerics.arrays import Array, homogeneous, unit
from .triangles import face_normals

_FLAT = 1e-6  # as a share of the solid's size: a corner this far above its neighbor's plane is float32's noise


def outward_planes(vertices: Array, triangles: Array) -> Array | None:
    """Each triangle's plane, positive outside. None unless the mesh is closed, and bends outward at every edge."""
    starts = triangles.ravel().astype(np.int64)
    ends = np.roll(triangles, -1, axis=1).ravel().astype(np.int64)
    edges = starts * len(vertices) + ends
    reversed_edges = ends * len(vertices) + starts
    order = np.argsort(edges)
    twins = order[np.minimum(np.searchsorted(edges, reversed_edges, sorter=order), len(edges) - 1)]
    if (twins[twins] != np.arange(len(edges))).any() or (edges[twins] != reversed_edges).any():
        return None

    corners = vertices[triangles].astype(float)
    normals = unit(face_normals(corners))
    planes = np.column_stack([normals, -np.einsum("ni,ni->n", normals, corners[:, 0])])
    across = homogeneous(vertices[np.roll(triangles, 1, axis=1).ravel()[twins]])
    heights = np.einsum("ni,ni->n", np.repeat(planes, 3, axis=0), across)
    return planes if heights.max() <= _FLAT * np.abs(vertices).max() else None
