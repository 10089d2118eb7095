"""Drives the installed zip in a real window. Set SIGHTLINE_SHOTS to a folder to keep the screenshots."""

import os
import shutil

import pytest

from blender_tests.skips import needs_data
from blender_tests.truth.data import DATA


@pytest.mark.program
@pytest.mark.parametrize(
    "scenario",
    [
        "photo",
        "photo:survey",
        "matching",
        "together",
        "ground",
        "markers",
        "maps",
        "sight",
        "sight:coverage",
        "planning",
        "labels",
        "panels",
        "panels:at_first",
    ],
)
def test_scenario(program, tmp_path, scenario):
    program.drive(scenario, os.environ.get("SIGHTLINE_SHOTS", tmp_path), edges="rough")


@needs_data
@pytest.mark.program
@pytest.mark.parametrize(
    ("scenario", "folder"),
    [("matching:finished_shot", "york"), ("footage", "footage")],
)
def test_scenario_on_real_data(program, tmp_path, monkeypatch, scenario, folder):
    """On a copy, since a sandboxed Blender may not see where the data is kept."""
    shutil.copytree(DATA / folder, tmp_path / "data" / folder)
    monkeypatch.setenv("SIGHTLINE_DATA", str(tmp_path / "data"))
    program.drive(scenario, os.environ.get("SIGHTLINE_SHOTS", tmp_path), edges="rough")
