"""Blender's images to and from arrays whose top row comes first."""

import tempfile
from pathlib import Path
from typing import Any, Literal

import bpy
import numpy as np
from bpy.types import Image

from ..core.jobs.errors import SightlineError
from ..core.numerics.arrays import Array
from ..core.numerics.srgb import to_displayed, to_linear
from ..formats.files import check_writable, replacing

FORMATS: dict[str, Literal["PNG", "JPEG", "TIFF"]] = {
    ".png": "PNG",
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".tif": "TIFF",
    ".tiff": "TIFF",
}


def _pixels_of(image: Image) -> Any:
    return image.pixels  # an array, which the stubs take for one float


def read_pixels(image: Image) -> Array:
    """RGBA as stored: linear for a float image, and otherwise in the image's color space."""
    width, height = image.size
    pixels = np.empty((height, width, image.channels), dtype=np.float32)
    _pixels_of(image).foreach_get(pixels.reshape(-1))
    if image.channels < 4:
        colors = np.broadcast_to(pixels[..., :3], (height, width, 3))
        pixels = np.concatenate([colors, np.ones_like(pixels[..., :1])], axis=-1)
    return pixels[::-1]


def as_displayed(pixels: Array, image: Image) -> Array:
    """Through the sRGB transfer function, as an 8-bit file is already. May overwrite `pixels`."""
    if image.is_float:
        pixels[..., :3] = to_displayed(pixels[..., :3])
    return pixels


def as_linear(pixels: Array, image: Image) -> Array:
    """Red, green and blue. An 8-bit file is taken to be sRGB."""
    colors = np.clip(np.nan_to_num(pixels[..., :3]), 0, None)
    return colors if image.is_float else to_linear(colors)


def new_image(name: str, pixels: Array, like: Image | None = None) -> Image:
    """With the bit depth and the color space of `like`, or else 8-bit sRGB."""
    height, width = pixels.shape[:2]
    is_float = like is not None and like.is_float
    image = bpy.data.images.new(name, width, height, alpha=True, float_buffer=is_float)
    if like is not None and not is_float:
        assert image.colorspace_settings is not None and like.colorspace_settings is not None
        image.colorspace_settings.name = like.colorspace_settings.name
    _pixels_of(image).foreach_set(np.ascontiguousarray(pixels[::-1], dtype=np.float32).reshape(-1))
    return image


def save_picture(path: Path, pixels: Array) -> None:
    check_writable(path, FORMATS)
    image = new_image(path.name, pixels)
    try:
        image.file_format = FORMATS[path.suffix.lower()]
        with replacing(path) as draft:
            image.save(filepath=str(draft))
    except RuntimeError as error:
        raise SightlineError(f'Cannot write "{path}": {str(error).strip()}') from None
    finally:
        bpy.data.images.remove(image)


def png_bytes(pixels: Array) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "picture.png"
        save_picture(path, pixels)
        return path.read_bytes()
