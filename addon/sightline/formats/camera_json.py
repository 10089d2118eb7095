"""A camera in OpenCV's terms. OpenCV puts the first pixel's center at (0, 0), half a pixel from ours."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import numpy as np

from ..core.calibration.field import perspective_field
from ..core.camera.lenses import Perspective
from ..core.camera.model import Camera
from ..core.camera.pinhole import camera_matrix
from ..core.numerics import rotations
from ..core.numerics.arrays import Array
from .files import write_json

FORMAT = "sightline-camera"
HALF_PIXEL = 0.5
# Only a fisheye has this version, since a reader of the first would take its coefficients for k1, k2, p1 and p2.
NEWEST_VERSION = 2


def write_camera(
    path: Path, camera: Camera, rotation_vector: Array, *, board: Array, facts: Mapping[str, object]
) -> None:
    """`board` is the matrix from the board's coordinates to those that the camera stands in."""
    lens = camera.perspective
    matrix = camera_matrix(lens.focal, np.subtract(lens.center, HALF_PIXEL))
    # From the very rotation that a reader will get: at map coordinates, its seventh digit is worth a meter.
    rotation = rotations.from_vectors(rotation_vector)
    translation = -rotation @ camera.eye
    homography = matrix @ np.column_stack([rotation, translation]) @ board[:, (0, 1, 3)]
    field = perspective_field(camera.in_frame(board))
    content = {
        "format": FORMAT,
        "version": NEWEST_VERSION if lens.is_fisheye else 1,
        "image_size": list(camera.size),
        "camera_matrix": matrix.tolist(),
        "distortion_model": _model_name(lens),
        "dist_coeffs": list(lens.coefficients),
        "rvec": rotation_vector.tolist(),
        "tvec": translation.tolist(),
        "homography": (homography / (abs(homography[2, 2]) or 1)).tolist(),
        **facts,
        "perspective_field": None if field is None else asdict(field),
    }
    write_json(path, content)


def _model_name(lens: Perspective) -> str:
    """As ROS has it."""
    if lens.is_fisheye:
        return "equidistant"
    return "plumb_bob" if len(lens.coefficients) == 5 else "rational_polynomial"
