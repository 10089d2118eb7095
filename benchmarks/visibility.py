"""at 1920 × 1080, beside a Cycles index render and scene.ray_cast"""

import itertools

import bpy
import numpy as np

from blender_tests.truth.data import DATA, MISSING, load_delft, load_truck_town
from blender_tests.truth.render import agreement, rendered_pixels, reported_pixels
from blender_tests.truth.town import build_town
from sightline import api
from sightline.scene.surfaces import cache

from .timing import compare, seconds, show


def show_agreement(name, scene):
    reported, rendered = reported_pixels(api.visible(scene.camera)), rendered_pixels(scene)
    scene.render.resolution_percentage = 200
    found, absent, error = agreement(reported, rendered, rendered_pixels(scene))
    scene.render.resolution_percentage = 100
    show(
        f"{name}: {len(rendered):,} objects rendered",
        f"found {found:.2%}, absent {absent:.2%}, median pixel error {error:.2%}",
    )


def ray_cast_loop(scene, objects):
    depsgraph, eye = bpy.context.evaluated_depsgraph_get(), scene.camera.location
    return [scene.ray_cast(depsgraph, eye, (obj.location - eye).normalized())[4] for obj in objects]


def run():
    scene = build_town()
    camera, steps = scene.camera, itertools.cycle((0.5, -0.5))

    def move():
        camera.location.x += next(steps)

    first = seconds(lambda: api.visible(camera), 7, before=cache.clear)
    moved = seconds(lambda: api.visible(camera), 7, before=move)
    origins = seconds(lambda: api.visible(camera, test="origin"), 3, before=cache.clear)
    loop = seconds(lambda: ray_cast_loop(scene, [obj for obj in scene.objects if obj.type == "MESH"]))
    pixels = itertools.cycle(np.random.default_rng(0).uniform((0, 400), (1920, 1080), (100, 2)))
    picking = seconds(lambda: api.pick(camera, next(pixels), surfaces=True), 200)
    cycles = seconds(lambda: rendered_pixels(scene), 5)
    compare("town: first call, nothing cached", first, cycles, "Cycles")
    compare("town: after a camera move", moved, cycles, "Cycles")
    compare('town: test="origin", nothing cached', origins, loop, "ray_cast loop")
    compare("town: one surface pick, warm", picking, loop / 5000, "one ray_cast")
    show_agreement("town", scene)
    if not DATA.is_dir():
        return show("real scenes skipped", MISSING)
    for name, load in (("truck town", load_truck_town), ("Delft", load_delft)):
        show_agreement(name, load())
    return None
