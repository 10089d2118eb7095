"""A seeded benchmark scene: blocks of houses with trees and thin poles between them."""

import math

import bpy
import numpy as np
from mathutils import Matrix

from .scenes import add, add_camera, primitive


def build_town(count=5000, seed=0):
    """Replace the open file by `count` objects on a ground plane, seen from a mast at one corner.

    A fifth are houses, each with a mesh of its own; trees (1,280 triangles) and poles share theirs.
    """
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene, rng = bpy.context.scene, np.random.default_rng(seed)
    half = 4 * math.sqrt(count)
    house = primitive("cube", size=1, matrix=Matrix.Translation((0, 0, 0.5)))
    tree = primitive("icosphere", subdivisions=4, radius=1, matrix=Matrix.Translation((0, 0, 1)))
    pole = primitive(
        "cone", segments=8, radius1=0.08, radius2=0.08, depth=5, cap_ends=True, matrix=Matrix.Translation((0, 0, 2.5))
    )
    add("Ground", primitive("grid", x_segments=1, y_segments=1, size=half * 1.1))
    for index in range(count - 1):
        if index % 5 == 0:
            obj = add(f"House {index}", house.copy(), scale=rng.uniform((4, 4, 3), (9, 9, 14)))
        elif index % 5 in (1, 2):
            obj = add(f"Tree {index}", tree, scale=[rng.uniform(0.4, 2.0)] * 3)
        else:
            obj = add(f"Pole {index}", pole)
        obj.location = (*rng.uniform(-half, half, 2), 0)
        obj.rotation_euler.z = rng.uniform(0, math.tau)
    add_camera((-half, -half, 0.15 * half + 10), (-0.4 * half, -0.4 * half, 0), lens=28, clip_end=5 * half)
    scene.render.resolution_x, scene.render.resolution_y = 1920, 1080
    bpy.context.view_layer.update()
    return scene
