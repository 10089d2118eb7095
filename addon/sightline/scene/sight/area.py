"""An observer's view area, and a mesh of it."""

import math

import numpy as np
from bpy.types import Object

from ...core.camera.lenses import Orthographic
from ...core.camera.model import Camera
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import length
from ...core.visibility.sheets import View
from ...core.visibility.view_area import Sector, ViewArea, view_area
from ..meshes import color_material, new_mesh
from ..objects import add_object, check_editable, current_scene
from ..surfaces.cache import snapshot
from ..surfaces.snapshot import Snapshot
from .observers import Query

_COLOR = (0.9, 0.65, 0.1)


def area_seen(query: Query, surfaces: Snapshot | None = None) -> ViewArea:
    sector = _sector(query.view(), query.observer.name)
    surfaces = surfaces or snapshot()
    obstacles = query.others(surfaces, query.obstacles) & surfaces.blocks & ~surfaces.is_marker
    return view_area(surfaces.geometry, obstacles, sector)


def _sector(view: View, name: str) -> Sector:
    if not isinstance(view, Camera):
        left, right, radius = view.half_angle, view.half_angle, view.radius
    elif isinstance(view.lens, Orthographic):
        raise SightlineError(f'The camera "{name}" is orthographic and has no view angle: give it a cone')
    else:
        row = np.column_stack([np.linspace(0, view.size[0], 2049), np.full(2049, view.lens.center[1])])
        x, _, z = view.lens.rays(row)[1].T
        turns = np.unwrap(np.arctan2(x, z)[np.isfinite(z)])
        turns -= math.tau * round(turns[len(turns) // 2] / math.tau)
        left, right = -float(turns.min()), float(turns.max())
        radius = view.far
    if length(view.forward[:2]) < 1e-6 and left + right < math.tau - 1e-6:
        raise SightlineError(f'"{name}" looks straight up or down, so it has no heading: turn it, or use a 360° cone')
    heading = math.atan2(view.forward[1], view.forward[0])
    return Sector(view.eye, heading - right, min(left + right, math.tau), radius)


def add_area_mesh(area: ViewArea, name: str) -> Object:
    check_editable(current_scene())
    if len(area.polygon) < 3:
        raise SightlineError("The view area is empty: widen the cone")
    mesh = new_mesh(name, np.subtract(area.polygon, area.eye), np.arange(len(area.polygon))[None])
    mesh.materials.append(color_material(_COLOR, glow=1))
    obj = add_object(name, mesh, "RESULT")
    obj.location = area.eye
    return obj
