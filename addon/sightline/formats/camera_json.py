"""A camera in OpenCV's terms. OpenCV puts the first pixel's center at (0, 0), half a pixel from ours."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from ..core.calibration.field import perspective_field
from ..core.camera.lenses import Perspective
from ..core.camera.model import Camera
from ..core.camera.pinhole import camera_matrix
from ..core.jobs import inputs
from ..core.jobs.errors import SightlineError
from ..core.jobs.notices import Code, Notice
from ..core.numerics.arrays import Array, as_pixel
from .files import parse_json, read_text, write_json

FORMAT_VERSION = 1
_HALF_PIXEL = 0.5
# A lens that Sightline's model matches more closely than this, in pixels, gets no warning.
_UNNOTICED_PX = 0.5
# Focal lengths that differ by more than this share mean pixels that are not square, and not a noisy calibration.
_SQUARE_PIXELS = 0.02
_SAME_SHAPE_PX = 1.5  # resizing rounds each side


def write_camera(
    path: Path, camera: Camera, rotation_vector: Array, *, board: Array, facts: Mapping[str, object]
) -> None:
    """`board` is the matrix from the board's coordinates to the world."""
    lens = camera.perspective
    matrix = camera_matrix(lens.focal, np.subtract(lens.center, _HALF_PIXEL))
    homography = matrix @ (camera.view @ board)[:3, (0, 1, 3)]
    field = perspective_field(Camera(np.linalg.inv(board) @ camera.pose, lens, camera.size))
    content = {
        "format": "sightline-camera",
        "version": FORMAT_VERSION,
        "image_size": list(camera.size),
        "camera_matrix": matrix.tolist(),
        "dist_coeffs": [*lens.distortion, 0.0, 0.0, 0.0],
        "rvec": rotation_vector.tolist(),
        "tvec": camera.view[:3, 3].tolist(),
        "homography": (homography / (abs(homography[2, 2]) or 1)).tolist(),
        **facts,
        "perspective_field": None if field is None else asdict(field),
    }
    write_json(path, content)


@dataclass(frozen=True)
class KnownLens:
    lens: Perspective
    size: tuple[float, float]
    warnings: tuple[Notice, ...] = ()

    def for_photo(self, size: tuple[int, int]) -> Perspective:
        """The lens for a photo of the same shape, at any size."""
        scale = size[0] / self.size[0]
        if abs(self.size[1] * scale - size[1]) > _SAME_SHAPE_PX:
            raise SightlineError(
                f"The lens is for photos of {self.size[0]:g} × {self.size[1]:g}, "
                f"and this one is {size[0]} × {size[1]}: "
                "use an uncropped photo, held the same way up"
            )
        focal, center = np.multiply((self.lens.focal, self.lens.center), scale)
        return Perspective(as_pixel(focal), as_pixel(center), self.lens.distortion)


def read_lens(path: Path) -> KnownLens:
    content = parse_json(read_text(path), path.name)
    for key in ("image_size", "camera_matrix"):
        if key not in content:
            raise SightlineError(f'"{path.name}" has no {key}: choose a file written by Export Camera')
    if inputs.number(content.get("version", FORMAT_VERSION), "The version") > FORMAT_VERSION:
        raise SightlineError(f'"{path.name}" comes from a newer Sightline: update the extension')
    width, height = (inputs.positive(side, "image_size") for side in inputs.pixel(content["image_size"], "image_size"))
    matrix = inputs.numbers(content["camera_matrix"], (3, 3), "camera_matrix", "3 × 3 numbers")
    focal_x, focal_y = (inputs.positive(focal, "The focal length in camera_matrix") for focal in matrix.diagonal()[:2])
    if abs(focal_x / focal_y - 1) > _SQUARE_PIXELS:
        raise SightlineError(f'The lens in "{path.name}" has pixels that are not square: resample the photo')

    focal = (focal_x + focal_y) / 2
    radial, distortion_error = _radial_terms(_coefficients(content), reach=math.hypot(width, height) / 2 / focal)
    lens = Perspective((focal, focal), as_pixel(matrix[:2, 2] + _HALF_PIXEL), radial)
    error_px = distortion_error * focal + abs(focal_x - focal) / focal * max(width, height) / 2
    if error_px <= _UNNOTICED_PX:
        return KnownLens(lens, (width, height))
    text = f"The lens has terms beyond one focal length, k1 and k2, which are matched only to about {error_px:.1f} px"
    return KnownLens(lens, (width, height), (Notice(text, Code.LENS_APPROXIMATED),))


def _coefficients(content: Mapping[str, object]) -> Array:
    """k1, k2, p1, p2, k3, k4, k5 and k6."""
    listed = inputs.items(content.get("dist_coeffs", []), "dist_coeffs")
    if len(listed) == 1 and isinstance(listed[0], list):  # as OpenCV returns them
        listed = listed[0]
    return np.pad(inputs.numbers(listed, (len(listed),), "dist_coeffs", "a list of numbers"), (0, 8))[:8]


def _radial_terms(coefficients: Array, reach: float) -> tuple[tuple[float, float], float]:
    """The k1 and k2 nearest to OpenCV's longer model out to radius `reach`, and the largest error that is left."""
    k1, k2, p1, p2, k3, k4, k5, k6 = coefficients.tolist()
    tangential = 3 * math.hypot(p1, p2) * reach**2
    if not any((k3, k4, k5, k6)):
        return (k1, k2), tangential
    radii = np.linspace(0, reach, 50)
    distorted = radii * np.polyval([k3, k2, k1, 1], radii**2) / np.polyval([k6, k5, k4, 1], radii**2)
    basis = np.column_stack([radii**3, radii**5])
    fitted = np.linalg.lstsq(basis, distorted - radii, rcond=None)[0]
    return as_pixel(fitted), tangential + float(np.abs(basis @ fitted + radii - distorted).max())
