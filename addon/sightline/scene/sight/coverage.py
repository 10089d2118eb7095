"""Coverage of a floor by a set of cameras."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...core.camera.model import Camera
from ...core.coverage.cells import Cells, lay_cells
from ...core.coverage.survey import Coverage, survey_cells
from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Code, some_of
from ...core.jobs.work import Work, between
from ...core.numerics.arrays import Array
from ...core.rays.geometry import Geometry
from ...core.visibility.surroundings import rooms_around
from .. import site
from ..cameras import read_camera
from ..objects import meters_per_unit
from ..surfaces.cache import snapshot
from ..surfaces.caveats import Cause
from ..surfaces.rendered import as_rendered
from ..surfaces.see_through import seen_through
from ..surfaces.snapshot import Snapshot
from .fingerprint import camera_digests, fingerprint
from .observers import Viewpoint
from .outlook import outlook

# Floor with less room than this under more floor is left out. Less would map the ground under a rug or a step;
# more would lose a low storey.
_HEADROOM_METERS = 1.0
_LOWEST_ROOM_METERS = 1.5  # a closed shape with a camera in it is a room from this height on, and else a slab
LAYING_SHARE = 0.1  # of the time, for the progress bar
_IN_REGION = Cause(Code.RENDER_REGION, "Only what lies in the Render Region counts as seen by")
_SEES_NO_FLOOR = Cause(Code.SEES_NO_FLOOR, "Cameras that see none of the floor")


def cover(
    cameras: Sequence[Object],
    floor: Sequence[Object],
    *,
    cell_size: float,
    height: float,
    obstacles: Sequence[Object] | None,
    see_through: bool,
    ignore: Sequence[Object],
) -> Work[Coverage]:
    """In site coordinates."""
    # All that is read from Blender comes before the first pause, during which the user may change it.
    surfaces, (pictures, digests) = as_rendered(
        lambda: (list(map(read_camera, cameras)), camera_digests(cameras)), posed=cameras
    )
    blocking = None if obstacles is None else [*obstacles, *floor]
    scene = seen_through(surfaces) if see_through else surfaces
    outlooks = [
        outlook(Viewpoint(obj, None, blocking, ignore=ignore), picture, scene)
        for obj, picture in zip(cameras, pictures)
    ]
    views = {obj.name_full: each.view for obj, each in zip(cameras, outlooks) if isinstance(each.view, Camera)}
    warnings = [*surfaces.warnings, *(warning for each in outlooks for warning in each.warnings)]
    if cropped := [name for (name, view), whole in zip(views.items(), pictures) if view.size != whole.size]:
        warnings.append(_IN_REGION.notice(cropped))
    geometry = floor_geometry(surfaces, floor)
    made_from = fingerprint(surfaces, digests, floor, see_through=see_through)
    meters = meters_per_unit()
    origin = site.origin()

    cells = yield from between(
        0, LAYING_SHARE, floor_cells(geometry, [view.eye for view in pictures], cell_size, meters)
    )
    masks = [each.obstacles & surfaces.is_solid for each in outlooks]
    surveying = survey_cells(
        views, cells, outlooks[0].surfaces.caster, obstacles=masks, height=height, meters_per_unit=meters
    )
    coverage, blockers = yield from between(LAYING_SHARE, 1, surveying)
    warnings += outlooks[0].material_warnings(blockers)

    named = {name for warning in warnings if warning.code is Code.OBSERVER_INSIDE for name in warning.objects}
    if blind := [each.camera for each in coverage.cameras if not each.area and each.camera not in named]:
        warnings.append(_SEES_NO_FLOOR.notice(blind))
    return replace(coverage.shifted(origin), warnings=tuple(warnings), fingerprint=made_from)


def floor_cells(floor: Geometry, eyes: Sequence[Array], size: float, meters: float) -> Work[Cells]:
    """`meters` is the length of a unit."""
    rooms = {room for eye in eyes for room in rooms_around(eye, floor, _LOWEST_ROOM_METERS / meters)}
    return lay_cells(floor, np.arange(len(floor)), size=size, headroom=_HEADROOM_METERS / meters, rooms=rooms)


def floor_geometry(rendered: Snapshot, floor: Sequence[Object]) -> Geometry:
    """A floor may be an outline that does not render, which only the viewport has."""
    sources = [(rendered, floor)]
    if unrendered := [obj for obj in floor if obj.session_uid not in rendered.placers]:
        sources.append((snapshot(), unrendered))
    parts = []
    for surfaces, objects in sources:
        is_floor = surfaces.placed_by(objects) & ~surfaces.is_marker
        # A view area may be mapped when it is chosen alone, but a collection's earlier heat map is no floor.
        if len(floor) > 1:
            is_floor &= ~surfaces.is_result
        parts.append((surfaces.geometry, is_floor))
    geometry = Geometry.joined(parts)
    if not len(geometry):
        names = some_of([f'"{obj.name}"' for obj in floor]) or "collection"
        raise SightlineError(f"The floor {names} has no faces here: choose a mesh that is in the view layer")
    return geometry
