"""Pictures as arrays of (rows, columns, channels), with the top row first."""

from collections.abc import Callable

import numpy as np

from ..jobs.work import Work
from ..numerics.arrays import Array, pixel_centers

_BAND_PIXELS = 100_000


def upright(picture: Array, orientation: int) -> Array:
    """Apply an EXIF orientation, without copying."""
    if orientation >= 5:
        picture = picture.transpose(1, 0, 2)
    return picture[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]


def sample(picture: Array, pixels: Array) -> Array:
    """Bilinear colors; the border repeats outward."""
    height, width = picture.shape[:2]
    x, y = np.clip(pixels[..., 0] - 0.5, 0, width - 1), np.clip(pixels[..., 1] - 0.5, 0, height - 1)
    left, top = x.astype(int), y.astype(int)
    right, bottom = np.minimum(left + 1, width - 1), np.minimum(top + 1, height - 1)
    across, down = (x - left).astype(np.float32)[..., None], (y - top).astype(np.float32)[..., None]
    upper, lower = picture[top, left], picture[bottom, left]
    upper += (picture[top, right] - upper) * across
    lower += (picture[bottom, right] - lower) * across
    return np.asarray(upper + (lower - upper) * down)


def warp(picture: Array, size: tuple[int, int], source_of: Callable[[Array], Array]) -> Work[Array]:
    """A new picture, each of whose pixels shows the old one at `source_of(pixel)`; transparent off its edge."""
    width, height = size
    result = np.empty((height, width, picture.shape[2]), dtype=np.float32)
    stride = max(_BAND_PIXELS // width, 1)
    for top in range(0, height, stride):
        sources = source_of(pixel_centers(width, range(top, min(top + stride, height))))
        x, y = sources[..., 0], sources[..., 1]
        inside = (x >= 0) & (y >= 0) & (x <= picture.shape[1]) & (y <= picture.shape[0])
        result[top : top + stride] = sample(picture, np.nan_to_num(sources)) * inside[..., None]
        yield top / height
    return result
