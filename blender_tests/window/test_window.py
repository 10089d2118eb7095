"""Drives the installed zip in a real window. Set SIGHTLINE_SHOTS to a folder to keep the screenshots."""

import os

import pytest


@pytest.mark.program
@pytest.mark.parametrize(
    "scenario", ["photo", "photo:survey", "ground", "markers", "sight", "sight:coverage", "panels"]
)
def test_scenario(program, tmp_path, scenario):
    program.drive(scenario, os.environ.get("SIGHTLINE_SHOTS", tmp_path))
