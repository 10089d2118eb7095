"""Where the photo lies in a camera view."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.camera.lenses import Perspective
from ...core.numerics.arrays import Array
from ...scene import settings
from ...scene.photos.backdrop import backdrop_lens
from ...scene.photos.choosing import active_photo
from ..viewport import main_view, side_widths, view_camera

# As each region was last drawn. Between redraws the view's matrices can lag behind a camera that was just solved.
_frames: dict[int, "Frame"] = {}


@dataclass(frozen=True, eq=False)
class Frame:
    scale: float
    top_left: Array
    lens: Perspective  # whose distortion was taken out of the backdrop

    def to_view(self, pixels: Array) -> Array:
        return np.asarray(self.lens.straightened(pixels) * self.scale + self.top_left)

    def to_backdrop(self, places: Array) -> Array:
        return np.asarray((places - self.top_left) / self.scale)

    def to_photo(self, places: Array) -> Array:
        return self.lens.bent(self.to_backdrop(places))


def frame_in(region: Any) -> Frame | None:
    return _frames.get(region.as_pointer()) if region.data.view_perspective == "CAMERA" and active_photo() else None


def note_frame(context: Any) -> None:
    obj, region = active_photo(), context.region
    _frames.pop(region.as_pointer(), None)
    if obj is not None and region.data.view_perspective == "CAMERA" and context.space_data.camera == obj:
        data: Any = obj.data
        view, corners = view_camera(region), np.array(data.view_frame(scene=context.scene)) * (1, -1, -1)
        places = view.lens.project(corners)
        (low, high), size = (places.min(axis=0), places.max(axis=0)), np.array(settings.photo(obj).size)
        # The backdrop is fitted into the frame, which has another shape if the render's size was changed.
        scale = float(((high - low) / size).min())
        _frames[region.as_pointer()] = Frame(scale, (low + high - size * scale) / 2, backdrop_lens(obj))


def look_through(context: Any, refit: bool = True) -> None:
    """Show the scene's camera, with the photo fitted between the toolbar and the sidebar."""
    view, obj = main_view(context), active_photo()
    if view is None or obj is None or (not refit and frame_in(view.region)):
        return
    shown, space, region = view.region.data, view.space, view.region
    space.camera, shown.view_perspective, space.overlay.show_overlays, space.lock_camera = (obj, "CAMERA", True, False)
    (left, right), size = side_widths(context, view.area), np.array(settings.photo(obj).size)
    room = np.maximum([region.width - left - right, region.height - 110], 50)
    # Blender draws the frame's long side at `fit` times the region's, where fit = (√2 + zoom / 50)² / 4.
    fit = 0.96 * (room / size).min() * size.max() / max(region.width, region.height)
    shown.view_camera_zoom = 50 * (2 * math.sqrt(fit) - math.sqrt(2))
    shown.view_camera_offset = ((right - left) / (4 * fit * region.width), 0)
