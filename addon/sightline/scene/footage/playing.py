"""Shows footage behind its camera, and in image nodes."""

from typing import Any

import numpy as np
from bpy.types import Object

from ...core.camera.lenses import Perspective
from .. import settings
from ..cameras import camera_data


def play(user: Any, camera: Object) -> None:
    """Makes an image node, or an image user, follow a camera's footage. A photo's is left as it is."""
    footage = settings.photo(camera).footage
    if footage.count:
        user.frame_start = 1
        user.frame_duration = footage.count
        user.frame_offset = footage.offset
        user.use_auto_refresh = True


def show_undistorted(camera: Object, lens: Perspective) -> None:
    """Blender undistorts a clip as it plays, by k1 and k2. The record notes that much of the lens."""
    record = settings.photo(camera)
    shown = record.whole_backdrop_lens = Perspective.of_terms(lens.terms)
    clip: Any = record.footage.clip
    if clip is None or clip.library is not None:
        return
    model = clip.tracking.camera
    model.distortion_model = "POLYNOMIAL"
    model.focal_length_pixels = shown.focal[0]
    model.principal_point = (2 * np.divide(shown.center, record.size) - 1) * (1, -1)
    model.k1, model.k2 = shown.distortion
    for background in camera_data(camera).background_images:
        if background.clip == clip:
            background.clip_user.use_render_undistorted = shown.is_distorted
