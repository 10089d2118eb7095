"""Finds the homography that lays a template's patches on a frame, from one that nearly does.

A patch t that is seen as v ≈ gain · t(x − d) + bias has the shift d = −(G·Gᵀ)⁻¹·G·v / gain, where G is its gradient
(Lucas and Kanade, 1981). The shifts vote for a small homography, which is composed with the last (Baker and Matthews,
Lucas-Kanade 20 Years On). Patches that look otherwise, or shift otherwise, lose their vote: they are covered.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array
from .patches import FEWEST_PATCHES, Patches, Template, area
from .pyramid import Pyramid

_MOST_STEPS = 8
# Steps, in samples. Each on a blurred frame goes only part of the way, so the last one allowed must be short.
_SETTLED = 0.04
_NEARLY_SETTLED = 0.12
_REACH = 1.5  # of a shift that the gradients can tell, in samples
_AGREES = 0.6  # how far an inlier may be from the others' homography, in samples
_MOST_UNEXPLAINED = 0.5  # of a patch's variance, by its template
_LEAST_UNEXPLAINED = 0.03  # that is assumed, so that a few perfect patches do not outvote the rest
_DAMPING = 3e-4  # of the information's trace. It holds what the patches in view leave open
# Shares of inliers: of all the patches, and of those in the picture. Fewer also agree on a wrong place by chance.
_LEAST_OF_ALL = 0.15
_LEAST_IN_VIEW = 0.25
_ANEW_OF_ALL = 0.3
_ANEW_IN_VIEW = 0.6
_ENOUGH_CORNERS = 20  # patches that are firm both ways
_MOST_LEVERAGE = 0.6
_MOST_GROWTH = 10  # of a patch's error, out to the board's corners
_AS_BEFORE = 0.85  # of the last frame's inliers: then a guess needs no check on coarser scales


class Sighting(NamedTuple):
    """The inliers of one frame."""

    key_pixels: Array  # (patches, 2)
    pixels: Array
    firmness: Array  # (patches, 2, 2): takes an error in `pixels` to its part across the patch's detail
    weights: Array  # from 0 to 1

    @property
    def is_outline(self) -> bool:
        """Whether it has hardly more than straight edges."""
        return bool(np.count_nonzero(self.firmness[:, 0].any(axis=-1)) < _ENOUGH_CORNERS / 2)

    def across(self, projected: Array) -> Array:
        """How far `projected` lies from each patch, as far as the patch can tell."""
        off = projected - self.pixels
        return np.asarray(self.firmness[..., 0] * off[..., :1] + self.firmness[..., 1] * off[..., 1:])


@dataclass(frozen=True, eq=False, kw_only=True)
class Alignment:
    patches: Patches
    homography: Array  # from the key frame to this one, both without distortion
    measured_at: Array  # the homography under which the shifts were taken
    shifts: Array
    votes: Array  # zero for an outlier
    in_view: int

    @property
    def inliers(self) -> int:
        return int(np.count_nonzero(self.votes))

    @property
    def share(self) -> float:
        return self.inliers / len(self.votes)

    @property
    def agreement(self) -> float:
        """Its inliers, less the patches in the picture that are none, as a share."""
        return (2 * self.inliers - self.in_view) / len(self.votes)

    @property
    def holds(self) -> bool:
        """For a board that was seen on the frame before."""
        return self._has(_LEAST_OF_ALL, _LEAST_IN_VIEW)

    @property
    def convinces(self) -> bool:
        """For one that was not."""
        return self._has(_ANEW_OF_ALL, _ANEW_IN_VIEW)

    def _has(self, of_all: float, in_view: float) -> bool:
        needed = max(FEWEST_PATCHES, of_all * len(self.votes), in_view * self.in_view)
        return self.inliers >= needed and self._is_fixed

    @cached_property
    def _is_fixed(self) -> bool:
        """Whether the inliers fix all eight terms, even without those that nothing checks.

        A plain board with a side out of sight can slide along its other three.
        """
        jacobian = self.patches.jacobian[self.votes > 0]
        if np.count_nonzero(jacobian[:, 0].any(axis=-1)) >= _ENOUGH_CORNERS:
            return True
        rows = jacobian.reshape(-1, 8) * (self.patches.to_unit[0, 0] * self.patches.spacing)
        leverages = (rows @ np.linalg.inv(rows.T @ rows + 1e-9 * np.eye(8)) * rows).sum(axis=1)
        checked = rows[leverages < _MOST_LEVERAGE]
        return bool(np.linalg.eigvalsh(checked.T @ checked)[0] > _MOST_GROWTH**-2)

    def sighting(self, template: Template) -> Sighting:
        is_inlier = self.votes > 0
        centers = self.patches.centers[is_inlier]
        shifted = centers + self.shifts[is_inlier] * self.patches.spacing
        # With a step along each axis, which shows how the frame stretches each patch.
        probes = template.lens.undistort(shifted[:, None] + np.eye(3, 2))
        right, below, pixels = template.lens.distort(mapped(self.measured_at, probes)).transpose(1, 0, 2)
        unstretch = np.stack([below - pixels, pixels - right], axis=1)[..., ::-1] * (1, -1)  # to a factor
        firmness = self.patches.firmness[is_inlier] @ unstretch
        firmness /= np.linalg.norm(firmness[:, 1], axis=-1)[:, None, None]
        votes = self.votes[is_inlier]
        usual = np.sort(votes)[len(votes) // 2]
        kept = (centers, pixels, firmness, np.minimum(votes / usual, 1))
        return Sighting(*(part.astype(np.float32) for part in kept))  # since every frame's is kept


def mapped(homography: Array, pixels: Array) -> Array:
    """NaN behind the camera."""
    moved = pixels @ homography[:, :2].T + homography[:, 2]
    return np.asarray(moved[..., :2] / np.where(moved[..., 2:] > 0, moved[..., 2:], np.nan))


def align(template: Template, frame: Pyramid, guess: Array, before: Alignment | None = None) -> Alignment | None:
    """On the finest scale that agrees, which in a blurred frame is a coarse one. `before` is the last frame's."""
    scales = _usable_scales(template, guess)
    if before is not None and before.patches is scales[0]:
        found = _align_scale(template, scales[0], frame, guess, most_steps=_MOST_STEPS - 2)
        if found is not None and found.inliers >= _AS_BEFORE * before.inliers and found.convinces:
            return found
    best = None
    for patches in reversed(scales):
        start = guess if best is None else best.homography
        found = _align_scale(template, patches, frame, start, _MOST_STEPS)
        if found is not None and found.holds and (best is None or found.share > best.share / 2):
            best = found
    # The coarsest patches are few, and mostly outline. Alone, they fit many things.
    if best is not None and best.patches is not scales[0] and not best.convinces:
        return None
    return best


