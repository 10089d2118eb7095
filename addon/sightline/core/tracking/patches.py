"""What a board looks like on its key frame: small patches with some detail, at a few scales.

Every other frame is compared with these, and never with its neighbor, so errors do not add up to a drift.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..calibration.minimal_solvers import direct_linear_transform
from ..camera.lenses import Perspective
from ..numerics.arrays import Array, cross_2d, homogeneous, polygon_sides, unit
from .pyramid import Pyramid

_SIDE = 8  # of a patch, in samples. Larger ones reach farther, and more of them straddle an occluder
_MOST_PATCHES = 96  # more average more noise away, and take longer
FEWEST_PATCHES = 6
# How many samples a board spans at most on its finest scale, and at least on its coarsest.
_FINEST_SPAN = 420
_COARSEST_SPAN = 20
_STRIDE = 2  # between the places that are tried
_APART = 6  # between those that are chosen
# A patch's RMS gradient must be this many times the noise, which counts as lying within a range, in whites.
_ABOVE_NOISE = 2.5
_NOISE_RANGE = (0.0015, 0.012)
_LEAST_OF_BOLDEST = 0.1  # fainter detail is lost to compression, and changes with the light
_EDGE = 0.08  # below this ratio of its eigenvalues, a patch shows a straight edge, and says nothing along it
# A patch on the board's outline also shows what lies behind, which moves otherwise. A plain board has no others.
_OUTLINE_WEIGHT = 0.15
_OUTLINE_EDGE = 0.25
_WELL_WITHIN = 0.75 * _SIDE
_PARALLEL = math.cos(math.radians(15))
_CENTERED = 0.7  # of a patch's mean detail, that its middle must have


@dataclass(frozen=True, eq=False, kw_only=True)
class Patches:
    """Those of one scale. Shifts count in samples, and `places` are free of distortion."""

    level: int
    centers: Array  # (patches, 2), in the key frame
    places: Array  # (3, patches · samples), homogeneous
    basis: Array  # (patches, 4, samples): a constant, the patch itself, and its two gradients, square to the others
    compliance: Array  # (patches, 2, 2): the pseudo-inverse of the gradients' structure tensor
    firmness: Array  # (patches, 2, 2): that tensor's root, over that of its greater eigenvalue
    weights: Array  # that eigenvalue, less on the outline
    to_unit: Array  # takes `places` to about ±1, where a homography's eight terms are of one size

    @property
    def spacing(self) -> int:
        return int(2**self.level)

    @cached_property
    def from_unit(self) -> Array:
        return np.linalg.inv(self.to_unit)

    @cached_property
    def jacobian(self) -> Array:
        """(patches, 2, 8): each one's shift, where it is firm, by the terms of a small homography."""
        x, y, one = (self.to_unit @ self.places.reshape(3, len(self.centers), -1).mean(axis=-1)).astype(np.float64)
        zero = np.zeros_like(x)
        rows = np.array([[x, y, one, zero, zero, zero, -x * x, -x * y], [zero, zero, zero, x, y, one, -x * y, -y * y]])
        return np.asarray(self.firmness @ rows.transpose(2, 0, 1) / (self.to_unit[0, 0] * self.spacing))


@dataclass(frozen=True, eq=False)
class Template:
    frame: int
    corners: Array
    picture: Pyramid
    lens: Perspective  # of which only the distortion counts
    aspect: float  # AB over BC, roughly

    @cached_property
    def half_sides(self) -> Array:
        return np.asarray(np.sqrt([self.aspect, 1 / self.aspect]))

    @cached_property
    def from_board(self) -> Array:
        """The homography to the undistorted key frame from the board's plane, about its middle."""
        return homography_of(self.half_sides * [(-1, -1), (1, -1), (1, 1), (-1, 1)], self.straight_corners)

    @cached_property
    def straight_corners(self) -> Array:
        return self.lens.undistort(self.corners)

    @cached_property
    def span(self) -> float:
        return math.sqrt(area(self.corners))

    @cached_property
    def scales(self) -> list[Patches]:
        """The finest first. There are none for a board that shows nothing to follow."""
        finest = max(math.ceil(math.log2(self.span / _FINEST_SPAN)), 0)
        coarsest = min(max(int(math.log2(self.span / _COARSEST_SPAN)), finest), self.picture.top)
        return [patches for level in range(finest, coarsest + 1) if (patches := _patches(self, level))]


def homography_of(sources: Array, pixels: Array) -> Array:
    middle = pixels.mean(axis=0)
    about_middle = direct_linear_transform(sources, pixels - middle)
    return np.asarray(about_middle + np.append(middle, 0)[:, None] * about_middle[2])


def area(corners: Array) -> float:
    (ax, ay), (bx, by), (cx, cy), (dx, dy) = corners.tolist()
    return float(abs((cx - ax) * (dy - by) - (cy - ay) * (dx - bx)) / 2)


def depth_inside(corners: Array, pixels: Array) -> Array:
    """How far within a convex outline each pixel lies; negative outside."""
    sides = unit(polygon_sides(corners))
    turn = np.sign(cross_2d(sides[0], sides[1]))
    return np.asarray((turn * cross_2d(sides, pixels[..., None, :] - corners)).min(axis=-1))


