"""Checks the installed extension in the real program, and exits non-zero on failure:

blender --background --python blender_tests/installed.py
"""

import importlib
import math
import sys
import traceback
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from blender_tests.truth.scenes import add_box, add_camera, blender_pixels


def check():
    name = next((name for name in bpy.context.preferences.addons.keys() if name.endswith(".sightline")), None)  # noqa: SIM118
    assert name, "Sightline is not installed and enabled in this profile"
    api, scene = importlib.import_module(f"{name}.api"), bpy.context.scene
    bpy.data.batch_remove(list(bpy.data.objects))
    board = [(0, 0, 0), (2, 0, 0), (2, 1, 0), (0, 1, 0)]
    true = add_camera((-1, -3, 2.5), (1, 0.5, 0))
    corners = blender_pixels(true, board)
    photo = bpy.data.images.new("Photo", 1920, 1080)
    photo.file_format, photo.filepath_raw = "JPEG", str(Path(bpy.app.tempdir) / "photo.jpg")
    photo.save()

    bpy.ops.sightline.solve_camera(filepath=photo.filepath, corners=corners.ravel(), size=(2, 1))
    assert scene.camera != true and math.dist(scene.camera.location, true.location) < 1e-3
    lens = Path(bpy.app.tempdir) / "lens.yaml"  # whose parser is a bundled wheel
    focal = true.data.lens / 36 * 1920
    lens.write_text(f"{{fx: {focal}, fy: {focal}, cx: 959.5, cy: 539.5, width: 1920, height: 1080}}")
    assert bpy.ops.sightline.import_lens(filepath=str(lens)) == {"FINISHED"}
    assert "extensions" in sys.modules["ruamel.yaml"].__file__
    bpy.ops.sightline.pick_ground(pixel=corners[2])
    assert math.dist(scene.cursor.location, board[2]) < 1e-3
    bpy.ops.sightline.add_marker(pixel=corners[1], size=40, label="B")
    add_box("Behind", (-3, -9, 5))
    bpy.ops.sightline.check_visibility()
    (marker,) = api.visible(scene.camera).visible
    assert marker.name == "B" and abs(marker.box[3] - marker.box[1] - 40) <= 2


try:
    check()
except Exception:
    traceback.print_exc()
    sys.exit(1)
print("The installed extension works")
