"""OpenCV's lens models, against OpenCV."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from blender_tests.truth.data import CHESS_GRID, DATA, MISSING, chessboards
from blender_tests.truth.lenses import LENSES, Calibrated
from blender_tests.truth.views import looking
from sightline.core.calibration.given_marks import checked_marks
from sightline.core.calibration.lens_options import LensOptions
from sightline.core.calibration.measure import measure
from sightline.core.calibration.solve import calibrate, follow
from sightline.core.camera.lenses import FURTHER_TERMS, Perspective
from sightline.core.jobs.errors import SightlineError
from sightline.core.rays.plane import Plane

each_lens = pytest.mark.parametrize("lens", LENSES.values(), ids=LENSES)
FOLDING = [
    Calibrated((1920, 1080), (1000, 1000), (960, 540), (-0.4, 0, 0, 0)),
    Calibrated((1920, 1080), (1000, 990), (960, 540), (-0.3, 0.15, 0.01, -0.004, -0.06)),
    Calibrated((1920, 1080), (1000, 1000), (960, 540), (0.1, 0, 0.003, 0, 0, -0.3, 0, 0)),
    Calibrated((1920, 1080), (900, 900), (960, 540), (0.05, -0.1, 0.04, -0.03), True),
]


def whole_picture(lens):
    return (np.mgrid[0:1:41j, 0:1:41j].T * lens.size).reshape(-1, 2)


@each_lens
def test_rays_and_projections_agree_with_opencv_out_to_the_corners(lens):
    pixels = whole_picture(lens)
    _, directions = lens.ours.rays(pixels)
    assert lens.project(directions) == pytest.approx(pixels, abs=1e-5)
    assert lens.ours.project(directions) == pytest.approx(pixels, abs=1e-5)


@pytest.mark.skipif(not DATA.is_dir(), reason=MISSING)
def test_a_real_rational_calibration_holds_on_both_sides_of_its_poles():
    corners = np.float32(list(chessboards()[1].values()))
    grids = [np.float32(CHESS_GRID)] * len(corners)
    _, matrix, terms, *_ = cv2.calibrateCamera(grids, corners, (640, 480), None, None, flags=cv2.CALIB_RATIONAL_MODEL)
    lens = Calibrated((640, 480), tuple(matrix.diagonal()[:2]), tuple(matrix[:2, 2]), tuple(terms.ravel()[:8]))
    pixels = corners.reshape(-1, 2).astype(float)
    assert lens.project(lens.ours.rays(pixels)[1]) == pytest.approx(pixels, abs=1e-3)


@pytest.mark.parametrize("lens", [*LENSES.values(), *FOLDING])
def test_nothing_outside_the_field_folds_back(lens):
    slopes = np.tan(np.radians(np.linspace(0, 89.99, 300)))
    headings = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    normalized = slopes[:, None, None] * np.column_stack([np.cos(headings), np.sin(headings)])
    pixels = lens.ours.to_pixels(normalized)
    assert (np.diff(np.linalg.norm(pixels - lens.center, axis=-1), axis=0) > 0).all()
    in_picture = pixels[((pixels > 0) & (pixels < lens.size)).all(axis=-1)]
    assert lens.ours.to_pixels(lens.ours.to_normalized(in_picture)) == pytest.approx(in_picture, abs=0.01)


@each_lens
def test_a_lens_is_stored_as_its_terms(lens):
    ours = lens.ours
    assert len(ours.further_terms) == FURTHER_TERMS
    again = Perspective.of_terms(ours.terms, ours.further_terms)
    assert again.focal == pytest.approx(lens.focal) and replace(again, focal=lens.focal) == ours
    assert ours.coefficients[: len(lens.coefficients)] == lens.coefficients
    assert not any(Perspective.of_terms(ours.terms).further_terms)


@each_lens
@pytest.mark.parametrize("zoom", [1, 0.85, 1.3])
def test_the_backdrop_stays_true_when_the_pinhole_is_zoomed(lens, zoom):
    focal = zoom * lens.focal[0]
    zoomed = Perspective((focal, focal), lens.center).with_distortion_of(lens.ours)
    pixels = whole_picture(lens)
    in_photo = lens.project(np.column_stack([pixels - lens.center, np.full(len(pixels), lens.focal[0])]))
    assert zoomed.distort(pixels) == pytest.approx(in_photo, abs=0.05)
    assert zoomed.pinhole == Perspective((focal, focal), lens.center)


def test_a_fisheye_shows_as_many_pixels_per_unit_at_any_angle():
    angles = np.radians([0, 30, 60, 80])
    points = 5 * np.column_stack([np.sin(angles), 0 * angles, np.cos(angles)])
    assert LENSES["equidistant"].ours.density(points) == pytest.approx(750 / 5, rel=1e-4)


@each_lens
@pytest.mark.parametrize("kind", ["corners", "points", "lines"])
def test_a_known_lens_is_solved_dragged_and_measured_through(lens, kind):
    view = looking((-0.4, -1.7, 1.6), (1.3, 0.7, 0))
    rng = np.random.default_rng(0)

    def marks(seen_from):
        corners = lens.photograph(seen_from, view.corners_3d)
        if kind == "corners":
            return checked_marks(corners, view.board)
        places = rng.uniform(0, (2.74, 1.5, 0.5), (12, 3))
        if kind == "points":
            pixels = lens.photograph(seen_from, places)
            pixels[3] += 90
            return checked_marks(points=list(zip(pixels, places)))
        ends = np.stack([places, places + np.repeat(np.eye(3), 4, axis=0) * 0.7], axis=1)
        lines = dict(zip("xyz", lens.photograph(seen_from, ends).reshape(3, 4, 2, 2)))
        return checked_marks(lines=lines, origin=corners[0], known_length=(*corners[:2], 2.74))

    found = calibrate(marks(view), LensOptions(size=lens.size, known=lens.ours))
    assert found.camera.lens == lens.ours and found.focal_sigma_px == 0
    assert found.camera.eye == pytest.approx(view.eye, abs=1e-6)
    assert [warning.code for warning in found.warnings] == ["outlier"] * (kind == "points")

    ends = lens.photograph(view, [(2, 1, 0), (2, 1, 0.6)])
    alone = measure(found.camera, Plane.level(), ends, vertical=True)
    height = measure(found.camera, Plane.level(), ends, vertical=True, covariance=found.covariance)
    assert height.value == pytest.approx(0.6) and alone.sigma < height.sigma < 4 * alone.sigma

    moved = view.but(eye=view.eye + 0.01)
    assert follow(found, marks(moved)).camera.eye == pytest.approx(moved.eye, abs=1e-4)


def test_a_fisheye_has_no_rays_past_a_right_angle():
    lens = replace(LENSES["equidistant"], focal=(400, 400))
    assert np.isnan(lens.ours.rays(np.array([960 + 630.0, 540]))[1]).all()
    marks = checked_marks([(800, 700), (1600, 700), (1100, 500), (850, 500)], (2, 1))
    with pytest.raises(SightlineError, match="Corner B lies 90°"):
        calibrate(marks, LensOptions(size=lens.size, known=lens.ours))
