"""Coverage of a floor by a set of cameras."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...core.camera.model import Camera
from ...core.coverage.cells import lay_cells
from ...core.coverage.survey import Coverage, survey_cells
from ...core.jobs.errors import SightlineError
from ...core.jobs.work import Result, Work, step
from ...core.numerics.arrays import Array
from .. import settings
from ..cameras import read_camera
from ..objects import meters_per_unit
from ..surfaces.cache import snapshot
from ..surfaces.caveats import some_of
from ..surfaces.snapshot import Snapshot

# Floor with less room than this under more floor is left out. Less would map the ground under a rug or a step;
# more would lose a low storey.
_HEADROOM_METERS = 1.0
_LAYING_SHARE = 0.1  # of the time, for the progress bar


def cover(
    cameras: Sequence[Object],
    floor: Sequence[Object],
    *,
    cell_size: float,
    height: float,
    obstacles: Sequence[Object] | None,
) -> Work[Coverage]:
    views = {obj.name_full: _read_at_own_resolution(obj) for obj in cameras}
    surfaces = snapshot()
    blocking = surfaces.is_solid
    if obstacles is not None:
        blocking = blocking & surfaces.of([*obstacles, *floor])
    meters = meters_per_unit()

    instances = _floor_instances(surfaces, floor)
    laying = lay_cells(surfaces.geometry, instances, size=cell_size, headroom=_HEADROOM_METERS / meters)
    cells = yield from _between(0, _LAYING_SHARE, laying)
    surveying = survey_cells(views, cells, surfaces.caster, obstacles=blocking, height=height, meters_per_unit=meters)
    coverage = yield from _between(_LAYING_SHARE, 1, surveying)
    return replace(coverage, warnings=surfaces.warnings)


def _between(start: float, end: float, work: Work[Result]) -> Work[Result]:
    """Run `work` as this stretch of the progress."""
    return step(work, index=start / (end - start), count=1 / (end - start))


def _floor_instances(surfaces: Snapshot, floor: Sequence[Object]) -> Array:
    is_floor = surfaces.placed_by(floor) & ~surfaces.is_marker
    # A view area may be mapped when it is chosen alone, but a collection's earlier heat map is no floor.
    if len(floor) > 1:
        is_floor &= ~surfaces.is_result
    if not is_floor.any():
        names = some_of([f'"{obj.name}"' for obj in floor]) or "collection"
        raise SightlineError(f"The floor {names} has no faces here: choose a mesh that is enabled in viewports")
    return np.flatnonzero(is_floor)


def _read_at_own_resolution(obj: Object) -> Camera:
    stored = settings.observer(obj)
    if not stored.use_resolution:
        return read_camera(obj)
    width, height = stored.resolution
    return read_camera(obj, (width, height))
