"""Casts rays at one shape, in its own coordinates, through one of Blender's BVH trees."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from mathutils.bvhtree import BVHTree

from ...core.numerics.arrays import Array, length
from ...core.rays.chunked import ChunkedShape
from ...core.rays.geometry import Shape
from ...core.rays.triangles import barycentric_weights

NO_TRIANGLE = -1
# A shape this large gets no tree until its rays have cost as much as building one would.
_LARGE_TRIANGLES = 50_000
_TRIED_PER_BUILT = 15  # triangles that can be tried against a ray in the time that one takes to go into a tree
_TRIED_PER_RAY = 5_000  # as a guess
_PAST_A_HOLE = 2e-6  # as a share of the shape's size: less would meet the same triangle again in float32

# Each lives exactly as long as its shape, and a changed mesh is another shape.
_trees: WeakKeyDictionary[Shape, BVHTree] = WeakKeyDictionary()
_chunked: WeakKeyDictionary[Shape, ChunkedShape] = WeakKeyDictionary()


def tree_of(shape: Shape) -> BVHTree:
    if shape not in _trees:
        build: Any = BVHTree.FromPolygons  # the stubs say that it returns nothing
        _trees[shape] = build(shape.vertices.tolist(), shape.triangles.tolist(), all_triangles=True)
        _chunked.pop(shape, None)
    return _trees[shape]


def first_hits(shape: Shape, starts: Array, aims: Array, reaches: Array) -> tuple[Array, Array]:
    """The first triangle that is opaque where each ray meets it, and the distance; infinity for a miss."""
    triangles, distances = _first_triangles(shape, starts, aims, reaches)
    if shape.cutout is None:
        return triangles, distances
    step = _PAST_A_HOLE * length(shape.half)
    rays = np.flatnonzero(triangles != NO_TRIANGLE)
    while len(rays):
        corners = shape.vertices[shape.triangles[triangles[rays]]]
        weights = barycentric_weights(corners, starts[rays] + aims[rays] * distances[rays, None])
        rays = rays[~shape.cutout.is_opaque(triangles[rays], weights)]
        gone = distances[rays] + step
        further = starts[rays] + aims[rays] * gone[:, None]
        triangles[rays], beyond = _first_triangles(shape, further, aims[rays], np.maximum(reaches[rays] - gone, 0))
        distances[rays] = gone + beyond
        rays = rays[triangles[rays] != NO_TRIANGLE]
        step *= 1.05  # a ray that grazes a hole must get off it
    return triangles, distances


def _first_triangles(shape: Shape, starts: Array, aims: Array, reaches: Array) -> tuple[Array, Array]:
    miss = (NO_TRIANGLE, np.inf)
    if _is_quicker_without_tree(shape, len(starts)):
        if shape not in _chunked:
            _chunked[shape] = ChunkedShape(shape.vertices, shape.triangles)
        hits = [hit or miss for hit in map(_chunked[shape].first_hit, starts, aims, reaches)]
    else:
        casts: Any = map(tree_of(shape).ray_cast, starts.tolist(), aims.tolist(), reaches.tolist())
        hits = [miss if triangle is None else (triangle, distance) for _, _, triangle, distance in casts]
    triangles, distances = np.array(hits).reshape(-1, 2).T
    return triangles.astype(int), distances


def _is_quicker_without_tree(shape: Shape, rays: int) -> bool:
    if len(shape.triangles) < _LARGE_TRIANGLES or shape in _trees:
        return False
    spent = _chunked[shape].triangles_tried if shape in _chunked else 0
    return spent + rays * _TRIED_PER_RAY < _TRIED_PER_BUILT * len(shape.triangles)
