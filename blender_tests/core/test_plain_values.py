"""Planes, and the progress of long work."""

import numpy as np
import pytest

from sightline.core.jobs.errors import SightlineError
from sightline.core.jobs.work import finish, step
from sightline.core.rays.plane import Plane


@pytest.mark.parametrize(("scale", "up"), [((1, 1, 1), 1), ((-1, 1, 1), 1), ((1, 1, -1), -1)])
def test_a_mirrored_ground_faces_along_its_own_z(scale, up):
    assert Plane.of_matrix(np.diag([*scale, 1.0]), "Map").normal == pytest.approx((0, 0, up))


@pytest.mark.parametrize("third", [(0, 1, 0), (0, -1, 0)])
def test_a_plane_through_points_faces_up_whichever_way_they_turn(third):
    assert Plane.of_points(np.array([(0, 0, 0), (2.0, 0, 0), third])).frame == pytest.approx(np.eye(4))


def test_points_in_a_line_span_no_plane():
    with pytest.raises(SightlineError, match="lie in a line"):
        Plane.of_points(np.array([(0, 0, 0), (1.0, 1, 0), (3, 3, 1e-6)]))


def test_snapping_goes_to_the_nearest_crossing_of_the_planes_own_grid():
    plane = Plane.through(np.array([0.1, 0.2, 0]), np.array([0, 0, 1.0]))
    assert plane.snapped(np.array([1.0, -0.4, 7]), spacing=0.5) == pytest.approx((1.1, -0.3, 7))


def test_a_step_reports_its_share_of_the_whole_and_gives_its_result():
    def work():
        yield 0.5
        return "done"

    reported = []
    assert finish(step(work(), 2, 4), on_progress=reported.append) == "done"
    assert reported == [0.625]
