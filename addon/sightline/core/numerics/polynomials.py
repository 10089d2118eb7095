"""Roots of many small polynomials at once. Coefficients run along the last axis, from the highest power down."""

import numpy as np

from .arrays import Array


def intersect_conics(first: Array, second: Array) -> Array:
    """The four points (u, v, 1) where pᵀ·C·p = 0 for both of each pair of symmetric 3 × 3 matrices.

    Each conic is a·u² + b(v)·u + c(v), and they share a root in u where their resultant, a quartic in v, is zero:
    (a₁c₂ − a₂c₁)² − (a₁b₂ − a₂b₁)·(b₁c₂ − b₂c₁). Of a complex root the real part is kept, since noise in the
    input often parts two near roots so. Degenerate conics give NaN.
    """
    a1, b1, c1 = _as_quadratic_in_u(first)
    a2, b2, c2 = _as_quadratic_in_u(second)
    ac: Array = a1 * c2 - a2 * c1
    ab: Array = a1 * b2 - a2 * b1
    bc = _product(b1, c2) - _product(b2, c1)
    v = _roots(_product(ac, ac) - _product(ab, bc)).real
    u = -_value(ac, v) / _value(ab, v)
    return np.stack([u, v, np.ones_like(v)], axis=-1)


def _as_quadratic_in_u(conics: Array) -> tuple[Array, Array, Array]:
    constant = np.stack([conics[:, 1, 1], 2 * conics[:, 1, 2], conics[:, 2, 2]], axis=-1)
    return conics[:, 0, :1], 2 * conics[:, 0, 1:], constant


def _product(first: Array, second: Array) -> Array:
    product = np.zeros((len(first), first.shape[1] + second.shape[1] - 1))
    for power in range(first.shape[1]):
        product[:, power : power + second.shape[1]] += first[:, power, None] * second
    return product


def _value(polynomials: Array, places: Array) -> Array:
    value = np.zeros_like(places)
    for coefficient in polynomials.T:
        value = value * places + coefficient[:, None]
    return value


def _roots(polynomials: Array) -> Array:
    """The eigenvalues of the companion matrices."""
    degree = polynomials.shape[1] - 1
    companions = np.tile(np.eye(degree, k=-1), (len(polynomials), 1, 1))
    companions[:, 0] = -polynomials[:, 1:] / polynomials[:, :1]
    is_finite = np.isfinite(companions[:, 0]).all(axis=1)
    roots = np.full((len(polynomials), degree), np.nan, dtype=complex)
    roots[is_finite] = np.linalg.eigvals(companions[is_finite])
    return roots
