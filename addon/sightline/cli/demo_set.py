"""The room that the demo photographs: a table-tennis table, with a few things on and around it."""

import math
from collections.abc import Sequence
from enum import StrEnum, auto
from pathlib import Path
from typing import Any

import bmesh
import bpy
import numpy as np
from bpy.types import Object, SunLight
from mathutils import Matrix, Vector

from ..core.jobs.errors import SightlineError
from ..formats.files import replacing
from ..scene.meshes import color_material
from ..scene.objects import add_object, current_scene
from .console import hushed

# The table's top is z = 0, with one corner at the origin.
LENGTH = 2.74
WIDTH = 1.525
PARCEL_HEIGHT = 0.22
_HEIGHT = 0.76
_X = LENGTH / 2  # of the table's middle
_Y = WIDTH / 2
_SIDE_LINE = 0.02
_CENTER_LINE = 0.008
_WHITE = (0.8, 0.8, 0.8)
_BLUE = (0.015, 0.09, 0.32)
_DARK = (0.02, 0.02, 0.025)


class Solid(StrEnum):
    BOX = auto()
    BALL = auto()
    CYLINDER = auto()  # upright


def add_solid(name: str, solid: Solid, *, at: Sequence[float], size: Sequence[float], color: Sequence[float]) -> Object:
    built = bmesh.new()
    stretch = Matrix.Diagonal((*size, 1))
    if solid is Solid.BOX:
        bmesh.ops.create_cube(built, size=1, matrix=stretch)
    elif solid is Solid.BALL:
        bmesh.ops.create_icosphere(built, subdivisions=3, radius=0.5, matrix=stretch)
    else:
        bmesh.ops.create_cone(built, segments=32, radius1=0.5, radius2=0.5, depth=1, cap_ends=True, matrix=stretch)
    for face in built.faces:
        is_cap = len(face.verts) > 4
        face.smooth = solid is not Solid.BOX and not is_cap
    mesh = bpy.data.meshes.new(name)
    built.to_mesh(mesh)
    built.free()
    mesh.materials.append(color_material(color, glow=0))
    obj = add_object(name, mesh)
    obj.location = at
    return obj


def add_parcel() -> Object:
    at = (2.3, 0.45, PARCEL_HEIGHT / 2)
    return add_solid("Parcel", Solid.BOX, at=at, size=(0.3, 0.4, PARCEL_HEIGHT), color=(0.5, 0.33, 0.16))


def add_lights() -> None:
    world = bpy.data.worlds.new("Daylight")
    world.color = (0.45, 0.47, 0.5)
    if world.node_tree is not None:  # from Blender 5 on, a new world has nodes
        sky: Any = world.node_tree.nodes["Background"].inputs["Color"]
        sky.default_value = (*world.color[:], 1)
    current_scene().world = world
    light = bpy.data.lights.new("Sun", "SUN")
    assert isinstance(light, SunLight)
    light.energy = 2.6
    light.angle = math.radians(5)
    sun = add_object("Sun", light)
    sun.location = (0, 0, 3)
    sun.rotation_euler = (math.radians(14), math.radians(-24), 0)


def build_room() -> Object:
    """Returns the camera."""
    add_solid("Floor", Solid.BOX, at=(_X, _Y, -_HEIGHT - 0.05), size=(30, 30, 0.1), color=(0.33, 0.2, 0.11))
    add_solid("Wall", Solid.BOX, at=(0, 4.2, 1), size=(30, 0.1, 4), color=(0.55, 0.55, 0.5))
    _add_table()
    _add_net()
    add_solid("Bat", Solid.CYLINDER, at=(0.6, 0.12, 0.007), size=(0.16, 0.16, 0.012), color=(0.6, 0.02, 0.02))
    add_solid("Grip", Solid.BOX, at=(0.6, -0.005, 0.011), size=(0.03, 0.11, 0.02), color=(0.55, 0.35, 0.16))
    add_parcel()
    add_solid("Bench", Solid.BOX, at=(3.2, 3.6, -0.54), size=(2, 0.45, 0.44), color=(0.1, 0.22, 0.16))
    add_solid("Bucket", Solid.CYLINDER, at=(2.6, -0.5, -0.61), size=(0.3, 0.3, 0.3), color=(0.7, 0.5, 0.03))
    add_lights()
    return _add_camera()


def _add_table() -> None:
    """Its lines are what two blue halves leave uncovered of a white top."""
    add_solid("Frame", Solid.BOX, at=(_X, _Y, -0.032), size=(LENGTH, WIDTH, 0.06), color=_DARK)
    add_solid("Lines", Solid.BOX, at=(_X, _Y, -0.001), size=(LENGTH, WIDTH, 0.002), color=_WHITE)
    half_width = (WIDTH - _CENTER_LINE) / 2 - _SIDE_LINE
    for side in (-1, 1):
        y = _Y + side * (half_width + _CENTER_LINE) / 2
        add_solid("Half", Solid.BOX, at=(_X, y, 0), size=(LENGTH - 2 * _SIDE_LINE, half_width, 0.0004), color=_BLUE)
        for x in (_X - 1.1, _X + 1.1):
            add_solid("Leg", Solid.BOX, at=(x, _Y + side * 0.6, -0.41), size=(0.06, 0.06, 0.7), color=_DARK)


def _add_net() -> None:
    for y in (_Y - 0.83, _Y + 0.83):
        add_solid("Post", Solid.CYLINDER, at=(_X, y, 0.05), size=(0.025, 0.025, 0.22), color=_DARK)
    add_solid("Tape", Solid.BOX, at=(_X, _Y, 0.147), size=(0.006, 1.66, 0.014), color=_WHITE)
    for y in np.linspace(_Y - 0.8, _Y + 0.8, 65).tolist():
        add_solid("Cord", Solid.BOX, at=(_X, y, 0.07), size=(0.002, 0.003, 0.14), color=_DARK)
    for z in np.linspace(0.005, 0.125, 6).tolist():
        add_solid("Cord", Solid.BOX, at=(_X, _Y, z), size=(0.002, 1.66, 0.003), color=_DARK)


def _add_camera() -> Object:
    data = bpy.data.cameras.new("True Camera")
    data.lens = 33
    camera = add_object("True Camera", data)
    camera.location = (-1.35, -1.75, 1.55)
    target = Vector((1.05, 0.62, -0.1))
    camera.rotation_euler = (target - camera.location).to_track_quat("-Z", "Y").to_euler()
    scene = current_scene()
    scene.camera = camera
    scene.render.resolution_x, scene.render.resolution_y = 960, 540
    view_settings: Any = scene.view_settings  # the stubs do not know the transforms' names
    view_settings.view_transform = "Standard"
    return camera


def render_to(path: Path) -> None:
    scene: Any = current_scene()  # the stubs know nothing of Cycles, which is an add-on
    if not hasattr(scene, "cycles"):
        raise SightlineError("The demo renders with Cycles: enable it under Preferences > Add-ons")
    scene.render.engine = "CYCLES"
    scene.render.image_settings.color_mode = "RGB"
    scene.cycles.samples = 20  # more are smoother, and keep the user waiting
    scene.cycles.max_bounces = 2
    scene.cycles.use_denoising = False
    with replacing(path) as draft, hushed():
        bpy.ops.render.render()
        bpy.data.images["Render Result"].save_render(str(draft))
