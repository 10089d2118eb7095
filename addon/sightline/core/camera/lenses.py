"""How each kind of lens turns pixels into rays and back.

Lenses work in view space: x right, y down, z forward. What a lens cannot see is NaN.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from ..numerics.arrays import Array, Pixel, homogeneous, length, unit
from . import pinhole


@dataclass(frozen=True)
class Perspective:
    focal: Pixel
    center: Pixel  # the principal point
    distortion: tuple[float, float] = (0.0, 0.0)  # k1 and k2

    @classmethod
    def of_terms(cls, terms: Iterable[float]) -> "Perspective":
        focal, center_x, center_y, k1, k2 = map(float, terms)
        return cls((focal, focal), (center_x, center_y), (k1, k2))

    @property
    def terms(self) -> tuple[float, ...]:
        """Focal length, principal point, k1 and k2 of a lens with square pixels."""
        return (self.focal[0], *self.center, *self.distortion)

    @property
    def is_distorted(self) -> bool:
        return any(self.distortion)

    def to_normalized(self, pixels: Array) -> Array:
        return pinhole.to_normalized(pixels, self.focal, self.center, self._coefficients)

    def to_pixels(self, normalized: Array) -> Array:
        return pinhole.to_pixels(normalized, self.focal, self.center, self._coefficients)

    def rays(self, pixels: Array) -> tuple[Array, Array]:
        directions = unit(homogeneous(self.to_normalized(pixels)))
        return np.zeros_like(directions), directions

    def project(self, points: Array) -> Array:
        depth = np.where(points[..., 2:] > 0, points[..., 2:], np.nan)
        return self.to_pixels(points[..., :2] / depth)

    def depth(self, points: Array) -> Array:
        return points[..., 2]

    def density(self, points: Array) -> Array:
        return np.asarray(self.focal[0] / points[..., 2])

    def undistort(self, pixels: Array) -> Array:
        """Where the same lens without its distortion would put what this one puts at `pixels`."""
        return pinhole.to_pixels(self.to_normalized(pixels), self.focal, self.center, None)

    def distort(self, pixels: Array) -> Array:
        return self.to_pixels(pinhole.to_normalized(pixels, self.focal, self.center, None))

    def with_distortion_of(self, other: "Perspective") -> "Perspective":
        """It moves pixels as far as `other` does: k1 and k2 count in focal lengths, so they change with it."""
        ratio = self.focal[0] / other.focal[0]
        k1, k2 = other.distortion
        return replace(self, distortion=(k1 * ratio**2, k2 * ratio**4))

    @property
    def _coefficients(self) -> Array | None:
        return np.array(self.distortion) if self.is_distorted else None


@dataclass(frozen=True)
class Orthographic:
    focal: Pixel  # pixels per unit of length
    center: Pixel

    def rays(self, pixels: Array) -> tuple[Array, Array]:
        starts = homogeneous((pixels - self.center) / self.focal)
        return starts * (1, 1, 0), starts * (0, 0, 1)

    def project(self, points: Array) -> Array:
        return np.where(points[..., 2:] >= 0, points[..., :2] * self.focal + self.center, np.nan)

    def depth(self, points: Array) -> Array:
        return points[..., 2]

    def density(self, points: Array) -> Array:
        return np.full(points.shape[:-1], self.focal[0])


@dataclass(frozen=True)
class Equirectangular:
    focal: Pixel  # pixels per radian of longitude and of latitude
    center: Pixel

    def rays(self, pixels: Array) -> tuple[Array, Array]:
        longitude, latitude = np.moveaxis((pixels - self.center) / self.focal, -1, 0)
        level = np.cos(latitude)
        directions = np.stack([np.sin(longitude) * level, np.sin(latitude), np.cos(longitude) * level], -1)
        return np.zeros_like(directions), directions

    def project(self, points: Array) -> Array:
        x, y, z = np.moveaxis(points, -1, 0)
        angles = np.stack([np.arctan2(x, z), np.arctan2(y, np.hypot(x, z))], -1)
        return np.asarray(angles * self.focal + self.center)

    def depth(self, points: Array) -> Array:
        return length(points)

    def density(self, points: Array) -> Array:
        return np.asarray(abs(self.focal[0]) / length(points))


@dataclass(frozen=True, eq=False)
class Fisheye:
    """Any lens that is symmetric about its axis, as a table of radii on the sensor and their angles."""

    focal: Pixel  # pixels per unit of radius
    center: Pixel
    radii: Array
    angles: Array

    def rays(self, pixels: Array) -> tuple[Array, Array]:
        offsets = (pixels - self.center) / self.focal
        angle = np.interp(length(offsets), self.radii, self.angles, right=np.nan)[..., None]
        directions = np.concatenate([unit(offsets) * np.sin(angle), np.cos(angle)], -1)
        return np.zeros_like(directions), directions

    def project(self, points: Array) -> Array:
        radius = np.interp(self._angle(points), self.angles, self.radii, right=np.nan)
        return np.asarray(unit(points[..., :2]) * radius[..., None] * self.focal + self.center)

    def depth(self, points: Array) -> Array:
        return length(points)

    def density(self, points: Array) -> Array:
        per_radian = np.interp(self._angle(points), self.angles, np.gradient(self.radii, self.angles))
        return np.asarray(self.focal[0] * per_radian / length(points))

    def _angle(self, points: Array) -> Array:
        return np.asarray(np.arctan2(length(points[..., :2]), points[..., 2]))


Lens: TypeAlias = Perspective | Orthographic | Equirectangular | Fisheye
