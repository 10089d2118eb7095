"""Color management that leaves a photo's colors as they are.

Each color configuration names its views as it likes, and a name promises nothing. So Blender is asked: it saves a few
colors through each likely view, and the view is right if they come back.
"""

import itertools
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Image, Scene

from ...core.jobs.errors import SightlineError
from ..images import new_image, read_pixels

# As Blender's own configuration and those of ACES call them.
_PLAIN_VIEWS = ("Standard", "Un-tone-mapped", "Video (colorimetric)")
_SRGB_DISPLAYS = ("sRGB", "sRGB - Display")
_SWATCHES = np.array([[(*color, 255) for color in itertools.product((12, 90, 180, 250), repeat=3)]]) / 255
_ONE_LEVEL = 1.5 / 255


class Display(NamedTuple):
    device: str
    view: str


def plain_display(scene: Any, photo: Image) -> Display:
    """Changes nothing, and refuses if the color configuration has none."""
    devices = dict.fromkeys((scene.display_settings.display_device, *_SRGB_DISPLAYS))
    views = dict.fromkeys((*_PLAIN_VIEWS, scene.view_settings.view_transform))
    candidates = [Display(device, view) for view in views for device in devices]
    # A photo in a color space that no display has, such as a linear one, is shown as ordinary photos are.
    examples = [None] if photo.is_float else [photo, None]
    for like in examples:
        if display := _first_that_keeps_colors(candidates, like):
            return display
    assert photo.colorspace_settings is not None
    raise SightlineError(
        f'The color configuration has no view that leaves the colors of "{photo.name}" as they are, read as '
        f'"{photo.colorspace_settings.name}": give the image an sRGB Color Space, and use a view with no tone mapping'
    )


def use_display(scene: Any, display: Display) -> None:
    """For the screen and for saved files. Any grading would change the photo too."""
    scene.render.dither_intensity = 0
    _make_plain(scene, display)
    if scene.render.image_settings.color_management == "OVERRIDE":
        _make_plain(scene.render.image_settings, display)


def _make_plain(owner: Any, display: Display) -> None:
    owner.display_settings.display_device = display.device
    view = owner.view_settings
    view.view_transform = display.view
    view.look = "None"
    view.exposure = 0
    view.gamma = 1
    view.use_curve_mapping = False
    if bpy.app.version >= (4, 3):
        view.use_white_balance = False


def _first_that_keeps_colors(candidates: list[Display], like: Image | None) -> Display | None:
    swatches = new_image("Swatches", _SWATCHES, like=like)
    scene = bpy.data.scenes.new("Swatches")
    try:
        return next((display for display in candidates if _keeps_colors(display, swatches, scene)), None)
    finally:
        bpy.data.batch_remove([swatches, scene])


def _keeps_colors(display: Display, swatches: Image, scene: Scene) -> bool:
    try:
        use_display(scene, display)
    except TypeError:  # Blender lists no displays and views, but refuses those that it lacks
        return False
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "swatches.png")
        swatches.save_render(path, scene=scene)
        saved = bpy.data.images.load(path)
        colors = read_pixels(saved)
        bpy.data.images.remove(saved)
    return bool(np.abs(colors - _SWATCHES).max() <= _ONE_LEVEL)
