"""Cameras from the fewest marks that fix one. Each solves a batch of samples, along the first axis.

`seen` is in picture coordinates, counted from the principal point. A degenerate sample gives NaN.
"""

from typing import NamedTuple

import numpy as np

from ..numerics import rotations
from ..numerics.arrays import Array, homogeneous, length, unit
from ..numerics.polynomials import intersect_conics

# Points on a plane leave the null space aligned with the axes, where a solution can lie at infinity.
_MIXING = rotations.from_vectors(np.array([0.7, -0.9, 0.5]))


class Hypotheses(NamedTuple):
    """x ~ K · (rotation · X + translation), where K has the focal length and a principal point moved by `shift`."""

    rotation: Array
    translation: Array
    focal: Array
    shift: Array


def p3p(seen: Array, points: Array, focal: Array) -> Hypotheses:
    """Four poses from three points and a known focal length (Grunert's equations, as in Haralick and others, 1994).

    With the points at distances s, u·s and v·s along their bearings, the law of cosines gives each side of their
    triangle as s² times a quadratic in (u, v). The ratios of the sides take out s, and leave two conics.
    """
    bearings = unit(homogeneous(seen / focal[:, None, None]))
    # Each side as a linear map of (u, v, 1), whose entries scale the second, third and first bearing.
    scaled_bearings = bearings[:, [1, 2, 0]]
    conics = []
    for first, second in ((0, 1), (1, 2), (2, 0)):
        side = scaled_bearings * (np.eye(3)[first] - np.eye(3)[second])[:, None]
        true_length = length(points[:, (first + 1) % 3] - points[:, (second + 1) % 3])
        conics.append(side @ side.transpose(0, 2, 1) / true_length[:, None, None] ** 2)
    ratios = intersect_conics(conics[0] - conics[1], conics[2] - conics[1])
    nearest = np.einsum("nsi,nij,nsj->ns", ratios, conics[1], ratios) ** -0.5
    in_view = bearings[:, None] * (ratios[..., [2, 0, 1]] * nearest[..., None])[..., None]

    view_axes = _triangle_axes(in_view)
    rotation = np.swapaxes(view_axes, -1, -2) @ _triangle_axes(points)[:, None]
    translation = in_view[:, :, 0] - (rotation @ points[:, None, 0, :, None])[..., 0]
    return _flattened(rotation, translation, np.repeat(focal[:, None], 4, axis=1))


def p5pf(seen: Array, points: Array) -> Hypotheses:
    """Four poses, each with its focal length, from five points (after Kukelova, Bujnak and Pajdla, 2013).

    Whatever the focal length, a point is seen in the direction of its own x and y in view space:
    u · (r₂·X + t₂) − v · (r₁·X + t₁) = 0. Five points leave three dimensions of (r₁, t₁, r₂, t₂), in which r₁ ⊥ r₂
    and |r₁| = |r₂| are two conics. Then f · (r₁·X + t₁) = u · (r₃·X + t₃), and likewise for v, is linear in f and t₃.
    """
    lifted = homogeneous(points)
    system = np.concatenate([-seen[..., 1:] * lifted, seen[..., :1] * lifted], axis=-1)
    basis = _MIXING @ null_space(system, 3)
    first = basis[..., :3]
    second = basis[..., 4:7]
    products = first @ second.transpose(0, 2, 1)
    are_perpendicular = products + products.transpose(0, 2, 1)
    are_equal = first @ first.transpose(0, 2, 1) - second @ second.transpose(0, 2, 1)
    rows: Array = (intersect_conics(are_perpendicular, are_equal) @ basis).reshape(-1, 4, 2, 4)
    rows /= length(rows[..., :1, :3])[..., None]

    sideways = lifted[:, None] @ np.swapaxes(rows, -1, -2)
    signs = np.sign((sideways * seen[:, None]).sum(axis=(-2, -1), keepdims=True))
    rows *= signs
    sideways *= signs
    rotation = rotations.from_two_directions(rows[..., 0, :3], rows[..., 1, :3])
    depths = points[:, None] @ rotation[..., 2, :, None]
    focal, offset = _fit_two_terms(sideways, -seen[:, None], seen[:, None] * depths)
    return _flattened(rotation, np.concatenate([rows[..., 3], offset[..., None]], axis=-1), focal)


