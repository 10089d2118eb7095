"""Tells a changed pose or frame from one that Blender has only rounded."""

import numpy as np

from ...core.numerics.arrays import Array

# Blender keeps a camera in float32, and turns its matrix into angles and back. Differences under this share are that.
ROUNDING = 2e-6
_SQUARE = 1e-4  # the cosine between two axes, up to which they count as square to each other


def is_same_pose(pose: Array, expected: Array, share: float) -> bool:
    """Rounding grows with the coordinates, so the position may be off by that share of its size."""
    size = max(float(np.abs(expected[:3, 3]).max()), 1)
    return bool((np.abs(pose - expected) <= share * np.array([1, 1, 1, size])).all())


def is_skewed(frame: Array) -> bool:
    return not np.allclose(frame[:3, :3].T @ frame[:3, :3], np.eye(3), rtol=0, atol=_SQUARE)
