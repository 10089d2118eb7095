"""What a solve takes for granted, and how far real cameras depart from that.

A fit holds the principal point in the middle, or the lens free of distortion, so that exact marks give the exact
camera. Each such assumption is a *departure* here: an unknown with a prior, whose effect on the marks is linear.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..numerics import rotations
from ..numerics.arrays import Array
from . import priors
from .lens_options import LensModel, LensOptions
from .parameters import CENTER, LensCoordinate, Pose, State
from .problem import View
from .refinement import Fit
from .single_photo import SinglePhoto

# The departures are a lens's coordinates, a level camera's pitch, and how far each two axes of lines are from square.
_PITCH = len(LensCoordinate)
_SKEWS = slice(_PITCH + 1, _PITCH + 4)
_COUNT = _SKEWS.stop
_PROBE = 1e-6
_STEPS = np.concatenate([np.eye(_COUNT), -np.eye(_COUNT)]) * _PROBE  # each forward, and then each backward

# Standard deviations for a good lens, as on a phone, which corrects its own pictures. Wider ones make every error bar
# wider than it need be.
_CENTER_SIGMA = 0.008  # in half diagonals: 20 px in 4000 × 3000
_K1_SIGMA = 0.015  # as OpenCV counts it, so that a wide lens bends more than a long one
_WIDEST_FOCAL = 0.7  # in half diagonals. Lenses that are wider still bend no more at the picture's corner
_K2_SHARE = 0.2  # of k1's bending at that corner
_PITCH_SIGMA = math.radians(0.2)  # of a camera that was set with a spirit level
_SKEW_SIGMA = math.radians(0.3)  # of a building. Only found lines are many and exact enough for it to matter

# A lens's grade runs from that good one to a poor one, which is as `priors` has it.
GOOD_LENS = 0.0
POOR_LENS = 1.0
# Small pictures mostly come from video cameras, which do not correct their lenses. So the best grade that is
# expected falls with the half diagonal, from good at 1920 × 1080 to poor at 320 × 240.
_POOR_AND_GOOD_PX = (200, 1100)


class Beliefs(NamedTuple):
    """The true widths of the priors that a fit leans on, which may weigh more in it. None where it has no prior."""

    focal_sigma: float | None = None
    center_sigma: float | None = None


class Explanation(NamedTuple):
    """How well the marks fit once each departure takes its likeliest value."""

    chi_square: float  # of the marks
    cost: float  # with that of the departures
    redundancy: float
    log_determinant: float  # of the information; the price of having wide priors to fit with


@dataclass(frozen=True, eq=False)
class Departures:
    """The linear model around a fit. Its rows are weighted as the fit's are."""

    photo: SinglePhoto
    fit: Fit
    beliefs: Beliefs

    @property
    def residuals(self) -> Array:
        return self.fit.residuals[: len(self.photo.view.weights)]

    @property
    def by_unknowns(self) -> Array:
        return self.fit.parts[0].jacobian[: len(self.photo.view.weights)]

    @cached_property
    def _probes(self) -> "Probes":
        return Probes(self.photo.view, self.fit.state)

    @property
    def by_departures(self) -> Array:
        return self._probes.rows

    @cached_property
    def terms_by_departures(self) -> Array:
        """How each changes the true camera's terms."""
        return self._probes.derivatives(self.photo.view.pose.cameras(self._probes.state).changes())

    def sigmas(self, grade: float) -> Array:
        photo = self.photo
        sigmas = _departure_sigmas(photo.options, self._lens, grade, has_found_lines=photo.marks.has_found_lines)
        sigmas[LensCoordinate.FOCAL] = self.beliefs.focal_sigma or 0
        if not sigmas[CENTER].any():
            sigmas[CENTER] = self.beliefs.center_sigma or 0
        return sigmas

    def explain(self, whitening: Callable[[Array], Array], grade: float) -> Explanation:
        """Minimizes |r + J·x + D·d|² + |(d + d₀) / σ|², where d₀ is how far the fit itself has departed.

        `whitening` turns the rows into independent ones of variance 1.
        """
        sigmas = self.sigmas(grade)
        view = self.photo.view
        # An unknown that is also a departure counts once. The others may take any step up to a large one.
        is_other = np.ones(self.by_unknowns.shape[1], dtype=bool)
        is_other[self.fit.problem.unknowns.numbers[view.lens]] = sigmas[list(view.lens.free)] == 0
        jacobian = whitening(np.column_stack([self.by_unknowns[:, is_other], self.by_departures * sigmas]))
        residuals = whitening(self.residuals[:, None])[:, 0]
        start = np.zeros(jacobian.shape[1])
        np.divide(self._departed, sigmas, out=start[-_COUNT:], where=sigmas > 0)

        left, singular, _ = np.linalg.svd(np.vstack([jacobian, np.eye(len(start))]), full_matrices=False)
        stacked = np.concatenate([residuals, start])
        stacked -= left @ (stacked @ left)
        of_marks = stacked[: len(residuals)]
        return Explanation(
            chi_square=float(of_marks @ of_marks),
            cost=float(stacked @ stacked),
            redundancy=len(residuals) - float((left[: len(residuals)] ** 2).sum()),
            log_determinant=2 * float(np.log(singular).sum()),
        )

    @property
    def _lens(self) -> Array:
        return np.asarray(self.fit.state[self.photo.view.lens][0])

    @property
    def _departed(self) -> Array:
        departed = np.pad(self._lens, (0, _COUNT - _PITCH))
        departed[LensCoordinate.FOCAL] -= priors.expected_focal(self.photo.options)
        if self.photo.options.model == LensModel.LEVEL:  # its principal point follows the horizon
            departed[CENTER] = 0
        return departed


