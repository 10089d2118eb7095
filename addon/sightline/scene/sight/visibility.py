"""What an observer sees of each target."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.jobs import limits
from ...core.jobs.notices import Notice
from ...core.jobs.work import Work
from ...core.numerics.arrays import Array, length
from ...core.rays.casting import NO_INSTANCE, Owners
from ...core.visibility.cone import View
from ...core.visibility.points import judge_points
from ...core.visibility.records import Box, FrameRecords, Reason, Record
from ...core.visibility.surfaces import judge_surfaces, ray_budget
from ...core.visibility.verdicts import Verdicts, VisibilityTest
from ..objects import current_scene
from ..placing import with_descendants
from ..surfaces.caveats import SAME_SURFACE
from ..surfaces.snapshot import Instance, Snapshot
from .choosing import Chosen, choose, is_only_a_point
from .grouping import Head
from .observers import Viewpoint
from .outlook import Outlook, look_from


@dataclass(frozen=True)
class Sighting:
    """Distance and angle are to the target's origin. A cone has no picture, so no pixels and no box."""

    object: Object
    instancer: Object | None
    visible: bool
    reason: str  # the value of a Reason
    blocker: Object | None
    distance: float
    angle_deg: float
    fraction: float
    pixels: int
    box: Box | None
    cropped: bool
    name: str  # tells the instances of one object apart


@dataclass(frozen=True)
class Report:
    sightings: tuple[Sighting, ...]
    visible: tuple[Sighting, ...]
    warnings: tuple[Notice, ...]
    observer: str
    frame: int
    size: tuple[int, int] | None  # of the picture, where one was traced
    # The names that objects had when they were seen. One that is deleted later cannot be asked for its name.
    _names: dict[int, str] | None = field(default=None, repr=False, compare=False, kw_only=True)

    def records(self) -> FrameRecords:
        """The same by name, which outlives the objects."""
        records = tuple(_by_name(sighting, self._names or {}) for sighting in self.sightings)
        return FrameRecords(self.frame, self.observer, self.size, records=records, warnings=self.warnings)


@dataclass(frozen=True, eq=False)
class Observation:
    """A report, and what is needed to draw it."""

    report: Report
    aims: Array  # for each sighting, the point that a sight line is drawn to
    outlook: Outlook
    chosen: Chosen
    verdicts: Verdicts  # of the targets that have surfaces, whose sightings come first


