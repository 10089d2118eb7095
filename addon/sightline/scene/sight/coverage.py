"""Coverage of a floor by a set of cameras."""

from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Collection, Object

from ...core.camera.model import Camera
from ...core.coverage.cells import lay_cells
from ...core.coverage.survey import Coverage, survey_cells
from ...core.jobs import inputs
from ...core.jobs.errors import SightlineError
from ...core.jobs.work import Work, step
from .. import settings
from ..cameras import read_camera
from ..objects import checked_objects, current_scene, if_in_scene, meters_per_unit
from ..surfaces.cache import snapshot

_HEADROOM_METERS = 1.0


def cover(cameras: Any, floor: Any, cell: Any, height: Any, obstacles: Any = None) -> Work[Coverage]:
    size, lift = inputs.positive(cell, "The cell size"), inputs.not_negative(height, "The height")
    views = _cameras(cameras)
    if floor is None:
        raise SightlineError("There is no floor: choose a mesh or a collection to map")
    floors = checked_objects(floor, "The floor")
    surfaces = snapshot()
    ground = np.flatnonzero(
        surfaces.placed_by(floors) & ~surfaces.is_marker & (~surfaces.is_result | (len(floors) == 1))
    )
    if not len(ground):
        raise SightlineError(
            f'The floor "{getattr(floor, "name", "")}" has no faces here: choose a mesh that is enabled in viewports'
        )
    blocking = surfaces.blocks & ~surfaces.is_marker
    if obstacles is not None:
        blocking &= surfaces.of([*checked_objects(obstacles, "The obstacles"), *floors])
    meters = meters_per_unit()
    cells = yield from step(lay_cells(surfaces.geometry, ground, size, _HEADROOM_METERS / meters), 0, 10)
    coverage = yield from step(survey_cells(views, cells, lift, surfaces.caster, blocking, meters), 1 / 9, 10 / 9)
    return replace(coverage, warnings=surfaces.warnings)


def cover_as_set() -> Work[Coverage]:
    """With the scene's coverage settings."""
    stored = settings.scene().coverage
    cameras = stored.cameras or current_scene().collection
    return cover(cameras, stored.floors or if_in_scene(stored.floor), stored.cell, stored.height, stored.obstacles)


def _cameras(value: Any) -> dict[str, Camera]:
    objects = checked_objects([] if value is None else value, "The cameras")
    if isinstance(value, Collection):
        objects = [obj for obj in objects if obj.type == "CAMERA"]
    if not objects:
        raise SightlineError("There is no camera: add at least one")
    return {obj.name_full: read_camera(obj, _own_resolution(obj)) for obj in objects}


def _own_resolution(obj: Object) -> tuple[int, int] | None:
    stored = settings.observer(obj)
    return (stored.resolution[0], stored.resolution[1]) if stored.use_resolution else None
