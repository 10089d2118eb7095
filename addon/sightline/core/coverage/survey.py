"""Looks from every camera at every cell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..camera.model import Camera
from ..jobs.work import Work
from ..numerics.arrays import Array, Point, as_point
from ..visibility.sheets import Caster
from .bands import DORI, Band, bands, classify
from .blind_spots import BlindSpot, largest_blind_spots
from .cells import Cells

_CELLS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Contribution:
    camera: str
    location: Point
    forward: Point
    area: float
    alone_area: float  # that no other camera sees


@dataclass(frozen=True, eq=False)
class Coverage:
    """`points`, `count` and `density` (px/m) have one entry for each cell. Areas are measured in plan."""

    points: Array
    count: Array
    density: Array
    area: float
    covered_area: float
    cameras: tuple[Contribution, ...]
    blind_spots: tuple[BlindSpot, ...]
    height: float
    cells: Cells
    metres_per_unit: float  # spelled as it was released
    warnings: tuple[str, ...] = ()

    @property
    def cell(self) -> float:
        return self.cells.size

    def bands(self, by: str = "density", thresholds: Sequence[float] = DORI) -> tuple[Band, ...]:
        return bands(classify(self.count, self.density, by, thresholds), self.cell**2, by, thresholds)


def survey_cells(
    cameras: Mapping[str, Camera], cells: Cells, height: float, caster: Caster, obstacles: Array, meters_per_unit: float
) -> Work[Coverage]:
    points = cells.centres + np.array([0, 0, height])
    # Sight lines end a hair above the floor, as its coordinates are only so exact.
    aims = points + cells.normals * (1e-3 * cells.size + 2e-7 * np.abs(cells.centres[:, 2:]))
    count, last_seen_by = np.zeros((2, len(points)), dtype=np.int32)
    density, seen_cells = np.zeros(len(points)), [0] * len(cameras)
    for index, camera in enumerate(cameras.values()):
        in_view = np.flatnonzero(camera.in_view(points) & camera.in_range(points))
        for start in range(0, len(in_view), _CELLS_AT_ONCE):
            part = in_view[start : start + _CELLS_AT_ONCE]
            seen = part[caster.blockers(camera.sight_starts(aims[part]), aims[part], obstacles) < 0]
            count[seen] += 1
            density[seen] = np.maximum(density[seen], camera.density(points[seen]) / meters_per_unit)
            last_seen_by[seen] = index
            seen_cells[index] += len(seen)
            yield (index + start / len(in_view)) / len(cameras)

    cell_area = cells.size**2
    alone_cells = np.bincount(last_seen_by[count == 1], minlength=len(cameras)).tolist()
    contributions = tuple(
        Contribution(name, as_point(camera.eye), as_point(camera.forward), seen * cell_area, alone * cell_area)
        for (name, camera), seen, alone in zip(cameras.items(), seen_cells, alone_cells)
    )
    area, covered = len(points) * cell_area, int(np.count_nonzero(count)) * cell_area
    spots = largest_blind_spots(cells, count == 0)
    return Coverage(points, count, density, area, covered, contributions, spots, height, cells, meters_per_unit)
