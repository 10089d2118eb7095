"""Known points as surveyors bring them: on the map, on any ground, and sometimes with X and Y swapped."""

import cv2
import numpy as np
import pytest

from blender_tests.core.test_solver import all_lines, codes, solve
from blender_tests.truth.views import looking, random_view, table_view
from sightline.core.calibration.given_marks import checked_marks
from sightline.core.calibration.ground import ground_of
from sightline.core.calibration.lens_options import LensOptions
from sightline.core.calibration.measure import measure
from sightline.core.calibration.solve import calibrate
from sightline.core.jobs.errors import SightlineError
from sightline.core.rays.plane import Plane

UTM = np.array([642735.807, 8304292.119, 1182.2])


def clicked(view, places, rng):
    return view.project(places) + rng.normal(size=(len(places), 2))


def surveyed(rng, count, height=0.0, slope=0.0):
    places = rng.uniform(0, (2.74, 1.5, height), (count, 3))
    places[:, 2] += slope * places[:, 0]
    return places


@pytest.mark.parametrize("offset", [np.zeros(3), UTM], ids=["near zero", "UTM"])
@pytest.mark.parametrize(
    "ground",
    [{"count": 5}, {"count": 8, "height": 0.03}, {"count": 8, "slope": 0.15}, {"count": 10, "height": 0.9}],
    ids=["level", "uneven", "sloping", "in space"],
)
def test_swapped_axes_are_named(ground, offset):
    rng = np.random.default_rng(0)
    for _ in range(2):
        view = random_view(rng)
        places = surveyed(rng, **ground)
        pixels = clicked(view, places, rng)
        warning, *_ = solve(view, points=list(zip(pixels, (places + offset)[:, [1, 0, 2]]))).warnings
        assert warning.code == "swapped_axes" and "X and Y" in warning
        assert "swapped_axes" not in codes(solve(view, points=list(zip(pixels, places + offset))))


@pytest.mark.parametrize("ground_z", [0, 138.5])
def test_swapped_axes_are_named_in_a_photo_from_straight_above(ground_z):
    rng = np.random.default_rng(1)
    view = looking((0, 0, 40 + ground_z), (0, 0, ground_z))
    places = rng.uniform((-15, -9, ground_z), (15, 9, ground_z), (7, 3))
    pairs = list(zip(clicked(view, places, rng), places[:, [1, 0, 2]]))
    assert codes(solve(view, points=pairs, options={"focal_px": view.focal}))[0] == "swapped_axes"


@pytest.mark.parametrize(
    ("eye", "roll", "ceiling_z"),
    [((-2, -2, 1.5), 0, 3), ((-2, -2, -1.5), 0, 0), ((-2, -2, 1.5), np.pi / 2, 3), ((1.4, 0.7, 0.3), 2, 5)],
    ids=["from the side", "at zero", "camera on its side", "straight up"],
)
def test_a_ceiling_is_not_taken_for_swapped_axes(eye, roll, ceiling_z):
    rng = np.random.default_rng(2)
    view = looking(eye, (1.4, 0.7, ceiling_z), 24, roll)
    places = surveyed(rng, 8) + np.array([0, 0, ceiling_z])
    found = solve(view, points=list(zip(clicked(view, places, rng), places)), options={"focal_px": view.focal})
    assert codes(found) == [] and found.camera.eye[2] == pytest.approx(view.eye[2], abs=0.2)


@pytest.mark.parametrize("height", [0, 0.9])
@pytest.mark.parametrize("options", [{}, {"solve_distortion": True}], ids=str)
def test_points_on_the_map_solve_as_they_do_near_zero(height, options):
    rng = np.random.default_rng(3)
    view = table_view()
    places = surveyed(rng, 8, height)
    pixels = clicked(view, places, rng)
    near, far = (solve(view, points=list(zip(pixels, places + offset)), options=options) for offset in (0, UTM))
    assert far.camera.eye - UTM == pytest.approx(near.camera.eye, abs=1e-5)
    assert far.camera.project(places + UTM) == pytest.approx(near.camera.project(places), abs=1e-4)
    ends = view.project(view.corners_3d[:2])
    here = measure(near.camera, Plane.level(), ends, vertical=False, covariance=near.covariance)
    there = measure(far.camera, Plane.through(UTM, np.eye(3)[2]), ends, vertical=False, covariance=far.covariance)
    assert there.value == pytest.approx(here.value, abs=1e-6) and there.sigma == pytest.approx(here.sigma, rel=0.01)


@pytest.mark.parametrize("origin", [(0, 0, 138.5), UTM], ids=["raised", "UTM"])
@pytest.mark.parametrize("tilt", [(0, 0, 0), (0.2, -0.1, 0)], ids=["level", "sloping"])
def test_a_known_length_and_measurements_lie_on_the_ground_of_the_marks(origin, tilt):
    view = table_view()
    axes = cv2.Rodrigues(np.array(tilt, dtype=float))[0].T
    span = view.project(np.array([(0.5, 0.2, 0), (2, 1, 0)]) @ axes)
    places = view.corners_3d @ axes
    points = list(zip(view.project(places), places + origin))
    marks = checked_marks(lines=all_lines(view), points=points, known_length=(*span, 1.7))
    calibration = calibrate(marks, LensOptions(size=view.size))
    camera, ground = calibration.camera, calibration.ground.plane
    assert ground.normal == pytest.approx(axes[2], abs=1e-8) and not calibration.ground.is_guess
    assert camera.eye - origin == pytest.approx(view.eye, abs=1e-5)

    foot, other = np.array([(0.2, 1.4, 0), (2.6, 0.4, 0)]) @ axes
    up = np.eye(3)[2]
    assert measure(camera, ground, view.project([foot, other]), vertical=False).value == pytest.approx(2.6, abs=1e-5)
    height = measure(camera, ground, view.project([foot, foot + 0.8 * up]), vertical=True, up=up)
    assert height.value == pytest.approx(0.8, abs=1e-5)


@pytest.mark.parametrize(
    "on_walls",
    [[(9, 5.9, 3.3), (-8.6, 7.9, 5.5), (0.3, 7.9, 5.4)], [(-7, 8, 5), (7, 7, 5)], [(-7, 20, 3), (7, 19, 3), (0, 9, 4)]],
    ids=["nearly in a plane", "in a steep plane", "in a gentle plane"],
)
def test_targets_on_walls_do_not_tilt_the_ground(on_walls):
    places = np.array([(-7, -1, 0), (7, -2, 0), *on_walls]) + UTM
    ground = ground_of(places, np.zeros(len(places), dtype=bool), is_on_map=True)
    assert ground.is_guess and ground.plane.frame[2].tolist() == [0, 0, 1, UTM[2]]


def test_the_limit_on_marks_is_for_all_kinds_together():
    line = ((0, 0), (9, 9))
    assert len(checked_marks(lines={"x": [line] * 1000, "y": [line] * 1000}).marks) == 2000
    with pytest.raises(SightlineError, match="marks is past the limit of 2,000"):
        checked_marks(lines={"x": [line] * 1000, "y": [line] * 1000}, origin=(5, 5))
    # The last axis' lines are never looked at, or they would be refused as malformed.
    with pytest.raises(SightlineError, match="marks is past the limit of 2,000"):
        checked_marks(lines={"x": [line] * 2000, "y": [line] * 2000, "z": [None] * 2000})
