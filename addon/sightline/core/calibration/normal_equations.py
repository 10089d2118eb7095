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


class _Coupling(NamedTuple):
    """One view's part of C."""

    points: Array
    unknowns: Array
    blocks: Array  # (points, unknowns, 3)


class NormalEquations:
    def __init__(
        self,
        problem: Problem,
        parts: Sequence[Linearization],
        weights_of: Callable[[Array], Array] | None = None,
        further: int = 0,
    ) -> None:
        """`weights_of` gives W from the residuals, for a robust loss. `parts` may have `further` unknowns."""
        count = problem.unknowns.count + further
        point_count = problem.unknowns.point_count
        self._cameras = np.zeros((count, count))  # U
        self._gradient = np.zeros(count)  # g
        self._couplings: list[_Coupling] = []  # C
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
        inverses = symmetric_inverses(self._points + ridge * np.eye(3))
        reduced = self._schur_complement(inverses) + ridge * np.eye(len(self._gradient))
        unaided = inverses @ self._point_gradient[..., None]
        gradient = self._gradient.copy()
        for points, unknowns, blocks in self._couplings:
            gradient[unknowns] -= (blocks @ unaided[points]).sum(axis=0)[:, 0]
        cameras = np.linalg.solve(reduced, -gradient)
        pulls = self._point_gradient.copy()
        for points, unknowns, blocks in self._couplings:
            pulls[points] += cameras[unknowns] @ blocks
        point_steps = -(inverses @ pulls[..., None])[..., 0]
        gain = -self._gradient @ cameras - (self._point_gradient * point_steps).sum()
        return Step(cameras, point_steps, float(gain))

    def information(self) -> Array:
        """Of the cameras' unknowns, whatever the points are."""
        if not len(self._points):
            return self._cameras
        ridges = 1e-13 * np.einsum("pii->p", self._points) + 1e-30  # for a point whose rays are parallel
        return self._schur_complement(symmetric_inverses(self._points + ridges[:, None, None] * np.eye(3)))

    def covariance(self) -> Array:
        root = covariance_root(self.information())
        return np.asarray(root @ root.T)

    def _schur_complement(self, point_inverses: Array) -> Array:
        """Each view takes only the points that it shows, so the work follows the clicks."""
        count = len(self._gradient)
        by_point = np.zeros((len(self._points), 3, count))
        for points, unknowns, blocks in self._couplings:
            by_point[points[:, None], :, unknowns] += blocks
        reduced = self._cameras.copy()
        for points, unknowns, blocks in self._couplings:
            eliminated = (blocks @ point_inverses[points]).transpose(1, 0, 2).reshape(-1, 3 * len(points))
            reduced[unknowns] -= eliminated @ by_point[points].reshape(3 * len(points), count)
        return reduced

    def _add_points(self, part: Linearization, weights: Array, points_of_rows: Array) -> None:
        rows = np.flatnonzero(points_of_rows >= 0)
        if not len(rows):
            return
        rows = rows[points_of_rows[rows].argsort(kind="stable")]
        points, firsts = np.unique(points_of_rows[rows], return_index=True)
        jacobian = part.point_jacobian[rows]
        weighted = jacobian * weights[rows, None]
        self._points[points] += np.add.reduceat(weighted[:, :, None] * jacobian[:, None], firsts)
        self._point_gradient[points] += np.add.reduceat(weighted * part.residuals[rows, None], firsts)
        blocks = np.add.reduceat(part.jacobian[rows, :, None] * weighted[:, None], firsts)
        self._couplings.append(_Coupling(points, np.array(part.unknowns, dtype=int), blocks))


def covariance_root(information: Array) -> Array:
    """The L for which L·Lᵀ is the inverse. What the marks leave open comes out huge, not infinite."""
    eigenvalues, eigenvectors = np.linalg.eigh(information)
    floor = 1e-15 * eigenvalues.max(initial=0) + 1e-30
    return np.asarray(eigenvectors / np.sqrt(np.maximum(eigenvalues, floor)))


def symmetric_inverses(matrices: Array) -> Array:
    """Of symmetric 3 × 3 matrices, by cofactors. LAPACK would wake its threads for each one."""
    cofactors = np.cross(matrices[:, (1, 2, 0)], matrices[:, (2, 0, 1)])
    determinants = np.einsum("pi,pi->p", cofactors[:, 0], matrices[:, 0])
    return np.asarray(cofactors / np.maximum(determinants, 1e-300)[:, None, None])
