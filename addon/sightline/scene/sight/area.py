"""An observer's view area, and a mesh of it."""

import math
from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...core.camera.lenses import Orthographic
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import as_point
from ...core.visibility.cone import PlacedCone, View, is_vertical
from ...core.visibility.view_area import Sector, ViewArea, bounding_instances, horizontal_angles, view_area
from .. import site
from ..meshes import color_material, new_mesh
from ..objects import add_object, check_editable, current_scene
from ..surfaces.snapshot import Snapshot
from .observers import Viewpoint
from .outlook import look_from

_COLOR = (0.9, 0.65, 0.1)


def area_seen(viewpoint: Viewpoint, surfaces: Snapshot | None) -> ViewArea:
    """In site coordinates. As a render has it, unless `surfaces` are given."""
    outlook, _ = look_from(viewpoint, surfaces)
    area = view_area(outlook.surfaces.geometry, outlook.obstacles, _sector(outlook.view, viewpoint.observer.name))
    warnings = (*outlook.surfaces.warnings, *outlook.warnings)
    if outlook.surfaces.finishes:
        warnings += outlook.scenery.warnings(bounding_instances(area, outlook.surfaces.caster, outlook.obstacles))
    return replace(area.shifted(site.origin()), warnings=warnings)


def _sector(view: View, name: str) -> Sector:
    if isinstance(view, PlacedCone):
        left = right = view.half_angle
        radius = view.radius
    elif isinstance(view.lens, Orthographic):
        raise SightlineError(f'The camera "{name}" is orthographic and has no view angle: give it a cone')
    else:
        left, right = horizontal_angles(view)
        radius = view.far
    if is_vertical(view.forward) and left + right < math.tau - 1e-6:
        raise SightlineError(f'"{name}" looks straight up or down, so it has no heading: turn it, or use a 360° cone')
    heading = math.atan2(view.forward[1], view.forward[0])
    return Sector(view.eye, start=heading - right, sweep=min(left + right, math.tau), radius=radius)


def add_area_mesh(area: ViewArea, name: str) -> Object:
    check_editable(current_scene())
    if len(area.polygon) < 3:
        raise SightlineError("The view area is empty: widen the cone")
    one_face = np.arange(len(area.polygon))[None]
    mesh = new_mesh(name, np.subtract(area.polygon, area.eye), one_face)
    mesh.materials.append(color_material(_COLOR, glow=1))
    obj = add_object(name, mesh, "RESULT")
    obj.location = as_point(site.to_world(area.eye))
    return obj
