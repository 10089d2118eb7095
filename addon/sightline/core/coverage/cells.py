"""A square grid in plan, laid on a floor's upward-facing surfaces by scan conversion from above."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..jobs import limits
from ..jobs.errors import SightlineError
from ..jobs.work import Work
from ..numerics.arrays import Array, cross_2d, unit
from ..rays.geometry import Geometry
from ..rays.scanlines import Triangles, scan
from ..rays.triangles import face_normals
from .furniture import furniture_tops, rises

DEFAULT_CELL_SIZE = 0.25
# Faces that tilt more than 75° are walls. A lower limit would leave holes in steep terrain.
_LEAST_NORMAL_Z = math.cos(math.radians(75))
_TRIANGLES_AT_ONCE = 50_000  # more saves calls, and holds up the interface for longer
# Surfaces that turn out to be covered take memory until all are found, so this many times the limit is allowed.
_MOST_LAYERS = 3
# A floor that overshoots a whole number of cells by less than this share of one, as float32 may, gets no further row.
_OVERSHOOT = 1e-3


@dataclass(frozen=True, eq=False)
class Cells:
    size: float
    indices: Array  # column, row, and storey counted from the top
    centres: Array  # spelled as it was released
    normals: Array

    @property
    def grid_size(self) -> Array:
        """Columns and rows."""
        return np.array([self.indices[:, 0].max() + 1, self.indices[-1, 1] + 1])

    @property
    def places(self) -> Array:
        """Row · columns + column, by which the cells are in order."""
        return np.asarray(self.indices[:, 1].astype(np.int64) * self.grid_size[0] + self.indices[:, 0])

    @property
    def first_center(self) -> Array:
        """The x and y of column 0 and row 0."""
        return np.asarray(self.centres[0, :2] - self.indices[0, :2] * self.size)

    def where(self, mask: Array) -> "Cells":
        indices = self.indices[mask]
        indices[:, 2] = _depths_in_stack(self.places[mask])
        return Cells(self.size, indices, self.centres[mask], self.normals[mask])


class _Grid(NamedTuple):
    first_center: Array  # x and y
    cell_size: float
    columns: int
    rows: int


class _Samples(NamedTuple):
    """Points of the floor over the centers of cells."""

    places: Array  # row · columns + column
    heights: Array
    normals: Array
    instances: Array


def lay_cells(
    geometry: Geometry,
    *,
    size: float,
    headroom: float,
    meters: float,
    rooms: Collection[int] = (),
    levels: tuple[float, float] | None = None,
) -> Work[Cells]:
    """A surface with no more than `headroom` under the next one up is left out, as is one outside the `levels`.

    The instances that are `rooms` are seen from within, so their faces count as flipped. Furniture that is part of
    the floor's mesh gives way to the floor under it, unless the `levels` hold only its top.
    """
    grid = _grid_over(geometry, size)
    found = []
    total = 0
    for instance in range(len(geometry)):
        for start in range(0, geometry.triangle_counts[instance], _TRIANGLES_AT_ONCE):
            triangles = geometry.triangles(instance, slice(start, start + _TRIANGLES_AT_ONCE))
            for samples in _sample(triangles[:, ::-1] if instance in rooms else triangles, grid, instance):
                found.append(samples)
                total += len(samples.places)
                limits.check(total, _MOST_LAYERS * limits.CELLS, "cells on stacked surfaces", "use larger cells")
            yield instance / len(geometry)
    if not total:
        raise SightlineError(
            f"The floor has no upward-facing surface under any cell of {size:g}: "
            "use smaller cells, or flip its normals if they point down"
        )
    samples = _Samples(*(np.concatenate(field) for field in zip(*found)))
    return _uncovered(samples, grid, headroom=headroom, meters=meters, levels=levels)


def _grid_over(geometry: Geometry, size: float) -> _Grid:
    """Centered on the floor's box."""
    low, high = (corner[:2] for corner in geometry.bounds())
    counts = _cell_counts(high - low, size)
    if counts.prod() > limits.CELLS:  # a floor may fill little of its box, as a diagonal road does
        area = _area_in_plan(geometry)
        mend = f"a cell size of {_size_that_fits(high - low, area, size):g} would fit"
        limits.check(_expected_cells(high - low, area, size), limits.CELLS, "cells", mend)
    columns, rows = counts.astype(int).tolist()
    return _Grid(first_center=(low + high - (counts - 1) * size) / 2, cell_size=size, columns=columns, rows=rows)


def _cell_counts(extent: Array, size: float) -> Array:
    return np.maximum(np.ceil(extent / size - _OVERSHOOT), 1)


def _area_in_plan(geometry: Geometry) -> float:
    """Of the faces that look up, or of those that look down if that is more."""
    up = down = 0.0
    for instance in range(len(geometry)):
        a, b, c = geometry.triangles(instance)[..., :2].transpose(1, 0, 2)
        areas = cross_2d(b - a, c - a) / 2
        up += areas[areas > 0].sum()
        down -= areas[areas < 0].sum()
    return max(up, down)


