"""A slice of the damaged input, and the inputs on which it has found a fault. `scripts/fuzz` runs it long."""

import json
from collections import Counter

import pytest

from blender_tests.fuzzed.parsers import PARSERS
from blender_tests.fuzzed.samples import JSON_LENSES, TEXT_LENSES
from blender_tests.fuzzed.trial import trial
from blender_tests.truth.fspy import project_state
from blender_tests.truth.scenes import add_box, add_camera
from blender_tests.truth.workspace import VIEW
from sightline import api
from sightline.core.camera.datasheet import Sensor, checked_sensor
from sightline.formats.fspy import read_fspy
from sightline.formats.lens_file import read_lens
from sightline.formats.photo import Exif, inspect_photo


@pytest.mark.parametrize("parser", PARSERS)
def test_damaged_input_is_read_or_refused(tmp_path, parser):
    outcomes = Counter()
    for seed in range(100):
        (tmp_path / str(seed)).mkdir()
        print("Seed", seed)
        outcomes[trial(parser, seed, tmp_path / str(seed))] += 1
    assert min(outcomes["read"], outcomes["refused"]) >= 3, "the damage must reach both sides of the checks"


def dataset_of(folder, **entry):
    heading = {"format": "sightline-dataset", "version": 1, "labels": "yolo", "classes": ["box"]}
    entry = {"image": "1.png", "frame": 1, "files": [], "categories": [], "track_ids": [], **entry}
    folder.mkdir()
    (folder / "sightline.jsonl").write_text(f"{json.dumps(heading)}\n{json.dumps(entry)}\n")
    return folder


def test_a_dataset_merges_whose_picture_has_too_long_a_name_to_exist(scene, tmp_path):
    assert api.merge_datasets(tmp_path / "merged", [dataset_of(tmp_path / "part", image="a" * 300)]).images == 1


def test_half_a_character_in_a_datasets_file_name_is_damage(scene, tmp_path):
    with pytest.raises(api.SightlineError, match="is damaged"):
        api.merge_datasets(tmp_path / "merged", [dataset_of(tmp_path / "part", files=["labels/\ud800"])])


def test_a_refusal_that_quotes_half_a_character_can_be_shown():
    assert str(api.SightlineError('"a\ud800" is no model')) == '"a?" is no model'


def test_a_tangential_term_that_no_lens_has_is_refused(tmp_path):
    (tmp_path / "lens.json").write_text(json.dumps(JSON_LENSES[0] | {"dist_coeffs": [0, 0, 1e9, 0, 0]}))
    with pytest.raises(api.SightlineError, match="p1 of 1e"):
        read_lens(tmp_path / "lens.json")


def test_opencvs_yaml_version_may_be_written_without_its_colon(tmp_path):
    (tmp_path / "lens.yml").write_text(TEXT_LENSES[0][1].replace("%YAML:1.0", "%YAML 1.0"))
    assert read_lens(tmp_path / "lens.yml").lens.focal == (300, 300)


def test_an_fspy_vanishing_point_with_one_line_is_refused(tmp_path):
    state = project_state(VIEW)
    state["globalSettings"]["calibrationMode"] = "OneVanishingPoint"
    state["controlPointsStateBase"]["firstVanishingPoint"]["lineSegments"].pop()
    (tmp_path / "project.json").write_text(json.dumps(state))
    with pytest.raises(api.SightlineError, match="only one"):
        read_fspy(tmp_path / "project.json")


@pytest.mark.parametrize("name", ["labels/" + "a" * 300, "labels"], ids=["too long", "a folder"])
def test_a_dataset_is_replaced_whose_journal_lists_what_is_no_file(scene, tmp_path, name):
    folder = dataset_of(tmp_path / "part", files=[name])
    (folder / "labels").mkdir()
    add_camera()
    assert api.export_dataset(folder, {"box": add_box("Box", (0, 0, 0))}, frames=[1], format="yolo").images == 1


def test_an_avif_with_a_box_of_no_size_has_no_exif():
    brands = b"\0\0\0\x14ftypavif\0\0\0\0mif1"
    meta = b"\0\0\0\x1cmeta\0\0\0\0" + b"\0\0\0\x01free" + bytes(8)  # 1 says that a 64-bit size follows
    assert inspect_photo(brands + meta, "photo.avif") == Exif()


def test_a_sensor_may_have_any_number_of_spaces():
    assert checked_sensor(f"5.6{' ' * 200_000}x 3.2", "The sensor") == Sensor(5.6, 3.2)
