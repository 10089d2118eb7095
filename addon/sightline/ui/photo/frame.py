"""Where the photo lies in a camera view."""

import math
from dataclasses import dataclass

import numpy as np
from bpy.types import Context, Region

from ...core.camera.lenses import Perspective
from ...core.numerics.arrays import Array
from ...scene.cameras import camera_data
from ...scene.photos.backdrop import backdrop_lens
from ...scene.photos.choosing import active_match
from ...scene.photos.match import Match
from ..context import region_of, space_of, view_of
from ..viewport import main_view, side_widths, view_camera

_HEADER_AND_MARGIN_PIXELS = 110
_LEAST_ROOM_PIXELS = 50
_FILLED_SHARE = 0.96  # of the room, so that the photo's border can be seen and clicked

# Each region's as it was last drawn, which is what the user clicks on. Between redraws the view's matrices can lag
# behind a camera that was just solved.
_drawn_frames: dict[int, "Frame"] = {}


@dataclass(frozen=True, eq=False)
class Frame:
    scale: float
    top_left: Array
    lens: Perspective  # whose distortion was taken out of the backdrop
    camera_id: int
    size: tuple[int, int]

    def to_view(self, pixels: Array) -> Array:
        return self.from_backdrop(self.lens.undistort(pixels))

    def from_backdrop(self, pixels: Array) -> Array:
        return np.asarray(pixels * self.scale + self.top_left)

    def to_backdrop(self, places: Array) -> Array:
        return np.asarray((places - self.top_left) / self.scale)

    def to_photo(self, places: Array) -> Array:
        return self.lens.distort(self.to_backdrop(places))


def shown_in(context: Context) -> tuple[Match, Frame] | None:
    """The photo that a view shows, which with a local camera need not be the scene's."""
    region = region_of(context)
    match = Match.of(space_of(context).camera)
    frame = _drawn_frames.get(region.as_pointer())
    return None if match is None or frame is None else (match, frame)


def frame_in(region: Region) -> Frame | None:
    """Of the scene camera's photo, which is the one that can be clicked."""
    frame = _drawn_frames.get(region.as_pointer())
    match = active_match()
    if frame is None or match is None or view_of(region).view_perspective != "CAMERA":
        return None
    return frame if frame.camera_id == match.object.session_uid else None


def note_frame(context: Context) -> None:
    match = Match.of(space_of(context).camera)
    region = region_of(context)
    _drawn_frames.pop(region.as_pointer(), None)
    if match is None or view_of(region).view_perspective != "CAMERA":
        return
    corners = np.array(camera_data(match.object).view_frame(scene=context.scene)) * (1, -1, -1)
    places = view_camera(region).lens.project(corners)
    low = places.min(axis=0)
    high = places.max(axis=0)
    # The backdrop is fitted into the frame, which has another shape if the render's size was changed.
    scale = float(((high - low) / match.size).min()) / match.record.overscan
    top_left = (low + high - np.multiply(match.size, scale)) / 2
    _drawn_frames[region.as_pointer()] = Frame(
        scale, top_left, backdrop_lens(match), match.object.session_uid, match.size
    )


def look_through(context: Context, refit: bool = True) -> None:
    """Show the scene's camera, with the photo fitted between the toolbar and the sidebar."""
    main = main_view(context)
    match = active_match()
    if main is None or match is None or (not refit and frame_in(main.region)):
        return
    region = main.region
    view = view_of(region)
    main.space.camera = match.object
    main.space.lock_camera = False  # or panning would move the match
    main.space.overlay.show_overlays = True
    view.view_perspective = "CAMERA"

    left, right = side_widths(context, main.area)
    room = np.maximum([region.width - left - right, region.height - _HEADER_AND_MARGIN_PIXELS], _LEAST_ROOM_PIXELS)
    # Blender draws the frame's long side at `fit` times the region's, where fit = (√2 + zoom / 50)² / 4.
    fit = _FILLED_SHARE * (room / match.size).min() * max(match.size) / max(region.width, region.height)
    view.view_camera_zoom = 50 * (2 * math.sqrt(fit) - math.sqrt(2))
    view.view_camera_offset = ((right - left) / (4 * fit * region.width), 0)