def _patches(template: Template, level: int) -> Patches | None:
    spacing = 2**level
    picture = template.picture.level(level)
    outline = template.corners / spacing
    left, top = np.maximum(outline.min(axis=0).astype(int) - _SIDE, 0)
    right, bottom = np.maximum(outline.max(axis=0).astype(int) + _SIDE, 0)
    part = picture[top:bottom, left:right].astype(np.float64)
    if min(part.shape) < _SIDE + 2:
        return None
    layers = (part[1:-1, 1:-1], (part[1:-1, 2:] - part[1:-1, :-2]) / 2, (part[2:, 1:-1] - part[:-2, 1:-1]) / 2)
    windows = sliding_window_view(np.stack(layers), (1, _SIDE, _SIDE))[:, ::_STRIDE, ::_STRIDE, 0]
    centers = np.indices(windows.shape[1:3])[::-1].transpose(1, 2, 0) * _STRIDE + (left + 1, top + 1) + _SIDE / 2
    depths = depth_inside(outline, centers)
    chosen = _chosen(windows[1:], depths, _noise(part))
    if len(chosen[0]) < FEWEST_PATCHES:
        return None

    basis = _orthogonal(windows[:, *chosen].transpose(1, 0, 2, 3).reshape(-1, 3, _SIDE**2))
    strengths, axes = np.linalg.eigh(basis[:, 2:] @ basis[:, 2:].transpose(0, 2, 1))
    strengths = np.maximum(strengths, 1e-12)
    shares = strengths / strengths[:, 1:]
    is_within = depths[chosen] > _WELL_WITHIN
    axes = _along_sides(axes, outline, centers[chosen], is_edge=~is_within & (shares[:, 0] <= _OUTLINE_EDGE))
    is_firm = shares > np.where(is_within, _EDGE, _OUTLINE_EDGE)[:, None]
    offsets = np.indices((_SIDE, _SIDE))[::-1].reshape(2, -1).T - (_SIDE - 1) / 2
    places = template.lens.undistort((centers[chosen][:, None] + offsets).reshape(-1, 2) * spacing)
    to_unit = np.diag([2 / template.span, 2 / template.span, 1])
    to_unit[:2, 2] = -2 / template.span * template.straight_corners.mean(axis=0)
    return Patches(
        level=level,
        centers=centers[chosen] * spacing,
        places=np.ascontiguousarray(homogeneous(places).T, dtype=np.float32),
        basis=basis.astype(np.float32),
        compliance=axes * (is_firm / strengths)[:, None] @ axes.transpose(0, 2, 1),
        firmness=(is_firm * np.sqrt(shares))[..., None] * axes.transpose(0, 2, 1),
        weights=strengths[:, 1] * np.where(is_within, 1, _OUTLINE_WEIGHT),
        to_unit=to_unit,
    )


def _along_sides(axes: Array, outline: Array, centers: Array, is_edge: Array) -> Array:
    """Edges on the outline take their side's own direction. The scatter of theirs would pass for a hold along it."""
    sides = unit(polygon_sides(outline))
    nearest = sides[np.abs(cross_2d(sides, centers[:, None] - outline)).argmin(axis=1)]
    is_side = is_edge & (np.abs((axes[..., 0] * nearest).sum(axis=1)) > _PARALLEL)
    return np.where(is_side[:, None, None], np.stack([nearest, nearest[:, ::-1] * (-1, 1)], axis=-1), axes)


def _noise(picture: Array) -> float:
    """From the second differences along both axes, which multiply it by 6 (Immerkær, 1996)."""
    twice = np.diff(np.diff(picture, 2, axis=0), 2, axis=1)
    return float(np.clip(np.median(np.abs(twice)) / 0.6745 / 6, *_NOISE_RANGE))


def _chosen(gradients: Array, depths: Array, noise: float) -> tuple[Array, Array]:
    """The rows and columns of the boldest windows, spread over the board."""
    hat = np.hanning(_SIDE + 2)[1:-1] / np.hanning(_SIDE + 2).sum()  # so that a patch is centered on its detail
    across, down = gradients
    xx, xy, yy = (product @ hat @ hat for product in (across * across, across * down, down * down))
    boldness = np.sqrt(xx + yy) * (depths > -1)
    cornerness = np.maximum(xx * yy - xy**2, 0) ** 0.25
    floor = max(_ABOVE_NOISE * noise, _LEAST_OF_BOLDEST * boldness[depths > _WELL_WITHIN].max(initial=0))
    is_centered = xx + yy > _CENTERED * (across * across + down * down).mean(axis=(-2, -1))
    merit = (boldness + 2 * cornerness) * (is_centered & (boldness > floor)) * np.where(depths > _WELL_WITHIN, 1, 0.5)

    # Each choice makes its surroundings less wanted, and rules out the nearest.
    rows, columns = np.nonzero(merit)
    wanted = np.sqrt(merit[rows, columns])
    nearest = np.full(len(rows), np.sqrt(np.count_nonzero(depths > 0) / _MOST_PATCHES) * 1.5 + _APART / _STRIDE)
    chosen: list[int] = []
    while len(chosen) < _MOST_PATCHES and (is_open := nearest >= _APART / _STRIDE).any():
        chosen.append(int((wanted * nearest * is_open).argmax()))
        nearest = np.minimum(nearest, np.hypot(rows - rows[chosen[-1]], columns - columns[chosen[-1]]))
    return rows[chosen], columns[chosen]


def _orthogonal(layers: Array) -> Array:
    """From each patch's values and gradients. What is square to a constant and to the values ignores brightness."""
    layers = layers - layers.mean(axis=-1, keepdims=True)
    layers /= np.maximum(np.linalg.norm(layers[:, :1], axis=-1, keepdims=True), 1e-12)
    values = layers[:, :1]
    gradients = layers[:, 1:] - (layers[:, 1:] @ values.transpose(0, 2, 1)) * values
    return np.concatenate([np.full_like(values, 1 / _SIDE), values, gradients], axis=1)
