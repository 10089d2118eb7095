"""One new file is a whole kind of mark: it is stored, offered, solved and named."""

import shutil
import subprocess
import sys

from blender_tests.truth.data import ROOT

KIND = '''
import numpy as np

from ...numerics.arrays import length
from .kind import MarkKind, ResidualBlock


class EyeLevelBlock(ResidualBlock):
    """A spot on the horizon, with the camera's height typed in."""

    gives_scale = True

    def residuals(self, estimate):
        heights = np.abs(estimate.cameras.eyes[..., 2])
        return 1000 * np.log(heights / [mark.length for mark in self.marks])


KINDS = [
    MarkKind(
        identifier="EYE", number=99, label="Eye Level", description="The camera's height", menu_text="Add Eye Level",
        icon="HIDE_OFF", prompts=("Click",), ends=1, name="Eye level", block=EyeLevelBlock, typed="length",
    )
]
'''
USE = """
import bpy, sightline
from blender_tests.truth.workspace import VIEW
from sightline import api
from sightline.ui import menus

sightline.register()
camera = api.solve_camera(bpy.data.images.new("Photo", *VIEW.size), VIEW.corners).camera
bpy.ops.sightline.add_mark(kind="EYE")
camera.sightline_photo.marks[4].length = VIEW.eye[2]
assert "Add Eye Level" in [getattr(entry, "text", None) for entry in menus.SIGHTLINE_MT_add_mark.entries]
print("AB", round(api.measure(camera, *VIEW.corners[:2]).value, 4))
"""


def used(kind, tmp_path):
    package = shutil.copytree(ROOT / "addon" / "sightline", tmp_path / "sightline")
    (package / "core" / "calibration" / "marks" / "eye_level.py").write_text(kind, encoding="utf-8")
    script = f"import sys; sys.path[:0] = [{str(tmp_path)!r}, {str(ROOT)!r}]\n{USE}"
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=200)


def test_a_number_that_is_taken_is_refused(tmp_path):
    assert "Two kinds of mark have the same number" in used(KIND.replace("number=99", "number=2"), tmp_path).stderr


def test_a_file_in_the_marks_folder_is_all_that_it_takes(tmp_path):
    done = used(KIND, tmp_path)
    assert "AB 2.74\n" in done.stdout, done.stdout + done.stderr