def _zoom(template: Template, homography: Array) -> float:
    zoom = math.sqrt(area(mapped(homography, template.straight_corners))) / template.span
    return zoom if zoom > 0 else 1.0  # NaN where a corner is behind the camera


def _usable_scales(template: Template, homography: Array) -> list[Patches]:
    """Without those whose samples would lie far closer together than the frame's pixels."""
    zoom = _zoom(template, homography)
    return [patches for patches in template.scales if patches.spacing * zoom > 0.55] or template.scales[-1:]


def _align_scale(
    template: Template, patches: Patches, frame: Pyramid, homography: Array, most_steps: int
) -> Alignment | None:
    """None unless it settles."""
    level = min(max(round(patches.level + math.log2(_zoom(template, homography)) - 0.2), 0), frame.top)
    for steps_left in reversed(range(most_steps)):
        shifts, votes, in_view = _shifts(template, patches, frame, level, homography)
        if np.count_nonzero(votes) < FEWEST_PATCHES:
            return None
        terms, votes, step = _vote(patches, shifts, votes)
        measured_at = homography
        change = np.append(terms, 0).reshape(3, 3)
        homography = homography + homography @ patches.from_unit @ change @ patches.to_unit
        if step < (_SETTLED if steps_left else _NEARLY_SETTLED):
            return Alignment(
                patches=patches,
                homography=homography,
                measured_at=measured_at,
                shifts=shifts,
                votes=votes,
                in_view=in_view,
            )
    return None


def _shifts(
    template: Template, patches: Patches, frame: Pyramid, level: int, homography: Array
) -> tuple[Array, Array, int]:
    """Each patch's shift, the weight of its vote, and how many lie in the picture."""
    count = len(patches.centers)
    moved = homography.astype(np.float32) @ patches.places
    places = moved[:2] / np.maximum(moved[2], np.float32(1e-9))
    if template.lens.is_distorted:
        places = template.lens.distort(places.T).T.astype(np.float32)
    values, is_inside = frame.sample(level, places)
    values = values.reshape(count, -1)
    is_in_view = is_inside.reshape(count, -1).all(axis=1)

    parts = (patches.basis @ values[..., None]).astype(np.float64)
    gains = np.maximum(parts[:, 1, 0], 1e-4)
    pulls = parts[:, 2:] / -gains[:, None, None]
    shifts = (patches.compliance @ pulls)[..., 0]
    variances = np.einsum("ps,ps->p", values, values) - parts[:, 0, 0] ** 2
    explained = gains**2 * (1 + np.einsum("pi,pi->p", shifts, pulls[..., 0]))
    unexplained = 1 - explained / np.maximum(variances, 1e-4)
    is_alike = (unexplained < _MOST_UNEXPLAINED) & (np.einsum("pi,pi->p", shifts, shifts) < (2 * _REACH) ** 2)
    votes = patches.weights * (is_in_view & is_alike) / (np.abs(unexplained) + _LEAST_UNEXPLAINED)
    return shifts, votes, int(np.count_nonzero(is_in_view))


def _vote(patches: Patches, shifts: Array, votes: Array) -> tuple[Array, Array, float]:
    """A homography's terms by reweighted least squares, the inliers' votes, and how far it moves them."""
    jacobian = patches.jacobian.reshape(-1, 8)
    firm_shifts = (patches.firmness @ shifts[..., None]).reshape(-1)
    weights = votes
    for scale in (_AGREES, _AGREES / 2, None):
        weighted = jacobian.T * weights.repeat(2)
        information = weighted @ jacobian
        information.flat[::9] += _DAMPING * information.trace()
        terms = np.linalg.solve(information, weighted @ firm_shifts)
        moves = jacobian @ terms
        squares = (firm_shifts - moves) ** 2
        squared_errors = squares[::2] + squares[1::2]
        if scale is not None:
            weights = votes / (1 + squared_errors / scale**2) ** 2
    step = math.sqrt(weights.repeat(2) @ moves**2 / weights.sum())
    return terms, votes * (squared_errors < _AGREES**2), step
