"""Parameter blocks that are shared, held or given a prior, in problems of several photos."""

import cv2
import numpy as np
import pytest

from blender_tests.truth.views import random_view
from sightline.core.calibration.given_marks import checked_marks
from sightline.core.calibration.marks.ties import TieBlock
from sightline.core.calibration.parameters import (
    BoardSide,
    BoardSize,
    FreePoints,
    Intrinsics,
    LensCoordinate,
    Pose,
    PoseCoordinate,
    Prior,
)
from sightline.core.calibration.problem import Problem, View
from sightline.core.calibration.refinement import refine
from sightline.core.numerics import rotations

SIZE, FOCAL = (1920, 1080), 1500
PIVOT = np.array([1.37, 0.76, 0])
WHOLE_POSE = tuple(coordinate for coordinate in PoseCoordinate if coordinate != PoseCoordinate.YAW)


def true_views(rng, count, **lens):
    return [random_view(rng).but(focal=FOCAL, **lens) for _ in range(count)]


def lens_block(state, *free, focal=FOCAL):
    lens = Intrinsics(free=free, size=SIZE)
    state[lens] = lens.values(np.array([focal / lens.half_diagonal]), np.zeros((1, 2)))
    return lens


def pose_block(state, true, lens, rng=None):
    """Free and a little off, given a generator; otherwise held at the truth."""
    pose = Pose(free=() if rng is None else WHOLE_POSE, pivot=PIVOT, lens=lens)
    turn, shift = np.zeros((2, 3)) if rng is None else rng.normal(0, 0.03, (2, 3))
    position = true.rotation @ (PIVOT - true.eye) + shift
    state[pose] = Pose.values((rotations.from_vectors(turn) @ true.rotation)[None], position[None])
    return pose


def camera_of(fit, view):
    return view.estimate(fit.state).cameras.first(SIZE)


def test_a_shared_lens_and_its_error_bar_are_opencvs():
    rng, state = np.random.default_rng(0), {}
    truths = true_views(rng, 6, center=(930, 560), distortion=(-0.2, 0.05))
    points = np.float32(rng.uniform(0, (2.74, 1.5, 0), (30, 3)))
    pixels = [np.float32(true.project(points) + rng.normal(0, 0.5, (30, 2))) for true in truths]
    lens = lens_block(state, *LensCoordinate, focal=1300)
    views = [
        View(pose=pose_block(state, true, lens, rng), blocks=checked_marks(points=zip(seen, points)).blocks)
        for true, seen in zip(truths, pixels)
    ]
    fit = refine(Problem.of(*views), state)

    flags = cv2.CALIB_FIX_ASPECT_RATIO | cv2.CALIB_ZERO_TANGENT_DIST | cv2.CALIB_FIX_K3
    rms, matrix, terms, _, _, sigmas, *_ = cv2.calibrateCameraExtended(
        [points] * 6, pixels, SIZE, np.eye(3), np.zeros(5), flags=flags
    )
    expected = (matrix[0, 0], *matrix[:2, 2], *terms.ravel()[:2])
    assert camera_of(fit, views[3]).lens.terms == pytest.approx(expected, rel=1e-4, abs=1e-3)
    assert (fit.chi_square / 180) ** 0.5 == pytest.approx(rms, rel=1e-5) and fit.redundancy == 360 - 6 * 6 - 5
    sigma = fit.sigma(lens, LensCoordinate.FOCAL) * matrix[0, 0] * (fit.chi_square / fit.redundancy) ** 0.5
    assert sigma == pytest.approx(sigmas[1, 0], rel=0.01)


def test_a_shared_board_gives_its_unknown_side_and_each_photo_its_own_lens():
    rng, state = np.random.default_rng(1), {}
    truths = [random_view(rng) for _ in range(3)]
    board = BoardSize(free=(BoardSide.BC,))
    state[board] = np.log([(2.74, 1.0)])
    views = []
    for true in truths:
        pose = pose_block(state, true, lens_block(state, LensCoordinate.FOCAL), rng)
        views.append(View(pose=pose, board=board, blocks=checked_marks(true.corners).blocks))
    fit = refine(Problem.of(*views), state)
    assert np.exp(fit.state[board][0]) == pytest.approx((2.74, 1.525))
    assert [camera_of(fit, view).lens.focal[0] for view in views] == pytest.approx([true.focal for true in truths])


def tied_problem(rng, truths, points, *, held_views):
    state = {}
    lens = lens_block(state)
    free = FreePoints(count=len(points))
    state[free] = (points + rng.normal(0, 0.05, points.shape))[None]
    views = []
    for index, true in enumerate(truths):
        shown = rng.permutation(len(points))
        ties = TieBlock(true.project(points[shown]), shown)
        pose = pose_block(state, true, lens, None if index < held_views else rng)
        views.append(View(pose=pose, points=free, blocks=(ties,)))
    return Problem.of(*views), state, free


@pytest.mark.parametrize("held_views", [2, 4])
def test_ties_place_the_free_cameras_and_points_and_move_nothing_that_is_held(held_views):
    rng = np.random.default_rng(2)
    truths, points = true_views(rng, 4), rng.uniform(0, (2.74, 1.5, 1), (25, 3))
    problem, state, free = tied_problem(rng, truths, points, held_views=held_views)
    fit = refine(problem, state)
    assert fit.state[free][0] == pytest.approx(points, abs=1e-6)
    for view, true in zip(problem.views, truths):
        assert camera_of(fit, view).eye == pytest.approx(true.eye, abs=1e-6)
        assert view.pose.free or (fit.state[view.pose] == state[view.pose]).all()


def test_a_cameras_covariance_allows_for_its_uncertain_ties():
    rng = np.random.default_rng(3)
    truths, points = true_views(rng, 3), rng.uniform(0, (2.74, 1.5, 1), (8, 3))
    problem, state, _ = tied_problem(rng, truths, points, held_views=2)
    fit = refine(problem, state)

    def pixels(unknowns):
        last = truths[2].but(rotation=cv2.Rodrigues(unknowns[:3])[0] @ truths[2].rotation)
        last = last.but(eye=last.eye + unknowns[3:6])
        return np.ravel([true.project(points + unknowns[6:].reshape(-1, 3)) for true in (*truths[:2], last)])

    jacobian = np.array([pixels(step) - pixels(-step) for step in np.eye(30) * 1e-6]).T / 2e-6
    turn_covariance = np.linalg.inv(jacobian.T @ jacobian)[:3, :3]
    assert fit.view_covariance(problem.views[2])[:3, :3] == pytest.approx(turn_covariance, rel=1e-3)


def test_a_prior_on_a_shared_lens_counts_once_and_by_its_weight():
    rng, state = np.random.default_rng(4), {}
    lens = lens_block(state, LensCoordinate.FOCAL)
    views = [
        View(
            pose=pose_block(state, true, lens, rng),
            blocks=checked_marks(points=zip(true.corners, true.corners_3d)).blocks,
        )
        for true in true_views(rng, 3)
    ]
    alone = refine(Problem.of(*views), state)
    value, sigma = alone.state[lens][0, 0], alone.sigma(lens, LensCoordinate.FOCAL)
    fit = refine(alone.problem.with_priors(Prior.on(lens, LensCoordinate.FOCAL, value + sigma, sigma)), alone.state)
    assert (fit.state[lens][0, 0] - value) / sigma == pytest.approx(0.5, abs=0.01)
    assert fit.sigma(lens, LensCoordinate.FOCAL) == pytest.approx(sigma / 2**0.5, rel=0.01)
