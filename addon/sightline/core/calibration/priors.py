"""What is believed of a lens before its marks are looked at. Values are in picture coordinates."""

import math

from ..numerics.arrays import Array, cross_2d
from .lens_options import FILM_DIAGONAL_MM, LensModel
from .parameters import CENTER, LensCoordinate, Prior, State
from .single_photo import SinglePhoto

ASSUMED_MM = 35.0
# Of the focal length's logarithm. Narrower steadies a weak solve, and biases a good one.
ASSUMED_SIGMA = 0.5  # 13 to 95 mm lie within two of these
EXIF_SIGMA = 0.12  # EXIF is rounded, and knows nothing of focus or a slight crop
# How far a crop or a shift moves the principal point.
SHIFTED_CENTER_SIGMA = 0.2
# Real lenses bend little, about a point near the sensor's middle.
_CENTER_SIGMA = 0.06
_K1_SIGMA = 0.2
_K2_SIGMA = 0.05
# From this many points on, the marks fix the distortion alone, and a prior would only bias it.
_POINTS_FOR_DISTORTION = 20


def expected_focal(photo: SinglePhoto) -> float:
    """The logarithm of the focal length that EXIF gives, or that is assumed."""
    exif = photo.options.exif_focal_px
    if exif is None:
        return math.log(2 * ASSUMED_MM / FILM_DIAGONAL_MM)
    return math.log(exif / photo.view.lens.half_diagonal)


def focal_priors(photo: SinglePhoto, sigma: float) -> list[Prior]:
    if not photo.solves(LensCoordinate.FOCAL):
        return []
    return [Prior.on(photo.view.lens, LensCoordinate.FOCAL, expected_focal(photo), sigma)]


def shifted_center_priors(photo: SinglePhoto) -> list[Prior]:
    """For a principal point that the marks may fail to fix."""
    pose = photo.view.pose
    lens = photo.view.lens

    def along_horizon(state: State) -> Array:
        up_in_picture = state[pose][:, :2, 2]
        return cross_2d(up_in_picture, state[lens][:, CENTER])

    if not photo.solves(LensCoordinate.CENTER_X) or photo.options.model == LensModel.CENTERED:
        return []
    if photo.options.model == LensModel.LEVEL:
        return [Prior(blocks=(pose, lens), quantity=along_horizon, mean=0, sigma=SHIFTED_CENTER_SIGMA)]
    return _center_priors(photo, SHIFTED_CENTER_SIGMA)


def distortion_priors(photo: SinglePhoto) -> list[Prior]:
    if not photo.solves(LensCoordinate.K1):
        return []
    priors = []
    if photo.options.model == LensModel.CENTERED:
        priors += _center_priors(photo, _CENTER_SIGMA)
    if len(photo.inliers.evidence.points) < _POINTS_FOR_DISTORTION:
        priors.append(Prior.on(photo.view.lens, LensCoordinate.K1, 0, _K1_SIGMA))
        priors.append(Prior.on(photo.view.lens, LensCoordinate.K2, 0, _K2_SIGMA))
    return priors


def _center_priors(photo: SinglePhoto, sigma: float) -> list[Prior]:
    return [Prior.on(photo.view.lens, axis, 0, sigma) for axis in (LensCoordinate.CENTER_X, LensCoordinate.CENTER_Y)]
