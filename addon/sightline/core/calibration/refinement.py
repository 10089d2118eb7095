"""Levenberg-Marquardt, which minimizes Σ ρ(rᵢ) over a problem's weighted residuals, and the statistics there."""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..numerics.arrays import Array
from .normal_equations import NormalEquations
from .parameters import ParameterBlock, State
from .problem import Linearization, Problem, View

# Cauchy's scale, in clicks' errors. Smaller ignores wrong marks more fully, and needs a better start.
ROBUST_SCALE = 3.0
# Ordinary marks take under 20. The rest is for those that leave a valley flat.
_MOST_ITERATIONS = 80
# A start near a minimum is nearly there after this many.
_FAIR_TRIAL = 6
# A radian, or a factor of e. The linear model means nothing farther out.
_LONGEST_STEP = 1.0
# Starts are good, so the first step is nearly Gauss-Newton's.
_FIRST_DAMPING = 1e-9
_LEAST_DAMPING = 1e-15
_DAMPING_FALL = 20
_DAMPING_RISE = 30


@dataclass(frozen=True, eq=False)
class Fit:
    problem: Problem
    state: State
    parts: list[Linearization]  # one for each view

    @classmethod
    def at(cls, problem: Problem, state: State) -> "Fit":
        """The statistics at a state that need not be this problem's minimum."""
        return cls(problem, state, problem.linearized(state))

    @cached_property
    def residuals(self) -> Array:
        return _joined(self.parts)

    @property
    def cost(self) -> float:
        return float(self.residuals @ self.residuals)

    @property
    def chi_square(self) -> float:
        """Of the marks, without the priors."""
        of_marks = [part.residuals[: len(view.weights)] for view, part in zip(self.problem.views, self.parts)]
        return float(sum(residuals @ residuals for residuals in of_marks))

    @property
    def redundancy(self) -> int:
        """The degrees of freedom of `chi_square`."""
        unknowns = self.problem.unknowns
        rows = sum(np.count_nonzero(view.weights) for view in self.problem.views)
        return int(rows - unknowns.count - 3 * unknowns.point_count)

    @cached_property
    def covariance(self) -> Array:
        """(JᵀJ)⁻¹, which holds for marks that are as good as expected."""
        return NormalEquations(self.problem, self.parts).covariance()

    def sigma(self, block: ParameterBlock, *coordinates: int) -> float:
        """The largest standard deviation among some of a block's coordinates. A held one has none."""
        numbers = dict(zip(block.free, self.problem.unknowns.numbers[block]))
        variances = [self.covariance[numbers[one], numbers[one]] for one in coordinates if one in numbers]
        return float(np.sqrt(max(variances, default=0)))

    def view_covariance(self, view: View) -> Array:
        """Of one view's own unknowns."""
        unknowns = self.problem.unknowns.of(view.camera_parameters)
        return self.covariance[unknowns][:, unknowns]


def robust_cost(residuals: Array, scale: float = ROBUST_SCALE) -> Array:
    """Cauchy's loss, ρ(r) = c² · log(1 + r²/c²), under which a mark that is far off pulls hardly at all."""
    return np.asarray(scale**2 * np.log1p((residuals / scale) ** 2).sum(axis=-1))


def robust_weights(residuals: Array, scale: float = ROBUST_SCALE) -> Array:
    """ρ′(r) / 2r, for iteratively reweighted least squares."""
    return np.asarray(1 / (1 + (residuals / scale) ** 2))


def refine(
    problem: Problem,
    state: State,
    *,
    robust: bool = False,
    robust_scale: float = ROBUST_SCALE,
    tolerance: float = 1e-9,
    give_up_above: float = math.inf,
) -> Fit:
    """Stops once a step would gain less than `tolerance` of the cost, or if a few steps leave the cost too high."""

    def cost_of(parts: list[Linearization]) -> float:
        residuals = _joined(parts)
        return float(robust_cost(residuals, robust_scale) if robust else residuals @ residuals)

    weights_of = partial(robust_weights, scale=robust_scale) if robust else None
    parts = problem.linearized(state)
    equations = NormalEquations(problem, parts, weights_of)
    cost = cost_of(parts)
    damping = _FIRST_DAMPING
    for iteration in range(_MOST_ITERATIONS):
        if iteration == _FAIR_TRIAL and cost > give_up_above:
            break
        step = equations.step(damping)
        if step.gain <= tolerance * cost + 1e-18:
            break
        shrink = max(np.abs(step.cameras).max(initial=0) / _LONGEST_STEP, 1)
        tried = problem.unknowns.stepped(state, step.cameras / shrink, step.points / shrink)
        # Most steps succeed, so the Jacobian is taken in the same batch as the cost.
        tried_parts = problem.linearized(tried)
        tried_cost = cost_of(tried_parts)
        if tried_cost < cost:
            state = tried
            parts = tried_parts
            cost = tried_cost
            equations = NormalEquations(problem, parts, weights_of)
            damping = max(damping / _DAMPING_FALL, _LEAST_DAMPING)
        else:
            damping *= _DAMPING_RISE
    return Fit(problem, state, parts)


def _joined(parts: list[Linearization]) -> Array:
    return np.concatenate([part.residuals for part in parts])
