"""clicks 3 px off on noisy synthetic photos, with cut corners and things across the edges"""

import tempfile
from pathlib import Path

import bpy
import cv2
import numpy as np

from blender_tests.truth.views import cluttered_photo, random_view, rough
from sightline import api

from .timing import compare, seconds, show


def read_pixels(path):
    image = bpy.data.images.load(str(path))
    image.pixels.foreach_get(np.empty(image.size[0] * image.size[1] * 4, np.float32))


def run():
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "photo.jpg"
        for size, photos in (((640, 480), 40), ((4000, 3000), 4)):
            errors = []
            for index in range(photos):
                bpy.ops.wm.read_factory_settings(use_empty=True)
                view = random_view(rng, index % 2, size)
                cv2.imwrite(str(path), cluttered_photo(view, rng))
                solution = api.solve_camera(path, rough(view.corners, 3, rng), view.board, snap=True)
                errors += list(np.linalg.norm(solution.corners - view.corners, axis=1))
            show(
                f"corner error, {photos} photos of {size[0]} × {size[1]}",
                f"median {np.median(errors):.3f} px, worst {max(errors):.3f} px",
            )
        ours = seconds(lambda: api.solve_camera(path, rough(view.corners, 3, rng), view.board, snap=True), 5)
        compare(
            "12 megapixels: load, snap and solve",
            ours,
            seconds(lambda: read_pixels(path), 5),
            "Blender reading the pixels",
        )
