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
from ..surfaces.see_through import Passed, blocker_warnings, seen_through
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
    ignored: Collection[Object]
    is_ignored: Array
    passed: Passed | None  # if it sees through materials

    @property
    def whole_surfaces(self) -> Snapshot:
        """With their clear parts."""
        return self.passed.whole if self.passed else self.surfaces

    @property
    def is_clear(self) -> Array:
        return self.passed.is_clear if self.passed else np.zeros_like(self.obstacles)

    def material_warnings(self, blockers: Array, seen: Array | None = None) -> tuple[Notice, ...]:
        """About the instances that hid something, and those that were seen themselves."""
        if self.passed is None:
            return blocker_warnings(self.surfaces, blockers)
        return self.passed.warnings(blockers if seen is None else np.append(blockers, seen))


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
    return outlook(viewpoint, view, seen_through(surfaces) if viewpoint.see_through else surfaces), places


def outlook(viewpoint: Viewpoint, view: View, scene: Snapshot | Passed) -> Outlook:
    observer = viewpoint.observer
    passed, surfaces = (scene, scene.surfaces) if isinstance(scene, Passed) else (None, scene)
    is_own = own_parts(observer, view.eye, surfaces, has_picture=isinstance(view, Camera))
    if viewpoint.is_render:  # which shows them
        is_own[:] = False
    is_ignored = surfaces.of(viewpoint.ignore)
    # A marker shows in a camera's picture, but is no part of the site that a guard looks over.
    obstacles = (surfaces.blocks if isinstance(view, Camera) else surfaces.is_solid) & ~is_ignored
    if viewpoint.obstacles is not None:
        obstacles &= surfaces.of(viewpoint.obstacles)
    parts_in_picture = obstacles & is_own
    obstacles &= ~is_own
    warnings = _inside_warnings(observer, view, surfaces, obstacles)

    left_out = (set(viewpoint.ignore), is_ignored, passed)
    if isinstance(view, PlacedCone):
        view = replace(view, clearance=clearance(surfaces.geometry, obstacles, view.eye, view.blind_reach))
        return Outlook(view, (0, 0), None, surfaces, is_own, obstacles, warnings, *left_out)

    if parts_in_picture.any():
        names = surfaces.names(parts_in_picture)
        text = f'Taken as parts of "{observer.name}", and so left out of its view: {some_of(names)}'
        warnings += (Notice(text, Code.OWN_PARTS_LEFT_OUT, names),)
    region = render_region(observer, view, is_render=viewpoint.is_render)
    return Outlook(region.camera, region.corner, region.saved_size, surfaces, is_own, obstacles, warnings, *left_out)


def _inside_warnings(observer: Object, view: View, surfaces: Snapshot, obstacles: Array) -> tuple[Notice, ...]:
    walls = np.asarray(obstacles & ~surfaces.is_marker)
    wall = enclosing_wall(view, surfaces.geometry, walls, _THICKEST_WALL_METERS / meters_per_unit())
    if wall is None:
        return ()
    name = surfaces.entries[wall].object.name
    text = f'"{observer.name}" is inside "{name}", and sees only its inside: move it out'
    return (Notice(text, Code.OBSERVER_INSIDE, [observer.name, name]),)