def observe(
    viewpoint: Viewpoint,
    surfaces: Snapshot | None,
    *,
    targets: Mapping[Object, Hashable] | None,
    test: VisibilityTest,
    exact: bool,
    max_rays: float | None = None,
    group: bool = False,
    keep_images: bool = False,
) -> Work[Observation]:
    """As a render has it, unless `surfaces` are given. `targets` gives each a kind, and no group has two."""
    # All that is read from Blender comes before the first pause, during which the user may change it.
    observer = viewpoint.observer
    if group and viewpoint.ignore:
        viewpoint = replace(viewpoint, ignore=with_descendants(viewpoint.ignore))
    point_targets = [] if viewpoint.is_render else [obj for obj in targets or () if is_only_a_point(obj)]
    outlook, places = look_from(viewpoint, surfaces, point_targets)
    view = outlook.view
    surfaces = outlook.surfaces
    obstacles = outlook.obstacles
    size = outlook.picture_size if test is VisibilityTest.SURFACE else None
    if size and exact:
        mend = "lower the resolution, or turn off exact and ask for no masks"
        limits.check(math.prod(size), limits.PICTURE_PIXELS, "pixels to trace", mend)

    frame = current_scene().frame_current
    observer_name = observer.name
    chosen = choose(outlook, observer, targets, group=group)
    point_heads = [target for target in chosen.points if target.object in places]
    points = np.array([places[target.object] for target in point_heads]).reshape(-1, 3)
    leaders = chosen.targets.leaders
    leader_of = chosen.targets.leader_of

    if test is VisibilityTest.ORIGIN:
        aims = chosen.origins
        verdicts = judge_points(view, surfaces.caster, aims, obstacles=obstacles, owners=Owners(leaders, leader_of))
    else:
        aims = np.mean(chosen.targets.bounds(surfaces.geometry.lows, surfaces.geometry.highs), axis=0)[leaders]
        rays = max_rays or ray_budget(view, exact)
        verdicts = yield from judge_surfaces(
            view, surfaces.caster, chosen.targets, obstacles=obstacles, rays=rays, keep_images=keep_images
        )
        verdicts = replace(verdicts, boxes=verdicts.boxes + np.tile(outlook.corner, 2))
    no_owners = Owners(np.full(len(points), NO_INSTANCE), leader_of)
    point_verdicts = judge_points(view, surfaces.caster, points, obstacles=obstacles, owners=no_owners)

    warnings = (*surfaces.warnings, *outlook.warnings, *chosen.warnings)
    if verdicts.sharing:
        warnings += (SAME_SURFACE.notice(surfaces.names(np.array(sorted(verdicts.sharing)))),)
    seen = np.flatnonzero(np.isin(leader_of, leaders[verdicts.pixels > 0]))
    warnings += outlook.scenery.warnings(np.append(verdicts.occluders, point_verdicts.occluders), seen)

    owners = _owners(surfaces, chosen, is_grouped=group)
    sightings = (
        *_sightings(chosen.heads, verdicts, origins=chosen.origins, view=view, owners=owners),
        *_sightings(point_heads, point_verdicts, origins=points, view=view, owners=owners),
    )
    report = Report(
        sightings=sightings,
        visible=tuple(filter(attrgetter("visible"), sightings)),
        warnings=warnings,
        observer=observer_name,
        frame=frame,
        size=size,
        _names=_names_in(sightings),
    )
    return Observation(
        report,
        aims=np.concatenate([aims, points]),
        outlook=outlook,
        chosen=chosen,
        verdicts=verdicts,
    )


def _owners(surfaces: Snapshot, chosen: Chosen, *, is_grouped: bool) -> list[Object | None]:
    """For each instance, the object that it goes by as a blocker. The last is that of NO_INSTANCE."""
    owners: list[Object | None] = [entry.object for entry in surfaces.entries]
    targets = chosen.targets
    parts = np.flatnonzero(targets.is_part) if is_grouped else np.empty(0, dtype=int)
    for part, number in zip(parts.tolist(), targets.numbers_of(parts).tolist()):
        owners[part] = chosen.heads[number].object
    return [*owners, None]


def _sightings(
    targets: Sequence[Head | Instance], verdicts: Verdicts, *, origins: Array, view: View, owners: list[Object | None]
) -> list[Sighting]:
    # Column by column, which takes half the time in a town. Lists hold Python's own numbers.
    pixels = verdicts.pixels.tolist()
    columns = (
        [target.object for target in targets],
        [target.instancer for target in targets],
        (verdicts.reasons == Reason.VISIBLE.value).tolist(),
        verdicts.reasons.tolist(),
        [owners[index] for index in verdicts.blockers.tolist()],
        length(origins - view.eye).tolist(),
        np.degrees(view.angle_to(origins)).tolist(),
        verdicts.fractions.tolist(),
        pixels,
        [box if count else None for box, count in zip(zip(*verdicts.boxes.T.tolist()), pixels)],
        verdicts.cropped.tolist(),
        [target.name for target in targets],
    )
    return list(map(Sighting, *columns))


def _names_in(sightings: Sequence[Sighting]) -> dict[int, str]:
    """By the identity of Python's handle, since that of a deleted object cannot be hashed."""
    names = {id(each.object): each.name for each in sightings if each.instancer is None}
    others = {id(each.blocker): each.blocker for each in sightings}
    others |= {id(obj): obj for each in sightings if each.instancer for obj in (each.object, each.instancer)}
    return names | {key: obj.name_full for key, obj in others.items() if key not in names and obj is not None}


def _by_name(sighting: Sighting, known: dict[int, str]) -> Record:
    def name_of(obj: Object | None) -> str | None:
        return None if obj is None else known.get(id(obj)) or obj.name_full

    names: dict[str, Any] = {key: name_of(getattr(sighting, key)) for key in ("object", "instancer", "blocker")}
    return Record(**(vars(sighting) | names))
