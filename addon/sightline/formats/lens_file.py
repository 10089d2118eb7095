"""A lens from a calibration file: OpenCV's, ROS's, Kalibr's, a script's own, or a camera that Sightline exported."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..core.camera.lenses import Perspective
from ..core.camera.pinhole import camera_matrix
from ..core.jobs import inputs
from ..core.jobs.errors import SightlineError
from ..core.jobs.notices import Code, Notice
from ..core.numerics.arrays import Array, as_pixel
from .camera_json import FORMAT, HALF_PIXEL, NEWEST_VERSION
from .documents import read_document
from .entries import Entries, Entry, only_one
from .lens_distortion import is_fisheye, read_distortion

_UNNOTICED_PX = 0.05
_SAME_SHAPE_PX = 1.5  # resizing rounds each side
# A calibrated principal point lies within this share of each side from the picture's middle. More would take a
# calibration at 1280 pixels for one at 1920.
_NEAR_MIDDLE = 0.12

# Patterns for keys.
_ONE_OF_A_PAIR = "([012lr]|left|right)?"
_MATRIX = "(camera|cam|calib(ration)?|intrinsics?|k)+(matrix|mtx|mat)|mtx|(camera|cam)?(intrinsics?|k)"
_ANY_MATRIX = f"(left|right)?({_MATRIX}|m|matrix){_ONE_OF_A_PAIR}"
_PINHOLE_TERMS = ("f[xu]", "f[yv]", "c[xu]|ppx|u0", "c[yv]|ppy|v0")
_PICTURE = "(image|img|im|frame|camera|calib)"
_SIZE = f"{_PICTURE}?(size|shape|resolution|res|dim(ension)?s?)(wh|hw)?"


@dataclass(frozen=True)
class KnownLens:
    name: str  # of its file
    lens: Perspective
    size: tuple[float, float] | None  # of the pictures that it was calibrated on
    warnings: tuple[Notice, ...]

    def for_photo(self, size: tuple[int, int]) -> "KnownLens":
        """For a photo of the same shape, at any size."""
        if self.size is None:
            return self._assumed_for(size)
        scale = np.divide(size, self.size)
        if abs(self.size[1] * scale[0] - size[1]) > _SAME_SHAPE_PX:
            raise SightlineError(
                f"The lens is for photos of {self.size[0]:g} × {self.size[1]:g}, "
                f"and this one is {size[0]} × {size[1]}: "
                "use an uncropped photo, held the same way up"
            )
        lens = replace(self.lens, focal=as_pixel(scale * self.lens.focal), center=as_pixel(scale * self.lens.center))
        return replace(self, lens=lens, size=size)

    def _assumed_for(self, size: tuple[int, int]) -> "KnownLens":
        unsaid = f'"{self.name}" does not say what size of picture it is for'
        mend = "add image_width and image_height to it"
        if not _is_near_middle(self.lens.center, size):
            x, y = self.lens.center
            raise SightlineError(
                f"{unsaid}, and its principal point ({x:.0f}, {y:.0f}) is far from the middle of this "
                f"{size[0]} × {size[1]} photo: {mend}"
            )
        text = f"{unsaid}, so the photo's {size[0]} × {size[1]} was assumed: if it was another, {mend}"
        return replace(self, size=size, warnings=(*self.warnings, Notice(text, Code.LENS_ASSUMED)))


def _is_near_middle(center: tuple[float, float], size: tuple[float, float]) -> bool:
    return bool((np.abs(np.divide(center, size) - 0.5) < _NEAR_MIDDLE).all())


def read_lens(path: Path) -> KnownLens:
    document = read_document(path)
    try:
        return _known_lens(document, path.name)
    except SightlineError as error:
        raise SightlineError(f'Cannot use the lens in "{path.name}". {error}') from None


def _known_lens(document: dict[str, Any], name: str) -> KnownLens:
    is_ours = document.get("format") == FORMAT
    if is_ours:
        if inputs.number(document.get("version", 1), "The version") > NEWEST_VERSION:
            raise SightlineError("It comes from a newer Sightline: update the extension")
        lens_keys = ("image_size", "camera_matrix", "dist_coeffs", "distortion_model")
        document = {key: document[key] for key in lens_keys if key in document}
    entries = Entries(document)
    is_fisheye(entries)  # a model that we lack is the cause to name, though it also lacks a matrix of ours
    matrix, matrix_entries = _matrix(entries)
    focal = _positive_pair(matrix.diagonal(), "Its focal length")
    center = as_pixel(matrix[:2, 2] + HALF_PIXEL)
    size, size_entries = _size(entries, beside=matrix_entries[0])
    # Scripts often save numpy's shape, which has the height first.
    if size and not is_ours and not _is_near_middle(center, size) and _is_near_middle(center, size[::-1]):
        size = size[::-1]
    _refuse_crop(entries, size)

    distortion = read_distortion(entries, others=matrix_entries + size_entries)
    lens = Perspective.of_opencv(focal, center, distortion.coefficients, distortion.is_fisheye)
    warnings = [Notice(f'"{name}" {doubt}', Code.LENS_ASSUMED) for doubt in distortion.doubts]
    reach = center[1] if size is None else max(center[1], size[1] - center[1])
    skew_px = abs(matrix[0, 1]) * reach / focal[1]
    if skew_px > _UNNOTICED_PX:
        text = f'The skew in "{name}" was left out, which moves pixels by up to {skew_px:.2f}: calibrate with it fixed'
        warnings.append(Notice(text, Code.LENS_APPROXIMATED))
    return KnownLens(name, lens, size, tuple(warnings))


def _positive_pair(values: Array, label: str) -> tuple[float, float]:
    return inputs.positive(values[0], label), inputs.positive(values[1], label)


def _matrix(entries: Entries) -> tuple[Array, list[Entry]]:
    """Also gives the entries that hold it."""
    terms = [entries.named(pattern) for pattern in _PINHOLE_TERMS]
    skews = entries.named("skew")
    found = [entry for entry in entries.named(_ANY_MATRIX) if entry.count == 9]
    if not found and not all(terms):
        found = entries.named(_MATRIX)
    used = [*found, *(entry for term in terms for entry in term), *skews]
    if (entry := only_one(found)) is not None:
        return _as_matrix(entry), used
    if not all(terms):
        raise SightlineError("It has no camera_matrix, K or mtx, nor fx, fy, cx and cy: choose a calibration file")
    values = [entry.number() for entry in map(only_one, terms) if entry]
    matrix = camera_matrix(values[:2], values[2:])
    matrix[0, 1] = skews[0].number() if skews else 0
    return matrix, used


def _as_matrix(entry: Entry) -> Array:
    values = entry.numbers()
    if len(values) == len(_PINHOLE_TERMS):  # as Kalibr lists them
        return camera_matrix(values[:2], values[2:])
    if len(values) == 9:
        for matrix in (values.reshape(3, 3), values.reshape(3, 3).T):
            if np.allclose(matrix[[1, 2, 2, 2], [0, 0, 1, 2]], (0, 0, 0, 1)):
                return matrix
    raise SightlineError(f"{entry} must be 3 × 3 numbers, [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]: calibrate again")


def _size(entries: Entries, beside: Entry) -> tuple[tuple[float, float] | None, list[Entry]]:
    def of_picture(pattern: str) -> list[Entry]:
        """The plainest name last, since a file may also give the size of its board."""
        found = [entry for entry in entries.named(pattern) if entry.count and _is_about_picture(entry, beside)]
        return sorted(found, key=lambda entry: not re.search(_PICTURE, "".join(entry.names[-2:])))

    widths = of_picture(f"{_PICTURE}?(width|w|cols)")
    heights = of_picture(f"{_PICTURE}?(height|h|rows)")
    pairs = [entry for entry in of_picture(_SIZE) if entry.count in (2, 3)]  # a shape may count its channels too
    if widths and heights:
        sides = np.array([widths[0].number(), heights[0].number()])
    elif pairs:
        sides = pairs[0].numbers()
    else:
        return None, []
    return _positive_pair(sides, "Its image_size"), [*widths, *heights, *pairs]


def _is_about_picture(entry: Entry, matrix: Entry) -> bool:
    section = entry.names[:-1]
    return section == matrix.names[: len(section)] or bool(re.fullmatch(f"{_PICTURE}|{_SIZE}", section[-1]))


def _refuse_crop(entries: Entries, size: tuple[float, float] | None) -> None:
    """ROS's messages say which part of the calibrated picture the camera sends. All zeros mean the whole."""
    region = {entry.names[-1]: entry for entry in entries.all if entry.names[-2:-1] == ("roi",)}
    if {"xoffset", "width", "height"} <= region.keys():
        sides = (region["width"].number(), region["height"].number())
        if any(sides) and sides != size:
            raise SightlineError("Its roi crops the picture: use whole pictures, and take the roi out")
