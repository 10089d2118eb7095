"""The Gauss-Newton system of a problem, JᵀWJ · step = −JᵀW·r, with the free points eliminated.

    [U  C] [cameras]     [g]
    [Cᵀ V] [points ] = − [h]

V has one 3 × 3 block for each point, so it is cheap to invert. That leaves the Schur complement U − C·V⁻¹·Cᵀ, which
is only as large as the cameras' unknowns (Triggs and others, Bundle Adjustment: A Modern Synthesis).
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array
from .problem import Linearization, Problem


class Step(NamedTuple):
    cameras: Array
    points: Array
    gain: float  # the fall in cost that the linear model expects of it


class NormalEquations:
    def __init__(
        self, problem: Problem, parts: Sequence[Linearization], weights_of: Callable[[Array], Array] | None = None
    ) -> None:
        """`weights_of` gives W from the residuals, for a robust loss."""
        count = problem.unknowns.count
        points = problem.unknowns.points
        point_count = 0 if points is None else len(points.is_free)
        self._cameras = np.zeros((count, count))  # U
        self._gradient = np.zeros(count)  # g
        self._coupling = np.zeros((point_count, count, 3))  # C
        self._points = np.zeros((point_count, 3, 3))  # V
        self._point_gradient = np.zeros((point_count, 3))  # h
        for index, part in enumerate(parts):
            weights = np.ones(len(part.residuals)) if weights_of is None else weights_of(part.residuals)
            weighted = part.jacobian.T * weights
            unknowns = np.array(part.unknowns, dtype=int)
            self._cameras[unknowns[:, None], unknowns] += weighted @ part.jacobian
            self._gradient[unknowns] += weighted @ part.residuals
            if point_count:
                self._add_points(part, weights, problem.points_of_rows[index])

    def step(self, damping: float) -> Step:
        """Levenberg's step. `damping` is a share of the trace, so that it does not depend on the number of marks."""
        ridge = damping * self._cameras.trace() + 1e-30
        if not len(self._points):
            cameras = np.linalg.solve(self._cameras + ridge * np.eye(len(self._gradient)), -self._gradient)
            return Step(cameras, self._point_gradient, gain=float(-self._gradient @ cameras))
        ridge += damping * np.einsum("pii", self._points).mean()
        inverses = np.linalg.inv(self._points + ridge * np.eye(3))
        reduced = self._schur_complement(inverses) + ridge * np.eye(len(self._gradient))
        gradient = self._gradient - np.einsum("pci,pi->c", self._coupling @ inverses, self._point_gradient)
        cameras = np.linalg.solve(reduced, -gradient)
        points = -np.einsum("pij,pj->pi", inverses, self._point_gradient + cameras @ self._coupling)
        gain = -self._gradient @ cameras - (self._point_gradient * points).sum()
        return Step(cameras, points, float(gain))

    def covariance(self) -> Array:
        """Of the cameras' unknowns, whatever the points are. What the marks leave open comes out huge, not infinite."""
        information = self._cameras
        if len(self._points):
            information = self._schur_complement(np.linalg.pinv(self._points, hermitian=True))
        eigenvalues, eigenvectors = np.linalg.eigh(information)
        floor = 1e-15 * eigenvalues.max(initial=0) + 1e-30
        return np.asarray(eigenvectors / np.maximum(eigenvalues, floor) @ eigenvectors.T)

    def _schur_complement(self, point_inverses: Array) -> Array:
        eliminated = np.tensordot(self._coupling @ point_inverses, self._coupling, axes=([0, 2], [0, 2]))
        return np.asarray(self._cameras - eliminated)

    def _add_points(self, part: Linearization, weights: Array, points_of_rows: Array) -> None:
        rows = np.flatnonzero(points_of_rows >= 0)
        points = points_of_rows[rows]
        jacobian = part.point_jacobian[rows]
        weighted = jacobian * weights[rows, None]
        unknowns = np.array(part.unknowns, dtype=int)
        np.add.at(self._points, points, weighted[:, :, None] * jacobian[:, None])
        np.add.at(self._point_gradient, points, weighted * part.residuals[rows, None])
        np.add.at(self._coupling, (points[:, None], unknowns), part.jacobian[rows, :, None] * weighted[:, None])
