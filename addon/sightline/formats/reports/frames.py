"""Which part of a floor a drawing shows, and at what scale. Sizes are in CSS pixels."""

import math
from dataclasses import dataclass

import numpy as np

from ...core.coverage.page import numbered_cameras
from ...core.coverage.result import Coverage
from ...core.numerics.arrays import Array, Vector

WIDTH = 688  # of A4, between its margins
_TALLEST = 560
_LOWEST = 120
_PART_SIZE = np.array([WIDTH, 410])  # two fit on a page
_PADDING = 26  # around the floor, for outer walls and badges
_MOST_CAMERAS = 24  # whose full-size symbols leave a plan readable
_OVERLAP = 1.1  # of enlarged parts


@dataclass(frozen=True, eq=False)
class Frame:
    middle: Array
    scale: float  # pixels for each unit
    size: Array
    extent: Array  # of what it is to show, in units

    @classmethod
    def around(cls, coverage: Coverage) -> "Frame":
        places = np.vstack([coverage.points, _eyes(coverage)])[:, :2]
        extent = np.ptp(places, axis=0) + coverage.cell
        scale = float(((np.array([WIDTH, _TALLEST]) - 2 * _PADDING) / extent).min())
        height = max(math.ceil(extent[1] * scale + 2 * _PADDING), _LOWEST)
        return cls(places.min(axis=0) / 2 + places.max(axis=0) / 2, scale, np.array([WIDTH, height]), extent)

    def on_page(self, points: Vector) -> Array:
        return np.asarray((np.asarray(points)[..., :2] - self.middle) * (self.scale, -self.scale) + self.size / 2)

    def shows(self, points: Vector) -> Array:
        return np.asarray((np.abs(self.on_page(points) - self.size / 2) <= self.size / 2).all(axis=-1))

    def is_crowded(self, coverage: Coverage) -> bool:
        return np.count_nonzero(self.shows(_eyes(coverage))) > _MOST_CAMERAS

    def enlarged_parts(self, coverage: Coverage) -> dict[str, "Frame"]:
        """Of a crowded frame, the quarters that have cameras, by their names."""
        if not self.is_crowded(coverage):
            return {}
        half = self.extent / 2
        scale = float((_PART_SIZE / half).min()) / _OVERLAP
        parts = {
            f"{row}-{column}": Frame(self.middle + half * (x, y) / 2, scale, _PART_SIZE, half)
            for row, y in (("north", 1), ("south", -1))
            for column, x in (("west", -1), ("east", 1))
        }
        eyes = _eyes(coverage)[:, :2]
        return {name: part for name, part in parts.items() if (np.abs(eyes - part.middle) <= half / 2).all(1).any()}


def _eyes(coverage: Coverage) -> Array:
    return np.reshape([camera.location for camera in numbered_cameras(coverage).values()], (-1, 3))