def from_projection_matrix(seen: Array, points: Array) -> Hypotheses:
    """A pose, a focal length and a principal point from six or more points that lie in no one plane.

    The direct linear transform gives P = K·[R | t]. Its last row is R's, and K follows from the rows' dot products.
    """
    matrix = direct_linear_transform(points, seen)
    matrix /= length(matrix[:, 2:, :3])[..., None]
    shift = matrix[:, :2, :3] @ matrix[:, 2, :3, None]
    matrix[:, :2] -= shift * matrix[:, 2:]
    focal = length(matrix[:, :2, :3]).mean(axis=1)
    matrix[:, :2] /= focal[:, None, None]
    rotation = rotations.from_two_directions(matrix[:, 0, :3], matrix[:, 1, :3])
    return Hypotheses(rotation, matrix[..., 3], focal, shift[..., 0])


def direct_linear_transform(sources: Array, seen: Array) -> Array:
    """The M for which seen ~ M · (source, 1), with the sources in front (Hartley and Zisserman, chapters 4 and 7).

    Sources with two coordinates give a homography, and with three a projection matrix.
    """
    scale = max(float(np.abs(sources).max()), 1e-300)
    rows = homogeneous(sources / scale)
    zeros = np.zeros_like(rows)
    system = np.block([[rows, zeros, -seen[..., :1] * rows], [zeros, rows, -seen[..., 1:] * rows]])
    matrix = null_space(system, 1).reshape(*sources.shape[:-2], 3, -1)
    depths = rows @ matrix[..., 2, :, None]
    matrix[..., :-1] /= scale
    return np.asarray(matrix * np.where(depths.sum(axis=-2, keepdims=True) > 0, 1, -1))


def focal_from_perpendiculars(first: Array, second: Array) -> Array:
    """The vanishing points a and b of perpendicular directions give aₓ·bₓ + a_y·b_y + f²·a_w·b_w = 0.

    NaN where no likely focal length does: from 0.1 to 316 half diagonals.
    """
    product = first[..., 2] * second[..., 2]
    squared = -(first[..., :2] * second[..., :2]).sum(axis=-1) / np.where(np.abs(product) > 1e-30, product, np.nan)
    return np.asarray(np.sqrt(np.where((squared > 0.01) & (squared < 1e5), squared, np.nan)))


def rotation_from_lines(along_first: Array, along_second: Array, first: int, second: int) -> Array:
    """The rotation from two or more lines along the world's axis `first`, and one or more along `second`.

    Each line is given as the normal n of its plane through the eye, and its direction d has n·d = 0.
    """
    axes = np.zeros((*along_first.shape[:-2], 3, 3))
    # The least eigenvector is the first direction, and the other two span what is perpendicular to it.
    basis = null_space(along_first, 3)
    axes[..., first, :] = basis[..., 0, :]
    across = basis[..., 1:, :]
    axes[..., second, :] = (null_space(along_second @ np.swapaxes(across, -1, -2), 1) @ across)[..., 0, :]
    third = 3 - first - second
    axes[..., third, :] = np.cross(axes[..., third - 2, :], axes[..., third - 1, :])
    return np.swapaxes(axes, -1, -2)


def null_space(systems: Array, dimensions: int) -> Array:
    """The unit vectors x, as rows, that make |A·x| least."""
    eigenvectors = np.linalg.eigh(np.swapaxes(systems, -1, -2) @ systems)[1]
    return np.swapaxes(eigenvectors[..., :dimensions], -1, -2).copy()


def _triangle_axes(corners: Array) -> Array:
    sides = corners[..., 1:, :] - corners[..., :1, :]
    return rotations.from_two_directions(sides[..., 0, :], sides[..., 1, :])


def _fit_two_terms(first: Array, second: Array, wanted: Array) -> tuple[Array, Array]:
    """The a and b that bring a·first + b·second nearest to `wanted` over the last two axes, by Cramer's rule."""

    def dot(left: Array, right: Array) -> Array:
        return np.asarray((left * right).sum(axis=(-2, -1)))

    determinant = dot(first, first) * dot(second, second) - dot(first, second) ** 2
    a: Array = dot(first, wanted) * dot(second, second) - dot(second, wanted) * dot(first, second)
    b: Array = dot(second, wanted) * dot(first, first) - dot(first, wanted) * dot(first, second)
    return a / determinant, b / determinant


def _flattened(rotation: Array, translation: Array, focal: Array) -> Hypotheses:
    return Hypotheses(rotation.reshape(-1, 3, 3), translation.reshape(-1, 3), focal.ravel(), np.zeros((focal.size, 2)))
