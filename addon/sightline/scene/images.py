"""Blender's images to and from arrays whose top row comes first."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Image

from ..core.jobs.errors import SightlineError
from ..core.numerics.arrays import Array
from ..formats.files import check_writable, replacing

FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".tif": "TIFF", ".tiff": "TIFF"}


def read_pixels(image: Any) -> Array:
    """RGBA as stored: linear for a float image, and otherwise in the image's color space."""
    width, height = image.size
    pixels = np.empty((height, width, image.channels), dtype=np.float32)
    image.pixels.foreach_get(pixels.reshape(-1))
    if image.channels < 4:
        colors = np.broadcast_to(pixels[..., :3], (height, width, 3))
        pixels = np.concatenate([colors, np.ones_like(pixels[..., :1])], axis=-1)
    return pixels[::-1]


def as_displayed(pixels: Array, image: Image) -> Array:
    """Brightness on the scale that the eye and an 8-bit file use. May overwrite `pixels`."""
    if image.is_float:
        colors = np.clip(pixels[..., :3], 0, None)
        pixels[..., :3] = np.where(colors < 0.0031308, 12.92 * colors, 1.055 * colors ** (1 / 2.4) - 0.055)
    return pixels


def new_image(name: str, pixels: Array, like: Any = None) -> Image:
    is_float = like is not None and like.is_float
    image: Any = bpy.data.images.new(name, pixels.shape[1], len(pixels), alpha=True, float_buffer=is_float)
    if like is not None and not is_float:
        image.colorspace_settings.name = like.colorspace_settings.name
    image.pixels.foreach_set(np.ascontiguousarray(pixels[::-1], dtype=np.float32).reshape(-1))
    assert isinstance(image, Image)
    return image


def save_picture(path: Path, pixels: Array) -> None:
    check_writable(path, FORMATS)
    image: Any = new_image(path.name, pixels)
    try:
        image.file_format = FORMATS[path.suffix.lower()]
        with replacing(path) as draft:
            image.save(filepath=str(draft))
    except RuntimeError as error:
        raise SightlineError(f'Cannot write "{path}": {str(error).strip()}') from None
    finally:
        bpy.data.images.remove(image)
