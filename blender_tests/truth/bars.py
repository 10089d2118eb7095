"""How often the 95% error bars hold the truth."""

import numpy as np

from sightline.core.calibration.given_marks import checked_marks
from sightline.core.calibration.lens_options import LensModel, LensOptions
from sightline.core.calibration.measure import ERROR_BAR_SIGMAS, measure
from sightline.core.calibration.solve import calibrate

from .setups import SIZE, trial


def solve(found):
    options = LensOptions(
        size=SIZE,
        model=LensModel(found.options.get("lens", "centered")),
        solve_distortion=found.options.get("distortion", False),
        exif_focal_px=found.exif_focal_px,
    )
    return calibrate(checked_marks(**found.marks), options)


def shares_held(setup, seeds, is_imperfect):
    """Of the focal length, a length and a height."""
    return np.mean([_held(trial(setup, seed, is_imperfect)) for seed in seeds], axis=0)


def _held(found):
    solved = solve(found)
    held = [abs(solved.camera.lens.focal[0] - found.view.focal) <= ERROR_BAR_SIGMAS * solved.focal_sigma_px]
    for vertical, (clicks, true) in found.spans.items():
        taken = measure(solved.camera, solved.ground.plane, clicks, vertical=vertical, covariance=solved.covariance)
        held.append(abs(taken.value - true) <= taken.error_bar)
    return held
