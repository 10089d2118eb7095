"""The 95% bars hold the truth, through lenses that are as imperfect as real ones. `benchmarks` runs more photos."""

import numpy as np
import pytest

from blender_tests.truth.bars import shares_held, solve
from blender_tests.truth.setups import SIZE, Trial, trial
from blender_tests.truth.views import random_view

PHOTOS = range(200)


@pytest.mark.parametrize("setup", ["table from its end, one side known", "board"])
def test_the_bars_hold_and_are_no_wider_than_they_need_be(setup):
    shares = shares_held(setup, PHOTOS, is_imperfect=True)
    assert (shares >= 0.9).all() and (shares <= 0.99).all(), shares


def test_exif_is_kept_where_the_marks_are_weak():
    trials = [trial("table from its end, one side known, EXIF", seed, is_imperfect=True) for seed in range(40)]
    solved = list(map(solve, trials))
    assert {warning.code for each in solved for warning in each.warnings} <= {"focal_assumed"}
    assert max(abs(each.camera.lens.focal[0] / found.view.focal - 1) for each, found in zip(solved, trials)) < 0.12


def test_a_few_nearly_flat_points_hold_the_free_lens_near_the_center_and_say_so():
    for seed in range(40):
        rng = np.random.default_rng(seed)
        view = random_view(rng, size=SIZE)
        places = rng.uniform(0, (*view.board, 0.01), (6, 3))
        pixels = view.project(places) + rng.normal(size=(6, 2))
        solved = solve(Trial(view, {"points": list(zip(pixels, places))}, {}, {"lens": "free"}))
        assert solved.camera.lens.center == pytest.approx(np.divide(SIZE, 2), abs=300), seed
        assert "principal_point_assumed" in [warning.code for warning in solved.warnings], seed
