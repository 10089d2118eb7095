"""20 known points with 1 px of noise, 6 of them wrong by 20 px or more, beside the 14 right ones alone"""

import numpy as np

from blender_tests.truth.faults import FAULTS, points_with_faults
from sightline.core.calibration.given_marks import checked_marks
from sightline.core.calibration.lens_options import LensOptions
from sightline.core.calibration.solve import calibrate

from .timing import show

VIEWS = 500
SAME_PX = 0.01


def is_recovered(seed, fault):
    """The same camera, and every wrong point named. Every other view has all its points on the ground."""
    view, pairs, wrong = points_with_faults(seed, fault, coplanar=seed % 2)
    right = [pair for at, pair in enumerate(pairs) if at not in wrong]
    found, alone = (calibrate(checked_marks(points=some), LensOptions(size=view.size)) for some in (pairs, right))
    gap = np.abs(found.camera.project(view.box_top) - alone.camera.project(view.box_top)).max()
    named = {warning.partition(" disagrees")[0] for warning in found.warnings}
    return gap < SAME_PX and {f"Point {at + 1}" for at in wrong} <= named


def run():
    for fault in FAULTS:
        show(f"wrong points: {fault}", f"{np.mean([is_recovered(seed, fault) for seed in range(VIEWS)]):.1%} recovered")
