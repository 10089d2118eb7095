"""Levenberg-Marquardt over the model's unknowns, and the statistics at its minimum."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..numerics.arrays import Array
from .model import STEPS, Model, Prior, States, prior_misses

_PROBE = 1e-5
_ROUNDS = 80
_LONGEST_STEP = 1.0
_ROBUST_PX = 3.0


@dataclass(frozen=True, eq=False)
class Problem:
    model: Model
    priors: tuple[Prior, ...] = ()
    dropped: tuple[int, ...] = ()  # rows of marks that disagree with the rest

    @cached_property
    def weights(self) -> Array:
        weights = self.model.weights.copy()
        weights[list(self.dropped)] = 0
        return weights

    @cached_property
    def _probes(self) -> Array:
        steps = np.eye(STEPS)[self.model.free] * _PROBE
        return np.concatenate([np.zeros((1, STEPS)), steps, -steps])

    def residuals(self, states: States) -> Array:
        marks = self.model.misses(states) * self.weights
        return np.concatenate([marks, *prior_misses(states, self.priors)], axis=1) if self.priors else marks

    def linearized(self, function: Callable[[States], Array], state: States) -> tuple[Array, Array]:
        """A function's value, and its Jacobian in the free unknowns."""
        found, count = function(state.stepped(self._probes)), len(self.model.free)
        return found[0], (found[1 : count + 1] - found[count + 1 :]).T / (2 * _PROBE)

    def with_priors(self, *priors: Prior) -> "Problem":
        return replace(self, priors=priors)


@dataclass(frozen=True, eq=False)
class Fit:
    problem: Problem
    state: States
    residuals: Array
    jacobian: Array

    @property
    def cost(self) -> float:
        return float(self.residuals @ self.residuals)

    @property
    def misfit(self) -> float:
        """The marks' χ², without the priors."""
        marks = self.residuals[: len(self.problem.weights)]
        return float(marks @ marks)

    @property
    def redundancy(self) -> int:
        return int(np.count_nonzero(self.problem.weights)) - len(self.problem.model.free)

    @cached_property
    def covariance(self) -> Array:
        """For marks as good as expected. What they leave open comes out huge, not infinite."""
        sizes, directions = np.linalg.eigh(self.jacobian.T @ self.jacobian)
        return np.asarray(directions / np.maximum(sizes, 1e-15 * sizes[-1] + 1e-30) @ directions.T)

    def sigma(self, *unknowns: int) -> float:
        """The largest standard deviation among the unknowns; a fixed one has none."""
        free = self.problem.model.free
        return float(np.sqrt(max((self.covariance[i, i] for i, u in enumerate(free) if u in unknowns), default=0)))


def robust_cost(residuals: Array) -> Array:
    """Cauchy's loss, under which a mark that is far off pulls hardly at all."""
    return np.asarray(_ROBUST_PX**2 * np.log1p((residuals / _ROBUST_PX) ** 2).sum(axis=-1))


def refine(problem: Problem, state: States, robust: bool = False, tolerance: float = 1e-9) -> Fit:
    """Stop once a step would gain less than `tolerance` of the cost."""
    free = problem.model.free
    cost_of = robust_cost if robust else lambda residuals: residuals @ residuals
    residuals, jacobian = problem.linearized(problem.residuals, state)
    cost, damping = cost_of(residuals), 1e-9
    for _ in range(_ROUNDS):
        pull = jacobian.T / (1 + (residuals / _ROBUST_PX) ** 2) if robust else jacobian.T
        normal, slope = pull @ jacobian, pull @ residuals
        step = np.linalg.solve(normal + np.eye(len(free)) * (damping * normal.trace() + 1e-30), -slope)
        if -slope @ step <= tolerance * cost + 1e-18:
            break
        steps = np.zeros((1, STEPS))
        steps[0, free] = step / max(np.abs(step).max() / _LONGEST_STEP, 1)
        tried = state.stepped(steps)
        found = problem.linearized(problem.residuals, tried)
        if (tried_cost := cost_of(found[0])) < cost:
            state, (residuals, jacobian), cost, damping = tried, found, tried_cost, max(damping / 20, 1e-15)
        else:
            damping *= 30
    return Fit(problem, state, residuals, jacobian)
