"""A slice of each generator, and the seeds on which one has found a fault. `scripts/generate` runs them long."""

import pytest

from blender_tests.generated import edits, invariance, labels, maps, plans, scenes, several

FAULTY_EDITS = [38, 60, 67, 158, 605, 56496, 428223, 693031, 693373]


@pytest.mark.parametrize("first", range(0, 100, 25))
def test_scenes_agree_with_cycles(tmp_path, first):
    outcomes = {}
    for seed in range(first, first + 25):
        (tmp_path / str(seed)).mkdir()
        print("Seed", seed)
        outcomes[seed] = scenes.trial(seed, tmp_path / str(seed))
    warned = {seed: outcome for seed, outcome in outcomes.items() if outcome != "right"}
    assert all("resets rigid bodies" in outcome for outcome in warned.values()) and len(warned) <= 1, warned


@pytest.mark.parametrize("seed", range(200, 220))
def test_masks_through_materials_agree_with_cycles_and_with_the_dataset(tmp_path, seed):
    assert labels.trial(seed, tmp_path) == "right"


@pytest.mark.parametrize("seed", [*range(20), *FAULTY_EDITS])
def test_edits_leave_nothing_silently_wrong(tmp_path, seed):
    edits.trial(seed, tmp_path)  # which asserts after each step


@pytest.mark.parametrize("seed", range(10))
def test_a_job_gives_the_same_answers_on_a_map_in_other_units_and_after_reopening(tmp_path, seed):
    assert invariance.trial(seed, tmp_path) == "right"


@pytest.mark.parametrize("seed", [*range(8), 1212, 1396])
def test_edits_leave_tied_photos_and_tracked_footage_right_or_warned_of(tmp_path, seed):
    several.trial(seed, tmp_path)  # which asserts after each step


@pytest.mark.parametrize("seed", range(6))
def test_proposals_in_messy_files_cover_what_they_say(tmp_path, seed):
    assert plans.trial(seed, tmp_path) == "right"


@pytest.mark.parametrize("seed", [*range(6), 1169])
def test_edits_leave_marker_sets_and_maps_as_they_say(tmp_path, seed):
    maps.trial(seed, tmp_path)  # which asserts after each step


def test_instances_whose_materials_cycles_mixes_up_are_named(tmp_path):
    assert labels.trial(3304, tmp_path).endswith("(link them to the data): Field 5, Ball 6")
