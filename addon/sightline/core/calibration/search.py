"""Finds the best fit to one photo's marks, and leans on priors only for what the marks leave open."""

from dataclasses import dataclass

from ..numerics import rotations
from . import priors
from .lens_options import LensModel
from .minima import Minima, find_minima, rank, rotation_of
from .outliers import gross_outliers, without_slight_outliers
from .parameters import LensCoordinate, Prior
from .refinement import Fit, refine
from .single_photo import SinglePhoto

# Standard deviations of a coordinate. Past the first, the marks leave the focal length's logarithm to a prior.
# Past the second they say nothing at all.
LOOSE_FOCAL = 0.25
UNDETERMINED = 10.0
_EXACT_PX = 1e-3
# The rise in χ² at which EXIF is disbelieved: three and a half standard deviations.
_EXIF_CONTRADICTED = 12
# A rival fits within two standard deviations, and is turned so far that it is another answer.
_RIVAL_COST = 4
_RIVAL_APART = 0.2  # radians


@dataclass(frozen=True, eq=False, kw_only=True)
class Search:
    photo: SinglePhoto  # with its outliers
    fit: Fit
    has_rival: bool
    focal_is_loose: bool
    center_is_loose: bool
    exif_is_wrong: bool


def search(photo: SinglePhoto) -> Search:
    found = _guided_minima(photo)
    if found.is_robust and (outliers := gross_outliers(found.fits[0], found.starts)):
        # From the start again, so that wrong marks leave no trace in the answer.
        photo = photo.with_outliers(outliers)
        found = _guided_minima(photo)
    minima = [fit.state for fit in found.fits]
    assumed_center = priors.shifted_center_priors(photo)
    needed = priors.distortion_priors(photo)

    def best_with(*added: Prior) -> Fit:
        problem = photo.problem.with_priors(*needed, *added)
        return min((refine(problem, state) for state in minima), key=lambda fit: rank(photo, fit))

    fit = best_with()
    center_sigma = fit.sigma(photo.view.lens, LensCoordinate.CENTER_X, LensCoordinate.CENTER_Y)
    center_is_loose = bool(assumed_center) and center_sigma > _limit(photo, fit, priors.SHIFTED_CENTER_SIGMA)
    if center_is_loose:
        needed += assumed_center
        fit = best_with()

    focal_is_loose = fit.sigma(photo.view.lens, LensCoordinate.FOCAL) > _limit(photo, fit, LOOSE_FOCAL)
    exif_is_wrong = False
    if _should_try_exif(photo, fit, focal_is_loose):
        with_exif = best_with(*priors.focal_priors(photo, priors.EXIF_SIGMA))
        exif_is_wrong = not focal_is_loose and with_exif.cost - fit.cost > _EXIF_CONTRADICTED
        if not exif_is_wrong:
            fit = with_exif
    elif focal_is_loose:
        fit = best_with(*priors.focal_priors(photo, priors.ASSUMED_SIGMA))

    fit = without_slight_outliers(fit)
    photo = photo.with_outliers(fit.problem.views[0].outliers)
    may_have_rival = photo.place_count >= 3 and not _is_exact(fit)
    has_rival = may_have_rival and any(_is_rival(photo, refine(fit.problem, state), fit) for state in minima)
    return Search(
        photo=photo,
        fit=fit,
        has_rival=has_rival,
        focal_is_loose=focal_is_loose,
        center_is_loose=center_is_loose,
        exif_is_wrong=exif_is_wrong,
    )


def _guided_minima(photo: SinglePhoto) -> Minima:
    """With weak priors on the whole lens, since a flat valley would let the search wander off."""
    assumed = [*priors.focal_priors(photo, priors.ASSUMED_SIGMA), *priors.shifted_center_priors(photo)]
    return find_minima(photo, [*priors.distortion_priors(photo), *assumed])


def _is_exact(fit: Fit) -> bool:
    """Marks that agree this well were computed, not clicked, and a prior would only spoil them."""
    return fit.redundancy > 0 and fit.chi_square < fit.redundancy * _EXACT_PX**2


def _limit(photo: SinglePhoto, fit: Fit, usual: float) -> float:
    """How uncertain a coordinate may be before it is given a prior. A level lens is meant to fit exactly."""
    fits_level_lens = photo.options.model == LensModel.LEVEL and fit.chi_square < _EXACT_PX**2
    return UNDETERMINED if _is_exact(fit) or fits_level_lens else usual


def _should_try_exif(photo: SinglePhoto, fit: Fit, focal_is_loose: bool) -> bool:
    if photo.options.exif_focal_px is None or not photo.solves(LensCoordinate.FOCAL):
        return False
    if focal_is_loose:
        return True
    # A level lens stands in for a pitched camera, so its focal length need not be the real one.
    return photo.options.model != LensModel.LEVEL and not _is_exact(fit)


def _is_rival(photo: SinglePhoto, other: Fit, best: Fit) -> bool:
    turn = rotations.angle_between(rotation_of(photo, other.state), rotation_of(photo, best.state))
    return other.cost < best.cost + _RIVAL_COST and bool(turn[0] > _RIVAL_APART)
