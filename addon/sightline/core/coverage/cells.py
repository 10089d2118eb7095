"""A square grid in plan, laid on a floor's upward-facing surfaces."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..jobs import limits
from ..jobs.errors import SightlineError
from ..jobs.work import Work
from ..numerics.arrays import Array, unit
from ..rays.geometry import Geometry
from ..rays.rasterizer import Triangles, scan

_STEEPEST = math.cos(math.radians(75))
_TRIANGLES_AT_ONCE = 50_000


@dataclass(frozen=True, eq=False)
class Cells:
    size: float
    indices: Array  # column, row, and storey counted from the top
    centres: Array  # spelled as it was released
    normals: Array


def lay_cells(geometry: Geometry, floor: Array, size: float, headroom: float) -> Work[Cells]:
    """A surface with less than `headroom` under the one above it is taken as covered by that one."""
    low = (geometry.middles - geometry.reaches)[floor, :2].min(axis=0)
    high = (geometry.middles + geometry.reaches)[floor, :2].max(axis=0)
    counts = _grid_shape(high - low, size)
    _check_count(float(counts.prod()), size, high - low)
    first = (low + high - (counts - 1) * size) / 2
    width, height = counts.astype(int).tolist()

    found, total = [], 0
    for done, instance in enumerate(floor.tolist()):
        for start in range(0, geometry.triangle_counts[instance], _TRIANGLES_AT_ONCE):
            triangles = geometry.triangles(instance, slice(start, start + _TRIANGLES_AT_ONCE))
            for part in _surface_points(triangles, first, size, width, height):
                found.append(part)
                total += len(part[0])
                limits.check(total, 3 * limits.CELLS, "cells on stacked surfaces", "use larger cells")
            yield done / len(floor)
    if not total:
        raise SightlineError(
            f"The floor has no upward-facing surface under any cell of {size:g}: "
            "use smaller cells, or flip its normals if they point down"
        )
    places, heights, normals = (np.concatenate(column) for column in zip(*found))
    order = np.lexsort((-heights, places))
    order = order[(np.diff(places[order], prepend=-1) > 0) | (np.diff(heights[order], prepend=0) < -headroom)]
    limits.check(
        len(order), limits.CELLS, "cells", f"use cells of {_rounded_up(size * math.sqrt(len(order) / limits.CELLS)):g}"
    )
    places = places[order]
    rows, columns = np.divmod(places, width)
    indices = np.column_stack([columns, rows, np.arange(len(places)) - np.searchsorted(places, places)])
    return Cells(size, indices, np.column_stack([first + indices[:, :2] * size, heights[order]]), normals[order])


def _grid_shape(extent: Array, size: float) -> Array:
    return np.maximum(np.ceil(extent / size - 1e-3), 1)


def _check_count(count: float, size: float, extent: Array) -> None:
    fitting = size if count <= limits.CELLS else _rounded_up(math.sqrt(extent.prod() / limits.CELLS) or size)
    while _grid_shape(extent, fitting).prod() > limits.CELLS:
        fitting = _rounded_up(fitting * 1.01)
    limits.check(count, limits.CELLS, "cells", f"a cell size of {fitting:g} would fit")


def _rounded_up(value: float) -> float:
    step = 10.0 ** (math.floor(math.log10(value)) - 1)
    return math.ceil(value / step) * step


def _surface_points(
    triangles: Array, first: Array, size: float, width: int, height: int
) -> Iterator[tuple[Array, Array, Array]]:
    """The cell, height and normal wherever an upward triangle lies over a cell's center."""
    normals = unit(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]))
    triangles, normals = triangles[normals[:, 2] > _STEEPEST], normals[normals[:, 2] > _STEEPEST]
    x, y = ((triangles[..., :2] - first) / size).T
    rows = np.ceil(y).astype(int)
    owners = np.arange(len(triangles))
    flat = Triangles(x, y, np.ones_like(x), triangles[..., 2].T, rows.min(axis=0), rows.max(axis=0), owners)
    for spans in scan(flat, np.zeros((len(owners), 2), dtype=int), np.tile((width, height), (len(owners), 1))):
        if parts := list(spans.fragments(spans.row * width + spans.start)):
            places, heights = (np.concatenate(column) for column in zip(*parts))
            yield places, heights, normals[np.repeat(spans.owner, spans.count)].astype(np.float32)
