"""masks and datasets of the town at 1920 × 1080, beside a Cycles index render"""

import tempfile

import bpy
import numpy as np

from blender_tests.truth.materials import add_card, leafy, material
from blender_tests.truth.render import as_pass_indices, number_objects, overlap, pass_image, rendered_pixels
from blender_tests.truth.scenes import add, add_box, add_camera
from blender_tests.truth.town import build_town
from sightline import api
from sightline.scene.meshes import new_mesh

from .timing import compare, seconds, show


def run():
    scene = build_town()
    kinds = ("House", "Tree", "Pole")
    classes = {kind: [obj for obj in scene.objects if obj.name.startswith(kind)] for kind in kinds}
    rng = np.random.default_rng(0)
    moving = rng.choice(len(classes["Tree"]), 100, replace=False)

    def move():
        for index in moving:
            classes["Tree"][index].location.xy = rng.uniform(-200, 200, 2)

    with tempfile.TemporaryDirectory() as folder, api.Dataset(folder, classes) as dataset:
        labels = dataset.add(scene.camera).labels
        frame = seconds(lambda: dataset.add(scene.camera), 7, before=move)
    masking = seconds(lambda: api.masks(scene.camera), 7, before=move)
    number_objects()
    agreement = np.mean(as_pass_indices(api.masks(scene.camera)) == pass_image(scene))
    cycles = seconds(lambda: rendered_pixels(scene), 5)
    compare(f"a COCO frame of {len(labels):,} masks, 100 objects moving", frame, cycles, "Cycles")
    compare("masks and depth, 100 objects moving", masking, cycles, "Cycles")
    show("pixels that equal Cycles' index pass", f"{agreement:.3%}")
    see_through("behind a pane", lambda: material(lambda nodes: nodes.BsdfTransparent()))
    see_through("through a leafy card", leafy)
    forest()


def see_through(name, finish):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    box = add_box("Box", (0, 0, 0), (2.5, 1, 2), rotation_euler=(0.3, 0.2, 0.5))
    add_card("Card", finish(), rotation_euler=(0.3, 0.2, 0.7))
    number_objects()
    found = as_pass_indices(api.masks(add_camera(), see_through=True)) == box.pass_index
    show(f"a mask {name}, over Cycles'", f"{overlap(found, pass_image(bpy.context.scene) == box.pass_index):.4f}")


def forest():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    rng = np.random.default_rng(0)
    cards = 3000
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    vertices = 1.2 * rng.normal(size=(cards, 1, 3)) + corners @ (0.15 * rng.normal(size=(cards, 2, 3)))
    tree = new_mesh("Tree", vertices.reshape(-1, 3), np.arange(4 * cards).reshape(-1, 4))
    tree.uv_layers.new().data.foreach_set("uv", np.tile((corners + 1) / 2, (cards, 1)).ravel())
    tree.materials.append(leafy())
    for _ in range(150):
        add("Tree", tree, (*rng.uniform((-25, 0), (25, 60)), 3))
    camera = add_camera((0, -15, 3), (0, 0, 3))
    masking = seconds(lambda: api.masks(camera, see_through=True))
    compare("150 trees of 3,000 leafy cards", masking, seconds(lambda: pass_image(bpy.context.scene)), "Cycles")
