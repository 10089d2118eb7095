"""Finds the marks of one view that disagree with all the others. Only kinds that allow it are ever left out.

Wrong marks can hide each other by pulling a fit toward them all. So the fit first keeps just the best majority
(least trimmed squares), and then takes back each mark that it can explain. What is left is far off. Marks that are
only a little off are found afterward, one by one.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array, length
from .parameters import State, select
from .problem import Problem, View
from .refinement import Fit, refine

# A mark is plainly wrong if it is this far off, and this many times as far as most. Below that, a lens that
# distorts or a photo that was cropped is as likely a cause, which dropping marks would hide.
_GROSS_PX = 12.0
_GROSS_MEDIANS = 5.0
# Times that limit, past which no uncertainty of the camera excuses a mark: the linear model does not reach so far.
_BEYOND_DOUBT = 4
# Up to this share of the marks can be dropped on little evidence. More finds more faults, and invents some.
_USUAL_SHARE = 0.3
_LEAST_REDUNDANCY = 3
# Each start costs a few refinements, and is another chance to escape wrong marks that agree with each other.
_TRIMMED_STARTS = 5
_TRIMMING_STEPS = 4
_ROUGH_TOLERANCE = 1e-4
# The χ² that one row, or two together, pass once in a thousand times. Lower drops more good marks.
_SURPRISING = {1: 10.8, 2: 13.8}
_MOST_ONE_BY_ONE = 12
# The expected error of a click counts for this many rows against what the other marks show.
_TRUST_IN_CLICKS = 4
_LEAST_VARIANCE = 0.25


class Suspects(NamedTuple):
    """The marks that may be left out."""

    ids: Array
    rows: list[Array]  # for each block, (marks, rows of each)

    @classmethod
    def of(cls, view: View) -> "Suspects":
        blocks = [(block, rows) for block, rows in view.rows() if block.may_be_outlier]
        ids = np.array([mark.id for block, _ in blocks for mark in block.marks], dtype=int)
        return cls(ids, [np.arange(rows.start, rows.stop).reshape(-1, block.rows_per_mark) for block, rows in blocks])

    @property
    def row_counts(self) -> Array:
        return np.concatenate([np.full(len(rows), rows.shape[1]) for rows in self.rows])

    def errors(self, residuals: Array) -> Array:
        return np.concatenate([length(residuals[..., rows]) for rows in self.rows], axis=-1)

    def chi_squares(self, fit: Fit) -> Array:
        """How much χ² rises with each mark in the fit: rᵀ·(I ∓ J·C·Jᵀ)⁻¹·r, with − for an inlier and + otherwise."""
        (view,) = fit.problem.views
        (part,) = _leaving_out(fit.problem, np.empty(0)).linearized(fit.state)
        found = []
        for rows in self.rows:
            jacobians = part.jacobian[rows]
            residuals = part.residuals[rows][..., None]
            signs = np.where(view.weights[rows[:, :1, None]] > 0, -1, 1)
            explained = jacobians @ fit.view_covariance(view) @ jacobians.transpose(0, 2, 1)
            spread = np.eye(rows.shape[1]) * (1 + 1e-6) + signs * explained
            found.append((residuals * (np.linalg.pinv(spread) @ residuals)).sum(axis=(1, 2)))
        return np.concatenate(found)


def gross_outliers(robust_fit: Fit, other_starts: State) -> frozenset[int]:
    """The ids of the marks that are far off."""
    problem = robust_fit.problem
    (view,) = problem.views
    suspects = Suspects.of(view)
    most = _most_outliers(suspects, robust_fit.redundancy)
    # A robust fit can go halfway to a wrong mark, but no farther.
    if not most or suspects.errors(robust_fit.residuals).max() < _GROSS_PX / 2:
        return frozenset()

    errors = np.sort(suspects.errors(view.residuals(other_starts)), axis=1)
    promising = np.argsort((errors[:, :-most] ** 2).sum(axis=1))[:_TRIMMED_STARTS]
    starts = [robust_fit.state, *(select(other_starts, [index]) for index in promising)]
    fit = min((_trimmed(problem, start, suspects, most) for start in starts), key=lambda fit: fit.cost)
    while True:
        is_out = np.isin(suspects.ids, list(fit.problem.views[0].outliers))
        stays_out = is_out & _is_far_off(fit, suspects, is_out)
        if not stays_out.any() or (stays_out == is_out).all():
            return frozenset(suspects.ids[stays_out].tolist())
        fit = refine(_leaving_out(problem, suspects.ids[stays_out]), fit.state, tolerance=_ROUGH_TOLERANCE)


def without_slight_outliers(fit: Fit, spared: frozenset[int] = frozenset()) -> Fit:
    """Baarda's data snooping: drop marks one by one while the others' fit would improve by more than chance allows."""
    (view,) = fit.problem.views
    suspects = Suspects.of(view)
    is_out = np.isin(suspects.ids, list(view.outliers))
    most = min(int(_USUAL_SHARE * np.count_nonzero(~is_out) + 0.5), _MOST_ONE_BY_ONE)
    # Found lines have passed such a test among many more of their kind.
    is_spared = np.isin(suspects.ids, [mark.id for block in view.blocks for mark in block.marks if mark.is_found])
    is_spared |= np.isin(suspects.ids, list(spared))
    for _ in range(most):
        gains = np.where(is_out | is_spared, 0, suspects.chi_squares(fit))
        worst = gains.argmax()
        rows = suspects.row_counts[worst]
        spare = fit.redundancy - rows
        # Of three lines that fail to meet, each could be the wrong one.
        is_tied = np.count_nonzero(gains >= 0.98 * gains[worst]) > 1
        if spare < 1 or is_tied or gains[worst] < _SURPRISING[rows] * _variance(fit.chi_square - gains[worst], spare):
            break
        is_out[worst] = True
        fit = refine(_leaving_out(fit.problem, suspects.ids[is_out]), fit.state)
    return fit


def _most_outliers(suspects: Suspects, redundancy: int) -> int:
    """Some few marks can always be fitted, so the rest must overdetermine the camera, and outvote the outliers."""
    rows = int(suspects.row_counts.max())
    outvoted = max(redundancy // (2 * rows), int(_USUAL_SHARE * len(suspects.ids)))
    return max(min(outvoted, (redundancy - _LEAST_REDUNDANCY) // rows, (len(suspects.ids) - 1) // 2), 0)


def _trimmed(problem: Problem, state: State, suspects: Suspects, count: int) -> Fit:
    """Rousseeuw's concentration steps: leave out the `count` worst marks and refit, until they stay the same."""
    (view,) = problem.views

    def worst_at(state: State) -> Array:
        return np.sort(suspects.ids[np.argsort(suspects.errors(view.residuals(state)[0]))[-count:]])

    worst = worst_at(state)
    for _ in range(_TRIMMING_STEPS):
        fit = refine(_leaving_out(problem, worst), state, tolerance=_ROUGH_TOLERANCE)
        state = fit.state
        if np.array_equal(worst_at(state), worst):
            break
        worst = worst_at(state)
    return fit


