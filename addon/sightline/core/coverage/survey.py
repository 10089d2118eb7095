"""Looks from every camera at every cell, with one ray for each pair."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..camera.model import Camera
from ..jobs.notices import Notice
from ..jobs.requests import one_of
from ..jobs.work import Work
from ..numerics.arrays import Array, Point, as_point
from ..rays.casting import NO_INSTANCE, RayCaster
from ..visibility.cone import View
from .bands import DEFAULT_COLOR_BY, DORI, Band, Banding, ColorBy, checked_thresholds
from .blind_spots import BlindSpot, largest_blind_spots
from .cells import Cells

DEFAULT_HEIGHT = 0.0
WATCHED_HEIGHT = 1.0  # that guards look at by default: a crouching head
_CELLS_AT_ONCE = 10_000  # more saves calls, and holds up the interface for longer
# Sight lines end a hair above the floor, or its own rounding would block them. More would shorten the shadows.
_LIFT_PER_CELL_SIZE = 1e-3
_LIFT_PER_HEIGHT = 2e-7  # float32 is coarser far from zero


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
    warnings: tuple[Notice, ...] = ()
    fingerprint: str = field(default="", repr=False)  # of the scene, to tell when the map is out of date

    @property
    def cell(self) -> float:
        return self.cells.size

    def bands(self, by: str = DEFAULT_COLOR_BY, thresholds: Sequence[float] = DORI) -> tuple[Band, ...]:
        return bands_of(self, Banding(one_of(ColorBy)(by, "by"), checked_thresholds(thresholds)))

    def shifted(self, offset: Array) -> "Coverage":
        return replace(
            self,
            points=self.points + offset,
            cameras=tuple(replace(each, location=as_point(each.location + offset)) for each in self.cameras),
            blind_spots=tuple(replace(each, location=as_point(each.location + offset)) for each in self.blind_spots),
            cells=replace(self.cells, centres=self.cells.centres + offset),
        )


def bands_of(coverage: Coverage, banding: Banding) -> tuple[Band, ...]:
    return banding.bands(banding.classify(coverage.count, coverage.density), cell_area=coverage.cell**2)


def survey_cells(
    cameras: Mapping[str, Camera],
    cells: Cells,
    caster: RayCaster,
    *,
    obstacles: Sequence[Array],
    height: float,
    meters_per_unit: float,
) -> Work[tuple[Coverage, Array]]:
    """`obstacles` has a mask for each camera. Also gives the instances that hide a cell."""
    points, aims = sight_points(cells, height)
    is_blocker = np.zeros(len(caster.geometry), dtype=bool)
    count = np.zeros(len(points), dtype=np.int32)
    density = np.zeros(len(points))
    last_seen_by = np.zeros(len(points), dtype=np.int32)  # where the count is 1, the only camera
    cells_seen = [0] * len(cameras)
    for index, camera in enumerate(cameras.values()):
        for progress, seen, blockers in seen_cells(
            camera, caster, points=points, aims=aims, obstacles=obstacles[index]
        ):
            is_blocker[blockers] = True
            count[seen] += 1
            density[seen] = np.maximum(density[seen], camera.density(points[seen]) / meters_per_unit)
            last_seen_by[seen] = index
            cells_seen[index] += len(seen)
            yield (index + progress) / len(cameras)

    cell_area = cells.size**2
    cells_seen_alone = np.bincount(last_seen_by[count == 1], minlength=len(cameras)).tolist()
    contributions = tuple(
        Contribution(
            camera=name,
            location=as_point(camera.eye),
            forward=as_point(camera.forward),
            area=cells_seen[index] * cell_area,
            alone_area=cells_seen_alone[index] * cell_area,
        )
        for index, (name, camera) in enumerate(cameras.items())
    )
    coverage = Coverage(
        points=points,
        count=count,
        density=density,
        area=len(points) * cell_area,
        covered_area=int(np.count_nonzero(count)) * cell_area,
        cameras=contributions,
        blind_spots=largest_blind_spots(cells, count == 0),
        height=height,
        cells=cells,
        metres_per_unit=meters_per_unit,
    )
    return coverage, np.flatnonzero(is_blocker)


def sight_points(cells: Cells, height: float) -> tuple[Array, Array]:
    """The point at that height over each cell, and where a line of sight to it ends."""
    points = cells.centres + np.array([0, 0, height])
    lifts = _LIFT_PER_CELL_SIZE * cells.size + _LIFT_PER_HEIGHT * np.abs(cells.centres[:, 2:])
    return points, points + cells.normals * lifts


def seen_cells(
    view: View, caster: RayCaster, *, points: Array, aims: Array, obstacles: Array
) -> Iterator[tuple[float, Array, Array]]:
    """Some at a time: the progress so far, the cells that one observer sees, and what hides the others."""
    in_view = np.flatnonzero(view.in_view(points) & view.in_range(points))
    for start in range(0, len(in_view), _CELLS_AT_ONCE):
        part = in_view[start : start + _CELLS_AT_ONCE]
        blockers = caster.blockers(view.sight_starts(aims[part]), aims[part], obstacles)
        yield start / len(in_view), part[blockers == NO_INSTANCE], blockers[blockers != NO_INSTANCE]
