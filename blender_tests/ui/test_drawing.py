"""The drawing code on the wheel's own graphics, where it has any. It runs apart, as a missing driver aborts."""

import subprocess
import sys

import pytest

from blender_tests.truth.data import ROOT


def test_every_overlay_draws(tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "blender_tests.ui.offscreen", tmp_path], capture_output=True, text=True, cwd=ROOT
    )
    if "CAN DRAW" not in done.stdout:
        pytest.skip("this wheel cannot draw without a window on this machine")
    assert "ALL DRAWN" in done.stdout, done.stdout + done.stderr
