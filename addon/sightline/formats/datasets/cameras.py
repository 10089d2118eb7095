"""A frame's camera matrices, in OpenCV's terms."""

from pathlib import Path

import numpy as np

from ...core.camera.lenses import Orthographic, Perspective
from ...core.camera.model import Camera
from ...core.camera.pinhole import camera_matrix
from ..camera_json import HALF_PIXEL
from ..files import write_json


def write_matrices(path: Path, camera: Camera) -> None:
    """A panorama has a pose, and no matrix for its lens."""
    lens = camera.lens
    has_matrix = isinstance(lens, Perspective | Orthographic)
    content = {
        "image_size": list(camera.size),
        "projection": type(lens).__name__.lower(),
        "camera_matrix": camera_matrix(lens.focal, np.subtract(lens.center, HALF_PIXEL)).tolist()
        if has_matrix
        else None,
        "dist_coeffs": list(lens.coefficients) if isinstance(lens, Perspective) else None,
        "world_to_camera": camera.view.tolist(),
        "camera_to_world": camera.pose.tolist(),
    }
    write_json(path, content)
