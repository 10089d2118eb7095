"""The channels of images that shaders use, each read once for as long as it stays the same."""

from contextlib import suppress
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Image

from ...core.jobs import limits
from ...core.rays.opacity import Texture
from ..images import as_displayed, read_pixels
from ..objects import source_path
from .node_paths import UnreadableError

ALPHA = 3


class ImageChannel(NamedTuple):
    image: Image
    channel: int
    is_premultiplied: bool


class _Read(NamedTuple):
    stamp: object
    channels: dict[tuple[int, bool], Texture]


_read: dict[int, _Read] = {}  # by the images' session ids


def texture_of(source: ImageChannel) -> Texture:
    image = source.image
    stamp = _stamp(image)
    # Nothing tells of further changes to an image that has unsaved ones.
    if image.is_dirty or image.session_uid not in _read or _read[image.session_uid].stamp != stamp:
        for uid in _read.keys() - {each.session_uid for each in bpy.data.images}:
            del _read[uid]
        _read[image.session_uid] = _Read(stamp, {})
    channels = _read[image.session_uid].channels
    key = (source.channel, source.is_premultiplied)
    if key not in channels:
        channels[key] = _read_channel(source)
    return channels[key]


def multiplies_by_alpha(image: Image) -> bool:
    assert image.colorspace_settings is not None
    return image.alpha_mode in ("STRAIGHT", "PREMUL") and not image.colorspace_settings.is_data


def forget(image: Image | None = None) -> None:
    """All, by default."""
    if image is None:
        _read.clear()
    else:
        _read.pop(image.session_uid, None)


def _stamp(image: Image) -> object:
    assert image.colorspace_settings is not None
    content: object = None
    if image.packed_file is not None:
        content = (image.packed_file.as_pointer(), image.packed_file.size)
    elif image.source == "GENERATED":
        content = (image.generated_type, image.generated_color[:], image.generated_width, image.generated_height)
    else:
        with suppress(OSError):
            content = source_path(image).stat().st_mtime_ns
    return image.filepath, content, image.is_dirty, image.alpha_mode, image.colorspace_settings.name


def _read_channel(source: ImageChannel) -> Texture:
    """An sRGB image keeps its encoding, in which Cycles interpolates."""
    image = source.image
    width, height = image.size
    if not width:
        raise UnreadableError(f'its image "{image.name}", which is missing')
    if width * height > limits.TEXTURE_PIXELS:
        raise UnreadableError(f'its image "{image.name}", which has over {limits.TEXTURE_PIXELS:,} pixels')
    pixels = read_pixels(image)[::-1]
    assert image.colorspace_settings is not None
    is_color = source.channel != ALPHA
    if is_color and image.is_float and multiplies_by_alpha(image):
        # Blender has already multiplied these, in linear light.
        np.divide(pixels[..., :ALPHA], pixels[..., ALPHA:], out=pixels[..., :ALPHA], where=pixels[..., ALPHA:] > 0)
    if is_color and str(image.colorspace_settings.name) == "sRGB":
        pixels = as_displayed(pixels, image)
    texels = pixels[..., source.channel]
    if source.is_premultiplied:
        texels = texels * pixels[..., ALPHA]
    return Texture(np.nan_to_num(texels).clip(-6e4, 6e4).astype(np.float16, order="C"))
