"""Saves a .blend that uses every stored setting, and the values in it as JSON. Run it on the oldest Blender:

    python -m blender_tests.stored.make NAME

Files made earlier are never made again: each later release must open them.
"""

import json
import sys
from pathlib import Path

import bpy
import cv2
import numpy as np
from PIL import Image

from blender_tests.stored.values import stored_values
from blender_tests.truth.scenes import add, add_box, add_camera, add_collection, add_floor
from blender_tests.truth.views import cluttered_photo, table_view
from sightline import api
from sightline.scene.photos import marks, measuring
from sightline.scene.settings.changes import silently

VIEW = table_view(size=(160, 120))


def assign(group, **values):
    for name, value in values.items():
        setattr(group, name, value)


def add_photo(path):
    exif = Image.Exif()
    exif[0x0112], exif.get_ifd(0x8769)[0xA405] = 3, 35
    Image.fromarray(cv2.flip(cluttered_photo(VIEW, np.random.default_rng(0), 0, things=0), -1)).save(path, exif=exif)
    lines, points = {"z": VIEW.lines("z", [(0, 1.5, 0)])}, [(VIEW.project((1, 1, 0.5)), (1, 1, 0.5))]
    span = (*VIEW.corners[:2], 2.74)
    options = {"lines": lines, "points": points, "known_length": span, "lens": "free", "distortion": True, "snap": True}
    camera = api.solve_camera(path, VIEW.corners, VIEW.board, **options).camera
    photo = camera.sightline_photo
    photo.image.pack()
    photo.image.filepath_raw = photo.image.packed_files[0].filepath = "//photo.jpg"
    path.unlink()
    measuring.keep_measurement(camera, VIEW.corners[:2], vertical=False)
    measuring.keep_measurement(camera, VIEW.project([(1, 1, 0), (1, 1, 0.5)]), vertical=True)
    marks.add_mark(camera, "X", VIEW.corners[:2])
    api.set_up_composite(camera, board_only=True)
    api.project_photo(camera)
    with silently():
        assign(photo, use_focal=True, use_principal_point=True, use_known_lens=True, known_lens=photo.solved_lens)
        assign(photo, problem="A mark is missing", warnings="Look twice", show_marks=False, show_guides=False)
        photo.anchor = add("Anchor")
    return camera


def main(name):
    folder = Path(__file__).parent
    bpy.ops.wm.read_factory_settings(use_empty=True)
    camera, scene = add_photo(folder / "photo.jpg"), bpy.context.scene
    floor, box = add_floor(4, location=(1, 1, -0.1)), add_box("Box", (1.5, 1, 0.25), (0.5,) * 3)
    floors, boxes = add_collection("Floors", floor), add_collection("Boxes", box)
    watcher = add_camera((4, -2, 3), (1, 1, 0), "Watcher")
    watching = {
        "use_cone": True,
        "angle": 1.0,
        "radius": 7,
        "flat": True,
        "axis": "-X",
        "test": "ORIGIN",
        "exact": True,
    }
    assign(watcher.sightline_observer, **watching, targets=boxes, obstacles=floors, show_area=True, walk_speed=2)
    assign(watcher.sightline_observer, body_radius=0.2, use_resolution=True, resolution=(800, 600))
    scene.camera = camera

    api.add_marker((0.5, 0.5, 0), size=20, label="Pin")
    style = {"sizing": "perspective", "orientation": "normal", "color": (0, 0.5, 1), "render_label": True, "margin": 5}
    api.add_marker(
        (2, 0, 0.2), size=9, model=box, ground=floor, label="M", **style
    ).object.sightline_marker.problem = "None"
    stored = scene.sightline
    assign(stored, observer=watcher, show_sight_lines=False, marker_margin=9, show_labels=False)
    assign(stored.ground, source="OBJECT", object=floor, photo=camera, use_surfaces=True, move="CURSOR")
    assign(stored.ground, rest_on="ORIGIN", align=True, copy=True, grid=0.5)
    assign(stored.coverage, floor=floor, floors=floors, cameras=add_collection("Cameras", watcher), obstacles=boxes)
    assign(stored.coverage, cell=0.5, height=0.3, color_by="COUNT", thresholds=(10, 20, 30, 40))
    api.add_heat_map(api.coverage([watcher], floor, cell=0.5, height=0.3))

    (folder / f"{name}.json").write_text(json.dumps(stored_values()).replace(', "', ',\n"') + "\n")
    # Written as a library, it holds no screens and no paths of the machine that made it.
    bpy.data.libraries.write(str(folder / f"{name}.blend"), {scene}, compress=True)


if __name__ == "__main__":
    main(sys.argv[1])
