"""Rotation matrices. Every function takes any number of leading axes."""

import numpy as np

from .arrays import Array, length, unit

# A vector times this, reshaped to 3 × 3, is the matrix of its cross product.
_CROSS_PRODUCT = np.cross(np.eye(3)[:, None], np.eye(3)[None]).transpose(0, 2, 1).reshape(3, 9)
_IDENTITY = np.eye(3)


def from_vectors(vectors: Array) -> Array:
    """Rodrigues' formula: R = I + sin θ · K + (1 − cos θ) · K², where K is the cross product with the axis."""
    angle = np.maximum(length(vectors), 1e-300)[..., None, None]
    cross = (vectors @ _CROSS_PRODUCT).reshape(*vectors.shape[:-1], 3, 3) / angle
    return np.asarray(_IDENTITY + np.sin(angle) * cross + (1 - np.cos(angle)) * (cross @ cross))


def nearest_rotation(matrices: Array) -> Array:
    """In the Frobenius norm: U · diag(1, 1, det UVᵀ) · Vᵀ, from the singular value decomposition."""
    left, _, right = np.linalg.svd(matrices)
    left[..., 2] *= np.linalg.det(left @ right)[..., None]
    return np.asarray(left @ right)


def from_two_directions(first: Array, second: Array) -> Array:
    """Right-handed axes as rows: X is along `first`, and `second` lies in the XY plane."""
    x_axis = unit(first)
    z_axis = unit(np.cross(first, second))
    return np.stack([x_axis, np.cross(z_axis, x_axis), z_axis], axis=-2)


def tilted_other_way(rotations: Array, sight: Array) -> Array:
    """The other pose in which the XY plane looks the same from afar: reflected along the unit line of sight."""
    reflection = _IDENTITY - 2 * sight[..., :, None] * sight[..., None, :]
    return np.asarray(reflection @ rotations * (1, 1, -1))


def angle_between(first: Array, second: Array) -> Array:
    """From trace(AᵀB) = 1 + 2 cos θ."""
    trace = (first * second).sum(axis=(-2, -1))
    return np.asarray(np.arccos(np.clip((trace - 1) / 2, -1, 1)))


def distinct(rotations: Array, apart: float, most: int) -> list[int]:
    """The first few rotations that lie more than `apart` radians from each one chosen before them."""
    waiting = np.arange(len(rotations))
    chosen: list[int] = []
    while len(waiting) and len(chosen) < most:
        chosen.append(int(waiting[0]))
        waiting = waiting[1:][angle_between(rotations[waiting[1:]], rotations[waiting[0]]) > apart]
    return chosen
