"""A picture to draw smooth shapes and lettering on, with no window or graphics card."""

import itertools
from collections.abc import Callable
from enum import Enum
from typing import NamedTuple, TypeAlias

import numpy as np

from ..numerics.arrays import Array, ranges, unit
from ..rays.scanlines import Triangles, scan

# The triangles of a line of text, one unit to the em, from the left end of its baseline with y down.
Lettering: TypeAlias = Callable[[str], Array]
Color: TypeAlias = tuple[float, float, float]
_SUPERSAMPLING = 4  # samples along a pixel's side: more gives smoother edges, at the square of the cost


class Align(Enum):
    """The share of a text's width that lies to the left of its place."""

    LEFT = 0.0
    CENTER = 0.5
    RIGHT = 1.0


class Bounds(NamedTuple):
    low: Array
    high: Array


class Canvas:
    """Places are in pixels from the top left."""

    def __init__(self, width: int, height: int, lettering: Lettering) -> None:
        self.width = width
        self.pixels = np.ones((height, width, 4), dtype=np.float32)
        self._whole = Bounds(np.zeros(2), np.array([width, height]))
        self._lettering = lettering

    def fill(self, triangles: Array, color: Color, within: Bounds | None = None) -> None:
        """`triangles` is (count, 3, 2). Each pixel takes the color by the share of it that they cover."""
        if not len(triangles):
            return
        bounds = within or self._whole
        low = np.clip(np.floor(triangles.min(axis=(0, 1))), bounds.low, bounds.high).astype(int)
        high = np.clip(np.ceil(triangles.max(axis=(0, 1))), bounds.low, bounds.high).astype(int)
        area = self.pixels[low[1] : high[1], low[0] : high[0], :3]
        area += (color - area) * _covered_shares(triangles - low, high - low)[..., None]

    def lines(self, segments: Array, width: float, color: Color, within: Bounds) -> None:
        along = unit(segments[:, 1] - segments[:, 0])
        across = along[:, None, ::-1] * (width / 2, -width / 2)
        corners = np.concatenate([segments + across, segments - across], axis=1)
        self.fill(corners[:, [[0, 1, 3], [0, 3, 2]]].reshape(-1, 3, 2), color, within)

    def polygon(self, corners: Array, color: Color) -> None:
        """Convex only."""
        fan = [(corners[0], second, third) for second, third in itertools.pairwise(corners[1:])]
        self.fill(np.array(fan), color)

    def box(self, left: float, top: float, *, width: float, height: float, color: Color) -> None:
        corners = np.array([(0, 0), (width, 0), (width, height), (0, height)])
        self.polygon(corners + np.array([left, top]), color)

    def disc(self, center: Array, radius: float, color: Color) -> None:
        angles = np.linspace(0, 2 * np.pi, 32, endpoint=False)
        self.polygon(center + radius * np.column_stack([np.cos(angles), np.sin(angles)]), color)

    def arrow(self, start: Array, direction: Array, size: float, color: Color) -> None:
        along = unit(direction) * size
        across = along[::-1] * (0.4, -0.4)
        self.polygon(np.array([start + across, start - across, start + along]), color)

    def text(
        self, text: str, x: float, y: float, *, size: float, color: Color, align: Align = Align.LEFT, room: float = 1e9
    ) -> None:
        """`y` is the baseline. Text wider than `room` is made smaller."""
        triangles = self._lettering(text)
        width = float(triangles[..., 0].max(initial=1e-9))
        size = min(size, room / width)
        self.fill(triangles * size + (x - align.value * width * size, y), color)


def _covered_shares(triangles: Array, size: Array) -> Array:
    """How much of each pixel of a picture of `size` lies under the triangles."""
    width, height = size
    count = len(triangles)
    corners = triangles * _SUPERSAMPLING - 0.5
    sampled = Triangles.in_plane(corners, depth=np.ones((count, 3)), window=np.zeros(count, dtype=int))
    is_covered = np.zeros(height * width * _SUPERSAMPLING**2, dtype=bool)
    for spans in scan(sampled, low=np.zeros((1, 2), dtype=int), high=size[None] * _SUPERSAMPLING):
        is_covered[ranges(spans.row * width * _SUPERSAMPLING + spans.start, spans.count)] = True
    return np.asarray(is_covered.reshape(height, _SUPERSAMPLING, width, _SUPERSAMPLING).mean(axis=(1, 3)))
