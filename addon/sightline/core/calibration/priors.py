"""What is believed of a lens before its marks are looked at. Values are in picture coordinates."""

import math

from ..numerics.arrays import Array, cross_2d
from .lens_options import FILM_DIAGONAL_MM, LensModel, LensOptions
from .parameters import CENTER, LensCoordinate, Prior, State
from .single_photo import SinglePhoto

ASSUMED_MM = 35.0
# Of the focal length's logarithm. Narrower steadies a weak solve, and biases a good one.
ASSUMED_SIGMA = 0.5  # 13 to 95 mm lie within two of these
_EXIF_SIGMA = 0.05  # EXIF is rounded, and knows nothing of focus
CROPPED_EXIF_SIGMA = 0.12  # nor of a slight crop
# How far a crop or a shift moves the principal point.
SHIFTED_CENTER_SIGMA = 0.2
_NEAR_CENTER_SIGMA = 0.02  # of an ordinary lens
# Even a poor lens bends no more than this, about a point this near the sensor's middle.
CENTER_SIGMA = 0.06
K1_SIGMA = 0.2
K2_SIGMA = 0.05
# From this many points on, the marks fix the distortion alone, and a prior would only bias it.
_POINTS_FOR_DISTORTION = 20


def expected_focal(options: LensOptions) -> float:
    """The logarithm of the focal length that EXIF gives, or that is assumed."""
    exif = options.exif_focal_px
    if exif is None:
        return math.log(2 * ASSUMED_MM / FILM_DIAGONAL_MM)
    return math.log(exif / options.half_diagonal)


def focal_sigma(options: LensOptions) -> float:
    """How far off `expected_focal` may be."""
    if options.exif_focal_px is None:
        return ASSUMED_SIGMA
    return _EXIF_SIGMA if options.model == LensModel.CENTERED else CROPPED_EXIF_SIGMA


def focal_priors(photo: SinglePhoto, sigma: float) -> list[Prior]:
    if not photo.solves(LensCoordinate.FOCAL):
        return []
    return [Prior.on(photo.view.lens, LensCoordinate.FOCAL, expected_focal(photo.options), sigma)]


def solves_shifted_center(photo: SinglePhoto) -> bool:
    return photo.solves(LensCoordinate.CENTER_X) and photo.options.model != LensModel.CENTERED


def shifted_center_priors(photo: SinglePhoto, sigma: float) -> list[Prior]:
    """For a principal point that the marks may fail to fix."""
    pose = photo.view.pose
    lens = photo.view.lens

    def along_horizon(state: State) -> Array:
        up_in_picture = state[pose][:, :2, 2]
        return cross_2d(up_in_picture, state[lens][:, CENTER])

    if not solves_shifted_center(photo):
        return []
    if photo.options.model == LensModel.LEVEL:
        return [Prior(blocks=(pose, lens), quantity=along_horizon, mean=0, sigma=sigma)]
    return _center_priors(photo, sigma)


def lens_priors(photo: SinglePhoto) -> list[Prior]:
    """Those that always hold: on distortion, and on the principal point of a centered lens."""
    if not photo.solves(LensCoordinate.K1):
        is_nearly_centered = photo.solves(LensCoordinate.CENTER_X) and photo.options.model == LensModel.CENTERED
        return _center_priors(photo, _NEAR_CENTER_SIGMA) if is_nearly_centered else []
    priors = []
    if photo.options.model == LensModel.CENTERED:
        priors += _center_priors(photo, CENTER_SIGMA)
    if len(photo.inliers.evidence.points) < _POINTS_FOR_DISTORTION:
        priors.append(Prior.on(photo.view.lens, LensCoordinate.K1, 0, K1_SIGMA))
        priors.append(Prior.on(photo.view.lens, LensCoordinate.K2, 0, K2_SIGMA))
    return priors


def _center_priors(photo: SinglePhoto, sigma: float) -> list[Prior]:
    return [Prior.on(photo.view.lens, axis, 0, sigma) for axis in (LensCoordinate.CENTER_X, LensCoordinate.CENTER_Y)]
