"""Looks from each camera at a floor's cells, and sums up what all of them see."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..camera.model import Camera
from ..jobs.work import Work
from ..numerics.arrays import Array, as_point
from ..rays.casting import NO_INSTANCE
from ..visibility.cone import View
from ..visibility.occluders import Occluders
from .blind_spots import largest_blind_spots
from .cells import Cells
from .result import Contribution, Coverage, Planning
from .schedule import Installation
from .storeys import storey_numbers

DEFAULT_HEIGHT = 0.0
WATCHED_HEIGHT = 1.0  # that guards look at by default: a crouching head
# Sight lines end a hair above the floor, or its own rounding would block them. More would shorten the shadows.
_LIFT_PER_CELL_SIZE = 1e-3
_LIFT_PER_HEIGHT = 2e-7  # float32 is coarser far from zero


class Sight(NamedTuple):
    """What one observer makes of the cells."""

    packed: Array  # a bit for each cell, set if it is seen
    blockers: Array  # the instances that hide any

    @property
    def seen(self) -> Array:
        return np.flatnonzero(np.unpackbits(self.packed))


def sight_points(cells: Cells, height: float) -> tuple[Array, Array]:
    """The point at that height over each cell, and where a line of sight to it ends."""
    points = cells.centres + np.array([0, 0, height])
    lifts = _LIFT_PER_CELL_SIZE * cells.size + _LIFT_PER_HEIGHT * np.abs(cells.centres[:, 2:])
    return points, points + cells.normals * lifts


def look_at(view: View, occluders: Occluders, *, points: Array, ends: Array, obstacles: Array) -> Work[Sight]:
    is_seen = view.in_view(points) & view.in_range(points)
    blockers = yield from occluders.blockers(view, ends[is_seen], obstacles)
    is_seen[is_seen] = blockers == NO_INSTANCE
    return Sight(np.packbits(is_seen), np.flatnonzero(np.bincount(blockers[blockers != NO_INSTANCE])))


def sum_up(
    cameras: Mapping[str, Camera],
    sights: Sequence[Sight],
    installations: Sequence[Installation],
    *,
    cells: Cells,
    is_open: Array,
    height: float,
    levels: tuple[float, float] | None,
    meters_per_unit: float,
) -> Coverage:
    points = cells.centres + np.array([0, 0, height])
    count = np.zeros(len(points), dtype=np.int32)
    density = np.zeros(len(points))
    for camera, sight in zip(cameras.values(), sights):
        seen = sight.seen
        count[seen] += 1
        density[seen] = np.maximum(density[seen], camera.density(points[seen]) / meters_per_unit)

    storey_of_cell = storey_numbers(cells, meters_per_unit)
    cell_counts = np.zeros((len(cameras), storey_of_cell.max(), 2), dtype=int)
    for of_camera, sight in zip(cell_counts, sights):
        seen = sight.seen
        for column, which in enumerate((seen, seen[count[seen] == 1])):
            of_camera[:, column] = np.bincount(storey_of_cell[which] - 1, minlength=len(of_camera))
    cell_area = cells.size**2
    return Coverage(
        points=points,
        count=count,
        density=density,
        area=len(points) * cell_area,
        covered_area=int(np.count_nonzero(count)) * cell_area,
        cameras=tuple(
            Contribution(
                name,
                location=as_point(camera.eye),
                forward=as_point(camera.forward),
                area=seen * cell_area,
                alone_area=alone * cell_area,
            )
            for (name, camera), (seen, alone) in zip(cameras.items(), cell_counts.sum(axis=1).tolist())
        ),
        blind_spots=largest_blind_spots(cells, count == 0),
        height=height,
        cells=cells,
        metres_per_unit=meters_per_unit,
        planning=Planning(
            is_open=is_open,
            storey_of_cell=storey_of_cell,
            installations=tuple(installations),
            areas=cell_counts * cell_area,
            levels=levels,
        ),
    )
