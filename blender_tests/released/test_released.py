"""Programs that were written against an earlier release keep working."""

import json
from pathlib import Path

import pytest

from blender_tests.released.surface import breaks, surface
from sightline import api

RELEASES = sorted(Path(__file__).parent.glob("*.json"))
FIRST = json.loads(Path(__file__).with_name("first.json").read_text())


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_nothing_that_was_released_has_gone_or_changed(extension, release):
    assert breaks(json.loads(release.read_text()), surface()) == []


@pytest.mark.parametrize(
    ("replacement", "expected"),
    [
        (lambda camera, pixel, *, ground=None, surfaces=False, near=0: None, []),
        (lambda camera, pixel, *, ground=None: None, ["api.pick(surfaces) is gone"]),
        (lambda camera, pixel, *, ground=None, surfaces=True: None, ["api.pick(surfaces) has another default"]),
        (lambda camera, pixel, *, near, ground=None, surfaces=False: None, ["api.pick(near) is new and required"]),
        (
            lambda pixel, camera, *, ground=None, surfaces=False: None,
            ["api.pick(pixel) has another position", "api.pick(camera) has another position"],
        ),
    ],
)
def test_a_changed_function_is_noticed_and_an_addition_is_allowed(extension, monkeypatch, replacement, expected):
    monkeypatch.setattr(api, "pick", replacement)
    assert breaks(FIRST, surface()) == expected


@pytest.mark.parametrize(
    "key",
    [
        "api.Sighting.fraction",
        "api.Coverage.blind_spots[].area",
        "ops.walk",
        "ops.measure(vertical)",
        "ops.add_marker(shape=FLAG)",
        "sightline area",
        "sightline area --observer",
        "sightline solve --lens level",
    ],
)
def test_every_kind_of_name_is_pinned(key):
    assert breaks(FIRST, {name: facts for name, facts in FIRST.items() if name != key}) == [f"{key} is gone"]
