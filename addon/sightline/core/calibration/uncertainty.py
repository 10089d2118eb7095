"""How far a solved camera may be from the true one: by the marks' noise, and by all that the solve assumed.

The fit answers a change in its residuals with the gain K = (JᵀJ)⁻¹·Jᵀ. Noise n in the marks, and departures d from the
assumptions, so leave its terms wrong by T·K·n + (T·K·D − E)·d, where T and E take unknowns and departures to terms.
The covariance of that is a consider covariance (Tapley, Schutz and Born, Statistical Orbit Determination, chapter 6).
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..camera.batch import CENTER_TERMS, FOCAL_TERM
from ..numerics.arrays import Array
from .assumptions import GOOD_LENS, POOR_LENS, Departures, Explanation, expected_grade
from .marks.corners import CornerBlock, EdgeBlock
from .parameters import LensCoordinate

# The expected error of a mark counts for this many rows against the error that the fit shows. Four corners have one
# row to spare, which says next to nothing; fifty points say it well.
_TRUST_IN_EXPECTED_NOISE = 10
# How far a board's corners and sides are from a flat rectangle's, as a share of its diagonal: 0.4 mm on a table.
_BOARD_SIGMA = 0.00017
_GRADES_TRIED = 5
# In χ², the evidence that it takes to call a lens poor. Less widens the bars of good lenses by chance.
_POOR_LENS_COST = 8
_EDGE_SHAPES = 3  # offset, tilt and bow


def shown_variance(chi_square: float, redundancy: float) -> float:
    """Of the marks, as a share of what is expected of them."""
    return (_TRUST_IN_EXPECTED_NOISE + chi_square) / (_TRUST_IN_EXPECTED_NOISE + max(redundancy, 0))


def board_sigma_px(corners: Array) -> float:
    return _BOARD_SIGMA * max(math.dist(*corners[::2]), math.dist(*corners[1::2]))


@dataclass(frozen=True, eq=False)
class Uncertainty:
    departures: Departures

    @cached_property
    def covariance(self) -> Array:
        """Of the camera's terms, for marks and a lens that are as good as the fit shows them to be."""
        grade, explanation = self._likeliest
        noise_variance = shown_variance(explanation.chi_square, explanation.redundancy)
        if self.departures.photo.marks.has_detected_edges:
            # A close fit says nothing here: an edge's expected error is its own scatter, and lines are chosen to fit.
            noise_variance = max(noise_variance, 1.0)
        return self._covariance(noise_variance, grade)

    @property
    def cost(self) -> float:
        """The fit's χ², once the likeliest departures are allowed for."""
        grade, explanation = self._likeliest
        return explanation.cost + _POOR_LENS_COST * grade

    @property
    def focal_sigma(self) -> float:
        """Of its logarithm, for good marks and a good lens, so that it tells of the view alone."""
        lens = self.departures.photo.view.lens
        focal_px = math.exp(self.departures.fit.state[lens][0, LensCoordinate.FOCAL]) * lens.half_diagonal
        return self._at_least_noise(math.sqrt(self._expected_variances[FOCAL_TERM]) / focal_px, LensCoordinate.FOCAL)

    @property
    def center_sigma(self) -> float:
        """Likewise, in half diagonals."""
        sigma = math.sqrt(self._expected_variances[CENTER_TERMS].max()) / self.departures.photo.view.lens.half_diagonal
        return self._at_least_noise(sigma, LensCoordinate.CENTER_X, LensCoordinate.CENTER_Y)

    def _at_least_noise(self, sigma: float, *coordinates: LensCoordinate) -> float:
        """What the marks say nothing of has no gain, and would look certain."""
        return max(sigma, self.departures.fit.sigma(self.departures.photo.view.lens, *coordinates))

    @cached_property
    def _expected_variances(self) -> Array:
        return self._covariance(1.0, GOOD_LENS).diagonal()

    def _covariance(self, noise_variance: float, grade: float) -> Array:
        departures = self.departures
        by_noise = self._independent(self._gain.T).T * np.sqrt(noise_variance + self._board_variances)
        by_departures: Array = self._gain @ departures.by_departures - departures.terms_by_departures
        errors = np.column_stack([by_noise, by_departures * departures.sigmas(grade)])
        return np.asarray(errors @ errors.T)

    @cached_property
    def _gain(self) -> Array:
        """T·K."""
        view = self.departures.photo.view
        fit = self.departures.fit
        unknowns = fit.problem.unknowns
        terms, _ = unknowns.derivatives(view.pose.cameras(unknowns.probed(fit.state)).changes(), view)
        return np.asarray(terms @ fit.view_covariance(view) @ self.departures.by_unknowns.T)

    @cached_property
    def _likeliest(self) -> tuple[float, Explanation]:
        """The lens's grade with the greatest marginal likelihood, whatever the marks' noise is."""
        sigmas = np.sqrt(1 + self._board_variances)[:, None]

        def whitening(rows: Array) -> Array:
            return np.asarray(self._independent(rows) / sigmas)

        best = expected_grade(self.departures.photo.view.lens.half_diagonal)
        grades = np.linspace(best, POOR_LENS, _GRADES_TRIED).tolist()
        explanations = {grade: self.departures.explain(whitening, grade) for grade in grades}
        count = _TRUST_IN_EXPECTED_NOISE + explanations[grades[0]].redundancy

        def surprise(grade: float) -> float:
            misfit = count * math.log(_TRUST_IN_EXPECTED_NOISE + explanations[grade].cost)
            return misfit + explanations[grade].log_determinant + _POOR_LENS_COST * grade

        grade = min(grades, key=surprise)
        return grade, explanations[grade]

    def _independent(self, rows: Array) -> Array:
        """Without outliers, and with a traced side as its shapes, since its scatter would drown a misfit in those."""
        view = self.departures.photo.view
        kept = []
        for block, of_block in view.rows():
            if isinstance(block, EdgeBlock) and block.edge.is_traced:
                shapes = np.linalg.qr(np.vander(block.edge.along, _EDGE_SHAPES))[0]
                kept.append(shapes.T @ rows[of_block])
            else:
                kept.append(rows[of_block][view.weights[of_block] > 0])
        return np.concatenate(kept)

    @cached_property
    def _board_variances(self) -> Array:
        """What an imperfect board adds to the variance of each independent row."""
        photo = self.departures.photo
        corners = photo.marks.corners
        sigma_px = 0.0 if corners is None else board_sigma_px(corners)
        variances = []
        for block, rows in photo.view.rows():
            weights = photo.view.weights[rows]
            if isinstance(block, EdgeBlock) and block.edge.is_traced:
                variances.append(np.full(_EDGE_SHAPES, sigma_px**2 * (weights @ weights)))
            else:
                is_board = isinstance(block, CornerBlock | EdgeBlock)
                variances.append((is_board * sigma_px * weights[weights > 0]) ** 2)
        return np.concatenate(variances)
