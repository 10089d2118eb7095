"""Finds the lines and points that disagree with all the other marks. Corners are never dropped."""

from dataclasses import replace

import numpy as np

from ..numerics.arrays import Array, length
from .refine import Fit, refine

# The χ² that one row, or two together, pass once in a thousand times.
_SURPRISE = {1: 10.8, 2: 13.8}
_GROSS_PX = 12.0
_MOST_DROPPED = 0.3
_ONE_BY_ONE = 12


def without_gross_errors(fit: Fit) -> Fit:
    """Go from a robust fit to least squares, leaving out the marks that it found to be far off."""
    model = fit.problem.model
    groups = [*model.point_rows, *model.line_rows[:, None]]
    misses = np.array([length(fit.residuals[rows]) for rows in groups])
    dropped: list[int] = []
    if groups:
        worst = np.argsort(-misses)[: int(_MOST_DROPPED * len(groups))]
        limit = max(_GROSS_PX, 8 * float(np.median(misses)))
        dropped = [row for index in worst if misses[index] > limit for row in groups[index].tolist()]
    if fit.redundancy - len(dropped) < 3:
        dropped = []
    return refine(replace(fit.problem, dropped=tuple(dropped)), fit.state)


def without_outliers(fit: Fit) -> Fit:
    """Drop marks one by one while the fit of the others would improve by more than chance allows."""
    model = fit.problem.model
    for _ in range(min(int(_MOST_DROPPED * (len(model.point_rows) + len(model.line_rows)) + 0.5), _ONE_BY_ONE)):
        suspects = [
            (gain, rows)
            for groups in (model.point_rows, model.line_rows[:, None])
            for gain, rows in zip(_gains(fit, groups).tolist(), groups.tolist())
        ]
        (gain, rows), *others = sorted(suspects, reverse=True)
        spare = fit.redundancy - len(rows)
        noise = max((4 + max(fit.misfit - gain, 0)) / (4 + max(spare, 0)), 0.25)
        # Of three lines that fail to meet, each could be the wrong one.
        is_clear = not others or others[0][0] < 0.98 * gain
        if spare < 1 or gain < _SURPRISE[len(rows)] * noise or not is_clear:
            break
        fit = refine(replace(fit.problem, dropped=(*fit.problem.dropped, *rows)), fit.state)
    return fit


def _gains(fit: Fit, groups: Array) -> Array:
    """How much χ² would fall without each group of rows."""
    if not len(groups):
        return np.empty(0)
    jacobians, residuals = fit.jacobian[groups], fit.residuals[groups][..., None]
    spread = np.eye(groups.shape[1]) * (1 + 1e-6) - jacobians @ fit.covariance @ jacobians.transpose(0, 2, 1)
    return np.asarray((residuals * (np.linalg.pinv(spread) @ residuals)).sum(axis=(1, 2)))
