"""From the default file to masks and a dataset through a pane and leaves; and a level's guards."""

import json
import math
import tempfile
from pathlib import Path

import bpy
import numpy as np

from blender_tests.truth.materials import add_card, glass, leafy
from blender_tests.truth.scenes import add, add_box, add_collection, add_floor

from .hands import installed, near
from .sight import yard


def shown():
    return installed("ui.sight.results").current()


def steps(hands):
    scene = bpy.context.scene
    add_floor(20, location=(0, 0, -1))
    add_box("Lid", (0, 0, 1.2), (1, 1, 0.4), parent=bpy.data.objects["Cube"])
    add_collection("Crates", bpy.data.objects["Cube"])
    add_collection("Posts", *(add_box("Post", (x, -2.2, 0), (0.3, 0.3, 2)) for x in (-2, 0.5)))
    add_card("Pane", glass(), (3, -2.6, 2), (3, 2), rotation_euler=(0, 0, 0.8))
    add_card("Bush", leafy(), (1.8, 0.5, 0), (2.5, 2), rotation_euler=(0, 0, 1.2))
    hands.checkpoint()
    hands.keep_section("SIGHTLINE_PT_visibility")
    for name in ("visibility_options", "dataset", "guards"):
        hands.unfold(f"SIGHTLINE_PT_{name}")
    yield from hands.open_sidebar()
    hands.space.region_3d.view_perspective = "CAMERA"
    scene.camera.sightline_observer.group = True
    yield from hands.search("Check Visibility")
    yield from hands.until(lambda: shown().answer)
    scene.sightline.show_masks = True
    masked = yield from hands.shot("labels-masks")
    x, y = np.rint(hands.spot((0, -1, 0))).astype(int)
    assert np.ptp(masked[y, x]) > 0.2, "the cube behind the pane has no mask"

    bpy.utils.unregister_class(bpy.types.SIGHTLINE_PT_visibility_options)
    yield from hands.search("Clear Visibility Results")
    for name in ("Crates", "Posts"):
        bpy.context.view_layer.active_layer_collection = bpy.context.view_layer.layer_collection.children[name]
        yield from hands.search("Add Dataset Class")
    scene.frame_end, scene.render.resolution_percentage, scene.render.engine = 2, 20, "BLENDER_WORKBENCH"
    with tempfile.TemporaryDirectory() as folder:
        scene.sightline.dataset.folder = folder
        yield from hands.search("Export Dataset")
        yield from hands.until(lambda: shown().dataset, seconds=60)
        images = json.loads((Path(folder) / "annotations.json").read_text())["images"]
        assert [(Path(folder) / "images" / image["file_name"]).is_file() for image in images] == [True, True]
        assert shown().dataset.labels == {"Crates": 2, "Posts": 4}
        yield from hands.shot("labels-dataset")

        scene.frame_end, scene.sightline.dataset.render = 5000, False
        yield from hands.search("Export Dataset")
        yield from hands.until(lambda: scene.frame_current > 3)
        yield from hands.press("ESC")
        assert 3 <= len(json.loads((Path(folder) / "annotations.json").read_text())["images"]) < 5000
        assert scene.frame_current == 1
        assert shown().dataset.images == len(json.loads((Path(folder) / "annotations.json").read_text())["images"])
    yield from guards(hands)


def guards(hands):
    bpy.utils.unregister_class(bpy.types.SIGHTLINE_PT_dataset)
    yield from yard(hands, is_open=True)
    scene = bpy.context.scene
    first = bpy.data.objects["Guard"]
    others = [add(name, location=place) for name, place in (("Gate", (9, 6, 0)), ("Patrol", (-10, 6, 0)))]
    for guard, heading in zip(others, (120, -120)):
        guard.rotation_euler.z = math.radians(heading)
        guard.sightline_observer.eye_height = 1.7
    stored = scene.sightline.guards
    stored.collection, stored.floor = add_collection("Guards", first, *others), bpy.data.objects["Yard"]
    stored.targets = bpy.data.collections["Valuables"]
    bpy.context.view_layer.objects.active = others[0]
    areas = installed("ui.guards.areas")
    yield from hands.until(lambda: len(areas.latest()) == 3)
    others[1].location.x = -11
    yield from hands.until(lambda: areas.latest()["Patrol"].eye[0] == -11)
    yield from hands.search("Check Guards")
    yield from hands.until(lambda: shown().watch)
    assert [shown().watch.seen_by[name] for name in ("Toolbox", "Barrel", "Chest")] == [("Gate",), ("Patrol",), ()]
    assert not shown().watch_is_stale
    yield from hands.shot("guards")

    first.sightline_observer.show_area = True
    yield from hands.until(lambda: shown().area)
    area = shown().area.area
    with tempfile.TemporaryDirectory() as folder, hands.in_view():
        bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/level.blend")
        bpy.ops.wm.open_mainfile(filepath=f"{folder}/level.blend", load_ui=False)
    assert shown().area is None
    yield from hands.until(lambda: shown().area and len(areas.latest()) == 3)
    near(shown().area.area, area, 1e-6)
    yield from hands.shot("guards-reopened")
