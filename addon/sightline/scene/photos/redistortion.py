"""Lets a render be distorted as its photo's lens distorted the photo, so that it lies on the original.

A *lens map* holds, for each of the photo's pixels, where the render shows it (an ST map). A barrel lens sees more than
Blender's camera does at the same focal length, so that camera's sensor is widened by an *overscan*.
"""

import bpy
import numpy as np
from bpy.types import Image

from ...core.camera.lenses import Perspective
from ...core.jobs import limits
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array, pixel_centers
from ..cameras import camera_data
from . import backdrop
from .match import Match
from .source import stored_photo

_MARGIN_PX = 2  # so that the render's border is not sampled
_MOST_OVERSCAN = 2.0  # more would leave the render's middle plainly soft
# The map is worked out at about this many places along the photo's long side, and is linear between them.
_PLACES = 500


def check(lens: Perspective, size: tuple[int, int]) -> None:
    if lens.is_distorted:
        what = "pixels in a photo that the render is to be distorted for"
        limits.check(size[0] * size[1], limits.COPIED_FLOAT_PIXELS, what, "scale it down")
        _overscan(lens, size)


def set_redistortion(match: Match, is_wanted: bool) -> None:
    """A lens with no distortion needs none."""
    record = match.record
    lens = match.solved_lens
    overscan = 1.0
    if is_wanted and lens.is_distorted:
        overscan = _overscan(lens, match.size)
        record.plate = record.plate or backdrop.make_backdrop(stored_photo(match), backdrop.NO_DISTORTION)
        record.lens_map = _new_map(f"{match.object.name} Lens Map", _lens_map(lens, match.size, overscan))
    elif record.lens_map is not None or record.plate is not None:
        record.lens_map = record.plate = None
    _set_overscan(match, overscan)


def _overscan(lens: Perspective, size: tuple[int, int]) -> float:
    middle = np.divide(size, 2)
    undistorted = lens.undistort(np.mgrid[0:1:33j, 0:1:33j].T * size)
    overscan = float(((np.abs(undistorted - middle) + _MARGIN_PX) / middle).max())
    if not overscan <= _MOST_OVERSCAN:
        raise SightlineError(
            "The lens sees too far beyond Blender's camera for a render to be distorted to it: "
            "use Set Up Composite without Distort Render"
        )
    return max(overscan, 1.0)


def _set_overscan(match: Match, overscan: float) -> None:
    """The camera keeps its focal length in millimeters, and the backdrop its place."""
    growth = overscan / match.record.overscan
    if growth == 1:
        return
    data = camera_data(match.object)
    data.sensor_width *= growth
    data.sensor_height *= growth
    data.shift_x /= growth
    data.shift_y /= growth
    match.record.overscan = overscan
    if background := backdrop.background_of(match):
        background.scale = 1 / overscan


def _lens_map(lens: Perspective, size: tuple[int, int], overscan: float) -> Array:
    """RGBA with its bottom row first, as the Map UV node takes it."""
    width, height = size
    step = max(max(size) // _PLACES, 1)
    places = (pixel_centers(width // step + 2, range(height // step + 2)) - 0.5) * step + 0.5
    shares = (lens.undistort(places) / size - 0.5) / overscan * (1, -1) + 0.5
    shares = shares.astype(np.float32)
    for axis, count in ((1, width), (0, height)):
        before, rest = np.divmod(np.arange(count), step)
        weights = np.expand_dims(rest / step, (1 - axis, 2)).astype(np.float32)
        shares = shares.take(before, axis) * (1 - weights) + shares.take(before + 1, axis) * weights
    pixels = np.ones((height, width, 4), dtype=np.float32)
    pixels[::-1, :, :2] = shares
    return pixels


def _new_map(name: str, pixels: Array) -> Image:
    height, width = pixels.shape[:2]
    image = bpy.data.images.new(name, width, height, float_buffer=True, is_data=True)
    image.pixels.foreach_set(pixels.ravel())  # type: ignore[attr-defined]
    image.use_half_precision = False
    image.pack()
    return image
