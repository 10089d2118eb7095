"""Seeded rooms, rendered by Cycles: a table, a rug or a door fills much of the picture, among clutter."""

import math
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from .views import View, looking

SUBJECTS = ("table", "rug", "door")
HALF_WIDTH, HEIGHT = 4.0, 2.8


class Room(NamedTuple):
    view: View
    corners: np.ndarray  # of the subject, in the world
    subject: str

    def misses(self, pixels):
        """How far the worst of four pixels lies from the subject's corners, in any order."""
        return np.linalg.norm(self.view.project(self.corners)[:, None] - np.array(pixels), axis=-1).min(axis=1).max()

    def tilt_error(self, camera):
        """Of a Blender camera's up direction, in degrees."""
        up_in_view = np.array(camera.matrix_world)[2, :3] * (1, -1, -1)
        return math.degrees(math.acos(min(up_in_view @ self.view.rotation[:, 2], 1)))


def _material(rng, color, pattern=None, scale=1.0):
    material = bpy.data.materials.new("Paint")
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    nodes, links = material.node_tree.nodes, material.node_tree.links
    shader = nodes["Principled BSDF"]
    shader.inputs["Roughness"].default_value = rng.uniform(0.5, 1)
    shader.inputs["Base Color"].default_value = (*color, 1)
    if pattern is None:
        return material
    texture, ramp = nodes.new(f"ShaderNodeTex{pattern}"), nodes.new("ShaderNodeValToRGB")
    texture.inputs["Scale"].default_value = scale
    links.new(nodes.new("ShaderNodeNewGeometry").outputs["Position"], texture.inputs["Vector"])
    links.new(texture.outputs[1 if pattern in ("Brick", "Checker") else 0], ramp.inputs[0])
    for stop, shade in zip(ramp.color_ramp.elements, (1, rng.uniform(0.4, 0.8))):
        stop.color = (*np.multiply(color, shade), 1)
    links.new(ramp.outputs[0], shader.inputs["Base Color"])
    return material


def _color(rng, low=0.04, high=0.7):
    return np.clip(rng.uniform(low, high) * np.exp(rng.normal(0, 0.4, 3)), 0.01, 0.9)


def _solid(at, size, material, turn=0.0, kind="cube"):
    add = bpy.ops.mesh
    {"cube": add.primitive_cube_add, "ball": add.primitive_uv_sphere_add, "can": add.primitive_cylinder_add}[kind]()
    obj = bpy.context.object
    obj.location, obj.scale, obj.rotation_euler.z = at, np.divide(size, 2), turn
    obj.data.materials.append(material)


def _shell(rng):
    floor = _material(rng, _color(rng), (None, "Noise", "Brick", "Checker")[rng.integers(4)], rng.uniform(0.7, 2.5))
    _solid((0, 0, -0.05), (2 * HALF_WIDTH, 2 * HALF_WIDTH, 0.1), floor)
    paint, skirting = _material(rng, _color(rng, 0.35, 0.8), "Noise", 0.5), _material(rng, _color(rng))
    for quarter in range(4):
        turn = quarter * math.pi / 2
        along, out = np.array([math.cos(turn), math.sin(turn), 0]), np.array([-math.sin(turn), math.cos(turn), 0])
        _solid(out * (HALF_WIDTH + 0.05) + (0, 0, HEIGHT / 2), (2 * HALF_WIDTH, 0.1, HEIGHT), paint, turn)
        _solid(out * HALF_WIDTH + (0, 0, 0.05), (2 * HALF_WIDTH, 0.02, 0.1), skirting, turn)
        for side in (-1, 1):
            at = out * HALF_WIDTH + along * side * rng.uniform(1.3, 3)
            size = rng.uniform((0.3, 0.04, 0.3), (0.8, 0.06, 0.7))
            _solid(np.add(at, (0, 0, rng.uniform(1.2, 1.8))), size, _material(rng, _color(rng), "Noise", 6), turn)
            size = rng.uniform((0.4, 0.6, 0.4), (1, 1, 1.1))
            _solid(np.add(at, (0, 0, size[2] / 2)), size, _material(rng, _color(rng)), turn)


