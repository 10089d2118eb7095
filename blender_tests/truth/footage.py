"""Seeded hand-held shots of a board, drawn by OpenCV or rendered by Cycles."""

import math
from dataclasses import dataclass

import bpy
import cv2
import numpy as np
from mathutils import Matrix

from sightline import api

from .scenes import add_box, add_camera, add_mesh, blender_pixels
from .views import looking

BOARD = (0.6, 0.4)
BOX = np.array([(x, y, z) for x in (0.2, 0.4) for y in (0.1, 0.3) for z in (0, 0.2)])  # standing on it
_TEXELS = 1000  # to a meter
_FLOOR = 2.0  # how far it reaches from corner A


def hand_held(count, seed=0, size=(640, 360), lens_mm=32, sweep=1.0, stray=0.0, shake=0.004, **options):
    """Views that walk `sweep` radians around the board. Halfway through, they look `stray` meters to its side."""
    rng = np.random.default_rng(seed)
    times = np.linspace(0, 1, count)
    tremor = cv2.GaussianBlur(rng.normal(0, 2 * shake, (count, 7)), (1, 7), 1.2)
    headings = rng.uniform(-2.4, -1.8) + sweep * times
    middle = np.array([*BOARD, 0]) / 2
    views = []
    for time, heading, jitter in zip(times, headings, tremor):
        away = np.array([math.cos(heading), math.sin(heading), 0.85 + 0.2 * sweep * math.sin(5 * time)])
        aside = np.array([-math.sin(heading), math.cos(heading), 0]) * stray * math.sin(math.pi * time) ** 2
        eye = middle + away * lens_mm / 32 * (0.95 + 0.15 * sweep * time) + jitter[:3]
        views.append(looking(eye, middle + aside + jitter[3:6], lens_mm, 2 * jitter[6], size, board=BOARD, **options))
    return views