class Probes:
    """One view's state, with each departure made a little larger and a little smaller."""

    def __init__(self, view: View, state: State) -> None:
        self._view = view
        blocks = filter(None, [*view.camera_parameters, view.points])
        probed = {block: np.repeat(state[block], len(_STEPS), axis=0) for block in blocks}
        probed[view.lens] += _STEPS[:, :_PITCH]
        pitched = rotations.from_vectors(_STEPS[:, _PITCH, None] * (1, 0, 0)) @ probed[view.pose][..., :3]
        probed[view.pose] = Pose.values(pitched, probed[view.pose][..., 3])
        self.state = probed

    @cached_property
    def rows(self) -> Array:
        """The derivatives of the view's weighted residuals."""
        estimate = self._view.estimate(self.state)
        skews = np.tile(np.eye(3), (len(_STEPS), 1, 1))
        skews[:, (0, 2, 2), (1, 0, 1)] = _STEPS[:, _SKEWS]
        skewed = estimate._replace(line_axes=estimate.line_axes @ skews)
        return self.derivatives(self._view.residuals_of(skewed) * self._view.weights)

    @staticmethod
    def derivatives(probed_values: Array) -> Array:
        return np.asarray((probed_values[:_COUNT] - probed_values[_COUNT:]).T / (2 * _PROBE))


def expected_sigmas(options: LensOptions, lens: Array, *, has_found_lines: bool) -> Array:
    """Of each departure, for a lens that is as good as its picture's size suggests."""
    return _departure_sigmas(options, lens, expected_grade(options.half_diagonal), has_found_lines=has_found_lines)


def _departure_sigmas(options: LensOptions, lens: Array, grade: float, *, has_found_lines: bool) -> Array:
    """Of each departure, for a lens's values. It is zero for what was given, and for what the marks alone decide."""
    sigmas = np.zeros(_COUNT)
    if options.held_center is None and options.model == LensModel.CENTERED:
        sigmas[CENTER] = _between(_CENTER_SIGMA, priors.CENTER_SIGMA, grade)
    if options.known is None:
        reach = 1 + math.hypot(*lens[CENTER])  # a cropped photo's corner lies farther from the lens's axis
        focal = max(math.exp(lens[LensCoordinate.FOCAL]), _WIDEST_FOCAL * reach)
        good = _K1_SIGMA / focal**2
        sigmas[LensCoordinate.K1] = _between(good, priors.K1_SIGMA, grade)
        sigmas[LensCoordinate.K2] = _between(good * _K2_SHARE / reach**2, priors.K2_SIGMA, grade)
    if options.model == LensModel.LEVEL:
        sigmas[_PITCH] = _PITCH_SIGMA
    if has_found_lines:
        sigmas[_SKEWS] = _SKEW_SIGMA
    return sigmas


def expected_grade(half_diagonal: float) -> float:
    return float(np.interp(half_diagonal, _POOR_AND_GOOD_PX, (POOR_LENS, GOOD_LENS)))


def _between(good: float, poor: float, grade: float) -> float:
    return float(good * max(poor / good, 1) ** grade)
