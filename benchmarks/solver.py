"""four corners with 1 px of noise, beside OpenCV's calibrateCamera and the two-vanishing-point formula"""

import itertools

import bpy
import cv2
import numpy as np

from blender_tests.truth.views import View, opencv_camera, random_view, table_view
from sightline.core.calibration.given_marks import checked_marks
from sightline.core.calibration.lens_options import LensOptions
from sightline.core.calibration.measure import measure
from sightline.core.calibration.solve import calibrate
from sightline.core.rays.plane import Plane

from . import solver_trials
from .timing import compare, seconds, show

VIEWS = 1000


def from_vanishing_points(view, corners):
    """The focal length by the textbook formula, and then the best pose for it."""
    a, b, c, d = np.column_stack([corners - np.divide(view.size, 2), np.ones(4)])
    first, second = np.cross(np.cross(a, b), np.cross(d, c)), np.cross(np.cross(a, d), np.cross(b, c))
    square = -(first[:2] @ second[:2]) / (first[2] * second[2])
    if square <= 0:
        return None
    _, turn, shift = cv2.solvePnP(view.corners_3d, corners, view.but(focal=square**0.5).matrix, None)
    rotation = cv2.Rodrigues(turn)[0]
    return View(rotation, -rotation.T @ shift.ravel(), square**0.5, view.size)


def accuracy(end_on):
    rng, errors, held = np.random.default_rng(0), {"Sightline": [], "OpenCV": [], "vanishing points": []}, []
    misses, measured = {False: [], True: []}, {False: [], True: []}
    for _ in range(VIEWS):
        view = random_view(rng, end_on)
        corners = view.corners + rng.normal(size=(4, 2))
        ours = calibrate(checked_marks(corners, view.board), LensOptions(size=view.size))
        cameras = (
            ours.camera,
            opencv_camera(view.corners_3d, corners, view.size)[0],
            from_vanishing_points(view, corners),
        )
        for found, camera in zip(errors.values(), cameras):
            found += (
                [np.linalg.norm(camera.project(view.box_top) - view.project(view.box_top), axis=1).mean()]
                if camera
                else []
            )
        held.append(abs(ours.camera.lens.focal[0] - view.focal) < 1.96 * ours.focal_sigma_px)
        foot, other = rng.uniform((0, 0, 0), (0.9, 1.5, 0)), rng.uniform((1.8, 0, 0), (2.7, 1.5, 0))
        for vertical, end in ((False, other), (True, foot + np.array([0, 0, rng.uniform(0.5, 1)]))):
            clicks, true = view.project([foot, end]) + rng.normal(size=(2, 2)), np.linalg.norm(end - foot)
            taken = measure(ours.camera, Plane.level(), clicks, vertical=vertical, covariance=ours.covariance)
            misses[vertical].append(abs(taken.value / true - 1))
            measured[vertical].append(abs(taken.value - true) < taken.error_bar)
    kind = "end-on" if end_on else "random"
    for name, found in errors.items():
        median, high = np.percentile(found, [50, 95])
        show(f"{kind}: box error, {name}", f"median {median:.3f} px, 95th {high:.3f} px, {VIEWS - len(found)} failures")
    show(f"{kind}: 95% bars that hold the focal length", f"{np.mean(held):.1%}")
    for vertical, name in ((False, "lengths"), (True, "heights")):
        show(
            f"{kind}: {name}",
            f"median error {np.median(misses[vertical]):.2%}, bars hold {np.mean(measured[vertical]):.1%}",
        )


def dragging():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    view = table_view()
    corners, points, wobble = view.corners, view.corners_3d, itertools.cycle(solver_trials.WOBBLE)
    theirs = seconds(lambda: opencv_camera(points, corners + np.outer([0, 1, 0, 0], next(wobble)), view.size), 300)
    compare("re-solve while dragging, camera written", solver_trials.dragging(), theirs, "OpenCV")


def run():
    accuracy(end_on=False)
    accuracy(end_on=True)
    dragging()