def _is_far_off(fit: Fit, suspects: Suspects, is_out: Array) -> Array:
    errors = suspects.errors(fit.problem.views[0].residuals(fit.state)[0])
    shrinkage = math.sqrt(fit.redundancy / (fit.redundancy + fit.problem.unknowns.count))  # of residuals, by fitting
    limit = max(_GROSS_PX, _GROSS_MEDIANS * float(np.median(errors[~is_out])) / shrinkage)
    # A good mark far from the others can be far off too, where they say little of the camera there.
    # The inliers' variance is only an estimate, so χ² is widened to Fisher's F for their redundancy.
    spare = fit.redundancy
    surprising = spare * np.expm1(np.array([_SURPRISING[rows] for rows in suspects.row_counts]) / spare)
    is_surprising = suspects.chi_squares(fit) > surprising * max(fit.chi_square / spare, 1)
    return np.asarray((errors > limit) & (is_surprising | (errors > _BEYOND_DOUBT * limit)))


def _variance(chi_square: float, redundancy: int) -> float:
    """Of a click, in px²."""
    return max((_TRUST_IN_CLICKS + max(chi_square, 0)) / (_TRUST_IN_CLICKS + redundancy), _LEAST_VARIANCE)


def _leaving_out(problem: Problem, ids: Array) -> Problem:
    (view,) = problem.views
    return problem.with_views(replace(view, outliers=frozenset(ids.tolist())))
