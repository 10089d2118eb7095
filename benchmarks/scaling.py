"""the first visibility call as scenes grow; memory is the peak that Python and numpy allocate for it"""

import tracemalloc

import bpy
import numpy as np

from blender_tests.truth.render import rendered_pixels
from blender_tests.truth.scenes import add, add_camera
from blender_tests.truth.town import build_town
from sightline import api
from sightline.scene.meshes import new_mesh
from sightline.scene.surfaces import cache
from sightline.scene.surfaces.shape_casting import tree_of

from .timing import compare, seconds, show


def cost(scene):
    taken = seconds(lambda: api.visible(scene.camera), 3, before=cache.clear)
    cache.clear()
    tracemalloc.start()
    api.visible(scene.camera)
    kept, peak = np.divide(tracemalloc.get_traced_memory(), 1e6)
    tracemalloc.stop()
    return taken, peak, kept


def terrain():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    x, y = np.mgrid[-50:50:1001j, -50:50:1001j]
    first = np.arange(1001**2).reshape(1001, 1001)[:-1, :-1].reshape(-1, 1)
    vertices = np.column_stack([x.ravel(), y.ravel(), (2 * np.sin(x / 4) * np.cos(y / 3)).ravel()])
    add("Terrain", new_mesh("Terrain", vertices, first + np.array([0, 1001, 1002, 1])))
    add_camera((-60, -60, 35), lens=28)
    bpy.context.view_layer.update()
    return bpy.context.scene


def run():
    costs = {count: cost(build_town(count)) for count in (5_000, 50_000)}
    for count, (taken, peak, kept) in costs.items():
        show(f"town of {count:,}", f"{taken:.2f} s, peak {peak:.0f} MB, {kept:.1f} MB kept")
    growth = np.divide(costs[50_000], costs[5_000])
    show("ten times the objects", f"time × {growth[0]:.1f}, peak memory × {growth[1]:.1f}")
    scene = terrain()
    taken, peak, _ = cost(scene)
    picking = seconds(lambda: api.pick(scene.camera, (960, 600), surfaces=True), 3, before=cache.clear)
    [shape] = cache.snapshot().geometry.shapes
    building = seconds(lambda: tree_of(shape))
    compare("one mesh of 2 million triangles", taken, seconds(lambda: rendered_pixels(scene)), "Cycles")
    show("  its peak memory", f"{peak:.0f} MB")
    compare("  its first surface pick, nothing cached", picking, building, "building its BVHTree")