def _level_subject(rng, subject):
    width, depth = rng.uniform((1.2, 0.8), (2.4, 1.5))
    turn = rng.uniform(0, math.pi) * rng.integers(2)
    spin = np.array(Matrix.Rotation(turn, 3, "Z"))
    outline = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * (width / 2, depth / 2, 0)
    material = _material(rng, _color(rng), (None, "Noise", "Wave", "Voronoi")[rng.integers(4)], rng.uniform(1, 6))
    top, thickness = (0.75, rng.uniform(0.02, 0.06)) if subject == "table" else (0.012, 0.012)
    _solid((0, 0, top - thickness / 2), (width, depth, thickness), material, turn)
    if subject == "table":
        for corner in outline:
            _solid(spin @ (corner - np.sign(corner) * 0.08) + (0, 0, 0.35), (0.06, 0.06, 0.7), material, turn)
    elif rng.random() < 0.4:  # which leaves a border
        _solid((0, 0, top), (width - 0.3, depth - 0.3, 0.001), _material(rng, _color(rng), "Noise", 9), turn)
    for _ in range(rng.integers(2, 6)):
        _add_thing(rng, spin @ (rng.uniform(-0.5, 0.5, 3) * (width, depth, 0)) + (0, 0, top), 0.3)
    return outline @ spin.T + (0, 0, top)


def _door(rng):
    width, height, y = rng.uniform(0.8, 1.0), 2.05, HALF_WIDTH - 0.03
    material = _material(rng, _color(rng), (None, "Noise")[rng.integers(2)], 3)
    _solid((0, y + 0.02, height / 2), (width, 0.04, height), material)
    if rng.random() < 0.5:
        _solid((0, y + 0.025, height / 2), (width + 0.16, 0.04, height + 0.16), _material(rng, _color(rng, 0.4, 0.9)))
    if rng.random() < 0.5:
        for z in (0.55, 1.5):
            _solid((0, y, z), (width - 0.3, 0.02, 0.7), material)
    _solid((width / 2 - 0.1, y - 0.04, 1), (0.12, 0.03, 0.03), _material(rng, (0.5, 0.5, 0.5)))
    for _ in range(3):
        _add_thing(rng, (rng.uniform(-1.5, 1.5), y - rng.uniform(0.3, 1), 0), 0.4)
    return np.array([(-width / 2, y, 0), (width / 2, y, 0), (width / 2, y, height), (-width / 2, y, height)])


def _add_thing(rng, foot, largest):
    size = rng.uniform(0.25, 1, 3) * largest
    kind = ("cube", "cube", "ball", "can")[rng.integers(4)]
    _solid(np.add(foot, (0, 0, size[2] / 2)), size, _material(rng, _color(rng)), rng.uniform(0, math.pi), kind)


def _view_of(rng, corners, subject, size):
    while True:
        heading = rng.normal(-math.pi / 2, 0.5) if subject == "door" else rng.uniform(0, math.tau)
        eye = corners.mean(axis=0) + rng.uniform(1.3, 3.8) * np.array([math.cos(heading), math.sin(heading), 0])
        eye[2] = rng.uniform(1.3, 1.9)
        view = looking(
            eye, corners.mean(axis=0) + rng.normal(0, 0.15, 3), rng.uniform(22, 42), rng.normal(0, 0.02), size
        )
        shares = view.project(corners) / size
        is_whole = ((shares > 0.02) & (shares < 0.98)).all() and np.abs(eye[:2]).max() < HALF_WIDTH - 0.6
        if is_whole and np.ptp(shares, axis=0).max() > 0.6:
            return view


def look_from(view):
    scene = bpy.context.scene
    scene.camera = bpy.data.objects.new("True Camera", bpy.data.cameras.new("True Camera"))
    scene.collection.objects.link(scene.camera)
    scene.camera.data.lens = view.focal * 36 / max(view.size)
    scene.camera.location = view.eye
    scene.camera.rotation_euler = Matrix((view.rotation.T * (1, -1, -1)).tolist()).to_euler()
    scene.render.resolution_x, scene.render.resolution_y = view.size


def render_room(seed, path, size=(640, 480)):
    """It leaves an empty file."""
    rng = np.random.default_rng(seed)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    subject = SUBJECTS[seed % len(SUBJECTS)]
    _shell(rng)
    corners = _door(rng) if subject == "door" else _level_subject(rng, subject)
    view = _view_of(rng, corners, subject, size)
    for _ in range(6):
        foot = np.append(rng.uniform(-3, 3, 2), 0)
        if np.linalg.norm(foot[:2] - view.eye[:2]) > 1.2 and np.linalg.norm(foot) > 1.2:
            _add_thing(rng, foot, 0.7)
    look_from(view)

    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("Sky")
    if bpy.app.version < (5, 0):
        scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.7, 0.7, 0.7, 1)
    bpy.ops.object.light_add(type="POINT", location=(*rng.uniform(-2, 2, 2), 2.7), radius=rng.uniform(0.05, 0.5))
    bpy.context.object.data.energy = rng.uniform(50, 250)
    scene.render.engine, scene.render.filepath = "CYCLES", str(path)
    scene.view_settings.view_transform = "Standard"
    scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.use_denoising = 12, 1, False
    bpy.ops.render.render(write_still=True)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    return Room(view, corners, subject)
