"""Radial lens distortion as OpenCV defines it: r becomes r · (1 + k1·r² + k2·r⁴), in focal lengths."""

import math

import numpy as np

from ..numerics.arrays import Array

_LEAST_SLOPE = 0.1


def fold(k1: float, k2: float) -> float:
    """The r² at which the polynomial is about to turn back; past it, the stretch is held constant."""
    inverses = np.roots([1 - _LEAST_SLOPE, 3 * k1, 5 * k2])  # in 1 / r², which stays finite as k2 vanishes
    return min((1 / float(root.real) for root in inverses if root.imag == 0 and root.real > 1e-30), default=math.inf)


def stretch(r2: Array, k1: Array | float, k2: Array | float, limit: float = math.inf) -> Array:
    """The factor that takes an ideal point at squared radius `r2` to where the lens puts it."""
    r2 = np.minimum(r2, limit)
    return np.asarray(1 + r2 * (k1 + k2 * r2))


def unstretch(r2: Array, k1: Array | float, k2: Array | float, limit: float = math.inf) -> Array:
    """The inverse of `stretch`, for a point that the lens put at squared radius `r2`."""
    factor = np.ones_like(r2)
    for _ in range(40):
        ideal = factor * factor * r2
        held = stretch(ideal, k1, k2, limit)
        slope = np.where(ideal < limit, 1 + ideal * (3 * k1 + 5 * k2 * ideal), held)
        change = (factor * held - 1) / np.maximum(slope, _LEAST_SLOPE)
        factor = np.clip(factor - change, 0.5 * factor, 1.5 * factor)
        if not (np.abs(change) > 1e-12).any():
            break
    return factor
