"""The room that the demo photographs: a table-tennis table, with a few things on and around it."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bmesh
import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector

from ..core.jobs.errors import SightlineError
from ..formats.files import replacing
from ..scene.meshes import color_material
from ..scene.objects import add_object, current_scene
from .console import hushed

# The table's top is z = 0, with one corner at the origin.
LENGTH, WIDTH, HEIGHT = 2.74, 1.525, 0.76
PARCEL = (2.3, 0.45, 0.11), (0.3, 0.4, 0.22)
_LINE = 0.02
_WHITE, _BLUE, _DARK = (0.8, 0.8, 0.8), (0.015, 0.09, 0.32), (0.02, 0.02, 0.025)


def add_solid(name: str, kind: str, center: Sequence[float], size: Sequence[float], color: Sequence[float]) -> Object:
    """A "box", a "ball" or an upright "rod"."""
    built, mesh, stretch = bmesh.new(), bpy.data.meshes.new(name), Matrix.Diagonal((*size, 1))
    if kind == "box":
        bmesh.ops.create_cube(built, size=1, matrix=stretch)
    elif kind == "ball":
        bmesh.ops.create_icosphere(built, subdivisions=3, radius=0.5, matrix=stretch)
    else:
        bmesh.ops.create_cone(built, segments=32, radius1=0.5, radius2=0.5, depth=1, cap_ends=True, matrix=stretch)
    for face in built.faces:
        face.smooth = kind != "box" and len(face.verts) <= 4
    built.to_mesh(mesh)
    built.free()
    mesh.materials.append(color_material(color, glow=0))
    obj = add_object(name, mesh)
    obj.location = center
    return obj


def add_lights() -> None:
    scene: Any = current_scene()
    scene.world = bpy.data.worlds.new("Daylight")
    scene.world.color = (0.45, 0.47, 0.5)
    if scene.world.node_tree is not None:
        scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (*scene.world.color, 1)
    light: Any = bpy.data.lights.new("Sun", "SUN")
    light.energy, light.angle = 2.6, math.radians(5)
    sun = add_object("Sun", light)
    sun.location, sun.rotation_euler = (0, 0, 3), (math.radians(14), math.radians(-24), 0)


def build_room() -> Object:
    """Returns the camera."""
    middle = (LENGTH / 2, WIDTH / 2)
    add_solid("Floor", "box", (*middle, -HEIGHT - 0.05), (30, 30, 0.1), (0.33, 0.2, 0.11))
    add_solid("Wall", "box", (0, 4.2, 1), (30, 0.1, 4), (0.55, 0.55, 0.5))
    add_solid("Frame", "box", (*middle, -0.032), (LENGTH, WIDTH, 0.06), _DARK)
    add_solid("Lines", "box", (*middle, -0.001), (LENGTH, WIDTH, 0.002), _WHITE)
    for side in (-1, 1):
        half = WIDTH / 2 - _LINE - 0.004
        add_solid(
            "Half",
            "box",
            (middle[0], middle[1] + side * (half / 2 + 0.004), 0),
            (LENGTH - 2 * _LINE, half, 0.0004),
            _BLUE,
        )
        add_solid("Post", "rod", (middle[0], middle[1] + side * 0.83, 0.05), (0.025, 0.025, 0.22), _DARK)
        for end in (-1, 1):
            add_solid("Leg", "box", (middle[0] + end * 1.1, middle[1] + side * 0.6, -0.41), (0.06, 0.06, 0.7), _DARK)
    add_solid("Tape", "box", (*middle, 0.147), (0.006, 1.66, 0.014), _WHITE)
    for y in np.linspace(-0.8, 0.8, 65).tolist():
        add_solid("Cord", "box", (middle[0], middle[1] + y, 0.07), (0.002, 0.003, 0.14), _DARK)
    for z in np.linspace(0.005, 0.125, 6).tolist():
        add_solid("Cord", "box", (*middle, z), (0.002, 1.66, 0.003), _DARK)
    add_solid("Bat", "rod", (0.6, 0.12, 0.007), (0.16, 0.16, 0.012), (0.6, 0.02, 0.02))
    add_solid("Grip", "box", (0.6, -0.005, 0.011), (0.03, 0.11, 0.02), (0.55, 0.35, 0.16))
    add_solid("Parcel", "box", *PARCEL, (0.5, 0.33, 0.16))
    add_solid("Bench", "box", (3.2, 3.6, -0.54), (2, 0.45, 0.44), (0.1, 0.22, 0.16))
    add_solid("Bucket", "rod", (2.6, -0.5, -0.61), (0.3, 0.3, 0.3), (0.7, 0.5, 0.03))
    add_lights()
    scene: Any = current_scene()
    camera = scene.camera = add_object("True Camera", bpy.data.cameras.new("True Camera"))
    scene.camera.data.lens, camera.location = 33, (-1.35, -1.75, 1.55)
    camera.rotation_euler = (Vector((1.05, 0.62, -0.1)) - camera.location).to_track_quat("-Z", "Y").to_euler()
    scene.render.resolution_x, scene.render.resolution_y = 960, 540
    scene.view_settings.view_transform = "Standard"
    return camera


def render_to(path: Path) -> None:
    scene: Any = current_scene()
    if not hasattr(scene, "cycles"):
        raise SightlineError("The demo renders with Cycles: enable it under Preferences > Add-ons")
    scene.render.engine, scene.render.image_settings.color_mode = "CYCLES", "RGB"
    scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.use_denoising = 20, 2, False
    with replacing(path) as draft, hushed():
        bpy.ops.render.render()
        bpy.data.images["Render Result"].save_render(str(draft))
