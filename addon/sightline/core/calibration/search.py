"""Finds the best fit to one photo's marks, and leans on priors only for what the marks leave open."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from ..numerics import rotations
from . import priors
from .assumptions import Beliefs, Departures
from .lens_options import LensModel
from .minima import Minima, find_minima, rank, rotation_of
from .outliers import gross_outliers, without_slight_outliers
from .parameters import LensCoordinate, Prior, State
from .refinement import Fit, refine
from .single_photo import SinglePhoto
from .uncertainty import Uncertainty

# Standard deviations of a coordinate. Past the first two, the marks leave the focal length's logarithm or a free
# principal point to a prior. Past the last they say nothing at all.
LOOSE_FOCAL = 0.25
_LOOSE_CENTER = 0.08
UNDETERMINED = 10.0
_EXACT_PX = 1e-3
# The rise in χ² at which a prior is disbelieved: three and a half standard deviations.
_CONTRADICTED = 12
# A rival fits within two standard deviations, and is turned so far that it is another answer.
_RIVAL_COST = 4
_RIVAL_APART = 0.2  # radians


@dataclass(frozen=True, eq=False, kw_only=True)
class Search:
    photo: SinglePhoto  # with its outliers
    fit: Fit
    beliefs: Beliefs = field(default_factory=Beliefs)
    has_rival: bool = False
    focal_is_loose: bool = False
    exif_is_wrong: bool = False

    @cached_property
    def uncertainty(self) -> Uncertainty:
        return Uncertainty(Departures(self.photo, self.fit, self.beliefs))

    @property
    def center_is_loose(self) -> bool:
        return self.beliefs.center_sigma is not None

    @property
    def is_exact(self) -> bool:
        """Marks that agree this well were computed, not clicked, and a prior would only spoil them."""
        return self.fit.redundancy > 0 and self.fit.chi_square < self.fit.redundancy * _EXACT_PX**2

    @property
    def log_focal(self) -> float:
        return float(self.fit.state[self.photo.view.lens][0, LensCoordinate.FOCAL])

    @property
    def focal_sigma(self) -> float:
        """Of its logarithm. Exact marks bear out what was assumed of the lens."""
        if self.is_exact:
            return self.fit.sigma(self.photo.view.lens, LensCoordinate.FOCAL)
        return self.uncertainty.focal_sigma


def search(photo: SinglePhoto) -> Search:
    guided = _guided_minima(photo)
    outliers = gross_outliers(guided.fits[0], guided.starts) if guided.is_robust else frozenset()
    outliers -= photo.marks.unchecked_points(outliers)  # blaming one of those would be a guess
    if outliers:
        # From the start again, so that wrong marks leave no trace in the answer.
        photo = photo.with_outliers(outliers)
        guided = _guided_minima(photo)
    minima = [fit.state for fit in guided.fits]

    found = Search(photo=photo, fit=_best_fit(photo, minima, *priors.lens_priors(photo)))
    if priors.solves_shifted_center(photo):
        found = _with_center_prior(found, minima)
    if photo.solves(LensCoordinate.FOCAL):
        found = _with_focal_prior(found, minima)

    fit = without_slight_outliers(found.fit)
    if fit is not found.fit and (unchecked := photo.marks.unchecked_points(fit.problem.views[0].outliers)):
        fit = without_slight_outliers(found.fit, spared=unchecked)
    if fit is not found.fit:
        found = replace(found, photo=photo.with_outliers(fit.problem.views[0].outliers), fit=fit)
    may_have_rival = (found.photo.place_count >= 3 and not found.is_exact) or photo.view.heading is not None
    if may_have_rival and any(_is_rival(photo, refine(fit.problem, state), fit) for state in minima):
        return replace(found, has_rival=True)
    return found


def _guided_minima(photo: SinglePhoto) -> Minima:
    """With weak priors on the whole lens, since a flat valley would let the search wander off."""
    focal = priors.focal_priors(photo, priors.ASSUMED_SIGMA)
    center = priors.shifted_center_priors(photo, priors.SHIFTED_CENTER_SIGMA)
    return find_minima(photo, [*priors.lens_priors(photo), *focal, *center])


def _best_fit(photo: SinglePhoto, minima: list[State], *leaning_on: Prior) -> Fit:
    problem = photo.problem.with_priors(*leaning_on)
    return min((refine(problem, state) for state in minima), key=lambda fit: rank(photo, fit))


def _leaning(found: Search, minima: list[State], added: list[Prior], beliefs: Beliefs) -> Search:
    fit = _best_fit(found.photo, minima, *found.fit.problem.priors, *added)
    return replace(found, fit=fit, beliefs=beliefs)


def _with_center_prior(found: Search, minima: list[State]) -> Search:
    photo = found.photo

    def held_within(sigma: float) -> Search:
        return _leaning(found, minima, priors.shifted_center_priors(photo, sigma), Beliefs(center_sigma=sigma))

    if not _center_is_loose(found, minima[0]):
        return found
    if photo.options.model == LensModel.FREE:
        near_middle = held_within(priors.CENTER_SIGMA)
        if near_middle.fit.cost - found.fit.cost < _CONTRADICTED:
            return near_middle
    return held_within(priors.SHIFTED_CENTER_SIGMA)


def _center_is_loose(found: Search, guided: State) -> bool:
    photo = found.photo
    axes = (LensCoordinate.CENTER_X, LensCoordinate.CENTER_Y)
    if _fits_exactly(found):
        return found.fit.sigma(photo.view.lens, *axes) > UNDETERMINED
    if photo.options.model == LensModel.LEVEL:
        return found.fit.sigma(photo.view.lens, *axes) > priors.SHIFTED_CENTER_SIGMA
    # Noise can lead a fit far along a flat valley, to where it looks steep. So it is judged where it started, too.
    at_start = replace(found, fit=Fit.at(found.fit.problem, guided))
    return max(found.uncertainty.center_sigma, at_start.uncertainty.center_sigma) > _LOOSE_CENTER


def _with_focal_prior(found: Search, minima: list[State]) -> Search:
    options = found.photo.options
    if _fits_exactly(found):
        is_loose = found.fit.sigma(found.photo.view.lens, LensCoordinate.FOCAL) > UNDETERMINED
    else:
        is_loose = found.focal_sigma > LOOSE_FOCAL
    # A level lens stands in for a pitched camera, so its focal length need not be the real one.
    tries_exif = options.exif_focal_px is not None and options.model != LensModel.LEVEL and not found.is_exact
    if not (is_loose or tries_exif):
        return found

    sigma = priors.focal_sigma(options)
    # The fit weighs the marks by their noise alone, so the prior gains the weight that they lose by the assumptions.
    beliefs = found.beliefs._replace(focal_sigma=sigma)
    first = _leaning(found, minima, priors.focal_priors(found.photo, sigma), beliefs)
    unaided = replace(found, fit=Fit.at(found.fit.problem, first.fit.state))
    share = unaided.fit.sigma(found.photo.view.lens, LensCoordinate.FOCAL) / unaided.uncertainty.focal_sigma
    leaning = _leaning(found, minima, priors.focal_priors(found.photo, sigma * share), beliefs)
    if not is_loose and leaning.uncertainty.cost - found.uncertainty.cost > _CONTRADICTED:
        return replace(found, exif_is_wrong=True)
    return replace(leaning, focal_is_loose=is_loose)


def _fits_exactly(found: Search) -> bool:
    """A level lens is meant to, with no row to spare."""
    return found.is_exact or (found.photo.options.model == LensModel.LEVEL and found.fit.chi_square < _EXACT_PX**2)


def _is_rival(photo: SinglePhoto, other: Fit, best: Fit) -> bool:
    first = rotation_of(photo, other.state)[0]
    second = rotation_of(photo, best.state)[0]
    if photo.place_count < 3 and first[:, 2] @ second[:, 2] < 0:  # two points always fit upside down too
        return False
    return other.cost < best.cost + _RIVAL_COST and bool(rotations.angle_between(first, second) > _RIVAL_APART)
