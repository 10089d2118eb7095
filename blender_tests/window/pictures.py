"""Remakes the pictures in docs/. Run as a script, it plays the scenarios below in the real program."""

import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

from blender_tests.truth.data import ROOT
from blender_tests.truth.scenes import add, add_box, add_camera, add_floor

from . import photo, sight
from .hands import installed

_WIDTH = 1000
_BELOW_THE_TOP_BAR = (0, 26, 1600, 976)


def matching(hands):
    true = photo.photograph(hands)
    yield from hands.open_sidebar()
    corners = true.project(np.array([(0, 0, 0), (2.74, 0, 0), (2.74, 1.525, 0), (0, 1.525, 0)]))
    ends = true.project(np.array([(0, 0.7625, 0), (1.37, 0.7625, 0), (2.15, 0.25, 0), (2.15, 0.25, 0.22)]))
    installed("api").solve_camera(hands.shots / "table.png", corners.round(), (2.74, 1.525))
    hands.space.overlay.show_cursor = False
    with hands.in_view():
        bpy.ops.sightline.use_photo()
    yield from hands.settle()
    start = photo.on_photo(hands, corners[3])
    yield from hands.drag(start, start + np.array([1, 0]), release=False, shift=True)
    yield from hands.shot("dragging")
    yield from hands.press("ESC")
    yield from hands.event("LEFTMOUSE", "RELEASE")
    hands.empty_scene()
    with hands.in_view():
        bpy.ops.sightline.match_photo(filepath=str(hands.shots / "table.png"), camera_height=true.eye[2])
        bpy.ops.sightline.measure(a=ends[0], b=ends[1])
        bpy.ops.sightline.measure(a=ends[2], b=ends[3], vertical=True)
    yield from hands.move((700, 60))
    yield from hands.shot("photo")


def placing(hands):
    hands.empty_scene()
    hands.space.overlay.show_cursor = hands.space.overlay.show_relationship_lines = False
    hands.space.shading.color_type = "OBJECT"
    slope = add_floor(13, 8, "Slope", (0, 0, 1.3), rotation_euler=(0.3, 0, 0), color=(0.2, 0.3, 0.2, 1))
    ground = bpy.context.scene.sightline.ground
    ground.source, ground.object, ground.align = "OBJECT", slope, True
    add_box("Crate", (-2, 1, 0.5), parent=add("Tilt", location=slope.location, rotation_euler=slope.rotation_euler))
    yield from hands.open_sidebar()
    yield from hands.look((8, -11, 7), (1.5, 0, 1))
    with hands.in_view():
        bpy.ops.wm.tool_set_by_id(name="sightline.ground")
    for step in (3, 0):
        yield from hands.move(hands.spot((1.5, -1, 1)) + step)
    yield from hands.shot("ground")

    with hands.in_view():
        bpy.ops.wm.tool_set_by_id(name="builtin.select_box")
    bpy.data.objects.remove(bpy.data.objects["Crate"])
    bpy.data.objects.remove(bpy.data.objects["Tilt"])
    hands.space.shading.color_type = "MATERIAL"
    slope.data.materials.append(installed("scene.meshes").color_material(slope.color[:3], glow=0))
    add_camera((3, -11, 6), (0, 0, 1), lens=35)
    for label, (x, y), shape, color in (
        ("Harbor", (-3, -2.5), "pin", (0.9, 0.08, 0.04)),
        ("Mill", (-4, 2.5), "pin", (0.9, 0.08, 0.04)),
        ("Summit", (1, 3), "flag", (1, 0.6, 0.02)),
        ("Camp", (3, -2.5), "flag", (1, 0.6, 0.02)),
        ("Lake", (0, 0), "disc", (0.05, 0.3, 0.9)),
        ("Tower", (4.5, 2), "pin", (0.05, 0.3, 0.9)),
    ):
        place = slope.matrix_world @ Vector((x, y, 0))
        marker = installed("api").add_marker(place, size=110, label=label, shape=shape, color=color)
    installed("scene.objects").select_only([marker.object])
    yield from hands.look((0, -12, 7), perspective="CAMERA")
    hands.space.region_3d.view_camera_zoom, hands.space.region_3d.view_camera_offset = 17, (0.045, 0)
    yield from hands.shot("markers")


def watching(hands):
    yield from sight.yard(hands)
    hands.space.overlay.show_cursor = False
    hands.space.shading.color_type = "OBJECT"
    bpy.data.objects["Yard"].color = (0.15, 0.15, 0.17, 1)
    sight.guard().sightline_observer.show_area = True
    yield from hands.look((2, -12, 19), (2, 0.5, 0))
    yield from hands.until(lambda: not bpy.app.timers.is_registered(installed("ui.sight.live").tick))
    bpy.context.window_manager.sightline.row = 2
    yield from hands.shot("visibility")


def main():
    from PIL import Image  # which the Blender program lacks

    from blender_tests import chromium
    from blender_tests.program import BLENDER, MISSING, Program

    from . import fly_over

    if not BLENDER:
        sys.exit(MISSING)
    with tempfile.TemporaryDirectory() as folder:
        shots, program, pictures = Path(folder), Program(folder), ROOT / "docs" / "pictures"
        staged = ("pictures:matching", "pictures:placing", "pictures:watching")
        for scenario in (*staged, "sight:coverage", "together", "labels"):
            program.drive(scenario, shots)
        program.drive("planning:district", shots)
        chromium.run(shots / "district.html", f"--screenshot={shots / 'report.png'}", "--window-size=760,900")
        Image.open(shots / "report.png").convert("RGB").save(pictures / "report.jpg", quality=85, subsampling=0)
        program.run("-c", "sightline", "demo", "--out", shots / "demo")
        Image.open(shots / "demo" / "demo.png").save(pictures / "composite.jpg", quality=85)
        # The factory settings leave Sightline out.
        program.run("-b", "--factory-startup", fly_over.build(shots), "-o", shots / "flight###", "-f", 90)
        Image.open(shots / "flight090.png").convert("RGB").save(pictures / "map.jpg", quality=85, subsampling=0)
        names = ("photo", "dragging", "ground", "markers", "visibility", "coverage", "plan", "together")
        for name in (*names, "labels-masks", "guards"):
            picture = Image.open(shots / f"{name}.png").convert("RGB")
            picture = picture if name == "plan" else picture.crop(_BELOW_THE_TOP_BAR)
            picture.thumbnail((1400 if name == "photo" else _WIDTH, 1000), Image.Resampling.LANCZOS)
            picture.save(pictures / f"{name}.jpg", quality=85, subsampling=0, optimize=True)


if __name__ == "__main__":
    main()
