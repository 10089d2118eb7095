"""The photo as a camera shows it: upright, and undistorted so that geometry lines up."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Image, Object

from ...core.camera.lenses import Perspective
from ...core.images.sampling import warp
from ...core.jobs.work import finish
from ...core.numerics.arrays import length
from .. import settings
from ..images import new_image
from .source import Photo

_UNNOTICED_PX = 0.2
STRAIGHT = Perspective((1.0, 1.0), (0.0, 0.0))


def backdrop_lens(obj: Object) -> Perspective:
    """The lens whose distortion was taken out of the backdrop."""
    return Perspective.of_terms(settings.photo(obj).backdrop_lens)


def is_outdated(obj: Object, lens: Perspective) -> bool:
    photo = settings.photo(obj)
    probes = np.mgrid[0:1:5j, 0:1:5j].T * photo.size[:]
    moved = length(lens.bent(probes) - backdrop_lens(obj).bent(probes)).max()
    return photo.image is not None and (photo.backdrop is None or bool(moved > _UNNOTICED_PX))


def make_backdrop(photo: Photo, lens: Perspective) -> Image | None:
    """The photo itself where that will do; otherwise a packed copy, so that the original is never touched."""
    if photo.image is None or (photo.orientation == 1 and not any(lens.distortion)):
        return photo.image
    pixels = photo.pixels()
    if any(lens.distortion):
        pixels = finish(warp(pixels, photo.size, lens.bent))
    image = new_image(f"{photo.image.name} {'Undistorted' if any(lens.distortion) else 'Upright'}", pixels, photo.image)
    image.pack()
    return image


def background_of(obj: Any) -> Any:
    """The camera's background image that shows the backdrop, if there is one."""
    image = settings.photo(obj).backdrop
    return next((one for one in obj.data.background_images if image is not None and one.image == image), None)


def show_backdrop(obj: Any, image: Image | None, lens: Perspective) -> None:
    photo = settings.photo(obj)
    background = background_of(obj)
    photo.backdrop, photo.backdrop_lens = image, lens.terms
    if image is None:
        return
    if background is None:
        background = obj.data.background_images.new()
        # In front until it is solved, since what the scene holds could only hide it.
        background.alpha, background.display_depth, background.frame_method = 1, "FRONT", "FIT"
        obj.data.show_background_images = True
    background.image = image


def discard_if_unused(image: Image | None) -> None:
    if image is not None and not image.users:
        bpy.data.images.remove(image)
