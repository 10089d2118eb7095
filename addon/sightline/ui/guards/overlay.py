"""Draws every guard's cone and view area, and the floor that none of them sees."""

from functools import lru_cache

import gpu
import numpy as np
from bpy.types import Context

from ...core.numerics.arrays import Array
from ...scene import site
from ...scene.sight.guards import Unwatched
from .. import drawing
from ..sight import results
from ..sight.cone import draw_wedge, drawn_cone
from ..sight.overlay import draw_area
from . import areas

_UNWATCHED = (0.2, 0.35, 1.0, 0.5)
_LIFT = 0.1  # of a cell's size, so that it does not flicker in the floor
_SQUARE = np.array([(0, -1), (1, -1), (1, 1), (0, -1), (1, 1), (0, 1)])  # the first or last of a run, and the side


def draw_guards(context: Context) -> None:
    shown = results.current()
    if shown.watch is not None and shown.watch.unwatched is not None and not shown.watch_is_stale:
        gpu.state.depth_test_set("LESS_EQUAL")
        drawing.fill(site.to_world(_strips(shown.watch.unwatched)), _UNWATCHED)
        gpu.state.depth_test_set("NONE")
    guards = areas.shown_guards()
    latest = areas.latest() if guards else {}
    for guard in guards:
        if area := latest.get(guard.name_full):
            draw_area(area)
        if cone := drawn_cone(guard):
            draw_wedge(cone, drawing.accent(0.5))


@lru_cache(maxsize=1)
def _strips(unwatched: Unwatched) -> Array:
    """Triangles over its cells. Neighbors in a row at one height share theirs."""
    points = unwatched.points[np.lexsort(unwatched.points.T)]
    if not len(points):
        return np.empty((0, 3, 3))
    is_apart = (np.abs(np.diff(points, axis=0) / unwatched.cell - (1, 0, 0)) > 1e-3).any(axis=1)
    ends = np.stack([points[np.append(True, is_apart)], points[np.append(is_apart, True)]], axis=1)
    end, side = _SQUARE.T
    offsets = np.column_stack([end - 0.5, side / 2, np.full(len(end), _LIFT)]) * unwatched.cell
    return np.asarray(ends[:, end] + offsets).reshape(-1, 3, 3)
