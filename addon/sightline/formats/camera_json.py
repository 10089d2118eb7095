"""A camera in OpenCV's terms. OpenCV puts the first pixel's center at (0, 0), half a pixel from ours."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..core.calibration.field import perspective_field
from ..core.camera.lenses import Perspective
from ..core.camera.model import Camera
from ..core.jobs import inputs
from ..core.jobs.errors import SightlineError
from ..core.numerics.arrays import Array, as_pixel, length
from .files import parse_json, read_text, write_json

FORMAT_VERSION = 1


def write_camera(path: Path, camera: Camera, rotation_vector: Array, board: Array, facts: dict[str, Any]) -> None:
    """`board` is the matrix from the board's coordinates to the world."""
    lens = camera.lens
    assert isinstance(lens, Perspective)
    matrix = np.array([[lens.focal[0], 0, lens.center[0] - 0.5], [0, lens.focal[1], lens.center[1] - 0.5], [0, 0, 1]])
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
        "perspective_field": field and asdict(field),
    }
    write_json(path, content)


@dataclass(frozen=True)
class KnownLens:
    lens: Perspective
    size: tuple[float, float]
    warnings: tuple[str, ...] = ()

    def for_photo(self, size: tuple[int, int]) -> Perspective:
        """The lens for a photo of the same shape, at any size."""
        scale = size[0] / self.size[0]
        if abs(self.size[1] * scale - size[1]) > 1.5:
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
    focals = np.array([inputs.positive(matrix[at, at], "The focal length in camera_matrix") for at in (0, 1)])
    if abs(focals[0] / focals[1] - 1) > 0.02:
        raise SightlineError(f'The lens in "{path.name}" has pixels that are not square: resample the photo')
    listed = inputs.items(content.get("dist_coeffs", []), "dist_coeffs")
    listed = listed[0] if len(listed) == 1 and isinstance(listed[0], list) else listed  # as OpenCV returns them
    terms = inputs.numbers(listed, (len(listed),), "dist_coeffs", "a list of numbers")
    focal, center = float(focals.mean()), matrix[:2, 2] + 0.5
    radial, miss = _radial_terms(np.pad(terms, (0, 8)), float(length(np.array([width, height]))) / 2 / focal)
    miss = miss * focal + abs(focals[0] - focal) / focal * max(width, height) / 2
    warning = f"The lens has terms beyond one focal length, k1 and k2, which are matched only to about {miss:.1f} px"
    lens = Perspective((focal, focal), as_pixel(center), radial)
    return KnownLens(lens, (width, height), (warning,) if miss > 0.5 else ())


def _radial_terms(terms: Array, reach: float) -> tuple[tuple[float, float], float]:
    """The k1 and k2 nearest to OpenCV's longer model out to radius `reach`, and the largest miss."""
    k1, k2, p1, p2, k3, k4, k5, k6 = terms[:8]
    tangential = 3 * float(np.hypot(p1, p2)) * reach**2
    if not terms[4:8].any():
        return (float(k1), float(k2)), tangential
    radii = np.linspace(0, reach, 50)
    bent = radii * np.polyval([k3, k2, k1, 1], radii**2) / np.polyval([k6, k5, k4, 1], radii**2)
    basis = np.column_stack([radii**3, radii**5])
    fitted = np.linalg.lstsq(basis, bent - radii, rcond=None)[0]
    return as_pixel(fitted), tangential + float(np.abs(basis @ fitted + radii - bent).max())
