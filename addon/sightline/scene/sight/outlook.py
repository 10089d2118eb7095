"""An observer among the scene's surfaces at one moment: its view, what is in its way, and what to warn of."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ...core.camera.model import Camera
from ...core.jobs.notices import Code, Notice, some_of
from ...core.numerics.arrays import Array
from ...core.visibility.cone import PlacedCone, View
from ...core.visibility.surroundings import clearance, enclosing_wall
from ..cameras import render_region
from ..objects import meters_per_unit, world_matrix
from ..surfaces.rendered import as_rendered
from ..surfaces.snapshot import Snapshot
from .observers import Viewpoint
from .own_parts import own_parts

_THICKEST_WALL_METERS = 1.0


@dataclass(frozen=True, eq=False)
class Outlook:
    view: View  # of a camera, only the part that renders
    corner: tuple[int, int]  # where that part starts in the saved picture
    picture_size: tuple[int, int] | None  # of the saved picture
    surfaces: Snapshot
    is_own: Array  # masks over the instances
    obstacles: Array
    warnings: tuple[Notice, ...]  # about the observer


def look_from(
    viewpoint: Viewpoint, surfaces: Snapshot | None, points: Sequence[Object] = ()
) -> tuple[Outlook, dict[Object, Array]]:
    """As a render has it, unless `surfaces` are given. Also where the objects in `points` are."""

    def read() -> tuple[View, dict[Object, Array]]:
        return viewpoint.view(), {obj: world_matrix(obj)[:3, 3] for obj in points}

    if surfaces is None:
        surfaces, (view, places) = as_rendered(read, posed=[viewpoint.observer, *points])
    else:
        view, places = read()
    return outlook(viewpoint, view, surfaces), places


def outlook(viewpoint: Viewpoint, view: View, surfaces: Snapshot) -> Outlook:
    observer = viewpoint.observer
    is_own = own_parts(observer, view.eye, surfaces, has_picture=isinstance(view, Camera))
    # A marker shows in a camera's picture, but is no part of the site that a guard looks over.
    obstacles = (surfaces.blocks if isinstance(view, Camera) else surfaces.is_solid).copy()
    if viewpoint.obstacles is not None:
        obstacles &= surfaces.of(viewpoint.obstacles)
    parts_in_picture = obstacles & is_own
    obstacles &= ~is_own
    warnings = _inside_warnings(observer, view, surfaces, obstacles)

    if isinstance(view, PlacedCone):
        view = replace(view, clearance=clearance(surfaces.geometry, obstacles, view.eye, view.blind_reach))
        return Outlook(view, (0, 0), None, surfaces, is_own, obstacles, warnings)

    if parts_in_picture.any():
        names = surfaces.names(parts_in_picture)
        text = f'Taken as parts of "{observer.name}", and so left out of its view: {some_of(names)}'
        warnings += (Notice(text, Code.OWN_PARTS_LEFT_OUT, names),)
    region = render_region(observer, view)
    return Outlook(region.camera, region.corner, region.saved_size, surfaces, is_own, obstacles, warnings)


def _inside_warnings(observer: Object, view: View, surfaces: Snapshot, obstacles: Array) -> tuple[Notice, ...]:
    walls = np.asarray(obstacles & ~surfaces.is_marker)
    wall = enclosing_wall(view, surfaces.geometry, walls, _THICKEST_WALL_METERS / meters_per_unit())
    if wall is None:
        return ()
    name = surfaces.entries[wall].object.name
    text = f'"{observer.name}" is inside "{name}", and sees only its inside: move it out'
    return (Notice(text, Code.OBSERVER_INSIDE, [observer.name, name]),)
