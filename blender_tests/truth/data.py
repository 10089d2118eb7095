"""Real photos, projects and scenes, which are kept beside the checkout and not in it."""

import json
import os
from pathlib import Path

import bpy
import numpy as np

from .scenes import add_camera, add_mesh

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("SIGHTLINE_DATA", ROOT.parent / "shared" / "data"))
MISSING = f"the sample data is not in {DATA}; set SIGHTLINE_DATA"
CHESS_GRID = np.array([(index % 9 * 0.025, index // 9 * 0.025, 0) for index in range(54)])
CHESS_CORNERS, CHESS_SIZE = [0, 8, 53, 45], (0.2, 0.125)


def chessboards():
    """The true focal length, and each photo's path with its 54 inner corners."""
    truth = json.loads((DATA / "chessboard" / "truth.json").read_text())
    return truth["focal_px"], {
        DATA / "chessboard" / name: np.array(pixels) for name, pixels in truth["corners"].items()
    }


def mire():
    """The movie, its board's corners on frame 1, and its four dots on every frame."""
    truth = json.loads((DATA / "footage" / "mire.json").read_text())
    return DATA / "footage" / "mire.mp4", np.array(truth["board_on_frame_1"], dtype=float), np.array(truth["dots"])


def york_photos():
    """The true focal length, and each photo's path with its scene's three axes in view space, as rows."""
    truth = json.loads((DATA / "york" / "truth.json").read_text())
    return truth["focal_px"], {DATA / "york" / f"{name}.jpg": np.array(axes) for name, axes in truth["axes"].items()}


def york_errors(camera, axes):
    """Of a Blender camera's rotation and of its up direction, in degrees. The axes have no fixed order or sign."""
    rotation = (np.array(camera.matrix_world.to_3x3()) * (1, -1, -1)).T
    cosines = axes @ rotation
    left, _, right = np.linalg.svd(np.rint(cosines).T @ cosines)
    turn = (np.trace(left @ right) - 1) / 2
    up = abs(cosines[np.abs(axes[:, 1]).argmax(), 2])
    return np.degrees(np.arccos(np.clip([turn, up], -1, 1)))


def load_truck_town():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(DATA / "scenes" / "truck_town" / "town_model.gltf"), loglevel=40)
    return _looked_at((110, 120, 60), (0, 0, 0))


def load_delft(on_the_map=False):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    middle = add_delft(on_the_map)
    return _looked_at(middle + np.array([-110, -90, 45]), middle)


def add_delft(on_the_map=False):
    """Returns its middle. Each object's origin is its first vertex. On the map, it is 450 km from the origin."""
    city = json.loads((DATA / "scenes" / "delft.city.json").read_text())
    vertices = np.array(city["vertices"]) * city["transform"]["scale"]
    shift = np.array(city["transform"]["translate"]) if on_the_map else np.zeros(3)
    for number, item in enumerate(city["CityObjects"].values()):
        used, triangles = np.unique(np.array(item["geometry"][0]["boundaries"]), return_inverse=True)
        origin = vertices[used[0]]
        add_mesh(f"{item['type']} {number}", vertices[used] - origin, triangles.reshape(-1, 3), origin + shift)
    return np.median(vertices, axis=0) + shift


def _looked_at(eye, target):
    add_camera(eye, target, lens=28, clip_end=3000)
    return bpy.context.scene
