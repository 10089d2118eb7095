"""Colors as text: CSS names, hex codes and lists of channels. They are sRGB there, and linear in Blender."""

import colorsys
import contextlib
import re
from functools import lru_cache

import numpy as np
import webcolors
from numpy.typing import ArrayLike

from ..core.numerics.arrays import Point, as_point
from ..core.numerics.srgb import to_displayed, to_linear

# Three digits alone, such as 123, are more likely a number; and a spreadsheet drops the zeros that start a code.
_HEX = re.compile(r"(?:#|0x)?([\da-f]{6})(?:[\da-f]{2})?|#([\da-f]{3})[\da-f]?")
_CHANNELS = re.compile(r"(?:rgba?)?\(?(\d{1,3})[,; ]+(\d{1,3})[,; ]+(\d{1,3})(?:[,; /]+[\d.]+%?)?\)?")
# Okabe and Ito's, which most color-blind people can tell apart.
_CATEGORY_CODES = ("#d55e00", "#0072b2", "#f0e442", "#009e73", "#cc79a7", "#56b4e9", "#e69f00")
# Five stops of viridis, whose lightness rises evenly.
_RAMP = np.array([(68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37)])
_GOLDEN_TURN = (3 - 5**0.5) / 2  # each further hue falls into the widest gap


@lru_cache(maxsize=4096)
def read_color(cell: str) -> Point:
    """An alpha is dropped. Raises a ValueError for what is no color."""
    text = cell.strip().casefold()
    if code := _HEX.fullmatch(text):
        return _of_bytes(webcolors.hex_to_rgb(f"#{code[1] or code[2]}"))
    if listed := _CHANNELS.fullmatch(text):
        channels = tuple(map(int, listed.groups()))
        if max(channels) <= 255 and max(channels) != 1:  # 1, 0, 0 could be red or nearly black
            return _of_bytes(channels)
    with contextlib.suppress(ValueError):
        return _of_bytes(webcolors.name_to_rgb(re.sub(r"[\s_-]", "", text)))
    raise ValueError("is no color such as red or #ff8800")


def _of_bytes(channels: ArrayLike) -> Point:
    return as_point(to_linear(np.asarray(channels) / 255))


def hex_codes(linear: ArrayLike) -> list[str]:
    channels = np.rint(to_displayed(np.asarray(linear).clip(0, 1)) * 255).astype(int).reshape(-1, 3)
    return [f"#{red:02x}{green:02x}{blue:02x}" for red, green, blue in channels.tolist()]


def category_color(index: int) -> Point:
    if index < len(_CATEGORY_CODES):
        return read_color(_CATEGORY_CODES[index])
    brightness = (0.95, 0.6)[index % 2]
    return _of_bytes(np.rint(np.multiply(colorsys.hsv_to_rgb(index * _GOLDEN_TURN % 1, 0.7, brightness), 255)))


def ramp_colors(count: int) -> list[Point]:
    """In even steps from dark violet to yellow."""
    steps = np.linspace(0, len(_RAMP) - 1, count)
    channels = np.column_stack([np.interp(steps, np.arange(len(_RAMP)), channel) for channel in _RAMP.T])
    return list(map(as_point, to_linear(np.rint(channels) / 255)))
