"""The photo as a camera shows it: upright, and undistorted so that geometry lines up."""

import math

import bpy
import numpy as np
from bpy.types import CameraBackgroundImage, Image

from ...core.camera.lenses import Perspective
from ...core.images.sampling import warp
from ...core.jobs import limits
from ...core.jobs.work import finish
from ...core.numerics.arrays import Array, length
from ..cameras import camera_data
from ..images import new_image
from ..objects import current_scene
from ..settings.roles import SURFACE_TYPES
from .match import Match
from .source import Photo

# A new lens that moves no pixel farther than this keeps the old copy, which takes seconds to make.
_UNNOTICED_PX = 0.04
_FLOAT_PIXELS = "pixels in a photo of over 8 bits that must be turned or undistorted"
_BYTE_WHITE = 255
_IN_FRONT_OPACITY = 0.7
NO_DISTORTION = Perspective((1.0, 1.0), (0.0, 0.0))


def backdrop_lens(match: Match) -> Perspective:
    """The lens whose distortion was taken out of the backdrop."""
    return match.record.whole_backdrop_lens


def is_outdated(match: Match, lens: Perspective) -> bool:
    if match.record.image is None:
        return False
    probes = np.mgrid[0:1:17j, 0:1:17j].T * match.size
    moved = length(lens.distort(probes) - backdrop_lens(match).distort(probes)).max()
    return match.record.backdrop is None or bool(moved > _UNNOTICED_PX)


def make_backdrop(photo: Photo, lens: Perspective) -> Image | None:
    """The photo itself where that will do; otherwise a packed copy, so that the original is never touched."""
    if photo.image is None or (photo.orientation == 1 and not lens.is_distorted):
        return photo.image
    if photo.check().is_float:
        limits.check(math.prod(photo.size), limits.COPIED_FLOAT_PIXELS, _FLOAT_PIXELS, "scale it down, or use 8 bits")
    if lens.is_distorted:
        image = new_image(f"{photo.image.name} Undistorted", _undistorted(photo, lens), like=photo.image)
    else:
        image = new_image(f"{photo.image.name} Upright", _upright(photo), like=photo.image)
    image.pack()
    return image


def _compact_pixels(photo: Photo) -> tuple[Array, int]:
    """Also gives their white. Blender hands out even 8 bits as floats, which take four times the memory."""
    pixels = photo.pixels()
    if photo.check().is_float:
        return pixels, 1
    pixels *= _BYTE_WHITE
    return np.rint(pixels, out=pixels).astype(np.uint8), _BYTE_WHITE


def _upright(photo: Photo) -> Array:
    """Like `_undistorted`, it lies in memory with its bottom row first, as Blender takes it, which spares a copy."""
    pixels, white = _compact_pixels(photo)
    return np.asarray(np.divide(pixels[::-1], white, dtype=np.float32, order="C"))[::-1]


def _undistorted(photo: Photo, lens: Perspective) -> Array:
    def source_of(pixels: Array) -> Array:
        return lens.distort(pixels * (1, -1) + (0, photo.size[1]))

    pixels, white = _compact_pixels(photo)
    warped = finish(warp(pixels, photo.size, source_of))
    warped /= white
    return warped[::-1]


def background_of(match: Match) -> CameraBackgroundImage | None:
    """The camera's background image that shows the backdrop, if there is one."""
    image = match.record.backdrop
    clip = match.record.footage.clip
    backgrounds = camera_data(match.object).background_images
    if clip is not None:
        return next((one for one in backgrounds if one.clip == clip), None)
    return None if image is None else next((one for one in backgrounds if one.image == image), None)


def show_backdrop(match: Match, image: Image | None, lens: Perspective) -> None:
    background = background_of(match)
    match.record.backdrop = image
    match.record.whole_backdrop_lens = lens
    if image is None:
        return
    if background is None:
        background = new_background(match)
    background.image = image


def new_background(match: Match) -> CameraBackgroundImage:
    data = camera_data(match.object)
    data.show_background_images = True
    background = data.background_images.new()
    background.alpha = 1
    background.frame_method = "FIT"
    # In front until it is solved, since what the scene holds could only hide it.
    background.display_depth = "FRONT"
    return background


def let_scene_show(match: Match) -> None:
    """The photo goes behind an empty scene. What a scene already holds would hide it, so there it stays in front."""
    background = background_of(match)
    if background is None:
        return
    if any(obj.type in SURFACE_TYPES and obj.visible_get() for obj in current_scene().objects):
        background.alpha = _IN_FRONT_OPACITY
    else:
        background.display_depth = "BACK"


def discard_if_unused(*images: Image | None) -> None:
    for image in set(images):
        if image is not None and not image.users:
            bpy.data.images.remove(image)
