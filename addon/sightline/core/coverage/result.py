"""A coverage map, and the figures that follow from its cells."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..jobs import inputs
from ..jobs.errors import SightlineError
from ..jobs.notices import Notice
from ..jobs.requests import one_of
from ..numerics.arrays import Array, Point, as_point
from .bands import DEFAULT_COLOR_BY, DORI, Band, Banding, ColorBy, checked_thresholds
from .blind_spots import BlindSpot, largest_blind_spots
from .cells import Cells
from .schedule import Installation
from .storeys import Storey, list_storeys, storey_numbers
from .zones import Zone, ZoneBox, judge_zone

DEFAULT_DENSITY = 62.5
DEFAULT_COUNT = 1


@dataclass(frozen=True)
class Contribution:
    camera: str
    location: Point
    forward: Point
    area: float
    alone_area: float  # that no other camera sees


@dataclass(frozen=True, eq=False)
class Planning:
    """What a survey finds besides counts and densities. A map from before there was any has none."""

    is_open: Array  # for each cell
    storey_of_cell: Array
    installations: tuple[Installation, ...]  # for each camera
    areas: Array  # by camera and storey: the area that it sees, and that it alone sees
    levels: tuple[float, float] | None = None  # that the floor was limited to


@dataclass(frozen=True, eq=False)
class Coverage:
    """`points`, `count`, `density` (px/m) and `is_open` have one entry for each cell. Areas are measured in plan."""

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
    required_density: float = DEFAULT_DENSITY
    required_count: int = DEFAULT_COUNT
    zone_boxes: tuple[ZoneBox, ...] = field(default=(), repr=False)
    planning: Planning | None = field(default=None, repr=False)

    @property
    def cell(self) -> float:
        return self.cells.size

    @property
    def is_open(self) -> Array:
        return self.planning.is_open if self.planning else np.ones(len(self.points), dtype=bool)

    @property
    def open_area(self) -> float:
        return int(np.count_nonzero(self.is_open)) * self.cell**2

    @property
    def share_at_density(self) -> float:
        return self.share(density=self.required_density)

    @property
    def share_at_count(self) -> float:
        return self.share(count=self.required_count)

    def share(self, density: float = 0.0, count: int = 1) -> float:
        """Of the open floor that at least `count` cameras see, the best of them at `density` or more."""
        is_met = self.density >= inputs.not_negative(density, "The density")
        is_met &= self.count >= inputs.counting(count, "The number of cameras")
        return int(np.count_nonzero(is_met & self.is_open)) / max(int(np.count_nonzero(self.is_open)), 1)

    @cached_property
    def open_blind_spots(self) -> tuple[BlindSpot, ...]:
        return largest_blind_spots(self.cells, (self.count == 0) & self.is_open)

    @cached_property
    def zones(self) -> tuple[Zone, ...]:
        centers = self.cells.centres[self.is_open]
        densities = self.density[self.is_open]
        return tuple(judge_zone(box, densities[box.holds(centers)], self.cell**2) for box in self.zone_boxes)

    @property
    def installations(self) -> tuple[Installation, ...]:
        return self.planning.installations if self.planning else ()

    @cached_property
    def storey_of_cell(self) -> Array:
        return self.planning.storey_of_cell if self.planning else storey_numbers(self.cells, self.metres_per_unit)

    @cached_property
    def storeys(self) -> tuple[Storey, ...]:
        return list_storeys(self.cells, self.storey_of_cell)

    def on_storey(self, number: int) -> "Coverage":
        """That storey alone, with every camera and what it sees there."""
        numbers = [storey.number for storey in self.storeys]
        if inputs.counting(number, "The storey") not in numbers:
            raise SightlineError(f"The map has no storey {number}, only {', '.join(map(str, numbers))}")
        if len(numbers) == 1:
            return self
        if self.planning is None:
            raise SightlineError("An earlier Sightline made this map, without storeys: run Map Coverage")
        is_kept = self.storey_of_cell == number
        cells = self.cells.where(is_kept)
        count = self.count[is_kept]
        areas = self.planning.areas[:, int(number) - 1].tolist()
        return replace(
            self,
            points=self.points[is_kept],
            count=count,
            density=self.density[is_kept],
            area=len(count) * self.cell**2,
            covered_area=int(np.count_nonzero(count)) * self.cell**2,
            cameras=tuple(
                replace(each, area=seen, alone_area=alone) for each, (seen, alone) in zip(self.cameras, areas)
            ),
            blind_spots=largest_blind_spots(cells, count == 0),
            cells=cells,
            zone_boxes=tuple(box for box in self.zone_boxes if box.holds(cells.centres).any()),
            planning=replace(self.planning, is_open=self.is_open[is_kept], storey_of_cell=self.storey_of_cell[is_kept]),
        )

    def bands(
        self, by: str = DEFAULT_COLOR_BY, thresholds: Sequence[float] | str = DORI, *, open_floor: bool = False
    ) -> tuple[Band, ...]:
        banding = Banding(one_of(ColorBy)(by, "by"), checked_thresholds(thresholds))
        return open_bands_of(self, banding) if open_floor else bands_of(self, banding)

    def shifted(self, offset: Array) -> "Coverage":
        planning = self.planning
        if planning is not None and planning.levels is not None:
            low, high = np.add(planning.levels, offset[2]).tolist()
            planning = replace(planning, levels=(low, high))
        return replace(
            self,
            points=self.points + offset,
            cameras=tuple(replace(each, location=as_point(each.location + offset)) for each in self.cameras),
            blind_spots=tuple(replace(each, location=as_point(each.location + offset)) for each in self.blind_spots),
            cells=replace(self.cells, centres=self.cells.centres + offset),
            zone_boxes=tuple(box.shifted(offset) for box in self.zone_boxes),
            planning=planning,
        )


def bands_of(coverage: Coverage, banding: Banding) -> tuple[Band, ...]:
    return banding.bands(banding.classify(coverage.count, coverage.density), cell_area=coverage.cell**2)


def open_bands_of(coverage: Coverage, banding: Banding) -> tuple[Band, ...]:
    classes = banding.classify(coverage.count, coverage.density)
    return banding.bands(classes[coverage.is_open], cell_area=coverage.cell**2)
