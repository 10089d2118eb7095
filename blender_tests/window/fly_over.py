"""A flight over a real terrain, with 5,000 pins at random places and 200 made-up names."""

import itertools

import bpy
import numpy as np

from blender_tests.truth.maps import Terrain
from blender_tests.truth.scenes import add, add_camera, aim
from sightline import api

FRAMES = 120
_FIRST = "Cedar Laurel Iron Elk Pine Maple Flint Otter Hickory Beech Clear Stony Fox Walnut Cold Bear Red Mill Lost Ash"
_SECOND = "Gap Knob Ridge Fork Hollow Spring Creek Bluff Cove Mountain"


def write_table(path, terrain):
    rng = np.random.default_rng(3)
    names = rng.permutation([" ".join(pair) for pair in itertools.product(_FIRST.split(), _SECOND.split())]).tolist()
    rows = ["Name,Latitude,Longitude,Category,Size,Priority"]
    for index, (latitude, longitude) in enumerate(terrain.random_places(5_000).tolist()):
        look = f"Named,26,{200 - index}" if index < len(names) else f"{rng.choice(['Well', 'Farm', 'Mine'])},9,"
        rows.append(f"{names[index] if index < len(names) else ''},{latitude:.6f},{longitude:.6f},{look}")
    path.write_text("\n".join(rows))


def dress(terrain):
    scene = bpy.context.scene
    material = bpy.data.materials.new("Land")
    material.use_nodes = True
    shader = material.node_tree.nodes["Principled BSDF"]
    shader.inputs["Base Color"].default_value, shader.inputs["Roughness"].default_value = (0.2, 0.24, 0.16, 1), 1
    terrain.object.data.materials.append(material)
    add("Sun", bpy.data.lights.new("Sun", "SUN"), rotation_euler=(1.05, 0, -1)).data.energy = 4
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.color = (0.25, 0.33, 0.45)
    scene.view_settings.view_transform = "Standard"
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 24, False
    scene.render.resolution_x, scene.render.resolution_y, scene.frame_end = 1280, 720, FRAMES


def build(folder):
    """Gives the saved file."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    terrain = Terrain()
    terrain.object.scale.z = 2
    dress(terrain)
    camera = add_camera(lens=30, clip_start=10, clip_end=100_000)
    for frame, eye, target in (
        (1, (4000, -24000, 15000), (0, -3500, 0)),
        (FRAMES, (3000, -6000, 3600), (-3000, 3000, 600)),
    ):
        aim(camera, eye, target)
        for path in ("location", "rotation_euler"):
            camera.keyframe_insert(path, frame=frame)
    write_table(folder / "places.csv", terrain)
    api.georeference(terrain.object, terrain.known_places(), projection="equirectangular")
    pins = api.import_marker_set(folder / "places.csv", surfaces=True, render_label=True)
    assert not pins.warnings
    assert [warning.code for warning in api.declutter_labels().warnings] == ["never_shown"]  # 200 cannot all fit
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "flight.blend"))
    return folder / "flight.blend"
