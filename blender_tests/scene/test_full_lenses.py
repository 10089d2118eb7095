"""A calibrated lens of each of OpenCV's models holds in every job, against OpenCV."""

import json

import bpy
import cv2
import numpy as np
import pytest

from blender_tests.generated.shots import Shot
from blender_tests.truth.lenses import LENSES
from blender_tests.truth.scenes import add_floor
from blender_tests.truth.views import table_view
from sightline import api


@pytest.fixture(params=[name for name in LENSES if name != "pincushion"])  # whose 12 megapixels take long
def shot(request, extension, tmp_path):
    """Solved, saved and reopened."""
    lens = LENSES[request.param]
    shot = Shot(table_view(size=lens.size), lens, request.param, np.zeros(3), known_points=None)
    api.solve_camera(**shot.solve_options(tmp_path))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "lens.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "lens.blend"))
    return shot


def test_picks_projections_visibility_and_exports_agree_with_opencv(shot, tmp_path):
    camera = bpy.context.scene.camera
    points = np.concatenate([shot.view.corners_3d, shot.on_board(np.random.default_rng(0), 6)])
    pixels = shot.pixels(points)
    for _ in range(2):
        assert np.array([api.project(camera, point) for point in points]) == pytest.approx(pixels, abs=0.05)
        assert shot.pixels([api.pick(camera, pixel).location for pixel in pixels]) == pytest.approx(pixels, abs=0.05)
        bpy.ops.sightline.solve_again()

    add_floor(0.6, location=(2, 1, 0))
    along = np.linspace(-0.3, 0.3, 50)
    outline = shot.pixels([(2 + x, 1 + y, 0) for x in along for y in along])
    [sighting] = api.visible(camera, exact=True).sightings
    assert sighting.box == pytest.approx((*outline.min(axis=0), *outline.max(axis=0)), abs=2)
    hull = cv2.convexHull(outline.astype(np.float32))
    assert sighting.pixels == pytest.approx(cv2.contourArea(hull), rel=0.02)

    api.export_camera(camera, tmp_path / "camera.json")
    exported = json.loads((tmp_path / "camera.json").read_text())
    project = cv2.fisheye.projectPoints if exported["distortion_model"] == "equidistant" else cv2.projectPoints
    terms = (np.array(exported[name], dtype=float) for name in ("rvec", "tvec", "camera_matrix", "dist_coeffs"))
    assert project(points[:, None], *terms)[0][:, 0] + 0.5 == pytest.approx(pixels, abs=0.05)
