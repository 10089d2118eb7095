"""Where rays meet."""

import numpy as np

from ...numerics.arrays import Array, length
from ..normal_equations import symmetric_inverses

_FARTHEST = 1000  # times the distance between their eyes, where rays that never meet are taken to


def nearest_points(eyes: Array, directions: Array, points: Array) -> tuple[Array, Array]:
    """For each point, the place nearest its rays, and whether that is in front of all their eyes.

    It solves Σ (I − d·dᵀ)·(x − eye) = 0. `points` numbers the point that each ray belongs to, from 0.
    """

    def total(values: Array) -> Array:
        sums = np.zeros((int(points.max()) + 1, *values.shape[1:]))
        np.add.at(sums, points, values)
        return sums

    counts = total(np.ones((len(points), 1)))
    middles = total(eyes) / counts
    offsets = eyes - middles[points]
    across = np.eye(3) - directions[:, :, None] * directions[:, None]
    inverses = symmetric_inverses(total(across) + 1e-12 * np.eye(3))
    found = (inverses @ total(across @ offsets[..., None]))[..., 0]
    depths = ((found[points] - offsets) * directions).sum(axis=1)
    is_in_front = total(depths <= 0) == 0
    far = total(directions) / counts * (_FARTHEST * total(length(offsets))[:, None] / counts + 1e-6)
    return middles + np.where(is_in_front[:, None], found, far), is_in_front


def parallax(directions: Array) -> float:
    """The widest angle between any two lines of sight. Rays from opposite sides are parallel too."""
    return float(np.arcsin(min(length(np.cross(directions[:, None], directions)).max(), 1)))
