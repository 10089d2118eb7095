"""this checkout's solver beside the first release's, which is taken from git; each runs in processes of its own"""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np

from blender_tests.truth.data import ROOT

from .timing import compare, show

COMMIT = "fd47bdc"
DRAG_ROUNDS = 5


def trial(addon, name):
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.solver_trials", name],
        env=os.environ | {"PYTHONPATH": str(addon)},
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=True,
    )
    package, figures = json.loads(done.stdout.partition("FIGURES")[2].splitlines()[0])
    assert Path(package).is_relative_to(addon), package
    return np.array(figures)


def run():
    archive = subprocess.run(["git", "archive", COMMIT, "addon"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        return show("skipped", f"this checkout has no commit {COMMIT}")
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
        addons = {"this checkout": ROOT / "addon", "first release": Path(folder) / "addon"}
        errors = {name: trial(addon, "accuracy") for name, addon in addons.items()}
        # In turns, so that a busy spell of the machine falls on both.
        rounds = [[trial(addon, "dragging") for addon in addons.values()] for _ in range(DRAG_ROUNDS)]
    for name, found in errors.items():
        median, high = np.percentile(found, [50, 95])
        show(f"box error in {len(found)} views, {name}", f"median {median:.3f} px, 95th {high:.3f} px")
    show("  largest difference in one view", f"{np.abs(np.subtract(*errors.values())).max():.5f} px")
    return compare("re-solve while dragging, camera written", *np.median(rounds, axis=0), "first release")
