"""Spots whose coordinates are unknown, seen in several photos. Only a problem with several views can use them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...numerics.arrays import Array, length
from ...rays.plane import Plane
from .kind import Estimate, ResidualBlock

_PLANE_SIGMA_PX = 2.0  # a tie is clicked beside its corner, and real ground is not flat
_NO_OFFSET = np.eye(4)


class _OnPoints(ResidualBlock):
    def __init__(self, points: Array, offset: Array) -> None:
        """`points` are indices among the free points. `offset` follows the view's registration."""
        super().__init__(())
        self._points = points
        self._offset = offset

    @property
    def free_points(self) -> Array:
        return np.repeat(self._points, self.rows_per_mark)

    def places(self, estimate: Estimate) -> Array:
        """In the marks' coordinates."""
        to_own = self._offset[:3, :3] @ estimate.registration
        shift = to_own[:, None, :, 3] + self._offset[:3, 3]
        return np.asarray(estimate.points[:, self._points] @ to_own[..., :3].transpose(0, 2, 1) + shift)


class TieBlock(_OnPoints):
    """The reprojection error of each free point that one photo shows."""

    rows_per_mark = 2

    def __init__(self, pixels: Array, points: Array, offset: Array = _NO_OFFSET) -> None:
        super().__init__(points, offset)
        self.pixels = pixels[:, None]

    @cached_property
    def weights(self) -> Array:
        return np.ones(self.pixels.size)

    def residuals(self, estimate: Estimate) -> Array:
        return self.reprojection_residuals(estimate.cameras, self.places(estimate))


class OnPlaneBlock(_OnPoints):
    """How far each free point lies from a plane of the photo's marks, as the pixels that would span at its distance."""

    def __init__(self, planes: Sequence[Plane], points: Array, offset: Array) -> None:
        super().__init__(points, offset)
        self._origins = np.array([plane.origin for plane in planes])
        self._normals = np.array([plane.normal for plane in planes])

    @cached_property
    def weights(self) -> Array:
        return np.full(len(self._points), 1 / _PLANE_SIGMA_PX)

    def residuals(self, estimate: Estimate) -> Array:
        places = self.places(estimate)
        heights = ((places - self._origins) * self._normals).sum(axis=-1)
        return np.asarray(heights / length(places - estimate.cameras.eyes) * estimate.cameras.focal[..., 0])
