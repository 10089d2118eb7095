"""How far the cameras of a fit over several views may be from the true ones, all together.

It is `uncertainty`'s consider covariance, kept as a root: each column is one independent cause, of one standard
deviation, and says how it moves every camera. So what the cameras' errors have in common is not lost.
"""

from collections.abc import Callable, Mapping

import numpy as np

from ..camera.batch import CameraBatch
from ..numerics.arrays import Array
from .assumptions import Probes
from .normal_equations import NormalEquations, covariance_root
from .parameters import LensCoordinate, State
from .problem import Linearization, View
from .refinement import Fit


class JointErrors:
    def __init__(self, fit: Fit, sigmas: Mapping[View, Array], noise_variance: float) -> None:
        """`sigmas` are those of each view's departures. Views with one lens share that lens's."""
        self._fit = fit
        self._probed = fit.problem.unknowns.probed(fit.state)
        self._probes = {view: Probes(view, fit.state) for view in fit.problem.views}
        self._sigmas = {view: sigmas[view].copy() for view in fit.problem.views}
        self._columns: dict[View, list[int]] = {}
        numbers: dict[tuple[object, int], int] = {}
        for view, of_view in self._sigmas.items():
            of_view[list(view.lens.free)] = 0  # the fit has these
            owners = [(view.lens if at < len(LensCoordinate) else view, at) for at in np.flatnonzero(of_view).tolist()]
            self._columns[view] = [numbers.setdefault(owner, len(numbers)) for owner in owners]

        count = fit.problem.unknowns.count
        parts = [self._with_departures(view, part) for view, part in zip(fit.problem.views, fit.parts)]
        information = NormalEquations(fit.problem, parts, further=len(numbers)).information()
        root = covariance_root(information[:count, :count])
        by_departures = root @ (root.T @ information[:count, count:])
        self._of_unknowns = np.column_stack([by_departures, root * np.sqrt(noise_variance)])

        # Many views would show a large departure as a misfit. So what counts is how large they leave it likely to be.
        gradient = np.zeros(len(information))
        for part in parts:
            gradient[part.unknowns] += part.residuals @ part.jacobian
        shown = (information[count:, count:] - information[count:, :count] @ by_departures) / noise_variance
        spread = covariance_root(shown + np.eye(len(numbers)))
        likeliest = spread @ spread.T @ (gradient[count:] - gradient[:count] @ by_departures) / noise_variance
        self._departures = np.column_stack([likeliest, spread])

    def of(self, view: View, cameras: Callable[[State], CameraBatch] | None = None) -> Array:
        """(terms, causes), for the view's camera among its own marks unless `cameras` puts it elsewhere."""
        cameras = cameras or view.pose.cameras
        unknowns = self._fit.problem.unknowns
        terms, _ = unknowns.derivatives(cameras(self._probed).changes(), view)
        errors: Array = terms @ self._of_unknowns[unknowns.of(view.camera_parameters)]
        probes = self._probes[view]
        errors[:, self._columns[view]] -= self._scaled(view, probes.derivatives(cameras(probes.state).changes()))
        departures = len(self._departures)
        return np.column_stack([errors[:, :departures] @ self._departures, errors[:, departures:]])

    def _with_departures(self, view: View, part: Linearization) -> Linearization:
        by_departures = np.zeros((len(part.residuals), len(self._columns[view])))
        by_departures[: len(view.weights)] = self._scaled(view, self._probes[view].rows)
        further = [self._fit.problem.unknowns.count + column for column in self._columns[view]]
        return part._replace(jacobian=np.column_stack([part.jacobian, by_departures]), unknowns=part.unknowns + further)

    def _scaled(self, view: View, by_departures: Array) -> Array:
        sigmas = self._sigmas[view]
        return np.asarray((by_departures * sigmas)[:, sigmas > 0])
