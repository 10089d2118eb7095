"""Lens distortion as OpenCV defines it, both ways, in normalized coordinates.

Each model is a polynomial fitted within some field. Farther out it may turn back, and would draw what is out of view
into the picture. So past the field's edge a model only magnifies, as much as it does at that edge.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from ..numerics.arrays import Array

# The field ends where the distorted radius grows this slowly. Lower follows OpenCV farther, for a worse inverse.
_LEAST_SLOPE = 1e-3
# Where a field's end is looked for, in radians from the axis.
_ANGLES = np.linspace(0, math.radians(89.9), 8192)
# A pole and a zero of the rational model that lie within this share of each other cancel, but for a narrow ring.
_CANCELING = 0.02
_MOST_STEPS = 60
_CONVERGED = 1e-12

Terms: TypeAlias = Sequence[Array | float]  # of r², r⁴ and so on, in a polynomial that starts with 1


@dataclass(frozen=True, eq=False)
class Radial:
    """r becomes r · (1 + k1·r² + k2·r⁴ + …) / (1 + k4·r² + …). Terms broadcast, so one can be a batch of lenses."""

    numerator: Terms
    denominator: Terms
    field: Array | float  # r² at its edge

    @classmethod
    def of_two_terms(cls, coefficients: Array) -> "Radial":
        """From (k1, k2) along the last axis.

        The slope is 1 + 3·k1·r² + 5·k2·r⁴. The field's edge is solved for 1 / r², which stays finite as k2 vanishes.
        """
        k1 = coefficients[..., :1]
        k2 = coefficients[..., 1:]
        leading = 1 - _LEAST_SLOPE
        discriminant = 9 * k1**2 - 20 * leading * k2
        inverse = (np.sqrt(np.abs(discriminant)) - 3 * k1) / (2 * leading)
        return cls((k1, k2), (), field=1 / np.maximum(inverse * (discriminant >= 0), 1e-30))

    def distort(self, ideal: Array) -> Array:
        factor, _ = self.factor_and_slope(_squared_radius(ideal))
        return np.asarray(ideal * factor)

    def undistort(self, distorted: Array) -> Array:
        """Newton's method on the ratio s of the ideal radius to the distorted one: s · factor(s²·r²) = 1.

        The slope can be nearly flat, so a step that leaves the bracket around s gives way to bisection.
        """
        distorted_squared = _squared_radius(distorted)
        ratio: Array = np.ones_like(distorted_squared)
        low: Array | float = 0.0
        high: Array | float = math.inf
        for _ in range(_MOST_STEPS):
            factor, slope = self.factor_and_slope(ratio * ratio * distorted_squared)
            excess = ratio * factor - 1
            if not (np.abs(excess) > _CONVERGED).any():
                break
            low = np.where(excess < 0, ratio, low)
            high = np.where(excess > 0, ratio, high)
            newton = np.minimum(ratio - excess / np.maximum(slope, _LEAST_SLOPE), 2 * ratio)
            is_useful = ((low < newton) & (newton < high)) | (np.abs(excess) <= _CONVERGED)
            ratio = np.where(is_useful, newton, (low + high) / 2)
        return np.asarray(distorted * ratio)

    def factor_and_slope(self, squared_radius: Array) -> tuple[Array, Array]:
        """The distorted radius over the ideal one, and its derivative by it."""
        squared = np.minimum(squared_radius, self.field)
        factor, rate = _value_and_rate(self.numerator, squared)
        if len(self.denominator):
            divisor, divisor_rate = _value_and_rate(self.denominator, squared)
            factor = factor / divisor
            rate = (rate - factor * divisor_rate) / divisor
        return factor, factor + 2 * squared * rate * (squared_radius < self.field)


@dataclass(frozen=True, eq=False)
class BrownConrady:
    """`cv2.projectPoints`: the radial model, and the tangential terms of a lens whose elements are off center."""

    radial: Radial
    p1: float
    p2: float

    def distort(self, ideal: Array) -> Array:
        return np.asarray(self.radial.distort(ideal) + self._tangential(ideal))

    def undistort(self, distorted: Array) -> Array:
        """A fixed-point iteration, which converges since the field ends before the tangential terms prevail."""
        wanted = distorted.reshape(-1, 2)
        ideal = self.radial.undistort(wanted)
        waiting = np.arange(len(wanted))
        for _ in range(_MOST_STEPS):
            improved = self.radial.undistort(wanted[waiting] - self._tangential(ideal[waiting]))
            has_moved = _squared_radius(improved - ideal[waiting])[:, 0] > _CONVERGED**2 * 1e4
            ideal[waiting] = improved
            waiting = waiting[has_moved]
            if not len(waiting):
                break
        return ideal.reshape(distorted.shape)

    def _tangential(self, ideal: Array) -> Array:
        squared = _squared_radius(ideal)
        decentering = np.array([self.p2, self.p1])
        shift = squared * decentering + 2 * ideal * (ideal @ decentering)[..., None]
        return np.asarray(shift * np.sqrt(self.radial.field / np.maximum(squared, self.radial.field)))


@dataclass(frozen=True, eq=False)
class KannalaBrandt:
    """`cv2.fisheye.projectPoints`: the radial model of the angle from the axis. Like OpenCV, it ends at 90°."""

    radial: Radial

    def distort(self, ideal: Array) -> Array:
        radius = _radius(ideal)
        return self.radial.distort(ideal * (np.arctan(radius) / radius))

    def undistort(self, distorted: Array) -> Array:
        equidistant = self.radial.undistort(distorted)
        angle = _radius(equidistant)
        return np.asarray(equidistant * np.where(angle < math.pi / 2, np.tan(angle) / angle, np.nan))


Distortion: TypeAlias = Radial | BrownConrady | KannalaBrandt


@lru_cache(maxsize=32)
def opencv_distortion(coefficients: tuple[float, ...], is_fisheye: bool) -> Distortion:
    """From `distCoeffs`, in OpenCV's order."""
    if is_fisheye:
        return KannalaBrandt(Radial(coefficients, (), _field(coefficients, (), _ANGLES)))
    k1, k2, p1, p2, k3, *denominator = coefficients
    if not any(coefficients[2:]):
        return Radial.of_two_terms(np.array([k1, k2]))
    numerator = (k1, k2, k3)
    field = _field(numerator, denominator, np.tan(_ANGLES), decentering=math.hypot(p1, p2))
    radial = Radial(numerator, denominator, field)
    return BrownConrady(radial, p1, p2) if p1 or p2 else radial


