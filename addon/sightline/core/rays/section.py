"""The outline of obstacles where a level plane cuts them."""

import numpy as np

from ..numerics.arrays import Array, chunks, length, runs
from .geometry import Geometry

_TRIANGLES_AT_ONCE = 500_000  # more saves calls, and takes more memory


def section(geometry: Geometry, among: Array, center: Array, radius: float) -> Array:
    """Segments at the height of `center`, as (count, 2, 2) offsets from it, of the instances within reach."""
    gaps = np.abs(geometry.middles - center) - geometry.reaches
    spans_height = gaps[:, 2] <= 0
    is_within_reach = length(np.maximum(gaps[:, :2], 0)) <= radius
    instances = np.flatnonzero(among & spans_height & is_within_reach)
    instances = instances[np.argsort(geometry.shape_of[instances], kind="stable")]

    segments = [np.empty((0, 2, 2))]
    for run in runs(geometry.shape_of[instances]):
        copies = instances[run]
        shape = geometry.shape(copies[0])
        for part in chunks(geometry.triangle_counts[copies], _TRIANGLES_AT_ONCE):
            matrices = geometry.matrices[copies[part]]
            vertices = shape.vertices @ matrices[:, :3, :3].transpose(0, 2, 1)
            vertices += matrices[:, None, :3, 3] - center
            is_above = (vertices[..., 2] > 0)[:, shape.triangles]
            is_cut = (is_above[..., 0] != is_above[..., 1]) | (is_above[..., 0] != is_above[..., 2])
            copy, triangle = np.nonzero(is_cut)
            segments.append(_cut(vertices[copy[:, None], shape.triangles[triangle]]))
    return np.concatenate(segments)


def _cut(triangles: Array) -> Array:
    """Two edges of each triangle cross z = 0. The edge from p to q does so at (p·q_z - q·p_z) / (q_z - p_z)."""
    following = np.roll(triangles, -1, axis=1)
    crosses = (triangles[..., 2] > 0) != (following[..., 2] > 0)
    p = triangles[crosses]
    q = following[crosses]
    # Symmetric in the two ends, so that triangles that share an edge get the very same point.
    points = (p[:, :2] * q[:, 2:] - q[:, :2] * p[:, 2:]) / (q[:, 2:] - p[:, 2:])
    return np.asarray(points.reshape(-1, 2, 2))
