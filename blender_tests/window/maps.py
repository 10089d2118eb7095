"""A map animator's job from the default file: a terrain, a table of places, labels, and one pin taken out."""

import re
import tempfile
from pathlib import Path

import bpy
import numpy as np

from blender_tests.truth.scenes import add_mesh, aim

from .hands import installed, near

SOUTH_WEST = np.array([36.4, -84.4])
SIZE = 12  # units, for 0.2° each way


def hills(x, y):
    return 0.8 + 0.6 * np.sin(x * 0.9) * np.cos(y * 0.7)


def add_terrain():
    x, y = np.meshgrid(*[np.linspace(-SIZE / 2, SIZE / 2, 41)] * 2)
    first = (np.arange(40)[:, None] * 41 + np.arange(40)).ravel()
    faces = np.column_stack([first, first + 1, first + 42, first + 41])
    return add_mesh("Terrain", np.dstack([x, y, hills(x, y)]).reshape(-1, 3), faces)


def write_table(path):
    shares = np.vstack([(0.5, 0.3), np.random.default_rng(0).uniform(0.02, 0.98, (249, 2))])
    rows = [
        f"{f'Town {index}' if index < 30 else ''};{latitude:.6f};{longitude:.6f};{'ABC'[index % 3]};{-index}"
        for index, (latitude, longitude) in enumerate(SOUTH_WEST + shares * 0.2)
    ]
    path.write_text("\n".join(["Name;Latitude;Longitude;Category;Priority", *rows]).replace(".", ","))


def steps(hands):
    scene = bpy.context.scene
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    terrain = bpy.context.view_layer.objects.active = add_terrain()
    scene.frame_end = 48
    for frame, eye in ((1, (0, -16, 11)), (48, (9, -9, 5))):
        aim(scene.camera, eye, (0, 0, 0))
        for path in ("location", "rotation_euler"):
            scene.camera.keyframe_insert(path, frame=frame)
    scene.frame_set(1)
    hands.checkpoint()
    hands.keep_section("SIGHTLINE_PT_markers")
    for name in ("SIGHTLINE_PT_set_labels", "SIGHTLINE_PT_map"):
        hands.unfold(name)
    yield from hands.open_sidebar()
    yield from hands.look((0, -16, 11), perspective="CAMERA")

    yield from georeference(hands, terrain)
    with tempfile.TemporaryDirectory() as folder:
        write_table(Path(folder) / "towns.csv")
        yield from hands.browse("Import Markers")
        yield from hands.choose_file(Path(folder) / "towns.csv", shot="map-import")
        yield from hands.until(lambda: "towns" in scene.objects)
    towns = scene.objects["towns"]
    locations = installed("api").marker_set(towns).locations
    near(locations[:, 2], hills(*locations[:, :2].T), 0.02)
    near(locations[0, :2], (-2.4, 0), 1e-4)
    yield from hands.shot("map-imported")

    yield from hands.search("Pick Ground")
    yield from hands.move(hands.spot((3, 0, 0)))
    assert re.search(r"36\.(49|50)\d+° N, 84\.2[45]\d+° W", installed("ui.interaction").running()[0].header)
    yield from hands.shot("map-pick")
    yield from hands.press("ESC")
    yield from declutter(hands, towns)
    yield from take_out(hands, towns, locations[0])


def georeference(hands, terrain):
    yield from hands.search("Georeference")
    yield from hands.settle()
    yield from hands.type("36°24'N 84°24'W")
    yield from hands.press("TAB")
    yield from hands.type("36.6, -84.2")
    yield from hands.press("RET")
    yield from hands.shot("map-georeference")
    yield from hands.press("RET")
    yield from hands.until(lambda: terrain.sightline_map, seconds=5)
    yield from hands.shot("map-wrong-projection")
    with hands.in_view():  # as the redo panel does
        bpy.ops.sightline.georeference(south_west="36.4 -84.4", north_east="36.6 -84.2", projection="EQUIRECTANGULAR")


def declutter(hands, towns):
    api = installed("api")
    towns.sightline_marker.render_label = True
    towns.sightline_marker_set.label_size = 36
    hands.checkpoint()
    yield from hands.shot("map-labels-piled")
    yield from hands.search("Declutter Labels")
    yield from hands.until(lambda: ".Sightline Fades" in bpy.data.objects)
    assert not api.marker_set(towns).warnings
    yield from hands.shot("map-labels")
    listing = bpy.context.evaluated_depsgraph_get().object_instances
    assert 10 < sum("Glyph 00000" in each.object.name for each in listing) < 30
    bpy.context.scene.camera.data.lens = 40
    yield from hands.shot("map-labels-old")
    assert [each.code for each in api.marker_set(towns).warnings] == ["out_of_date"]


def take_out(hands, towns, location):
    yield from hands.move(hands.spot((0, 0, 0)))
    yield from hands.press("TAB")
    yield from hands.click(hands.spot(location))
    assert towns.mode == "EDIT" and towns.sightline_marker_set.label == "Town 0"
    yield from hands.shot("map-edit")
    yield from hands.search("Take Out of Set")
    single = bpy.context.view_layer.objects.active
    assert single.sightline_marker.label == "Town 0" and len(towns.data.vertices) == 249
    with hands.in_view():
        bpy.ops.screen.back_to_previous()
    yield from hands.shot("map-taken-out")
    yield from hands.move(hands.spot((0, 0, 0)))
    yield from hands.undo()
    assert "Town 0" not in bpy.data.objects