def _field(numerator: Sequence[float], denominator: Sequence[float], radii: Array, decentering: float = 0.0) -> float:
    """The last r² up to which the picture keeps growing in every direction."""
    numerator, denominator = _without_canceling_roots(numerator, denominator)
    squared = radii**2
    _, slope = Radial(numerator, denominator, math.inf).factor_and_slope(squared)
    divisor, _ = _value_and_rate(denominator, squared)
    tangential_slope = 6 * decentering * radii  # on the side where it works against the radial terms
    grows = (slope - tangential_slope > _LEAST_SLOPE) & (divisor > 0)
    return float(squared[max(np.logical_and.accumulate(grows).sum() - 1, 1)])


def _without_canceling_roots(
    numerator: Sequence[float], denominator: Sequence[float]
) -> tuple[Sequence[float], Sequence[float]]:
    """Calibrations of the rational model often leave such pairs within the picture, and hold on both sides of them."""
    # With 1 leading, these are the reciprocals of the roots in r².
    zeros = np.roots([1, *numerator]).tolist()
    poles = []
    for pole in np.roots([1, *denominator]).tolist():
        gaps = np.abs(np.subtract(zeros, pole))
        if len(gaps) and gaps.min() < _CANCELING * abs(pole):
            del zeros[gaps.argmin()]
        else:
            poles.append(pole)
    return _terms_with_roots(zeros), _terms_with_roots(poles)


def _terms_with_roots(roots: list[complex]) -> list[float]:
    return list(np.atleast_1d(np.poly(roots))[1:].real)


def _value_and_rate(terms: Terms, squared: Array) -> tuple[Array, Array]:
    """Horner's rule, for the polynomial and for its derivative by r²."""
    value: Array | float = 0.0
    rate: Array | float = 0.0
    for term in reversed(terms):
        inner = value + term
        rate = rate * squared + inner
        value = inner * squared
    return np.asarray(value + 1), np.asarray(rate)


def _squared_radius(points: Array) -> Array:
    return np.asarray(points[..., :1] ** 2 + points[..., 1:] ** 2)


def _radius(points: Array) -> Array:
    """Never zero, so that it can divide."""
    return np.asarray(np.sqrt(_squared_radius(points) + 1e-300))
