"""Radial lens distortion as OpenCV defines it: r becomes r · (1 + k1·r² + k2·r⁴), in normalized coordinates.

`coefficients` is (k1, k2) along its last axis, and broadcasts against the points.
"""

import numpy as np

from ..numerics.arrays import Array

# Past the radius where the polynomial's slope falls to this, it would fold the picture back on itself, so its factor
# is held there. A lower slope follows the polynomial farther, and makes its inverse worse conditioned.
_LEAST_SLOPE = 0.1
_NEWTON_STEPS = 40
_CONVERGED = 1e-12


def distort(ideal: Array, coefficients: Array) -> Array:
    k1 = coefficients[..., :1]
    k2 = coefficients[..., 1:]
    squared = np.minimum(_squared_radius(ideal), _fold(k1, k2))
    return np.asarray(ideal * _factor(squared, k1, k2))


def undistort(distorted: Array, coefficients: Array) -> Array:
    """Newton's method on the ratio s of the ideal radius to the distorted one: s · factor(s²·r²) = 1."""
    k1 = coefficients[..., :1]
    k2 = coefficients[..., 1:]
    fold = _fold(k1, k2)
    distorted_squared = _squared_radius(distorted)
    ratio = np.ones_like(distorted_squared)
    for _ in range(_NEWTON_STEPS):
        squared = ratio * ratio * distorted_squared
        factor = _factor(np.minimum(squared, fold), k1, k2)
        slope = np.where(squared < fold, 1 + squared * (3 * k1 + 5 * k2 * squared), factor)
        change = (ratio * factor - 1) / np.maximum(slope, _LEAST_SLOPE)
        ratio = np.clip(ratio - change, 0.5 * ratio, 1.5 * ratio)
        if not (np.abs(change) > _CONVERGED).any():
            break
    return np.asarray(distorted * ratio)


def _squared_radius(points: Array) -> Array:
    return np.asarray(points[..., :1] ** 2 + points[..., 1:] ** 2)


def _factor(squared_radius: Array, k1: Array, k2: Array) -> Array:
    return np.asarray(1 + squared_radius * (k1 + k2 * squared_radius))


def _fold(k1: Array, k2: Array) -> Array:
    """The least r² at which 1 + 3·k1·r² + 5·k2·r⁴ is the least slope, or a huge one.

    It is solved for 1 / r², which stays finite as k2 vanishes.
    """
    leading = 1 - _LEAST_SLOPE
    discriminant = 9 * k1**2 - 20 * leading * k2
    inverse = (np.sqrt(np.abs(discriminant)) - 3 * k1) / (2 * leading)
    return np.asarray(1 / np.maximum(inverse * (discriminant >= 0), 1e-30))
