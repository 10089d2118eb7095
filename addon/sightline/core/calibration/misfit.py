"""Tells marks that fit no likely camera, and tries the slips that usually cause that."""

import math
from dataclasses import replace

import numpy as np

from ..jobs.errors import SightlineError
from ..jobs.notices import Code, Notice
from ..rays.plane import Plane
from . import priors
from .assumptions import GOOD_LENS, POOR_LENS
from .lens_options import LensModel
from .marks.corners import EdgeBlock
from .marks.lines import LineBlock
from .marks.points import PointBlock
from .parameters import LensCoordinate
from .photo_marks import FEWEST_CHECKED_POINTS, PhotoMarks
from .search import Search, search
from .single_photo import SinglePhoto

# A click is taken to be 1 px off in a photo up to this large, and farther in proportion in a larger one.
_SHARP_CLICK_PX = 2500
# In χ². The sides are tried the other way around only if the fit is odd, and blamed only if that is far less so.
_ODD = 6
_LESS_ODD = 5
# Of the logarithm of a focal length without EXIF. It is wider than the prior, since here it accuses the user.
_PLAUSIBLE_FOCAL_SIGMA = 0.6
# In χ², what it costs to leave a mark out: about as much as the least error that gets it left out.
_OUTLIER_COST = 14
# Three points have two rows to spare, whose errors pass this once in a thousand times. Less would blame the lens's.
_DISAGREE_PX = 4.0
_BEYOND_CHANCE = 10  # so many mirrored points never fit a camera above the ground, and spare a second solve
# The rise of the picture's upward direction, below which it does not show which way is up: 15°.
_LEAST_RISE = 0.25
# How far above the eye a ceiling may be. More takes more aerial photos for ceilings.
_HIGHEST_CEILING = 12.0

_SWAP_MEND = "Swap the two, so that X is the easting and Y the northing"
POINTS_DISAGREE = Notice(
    "A known point is wrong, but too few agree to tell which: check each, or click another, which would tell",
    Code.POOR_FIT,
)


def misfit_warning(found: Search) -> Notice | None:
    poor_fit = _poor_fit(found)
    return _swapped_axes(found, fits_poorly=poor_fit is not None) or _swapped_sides(found) or poor_fit


def _click_chi_square(found: Search) -> tuple[float, int]:
    """χ² for the error of a click, and its degrees of freedom. A traced side counts as two clicks, as a line does."""
    view = found.photo.view
    click_sigma = found.photo.options.times_larger_than(_SHARP_CLICK_PX)
    scales = np.full(len(view.weights), 1 / click_sigma)
    redundancy = found.fit.redundancy
    for block, rows in view.rows():
        if isinstance(block, EdgeBlock):
            scales[rows] *= block.edge.sigma * math.sqrt(2 / len(block.weights))
            redundancy -= len(block.weights) - 2
        elif isinstance(block, LineBlock):
            scales[rows] = np.minimum(scales[rows] / block.weights, 1)
    # A misfit that any good lens leaves is nobody's fault.
    grade = POOR_LENS if found.photo.solves(LensCoordinate.K1) else GOOD_LENS
    explanation = found.uncertainty.departures.explain(lambda rows: rows * scales[:, None], grade)
    return explanation.cost, max(redundancy, 1)


def _points_disagree(found: Search) -> bool:
    """Three, beside found lines. Those are many and fit well, so they would hide the points' misfit in the total."""
    photo = found.photo
    if not photo.marks.has_own_heading or photo.marks.corners is not None:
        return False
    residuals = photo.view.residuals(found.fit.state)[0]
    errors = [
        error
        for block, rows in photo.view.rows()
        if isinstance(block, PointBlock)
        for mark, error in zip(block.marks, block.errors_px(residuals[rows]))
        if mark.id not in photo.view.outliers
    ]
    if len(errors) != FEWEST_CHECKED_POINTS:  # among more, a wrong one is left out
        return False
    return math.hypot(*errors) > _DISAGREE_PX * photo.options.times_larger_than(_SHARP_CLICK_PX)


def _poor_fit(found: Search) -> Notice | None:
    if _points_disagree(found):
        return POINTS_DISAGREE
    chi_square, redundancy = _click_chi_square(found)
    once_in_a_thousand = redundancy + 3.3 * math.sqrt(2 * redundancy) + 5
    if chi_square <= once_in_a_thousand:
        return None
    options = found.photo.options
    causes = ["a mark may be misplaced"]
    if all(found.photo.marks.board_size):
        causes.append("the board's size may be wrong")
    if options.held_focal is not None:
        causes.append("the lens that was given may not be this photo's")
    if options.model == LensModel.CENTERED and options.known is None:
        causes.append("the photo may be cropped (add vertical lines and use the free lens)")
    elif options.model == LensModel.LEVEL:
        causes.append("the camera may not be level (use the centered lens)")
    if options.known is None and not options.solve_distortion:
        causes.append("the lens may distort (turn on Distortion)")
    return Notice(f"The marks do not fit one camera, so do not trust it: {', or '.join(causes)}", Code.POOR_FIT)


