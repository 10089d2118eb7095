"""Finds the best fit to the marks, and leans on priors only for what the marks leave open."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..jobs.errors import SightlineError
from ..numerics.arrays import Array
from .model import A1, A2, ALONG_HORIZON, CX, CY, FOCAL, Model, Prior, States
from .outliers import without_gross_errors, without_outliers
from .refine import Fit, Problem, refine, robust_cost
from .starts import starts

FILM_DIAGONAL_MM = math.hypot(36, 24)
ASSUMED_MM = 35.0
LOOSE_FOCAL = 0.25  # as a standard deviation of its logarithm
UNDETERMINED = 10.0
EXIF_SIGMA = 0.12
_ASSUMED_SIGMA = 0.5
_LOOSE_CENTER = 0.2  # in half diagonals
_TRIES = 4
_EXACT_PX = 1e-3
_POINTS_FOR_DISTORTION = 20
TOO_FEW = (
    "The marks do not fix the camera: give a board's four corners, or four points that are not in a line, "
    "or two lines along one axis and at least one along another"
)


@dataclass(frozen=True, eq=False)
class Search:
    fit: Fit
    rivals: list[Fit]  # other minima that fit nearly as well
    focal_is_loose: bool = False
    center_is_loose: bool = False
    exif_is_wrong: bool = False


def search(model: Model) -> Search:
    standing = _standing_priors(model)
    focal, center = _focal_priors(model, _ASSUMED_SIGMA), _center_priors(model)
    guided, *others = _minima(Problem(model, (*standing, *focal, *center)))

    def best_with(*priors: Prior) -> Fit:
        problem = guided.problem.with_priors(*standing, *priors)
        return min((refine(problem, fit.state) for fit in (guided, *others)), key=_rank)

    fit = best_with()
    center_is_loose = bool(center) and _is_loose(fit, _LOOSE_CENTER, CX, CY)
    held = center if center_is_loose else ()
    if center_is_loose:
        fit = best_with(*held)
    focal_is_loose = _is_loose(fit, LOOSE_FOCAL, FOCAL)
    exif_is_wrong = False
    # A level lens stands in for a pitched camera, so its focal length need not be the real one.
    uses_exif = model.optics.exif_focal_px is not None and (focal_is_loose or model.optics.lens != "level")
    if focal and uses_exif and (focal_is_loose or not _is_exact(fit)):
        with_exif = best_with(*held, *_focal_priors(model, EXIF_SIGMA))
        exif_is_wrong = not focal_is_loose and with_exif.cost - fit.cost > 12
        fit = fit if exif_is_wrong else with_exif
    elif focal_is_loose:
        fit = best_with(*held, *focal)

    fit = without_outliers(fit)
    rivals = [refine(fit.problem, other.state) for other in (guided, *others)] if len(model.seen) >= 3 else []
    rivals = [rival for rival in rivals if rival.cost < fit.cost + 4 and _turn_between(rival.state, fit.state) > 0.2]
    return Search(fit, [] if _is_exact(fit) else rivals, focal_is_loose, center_is_loose, exif_is_wrong)


def expected_focal(model: Model) -> float:
    """The logarithm of the focal length that EXIF gives or that is assumed, in half diagonals."""
    exif = model.optics.exif_focal_px
    return math.log(2 * ASSUMED_MM / FILM_DIAGONAL_MM if exif is None else exif / model.radius)


def _focal_priors(model: Model, sigma: float) -> tuple[Prior, ...]:
    return (Prior(FOCAL, expected_focal(model), sigma),) if FOCAL in model.free else ()


def _center_priors(model: Model) -> tuple[Prior, ...]:
    if CX not in model.free or model.optics.lens == "centered":
        return ()
    if model.optics.lens == "level":
        return (Prior(ALONG_HORIZON, 0, _LOOSE_CENTER),)
    return Prior(CX, 0, _LOOSE_CENTER), Prior(CY, 0, _LOOSE_CENTER)


def _standing_priors(model: Model) -> list[Prior]:
    """What is true of real lenses: they bend little, about a point near the middle of the sensor."""
    if A1 not in model.free:
        return []
    priors = [Prior(CX, 0, 0.06), Prior(CY, 0, 0.06)] if model.optics.lens == "centered" else []
    if len(model.marks.points) < _POINTS_FOR_DISTORTION:
        priors += [Prior(A1, 0, 0.2), Prior(A2, 0, 0.05)]
    return priors


def _is_exact(fit: Fit) -> bool:
    """Marks that agree this well were computed, not clicked, and a prior would only spoil them."""
    return fit.redundancy > 0 and fit.misfit < fit.redundancy * _EXACT_PX**2


def _is_loose(fit: Fit, limit: float, *unknowns: int) -> bool:
    is_meant_to_be_exact = _is_exact(fit) or (fit.problem.model.optics.lens == "level" and fit.misfit < 1e-6)
    return fit.sigma(*unknowns) > (UNDETERMINED if is_meant_to_be_exact else limit)


def _minima(problem: Problem) -> list[Fit]:
    """The distinct minima reached from the most promising starts, best first."""
    model = problem.model
    candidates = _corner_minima(problem) if model.marks.edges else starts(model)
    if not len(candidates.values):
        if model.optics.lens == "level" and len(model.board):
            raise SightlineError("The board is seen face on, which no level camera can do: use the centered lens")
        raise SightlineError(TOO_FEW)
    residuals = problem.residuals(candidates)
    order = np.argsort(robust_cost(residuals) + _awkwardness(model, candidates))
    is_robust = len(model.point_rows) + len(model.line_rows) >= 5
    tried: list[States] = []
    for index in order.tolist():
        if all(_turn_between(candidates.one(index), other) > 0.15 for other in tried):
            tried.append(candidates.one(index))
            if len(tried) == (_TRIES if len(model.board) else 2 * _TRIES):
                break
    fits = [refine(problem, state, is_robust, 1e-5) for state in tried]
    fits.sort(key=lambda fit: _rank(fit, is_robust))
    distinct = [
        fit for at, fit in enumerate(fits) if all(_turn_between(fit.state, other.state) > 0.05 for other in fits[:at])
    ]
    best = without_gross_errors(distinct[0]) if is_robust else distinct[0]
    return [best, *(fit for fit in distinct[1:3] if robust_cost(fit.residuals) < robust_cost(best.residuals) + 40)]


def _corner_minima(problem: Problem) -> States:
    """Hundreds of rows along the edges are dear to search with, and the clicked corners find the same valleys."""
    clicked = Model(replace(problem.model.marks, edges=()), problem.model.optics)
    return States(*map(np.concatenate, zip(*(fit.state for fit in _minima(replace(problem, model=clicked))))))


def _rank(fit: Fit, is_robust: bool = False) -> float:
    cost = float(robust_cost(fit.residuals)) if is_robust else fit.cost
    is_symmetric = len(fit.problem.model.seen) < 3
    return cost + is_symmetric * float(_awkwardness(fit.problem.model, fit.state)[0]) * (1 + 0.01 * cost)


def _awkwardness(model: Model, states: States) -> Array:
    """Lines fit equally well with an axis reversed: prefer Z up, and then X to the right."""
    if model.marks.facing is not None:
        return np.asarray(0.1 * (3 - (states.rotations * model.marks.facing).sum(axis=(1, 2))))
    z_is_down = states.rotations[:, 1, 2] + 0.3 * states.rotations[:, 2, 2] > 0
    return np.asarray(0.2 * z_is_down + 0.1 * (states.rotations[:, 0, 0] < 0))


def _turn_between(first: States, second: States) -> float:
    return math.acos(min(max(((first.rotations * second.rotations).sum() - 1) / 2, -1), 1))
