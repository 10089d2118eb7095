"""Places that need a density of their own, such as a door or a till."""

from dataclasses import dataclass, replace

import numpy as np

from ..numerics.arrays import Array, transform, translation

DEFAULT_ZONE_DENSITY = 250.0
_OUTLINE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])


@dataclass(frozen=True, eq=False)
class ZoneBox:
    name: str
    required_density: float
    matrix: Array  # places the cube from -1 to 1

    @property
    def outline(self) -> Array:
        return transform(self.matrix, _OUTLINE)

    @property
    def levels(self) -> tuple[float, float]:
        reach = float(np.abs(self.matrix[2, :3]).sum())
        return self.matrix[2, 3] - reach, self.matrix[2, 3] + reach

    def holds(self, points: Array) -> Array:
        if not np.linalg.det(self.matrix):
            return np.zeros(len(points), dtype=bool)
        return np.asarray((np.abs(transform(np.linalg.inv(self.matrix), points)) <= 1).all(axis=1))

    def is_above(self, points: Array) -> bool:
        """Whether it holds none of them, though some lie under it."""
        lifted = points[points[:, 2] < self.levels[0]]
        lifted[:, 2] = self.matrix[2, 3]
        return bool(self.holds(lifted).any() and not self.holds(points).any())

    def shifted(self, offset: Array) -> "ZoneBox":
        return replace(self, matrix=translation(offset) @ self.matrix)


@dataclass(frozen=True)
class Zone:
    """It passes if all of its open floor has the density."""

    name: str
    required_density: float
    area: float  # of its open floor
    share: float  # of that, at the required density
    lowest_density: float
    passes: bool


def judge_zone(box: ZoneBox, densities: Array, cell_area: float) -> Zone:
    """By the densities of its open cells. One with none cannot pass."""
    if not len(densities):
        return Zone(box.name, box.required_density, area=0.0, share=0.0, lowest_density=0.0, passes=False)
    is_met = densities >= box.required_density
    return Zone(
        box.name,
        box.required_density,
        area=len(densities) * cell_area,
        share=float(is_met.mean()),
        lowest_density=float(densities.min()),
        passes=bool(is_met.all()),
    )