def _swapped_sides(found: Search) -> Notice | None:
    """Seen from its end, a board fits either way around, and only the lens that it takes can tell."""
    photo = found.photo
    width, height = photo.marks.board_size
    if width is None or height is None or math.isclose(width, height, rel_tol=0.02):
        return None
    oddness = _oddness(found)
    if oddness < _ODD:
        return None
    swapped = _solved_otherwise(found, replace(photo.marks, board_size=(height, width)))
    # A level lens fits a board of any shape, so a misfit that remains is not the board's.
    if swapped is None or (photo.options.model == LensModel.LEVEL and _poor_fit(swapped)):
        return None
    drops_more = len(swapped.photo.view.outliers) > len(photo.view.outliers)
    if drops_more or _oddness(swapped) >= min(oddness - _LESS_ODD, oddness / 3):
        return None
    return Notice(
        f"The board's sides look swapped: AB = {height:g} and BC = {width:g} suit the photo better. "
        "Swap width and length",
        Code.SWAPPED_SIDES,
    )


def _oddness(found: Search) -> float:
    """The χ² of the clicks, and of the focal length that they take."""
    photo = found.photo
    chi_square, _ = _click_chi_square(found)
    if not photo.solves(LensCoordinate.FOCAL):
        return chi_square
    sigma = _PLAUSIBLE_FOCAL_SIGMA if photo.options.exif_focal_px is None else 2 * priors.CROPPED_EXIF_SIGMA
    return chi_square + ((found.log_focal - priors.expected_focal(photo.options)) / sigma) ** 2


def _swapped_axes(found: Search, *, fits_poorly: bool) -> Notice | None:
    """Swapping X and Y mirrors the points. Those in space then fit no camera, and flat ones fit one underneath them."""
    photo = found.photo
    if len(photo.marks.evidence.points) < 3:
        return None
    is_underground = _is_underground(found)
    fits_by_chance = bool(photo.view.outliers) and len(photo.inliers.evidence.points) < _BEYOND_CHANCE
    if not (is_underground or fits_poorly or fits_by_chance):
        return None
    swapped = _solved_otherwise(found, _with_x_and_y_swapped(photo.marks))
    if swapped is None or _is_underground(swapped):
        return None
    before = _cost_with_outliers(found)
    after = _cost_with_outliers(swapped)
    if after < min(before - _OUTLIER_COST, before / 3) and _poor_fit(swapped) is None:
        cause = "the photo shows their mirror image"
    elif is_underground and after < 2 * before + _OUTLIER_COST:
        cause = "as they are, the camera is under the ground"
    else:
        return None
    return Notice(f"The known points' X and Y look swapped: {cause}. {_SWAP_MEND}", Code.SWAPPED_AXES)


def _is_underground(found: Search) -> bool:
    """Whether the camera is below its points, and not just looking up at a ceiling: a mirrored one is upside down."""
    photo = found.photo
    camera = photo.view.pose.camera(found.fit.state)
    points = photo.inliers.evidence.points
    if not len(points):
        return False
    rise = -camera.pose[2, 1]
    if abs(rise) > _LEAST_RISE:
        return bool(rise < 0)
    # Straight up, or on its side. A room's floor is at zero or above, and its ceiling is near.
    headroom = np.median(points[:, 2]) - camera.eye[2]
    return bool(headroom > 0 and (camera.eye[2] < 0 or headroom > _HIGHEST_CEILING))


def _with_x_and_y_swapped(marks: PhotoMarks) -> PhotoMarks:
    order = [1, 0, 2]
    swapped = []
    for mark in marks.marks:
        ground = Plane.through(mark.ground.origin[order], mark.ground.normal[order])
        swapped.append(replace(mark, place=mark.place[order], ground=ground))
    return replace(marks, marks=tuple(swapped), facing=None)


def _cost_with_outliers(found: Search) -> float:
    chi_square, _ = _click_chi_square(found)
    return chi_square + _OUTLIER_COST * len(found.photo.view.outliers)


def _solved_otherwise(found: Search, marks: PhotoMarks) -> Search | None:
    try:
        return search(SinglePhoto.of(marks, found.photo.options))
    except SightlineError:
        return None
