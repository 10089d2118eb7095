"""How well a set of cameras covers a floor."""

import reprlib
from collections.abc import Sequence
from typing import Any

from bpy.types import Object

from ..core.coverage.bands import COLOR_BY, DORI, checked_thresholds
from ..core.coverage.survey import Coverage
from ..core.jobs import inputs
from ..core.jobs.errors import SightlineError
from ..core.jobs.work import finish
from ..formats.files import FilePath
from ..scene import lifetime
from ..scene.objects import Objects, file_path
from ..scene.sight import exports, heat_map
from ..scene.sight.coverage import cover


@lifetime.registered
def coverage(
    cameras: Objects, floor: Objects, *, cell: float = 0.25, height: float = 0.0, obstacles: Objects | None = None
) -> Coverage:
    """How many cameras see each cell of a floor at `height` above it, and at how many pixels per meter."""
    return finish(cover(cameras, floor, cell, height, obstacles))


@lifetime.registered
def add_heat_map(result: Coverage) -> Object:
    """Show coverage as a mesh, in place of the scene's earlier one."""
    return heat_map.add_heat_map(_checked_coverage(result))


@lifetime.registered
def export_coverage(
    result: Coverage,
    path: FilePath,
    *,
    color_by: str = "density",
    thresholds: Sequence[float] = DORI,
    title: str = "Camera coverage",
) -> None:
    """A plan (.png), the summary and every cell (.json), or every cell (.csv)."""
    style = inputs.choice(color_by, COLOR_BY, "color_by"), checked_thresholds(thresholds)
    exports.export_coverage(_checked_coverage(result), file_path(path), *style, str(title))


def _checked_coverage(result: Any) -> Coverage:
    if not isinstance(result, Coverage):
        raise SightlineError(f"Give what api.coverage returned, not {reprlib.repr(result)}")
    return result