def _expected_cells(extent: Array, area: float, size: float) -> float:
    """Each row is scanned, however little it holds."""
    counts = _cell_counts(extent, size)
    return float(max(min(counts.prod(), math.ceil(area / size**2)), counts.max()))


def _size_that_fits(extent: Array, area: float, tried: float) -> float:
    by_area = math.sqrt(min(extent.prod(), area) / limits.CELLS)  # zero for a floor with no width
    size = _rounded_up(by_area or tried)
    while _expected_cells(extent, area, size) > limits.CELLS:
        size = _rounded_up(size * 1.01)
    return size


def _rounded_up(value: float) -> float:
    """To two significant digits."""
    step = 10.0 ** (math.floor(math.log10(value)) - 1)
    return math.ceil(value / step) * step


def _sample(triangles: Array, grid: _Grid, instance: int) -> Iterator[_Samples]:
    normals = unit(face_normals(triangles))
    faces_up = normals[:, 2] > _LEAST_NORMAL_Z
    triangles = triangles[faces_up]
    normals = normals[faces_up]

    # Each triangle has the whole grid as a window of its own, by which a span finds its normal.
    count = len(triangles)
    corners = (triangles[..., :2] - grid.first_center) / grid.cell_size
    in_plan = Triangles.in_plane(corners, depth=triangles[..., 2], window=np.arange(count))
    low = np.zeros((count, 2), dtype=int)
    high = np.tile((grid.columns, grid.rows), (count, 1))
    for spans in scan(in_plan, low, high):
        for fragments in spans.hits(grid.columns).fragments() if len(spans.row) else ():
            facing = normals[fragments.spread(fragments.hits.owners)].astype(np.float32)
            yield _Samples(fragments.places, fragments.depths, facing, np.full(len(facing), instance, dtype=np.int32))


def _uncovered(
    samples: _Samples, grid: _Grid, *, headroom: float, meters: float, levels: tuple[float, float] | None
) -> Cells:
    downward = np.lexsort((-samples.heights, samples.places))
    lowest = -math.inf if levels is None else levels[0] - _OVERSHOOT * grid.cell_size
    downward = downward[~_is_furniture(samples, downward, grid, headroom=headroom, meters=meters, lowest=lowest)]
    kept = downward[_has_headroom(samples.places[downward], samples.heights[downward], headroom)]
    if levels is not None:
        kept = kept[_is_within(samples.heights[kept], levels, slack=_OVERSHOOT * grid.cell_size)]
    fitting = _rounded_up(grid.cell_size * math.sqrt(len(kept) / limits.CELLS))
    limits.check(len(kept), limits.CELLS, "cells", f"use cells of {fitting:g}")

    indices = _indices(samples.places[kept], grid)
    centers = np.column_stack([grid.first_center + indices[:, :2] * grid.cell_size, samples.heights[kept]])
    return Cells(size=grid.cell_size, indices=indices, centres=centers, normals=samples.normals[kept])


def _has_headroom(places: Array, heights: Array, headroom: float) -> Array:
    """Of samples in order of their places, and from the top down."""
    is_topmost = np.diff(places, prepend=-1) > 0
    return np.asarray(is_topmost | (np.diff(heights, prepend=0) < -headroom))


def _is_furniture(
    samples: _Samples, downward: Array, grid: _Grid, *, headroom: float, meters: float, lowest: float
) -> Array:
    """A mask over `downward`. What stands on floor under `lowest` does not count."""
    places = samples.places[downward]
    heights = samples.heights[downward]
    over_floor = rises(places, heights, samples.instances[downward], meters)
    is_raised = (over_floor > 0) & (heights - over_floor >= lowest)
    if not is_raised.any():
        return np.asarray(is_raised)
    kept = np.flatnonzero(_has_headroom(places, heights, headroom))
    is_top = furniture_tops(
        _indices(places[kept], grid), heights[kept], is_raised[kept], size=grid.cell_size, meters=meters
    )
    # A shelf's lower boards go with its top, which is the last kept sample before them.
    return np.asarray(is_raised & np.repeat(is_top, np.diff(kept, append=len(places))))


def _indices(places: Array, grid: _Grid) -> Array:
    rows, columns = np.divmod(places, grid.columns)
    return np.column_stack([columns, rows, _depths_in_stack(places)])


def _is_within(heights: Array, levels: tuple[float, float], slack: float) -> Array:
    is_within = (heights >= levels[0] - slack) & (heights <= levels[1] + slack)
    if not is_within.any():
        gap = np.maximum(levels[0] - heights, heights - levels[1]).min()
        raise SightlineError(f"No floor lies between those levels, and the nearest is {gap:g} beyond them: widen them")
    return np.asarray(is_within)


def _depths_in_stack(places: Array) -> Array:
    return np.asarray(np.arange(len(places)) - np.searchsorted(places, places))
