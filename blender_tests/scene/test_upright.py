"""Turned photos in formats whose readers disagree on who turns them."""

import bpy
import numpy as np
import pytest
from PIL import Image

from blender_tests.truth.views import table_view
from sightline import api

ORIENTATION = 0x0112
QUARTERS = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (0, 0, 0)]], np.uint8)
# For each orientation, how a camera stores a picture that is to be shown upright.
STORED = {2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 5: "TRANSPOSE", 6: "ROTATE_90", 8: "ROTATE_270"}


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("suffix", [".webp", ".avif"])
def test_a_turned_photo_is_shown_upright(scene, tmp_path, suffix, orientation):
    if suffix not in bpy.path.extensions_image:
        pytest.skip(f"this Blender does not read {suffix}")
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    picture = Image.fromarray(QUARTERS.repeat(48, 0).repeat(80, 1)).transpose(Image.Transpose[STORED[orientation]])
    picture.save(tmp_path / f"photo{suffix}", exif=exif.tobytes(), icc_profile=b"odd" if suffix == ".webp" else None)
    view = table_view(size=(160, 96))
    camera = api.solve_camera(tmp_path / f"photo{suffix}", view.corners, view.board, focal_px=view.focal).camera
    shown = camera.data.background_images[0].image
    assert shown.size[:] == (160, 96)
    middles = np.reshape(shown.pixels[:], (96, 160, 4))[::-1][24::48, 40::80, :3]
    assert middles == pytest.approx(QUARTERS / 255, abs=0.05)
