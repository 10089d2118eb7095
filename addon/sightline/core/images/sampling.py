"""Turns, reduces, samples and warps pictures."""

from collections.abc import Callable

import numpy as np

from ..jobs.work import Work
from ..numerics.arrays import Array, pixel_centers

_BAND_PIXELS = 100_000  # warped in one step; more are a little quicker, and take more memory and longer to cancel
# The EXIF orientations that need each step, in the order of the steps.
_TRANSPOSED = (5, 6, 7, 8)
_UPSIDE_DOWN = (3, 4, 7, 8)
_MIRRORED = (2, 3, 6, 7)


def upright(picture: Array, orientation: int) -> Array:
    """Apply an EXIF orientation, without copying."""
    if orientation in _TRANSPOSED:
        picture = picture.transpose(1, 0, 2)
    if orientation in _UPSIDE_DOWN:
        picture = picture[::-1]
    if orientation in _MIRRORED:
        picture = picture[:, ::-1]
    return picture


def reduced(picture: Array, factor: int) -> Array:
    """The mean of each square of `factor` pixels. What is left over at the right and the bottom is dropped."""
    height, width = (side - side % factor for side in picture.shape[:2])
    for axis in range(2):
        whole = np.moveaxis(picture[:height, :width], axis, 0)
        total = whole[::factor].copy(order="K")
        for offset in range(1, factor):
            total += whole[offset::factor]
        picture = np.moveaxis(total, 0, axis)
    return np.ascontiguousarray(picture / factor**2)


def sample(picture: Array, pixels: Array) -> Array:
    """Bilinear colors; the border repeats outward."""
    height, width = picture.shape[:2]
    left, right, across = _neighbors(pixels[..., 0], width)
    top, bottom, down = _neighbors(pixels[..., 1], height)
    upper = _blend(picture[top, left], picture[top, right], across)
    lower = _blend(picture[bottom, left], picture[bottom, right], across)
    return _blend(upper, lower, down)


def _neighbors(coordinates: Array, count: int) -> tuple[Array, Array, Array]:
    """Along one axis: the two pixels whose centers lie around each coordinate, and the weight of the second."""
    position = np.clip(coordinates - 0.5, 0, count - 1)
    before = position.astype(int)
    after = np.minimum(before + 1, count - 1)
    return before, after, (position - before).astype(np.float32)[..., None]


def _blend(first: Array, second: Array, weight: Array) -> Array:
    return np.asarray(first * (1 - weight) + second * weight)


def warp(picture: Array, size: tuple[int, int], source_of: Callable[[Array], Array]) -> Work[Array]:
    """A new picture, each of whose pixels shows the old one at `source_of(pixel)`; transparent off its edge."""
    width, height = size
    result = np.empty((height, width, picture.shape[2]), dtype=np.float32)
    band_rows = max(_BAND_PIXELS // width, 1)
    for top in range(0, height, band_rows):
        sources = source_of(pixel_centers(width, range(top, min(top + band_rows, height))))
        x, y = sources[..., 0], sources[..., 1]
        inside = (x >= 0) & (y >= 0) & (x <= picture.shape[1]) & (y <= picture.shape[0])
        result[top : top + band_rows] = sample(picture, np.nan_to_num(sources)) * inside[..., None]
        yield top / height
    return result
