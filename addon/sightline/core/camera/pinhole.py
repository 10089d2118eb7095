"""The perspective camera's equation, pixel = center + focal · distort(x/z, y/z), both ways.

(x/z, y/z) are a point's normalized coordinates. All arguments broadcast, so one call serves one lens or a batch.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..numerics.arrays import Array
from .distortion import Distortion


def to_pixels(normalized: Array, focal: ArrayLike, center: ArrayLike, distortion: Distortion | None) -> Array:
    if distortion is not None:
        normalized = distortion.distort(normalized)
    return np.asarray(np.multiply(normalized, focal) + center)


def to_normalized(pixels: Array, focal: ArrayLike, center: ArrayLike, distortion: Distortion | None) -> Array:
    normalized: Array = np.subtract(pixels, center) / focal
    return normalized if distortion is None else distortion.undistort(normalized)


def camera_matrix(focal: ArrayLike, center: ArrayLike) -> Array:
    """K, the same equation without distortion, in homogeneous coordinates. `focal` is one length or two."""
    matrix = np.eye(3)
    matrix[[0, 1], [0, 1]] = focal
    matrix[:2, 2] = center
    return matrix
