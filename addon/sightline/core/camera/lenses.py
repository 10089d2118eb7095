"""How each kind of lens turns pixels into rays and back.

Lenses work in view space: x right, y down, z forward. What a lens cannot see is NaN.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..numerics.arrays import Array, Pixel, homogeneous, length, unit
from . import pinhole
from .distortion import Distortion, opencv_distortion

FURTHER_TERMS = 8
_FURTHER_COEFFICIENTS = 6
# Of a normalized coordinate: small enough to be linear, and far above rounding.
_PROBE = 1e-6
_SAME_FOCAL = 1e-6  # as a share: what Blender's float32 makes of one focal length
# A fisheye is refitted over these angles. Wider ones lie far off the pinhole's picture, and would spoil the fit on it.
_REFITTED_ANGLES = np.linspace(0, math.radians(62), 32)


@dataclass(frozen=True)
class Perspective:
    """OpenCV's camera, and with `is_fisheye` that of `cv2.fisheye`.

    Blender's camera can only be its `pinhole`. `distort` and `undistort` map between the pictures of the two.
    """

    focal: Pixel
    center: Pixel  # the principal point
    distortion: tuple[float, float] = (0.0, 0.0)  # k1 and k2
    further: tuple[float, ...] = ()  # p1, p2 and k3 to k6, or a fisheye's k3 and k4; without zeros at the end
    is_fisheye: bool = False

    @classmethod
    def of_opencv(
        cls, focal: Pixel, center: Pixel, coefficients: Iterable[float], is_fisheye: bool = False
    ) -> "Perspective":
        """`coefficients` are in OpenCV's order, and may stop early."""
        k1, k2, *further = *map(float, coefficients), 0.0, 0.0
        while further and not further[-1]:
            further.pop()
        return cls(focal, center, (k1, k2), tuple(further), is_fisheye)

    @classmethod
    def of_terms(cls, terms: Iterable[float], further_terms: Iterable[float] = (0.0, 0.0)) -> "Perspective":
        focal, center_x, center_y, k1, k2 = map(float, terms)
        stretch, is_fisheye, *further = map(float, further_terms)
        return cls.of_opencv((focal, focal * (1 + stretch)), (center_x, center_y), (k1, k2, *further), bool(is_fisheye))

    @property
    def terms(self) -> tuple[float, ...]:
        """Focal length across, principal point, k1 and k2: those that a photo can be solved for."""
        return (self.focal[0], *self.center, *self.distortion)

    @property
    def further_terms(self) -> tuple[float, ...]:
        """The rest, which only a calibration gives. They are all zero for a lens that `terms` describe."""
        stretch = self.focal[1] / self.focal[0] - 1 if self.focal[0] else 0.0
        return (stretch, float(self.is_fisheye), *self._padded_further)

    @property
    def coefficients(self) -> tuple[float, ...]:
        """OpenCV's `distCoeffs`, in the shortest of its usual lengths."""
        every = (*self.distortion, *self._padded_further)
        if self.is_fisheye:
            return every[:4]
        return every if any(every[5:]) else every[:5]

    @property
    def pinhole(self) -> "Perspective":
        """What Blender's camera shows: square pixels, and no distortion."""
        return Perspective((self.focal[0], self.focal[0]), self.center)

    @property
    def is_linear(self) -> bool:
        """Whether straight lines stay straight."""
        return not (self.is_fisheye or any(self.distortion) or any(self.further))

    @property
    def is_distorted(self) -> bool:
        """Whether its picture is not its pinhole's."""
        return not self.is_linear or self.focal[0] != self.focal[1]

    def to_normalized(self, pixels: Array) -> Array:
        return pinhole.to_normalized(pixels, self.focal, self.center, self._model)

    def to_pixels(self, normalized: Array) -> Array:
        return pinhole.to_pixels(normalized, self.focal, self.center, self._model)

    def rays(self, pixels: Array) -> tuple[Array, Array]:
        directions = unit(homogeneous(self.to_normalized(pixels)))
        return np.zeros_like(directions), directions

    def project(self, points: Array) -> Array:
        depth = np.where(points[..., 2:] > 0, points[..., 2:], np.nan)
        return self.to_pixels(points[..., :2] / depth)

    def depth(self, points: Array) -> Array:
        return points[..., 2]

    def density(self, points: Array) -> Array:
        """Across the line of sight, in the direction that the lens shows more coarsely."""
        of_pinhole = np.asarray(self.focal[0] / points[..., 2])
        if self._model is None:
            return of_pinhole
        normalized = points[..., :2] / points[..., 2:] + _PROBE  # off the axis, where no direction is outward
        drawn = self._model.distort(normalized)
        around = length(drawn) / length(normalized)
        outward = length(self._model.distort(normalized + _PROBE * unit(normalized)) - drawn) / _PROBE
        return np.asarray(of_pinhole * np.minimum(around, outward * length(homogeneous(normalized))))

    def undistort(self, pixels: Array) -> Array:
        """Where the pinhole puts what this lens puts at `pixels`."""
        return self.pinhole.to_pixels(self.to_normalized(pixels))

    def distort(self, pixels: Array) -> Array:
        return self.to_pixels(self.pinhole.to_normalized(pixels))

    def with_distortion_of(self, other: "Perspective") -> "Perspective":
        """A lens with this pinhole, that moves pixels as far as `other` does.

        Coefficients count in focal lengths, so they change with it.
        """
        ratio = self.focal[0] / other.focal[0]
        if other.is_fisheye:
            is_same = abs(ratio - 1) < _SAME_FOCAL
            coefficients = np.array(other.coefficients) if is_same else other._refitted_fisheye(ratio)
        else:
            powers = np.array([2, 4, 1, 1, 6, 2, 4, 6])
            coefficients = ratio**powers * (*other.distortion, *other._padded_further)
        focal = (self.focal[0], self.focal[0] * (other.focal[1] / other.focal[0]))
        return self.of_opencv(focal, self.center, coefficients, other.is_fisheye)

    def _refitted_fisheye(self, ratio: float) -> Array:
        """No coefficients do exactly the same at `ratio` times the focal length, so these are the nearest."""
        slopes = np.tan(_REFITTED_ANGLES)
        radii = length(self.to_pixels(slopes[:, None] * (1, 0)) - self.center) / self.focal[0]
        angles = np.arctan(slopes / ratio)
        return np.asarray(np.linalg.lstsq(angles[:, None] ** (3, 5, 7, 9), radii / ratio - angles, rcond=None)[0])

    @property
    def _padded_further(self) -> tuple[float, ...]:
        return self.further + (0.0,) * (_FURTHER_COEFFICIENTS - len(self.further))

    @property
    def _model(self) -> Distortion | None:
        return None if self.is_linear else opencv_distortion(self.coefficients, self.is_fisheye)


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
