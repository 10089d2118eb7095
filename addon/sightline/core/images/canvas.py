"""A picture to draw smooth shapes and lettering on, with no window or graphics card."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from ..numerics.arrays import Array, ranges, unit
from ..rays.rasterizer import Triangles, scan

# The triangles of a line of text, one unit to the em, from the left end of its baseline with y down.
Lettering: TypeAlias = Callable[[str], Array]
Color: TypeAlias = tuple[float, float, float]
_FINE = 4


class Canvas:
    def __init__(self, width: int, height: int, lettering: Lettering) -> None:
        self.pixels = np.ones((height, width, 4), dtype=np.float32)
        self._lettering = lettering

    def fill(self, triangles: Array, color: Color, within: tuple[Array, Array] | None = None) -> None:
        if not len(triangles):
            return
        bounds: Any = within or (0, self.pixels.shape[1::-1])
        low = np.clip(np.floor(triangles.min(axis=(0, 1))), *bounds).astype(int)
        width, height = np.clip(np.ceil(triangles.max(axis=(0, 1))), *bounds).astype(int) - low
        x, y = ((triangles - low) * _FINE - 0.5).T
        rows, ones = np.ceil(y).astype(int), np.ones_like(x)
        flat = Triangles(x, y, ones, ones, rows.min(axis=0), rows.max(axis=0), np.zeros(len(triangles), dtype=int))
        covered = np.zeros((height, _FINE, width, _FINE), dtype=bool)
        for spans in scan(flat, np.zeros((1, 2), dtype=int), np.array([(width, height)]) * _FINE):
            covered.reshape(-1)[ranges(spans.row * width * _FINE + spans.start, spans.count)] = True
        patch = self.pixels[low[1] : low[1] + height, low[0] : low[0] + width, :3]
        patch += (color - patch) * covered.mean(axis=(1, 3))[..., None]

    def lines(self, segments: Array, width: float, color: Color, within: tuple[Array, Array]) -> None:
        across = unit(segments[:, 1] - segments[:, 0])[:, None, ::-1] * (width / 2, -width / 2)
        corners = np.concatenate([segments + across, segments - across], axis=1)
        self.fill(corners[:, [[0, 1, 3], [0, 3, 2]]].reshape(-1, 3, 2), color, within)

    def polygon(self, corners: Array, color: Color) -> None:
        """Convex only."""
        self.fill(np.array([(corners[0], *corners[at : at + 2]) for at in range(1, len(corners) - 1)]), color)

    def box(self, left: float, top: float, width: float, height: float, color: Color) -> None:
        self.polygon(np.array([(0, 0), (width, 0), (width, height), (0, height)]) + np.array([left, top]), color)

    def disc(self, center: Array, radius: float, color: Color) -> None:
        angles = np.linspace(0, 2 * np.pi, 32, endpoint=False)
        self.polygon(center + radius * np.column_stack([np.cos(angles), np.sin(angles)]), color)

    def arrow(self, start: Array, direction: Array, size: float, color: Color) -> None:
        along = unit(direction) * size
        across = along[::-1] * (0.4, -0.4)
        self.polygon(np.array([start + across, start - across, start + along]), color)

    def text(
        self, text: str, x: float, y: float, size: float, color: Color, align: float = 0, room: float = 1e9
    ) -> None:
        """`align` runs from 0 for left to 1 for right. Text wider than `room` is made smaller."""
        triangles = self._lettering(text)
        width = float(triangles[..., 0].max(initial=1e-9))
        size = min(size, room / width)
        self.fill(triangles * size + (x - align * width * size, y), color)
