"""Each minimal solver finds the true camera among its answers, from pixels that OpenCV projected."""

import numpy as np
import pytest

from blender_tests.truth.views import random_view
from sightline.core.calibration import minimal_solvers


def sample(seed, count, height=0.9, **options):
    rng = np.random.default_rng(seed)
    view = random_view(rng).but(**options)
    points = rng.uniform(0, (2.74, 1.5, height), (count, 3))
    return view, (view.project(points) - np.divide(view.size, 2))[None] / 1000, points[None]


def assert_among(found, view):
    best = np.nanargmin(np.abs(found.rotation - view.rotation).max(axis=(1, 2)))
    assert found.rotation[best] == pytest.approx(view.rotation, abs=1e-5)
    assert found.translation[best] == pytest.approx(-view.rotation @ view.eye, abs=1e-3)
    assert 1000 * found.focal[best] == pytest.approx(view.focal, rel=1e-4)
    assert 1000 * found.shift[best] + np.divide(view.size, 2) == pytest.approx(view.matrix[:2, 2], abs=0.01)


@pytest.mark.parametrize("seed", range(10))
def test_points(seed):
    with np.errstate(all="ignore"):
        view, seen, points = sample(seed, 3)
        assert_among(minimal_solvers.p3p(seen, points, np.array([view.focal / 1000])), view)
        for height in (0, 0.9):
            view, seen, points = sample(seed, 5, height)
            assert_among(minimal_solvers.p5pf(seen, points), view)
        view, seen, points = sample(seed, 6, center=(700, 400))
        assert_among(minimal_solvers.from_projection_matrix(seen, points), view)


@pytest.mark.parametrize(("first", "second"), [(0, 1), (2, 0), (1, 2)])
def test_lines(first, second):
    view, _, (starts,) = sample(0, 2)
    lines = []
    for axis in (first, second):
        ends = np.dstack([(view.lines("xyz"[axis], starts) - np.divide(view.size, 2)) / 1000, np.ones((2, 2))])
        lines.append(np.cross(ends[:, 0], ends[:, 1]))
    focal = minimal_solvers.focal_from_perpendiculars(*(np.cross(*pair) for pair in lines))
    assert 1000 * focal == pytest.approx(view.focal)
    normals = [pair * (focal, focal, 1) for pair in lines]
    rotation = minimal_solvers.rotation_from_lines(normals[0], normals[1][:1], first, second)
    assert np.abs(rotation.T @ view.rotation) == pytest.approx(np.eye(3), abs=1e-6)
    assert np.linalg.det(rotation) == pytest.approx(1)
