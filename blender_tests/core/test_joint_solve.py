"""What several photos make of each one's lens and scale, without Blender."""

import numpy as np
import pytest

from blender_tests.core.test_solver import all_lines, codes, solve
from blender_tests.truth.groups import TABLE, Board, clicked, spots, views_around
from sightline.core.calibration.together.member import Member
from sightline.core.calibration.together.solve import solve_together
from sightline.core.jobs.work import finish


def together(calibrations, views, rng, noise=0.0, shares_lens=False):
    points = np.array([*spots(8, rng), *Board().corners])
    members = [
        Member(
            name="Photo",
            alone=alone,
            options=calibrations[0].photo.options if shares_lens else alone.photo.options,
            shares_lens=shares_lens,
            ties=dict(enumerate(clicked(view, points, rng, noise))),
        )
        for alone, view in zip(calibrations, views)
    ]
    return finish(solve_together(members))


@pytest.mark.parametrize("shares_lens", [False, True])
def test_exif_that_a_photos_marks_contradict_is_not_used_among_others_either(shares_lens):
    rng = np.random.default_rng(2)
    views = views_around(2, rng, lens_mm=30)
    cropped = {"exif_focal_px": views[0].focal / 2}
    alone = [solve(view, clicked(view, Board().corners, rng, 1), TABLE, options=cropped) for view in views]
    for joined, view in zip(together(alone, views, rng, 1, shares_lens), views):
        found = joined.calibration
        assert found.camera.lens.focal[0] == pytest.approx(view.focal, abs=1.96 * found.focal_sigma_px)
        assert codes(found) == ["exif_contradicted"]


def test_a_first_photo_with_one_known_point_takes_its_scale_about_that_point():
    rng = np.random.default_rng(1)
    views = views_around(2, rng)
    spot = np.array([2, 1.2, 0])
    shift = np.array([50, 0, 0])
    first = solve(views[0], lines=all_lines(views[0]), points=[(views[0].project(spot), spot + shift)])
    second = solve(views[1], views[1].project(Board().corners), TABLE)
    for joined, view in zip(together([first, second], views, rng), views):
        assert joined.to_first[:3] @ (*joined.calibration.camera.eye, 1) == pytest.approx(view.eye + shift, abs=1e-5)
        assert codes(joined.calibration) == []