def pattern(kind, rng):
    """The board's face, with its row 0 along AB."""
    width, height = np.multiply(BOARD, _TEXELS).astype(int)
    face = np.full((height, width, 3), 215, dtype=np.uint8)
    if kind == "checker":
        face[(np.indices((height, width)) // 50).sum(axis=0) % 2 == 0] = 30
    for _ in range(90 if kind == "poster" else 0):
        box = (rng.uniform(0, (width, height)).tolist(), rng.uniform(8, 90, 2).tolist(), rng.uniform(0, 180))
        cv2.fillConvexPoly(face, cv2.boxPoints(box).astype(np.int32), rng.integers(10, 245, 3).tolist(), cv2.LINE_AA)
    return face


@dataclass
class Faults:
    """Each of the ranges is of frames, which count from 1."""

    passing: range = range(0)  # a striped bar crosses the picture
    covered: range = range(0)  # something else fills it
    blurred: range = range(0)
    flicker: float = 0.0
    noise: float = 2.0


def drawn_frames(views, kind="poster", faults=None, seed=0):
    """8-bit BGR of a board that lies on a mottled floor."""
    rng = np.random.default_rng(seed)
    cv2.setRNGSeed(seed)
    faults = faults or Faults()
    reach = int(_FLOOR * _TEXELS)
    mottle = cv2.resize(rng.normal(90, 18, (160, 160, 3)), (2 * reach, 2 * reach), interpolation=cv2.INTER_CUBIC)
    ground = mottle.clip(0, 255).astype(np.uint8)
    face = pattern(kind, rng)
    ground[reach : reach + len(face), reach : reach + face.shape[1]] = face
    width, height = views[0].size
    fine = 2 if width < 1500 else 1
    pixels = (np.indices((height * fine, width * fine))[::-1].reshape(2, -1).T + 0.5) / fine
    terms = np.array([*views[0].distortion, 0, 0], dtype=float)
    until = (cv2.TERM_CRITERIA_COUNT, 20 if terms.any() else 1, 0)
    rays = cv2.undistortPointsIter(pixels[:, None], views[0].matrix, terms, None, None, until)
    rays = rays.reshape(height * fine, width * fine, 2).astype(np.float32)
    to_texels = np.array([[_TEXELS, 0, reach - 0.5], [0, _TEXELS, reach - 0.5], [0, 0, 1]])
    for number, view in enumerate(views, start=1):
        to_ground = np.linalg.inv(np.column_stack([view.rotation[:, :2], -view.rotation @ view.eye]))
        sources = cv2.perspectiveTransform(rays, to_texels @ to_ground)
        picture = cv2.remap(ground, sources, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        picture = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
        yield _spoiled(picture.astype(np.float32), number, faults, rng)


def _spoiled(picture, number, faults, rng):
    height, width = picture.shape[:2]
    if number in faults.passing:
        left = int(width * (1.2 * faults.passing.index(number) / len(faults.passing) - 0.15))
        stripes = 60 + 120 * (np.arange(height) // 14 % 2)
        picture[:, max(left, 0) : max(left + width // 7, 0)] = stripes[:, None, None]
    if number in faults.covered:
        picture = cv2.resize(rng.uniform(0, 255, (18, 32, 3)), (width, height), interpolation=cv2.INTER_NEAREST)
    if number in faults.blurred:
        picture = cv2.blur(picture, (width // 64 | 1, 3))
    picture = cv2.GaussianBlur(picture, (0, 0), 0.6) * (1 - faults.flicker * math.sin(number / 4) ** 2)
    grain = cv2.randn(np.empty((height, width), np.float32), 0, faults.noise)[..., None]
    return cv2.convertScaleAbs(picture + grain)


def save_movie(path, frames, fps=25):
    writer = None
    for frame in frames:
        writer = writer or cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"mp4v"), fps, frame.shape[1::-1])
        writer.write(frame)
    writer.release()
    return path


def save_sequence(folder, frames, first=1):
    paths = []
    for number, frame in enumerate(frames, start=first):
        paths.append(folder / f"shot_{number:04}.png")
        cv2.imwrite(str(paths[-1]), frame)
    return paths


def render_shot(folder, views, seed=0):
    """A poster on a low table, with a post passing in front and motion blur. It empties the open file."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    cv2.imwrite(str(folder / "poster.png"), pattern("poster", np.random.default_rng(seed))[::-1])
    poster = add_mesh("Poster", views[0].corners_3d, [(0, 1, 2, 3)])
    poster.data.uv_layers.new()
    poster.data.materials.append(_material("TexImage", bpy.data.images.load(str(folder / "poster.png"))))
    post = add_box("Post", (0, 0, 0), (0.06, 0.06, 2))
    for obj in (add_box("Floor", (0, 0, -0.8), (12, 12, 1)), post):
        obj.data.materials.append(_material("TexNoise"))
    camera = scene.camera = add_camera((0, 0, 1), (0, 1, 0), lens=views[0].focal * 36 / max(views[0].size))
    camera.rotation_mode = "QUATERNION"
    for frame, view in enumerate(views, start=1):
        turn = Matrix((view.rotation.T * (1, -1, -1)).tolist()).to_quaternion()
        turn.make_compatible(camera.rotation_quaternion)
        camera.location, camera.rotation_quaternion = view.eye, turn
        post.location = view.eye + view.rotation.T @ (1.6 * frame / len(views) - 0.55, 0, 0.7)
        for obj, path in ((camera, "location"), (camera, "rotation_quaternion"), (post, "location")):
            obj.keyframe_insert(path, frame=frame)
    scene.frame_end = len(views)
    scene.view_settings.view_transform = "Standard"
    scene.render.engine = "CYCLES"
    scene.render.use_motion_blur = scene.render.use_persistent_data = True
    scene.render.resolution_x, scene.render.resolution_y = views[0].size
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.max_bounces = 8, False, 0
    scene.render.filepath = str(folder / "render_")
    bpy.ops.render.render(animation=True)
    return folder / "render_0001.png"


def _material(texture, image=None):
    material = bpy.data.materials.new(texture)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    material.cycles.emission_sampling = "NONE"
    nodes = material.node_tree.nodes
    colors = nodes.new(f"ShaderNode{texture}")
    if image is None:
        colors.inputs["Scale"].default_value = 90
    else:
        colors.image = image
    material.node_tree.links.new(colors.outputs["Color"], nodes["Material Output"].inputs["Surface"])
    return material


def misses_px(camera, views, points, frames=None):
    """(frames, points): how far Blender's camera draws points from where the true views do."""
    misses = []
    for frame in frames or range(1, len(views) + 1):
        bpy.context.scene.frame_set(frame)
        misses.append(np.linalg.norm(blender_pixels(camera, points) - views[frame - 1].project(points), axis=-1))
    return np.array(misses)


def dot_misses_px(camera, dots):
    """(frames, dots): the dots are picked on frame 1, and then drawn by Blender's camera on every frame."""
    scene = bpy.context.scene
    scene.frame_set(1)
    points = [api.pick(camera, dot).location for dot in dots[0]]
    misses = []
    for frame, true in enumerate(dots, start=1):
        scene.frame_set(frame)
        misses.append(np.linalg.norm(blender_pixels(camera, points) - true, axis=-1))
    return np.array(misses)
