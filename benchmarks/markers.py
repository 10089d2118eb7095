"""adding and importing markers, and following a camera move beside a Python loop that sets each one's scale"""

import itertools
import tempfile
from pathlib import Path

import bpy
import numpy as np

from blender_tests.truth.scenes import add, add_camera, add_floor
from sightline import api

from .timing import compare, seconds, show


def start():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    return add_camera((0, -150, 110))


def places(count):
    return np.random.default_rng(0).uniform(-30, 30, (count, 2))


def follow(camera, resize=None, repeats=None):
    steps = itertools.cycle((0.5, -0.5))

    def move():
        camera.location.x += next(steps)
        if resize:
            resize()
        bpy.context.view_layer.update()

    move()
    return seconds(move, repeats or 200_000 // len(bpy.data.objects))  # a few seconds, at either count


def by_hand(count):
    camera = start()
    mesh = bpy.data.meshes.new("Pin")
    objects = [add(f"Pin {index:05}", mesh, (*place, 0)) for index, place in enumerate(places(count))]

    def resize():
        view = camera.matrix_basis.inverted()
        for obj in objects:
            scale = -(view @ obj.location).z * 32 / 2667
            obj.scale = (scale, scale, scale)

    return follow(camera, resize)


def write_table(count, path):
    path.write_text("label,x,y\n" + "".join(f"Place {index},{x},{y}\n" for index, (x, y) in enumerate(places(count))))


def imported(count, path):
    write_table(count, path)

    def import_and_update():
        api.import_markers(path)
        bpy.context.view_layer.update()

    return seconds(import_and_update, 7, before=start), follow(bpy.context.scene.camera)


def added_in_a_loop(count):
    def add_and_update():
        for index, place in enumerate(places(count)):
            api.add_marker((*place, 0), label=f"Place {index}")
        bpy.context.view_layer.update()

    return seconds(add_and_update, 3, before=start)


def picked_in_a_loop(count):
    def pick_and_add():
        add_floor(200)
        for pixel in np.random.default_rng(0).uniform((0, 700), (1920, 1080), (count, 2)):
            api.add_marker(api.pick(bpy.context.scene.camera, pixel, surfaces=True).location)
        bpy.context.view_layer.update()

    return seconds(pick_and_add, 3, before=start)


def imported_with_labels(count, path):
    write_table(count, path)

    def import_and_update():
        api.import_markers(path, render_label=True)
        bpy.context.view_layer.update()

    return seconds(import_and_update, 3, before=start)


def show_growth(name, cost):
    few, many = cost(200), cost(2_000)
    show(name, f"200 in {few:.2f} s, 2,000 in {many:.2f} s: × {many / few:.1f}")


def run():
    with tempfile.TemporaryDirectory() as folder:
        costs = {count: imported(count, Path(folder) / "places.csv") for count in (1_000, 10_000)}
        show_growth("a loop of add_marker", added_in_a_loop)
        show_growth("a loop of surface picks and add_marker", picked_in_a_loop)
        show_growth("import with rendered labels", lambda count: imported_with_labels(count, Path(folder) / "few.csv"))
    for count, (importing, following) in costs.items():
        show(f"import and update {count:,}", f"{importing:.2f} s")
        compare(f"camera move with {count:,}", following, by_hand(count), "Python loop")
    growth = np.divide(costs[10_000], costs[1_000])
    show("ten times the markers", f"import and update × {growth[0]:.1f}, camera move × {growth[1]:.1f}")
