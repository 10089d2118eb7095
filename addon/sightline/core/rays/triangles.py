"""Normals and barycentric coordinates of triangles, whose corners are (count, 3, 3)."""

import numpy as np

from ..numerics.arrays import Array


def face_normals(corners: Array) -> Array:
    """Toward the side from which the corners run counterclockwise, and as long as twice the area."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def barycentric_weights(corners: Array, points: Array) -> Array:
    """For one point in the plane of each triangle. A corner weighs as the area across from it."""
    offsets = corners - points[:, None]
    areas = np.cross(np.roll(offsets, -1, axis=1), np.roll(offsets, -2, axis=1))
    weights = np.einsum("nij,nj->ni", areas, areas.sum(axis=1))
    return np.asarray(weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300))
