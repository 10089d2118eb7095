"""A true-to-scale top view of the ground in a photo."""

from dataclasses import dataclass

import numpy as np

from ..camera.model import Camera
from ..images.sampling import warp
from ..jobs import limits
from ..jobs.notices import Notice
from ..jobs.work import Work
from ..numerics.arrays import Array, Pixel, Point, as_pixel

DEFAULT_MARGIN = 0.0
# In pixels, by default: large enough to look at, and small enough to be a texture.
_USUAL_LONG_SIDE = (512, 4096)


@dataclass(frozen=True)
class TopView:
    """X runs to the right and Y upward, from `top_left` in the board's coordinates."""

    size: tuple[int, int]
    pixels_per_unit: float
    top_left: Pixel
    corners: tuple[Point, ...] = ()  # clockwise from the top left, in site coordinates
    warnings: tuple[Notice, ...] = ()

    @property
    def ground_corners(self) -> Array:
        """Like `corners`, but in the board's coordinates."""
        width, height = np.divide(self.size, self.pixels_per_unit)
        return np.asarray(np.add((*self.top_left, 0), [(0, 0, 0), (width, 0, 0), (width, -height, 0), (0, -height, 0)]))


def top_view(camera: Camera, corner: Array, margin: float, pixels_per_unit: float | None) -> TopView:
    """Around the board from the origin to `corner`; by default about as fine as the photo is there."""
    low = np.minimum(corner, 0) - margin
    high = np.maximum(corner, 0) + margin
    extent = high - low
    if pixels_per_unit is None:
        finest = float(camera.density(np.array([(0, 0, 0), (*corner, 0)])).max())
        least, most = _USUAL_LONG_SIDE / extent.max()
        pixels_per_unit = float(f"{min(max(finest, least), most):.2g}")  # a round figure, for reading lengths off
    width, height = (max(round(side * pixels_per_unit), 1) for side in extent.tolist())
    limits.check(width * height, limits.PICTURE_PIXELS, "pixels in the top view", "use fewer pixels per unit")
    return TopView((width, height), pixels_per_unit, as_pixel(np.array([low[0], high[1]])))


def rectify(picture: Array, camera: Camera, view: TopView) -> Work[Array]:
    def source_of(pixels: Array) -> Array:
        places = view.top_left + pixels * (1, -1) / view.pixels_per_unit
        return camera.project(np.concatenate([places, np.zeros_like(places[..., :1])], axis=-1))

    return warp(picture, view.size, source_of)
