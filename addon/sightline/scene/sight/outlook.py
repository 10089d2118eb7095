"""An observer among the scene's surfaces at one moment: its view, what is in its way, and what to warn of."""

from collections.abc import Collection, Sequence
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
from ..surfaces.see_through import Scenery, scenery_of
from ..surfaces.snapshot import Snapshot
from .observers import Viewpoint
from .own_parts import own_parts

_THICKEST_WALL_METERS = 1.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Outlook:
    view: View  # of a camera, only the part that renders
    corner: tuple[int, int]  # where that part starts in the saved picture
    picture_size: tuple[int, int] | None  # of the saved picture
    scenery: Scenery
    ignored: Collection[Object]
    warnings: tuple[Notice, ...]  # about the observer
    # Masks over the instances.
    is_own: Array
    is_ignored: Array
    obstacles: Array

    @property
    def surfaces(self) -> Snapshot:
        return self.scenery.surfaces

    @property
    def is_clear(self) -> Array:
        return self.scenery.is_clear

    @property
    def camera(self) -> Camera:
        """The view of an observer that looks through its picture."""
        assert isinstance(self.view, Camera)
        return self.view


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
    return outlook(viewpoint, view, scenery_of(surfaces, see_through=viewpoint.see_through)), places


def outlook(viewpoint: Viewpoint, view: View, scenery: Scenery) -> Outlook:
    observer = viewpoint.observer
    surfaces = scenery.surfaces
    is_own = own_parts(observer, view.eye, surfaces, has_picture=isinstance(view, Camera))
    if viewpoint.is_render:  # which shows them
        is_own[:] = False
    is_ignored = surfaces.of(viewpoint.ignore)
    # A marker shows in a camera's picture, but is no part of the site that a guard looks over.
    obstacles = (surfaces.blocks if isinstance(view, Camera) else surfaces.is_solid) & ~is_ignored
    if viewpoint.obstacles is not None:
        obstacles &= surfaces.of(viewpoint.obstacles)
    own_obstacles = obstacles & is_own
    obstacles &= ~is_own
    warnings = _inside_warnings(observer, view, surfaces, obstacles)

    if isinstance(view, PlacedCone):
        view = replace(view, clearance=clearance(surfaces.geometry, obstacles, view.eye, view.blind_reach))
        corner = (0, 0)
        picture_size = None
    else:
        view, corner, picture_size = render_region(observer, view, is_render=viewpoint.is_render)
        warnings += _own_part_warnings(observer, surfaces, own_obstacles)
    return Outlook(
        view=view,
        corner=corner,
        picture_size=picture_size,
        scenery=scenery,
        ignored=set(viewpoint.ignore),
        warnings=warnings,
        is_own=is_own,
        is_ignored=is_ignored,
        obstacles=obstacles,
    )


def _own_part_warnings(observer: Object, surfaces: Snapshot, left_out: Array) -> tuple[Notice, ...]:
    if not left_out.any():
        return ()
    names = surfaces.names(left_out)
    text = f'Taken as parts of "{observer.name}", and so left out of its view: {some_of(names)}'
    return (Notice(text, Code.OWN_PARTS_LEFT_OUT, names),)


def _inside_warnings(observer: Object, view: View, surfaces: Snapshot, obstacles: Array) -> tuple[Notice, ...]:
    walls = np.asarray(obstacles & ~surfaces.is_marker)
    wall = enclosing_wall(view, surfaces.geometry, walls, _THICKEST_WALL_METERS / meters_per_unit())
    if wall is None:
        return ()
    name = surfaces.entries[wall].object.name
    text = f'"{observer.name}" is inside "{name}", and sees only its inside: move it out'
    return (Notice(text, Code.OBSERVER_INSIDE, [observer.name, name]),)
