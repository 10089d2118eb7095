"""Drives the installed zip in a real window. Set SIGHTLINE_SHOTS to a folder to keep the screenshots."""

import os

import pytest

from blender_tests.skips import needs_data


@pytest.mark.program
@pytest.mark.parametrize(
    "scenario",
    [
        "photo",
        "photo:survey",
        "matching",
        pytest.param("matching:finished_shot", marks=needs_data),
        "together",
        pytest.param("footage", marks=needs_data),
        "ground",
        "markers",
        "sight",
        "sight:coverage",
        "panels",
    ],
)
def test_scenario(program, tmp_path, scenario):
    program.drive(scenario, os.environ.get("SIGHTLINE_SHOTS", tmp_path))
