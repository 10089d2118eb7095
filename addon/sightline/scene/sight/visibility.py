"""What an observer sees of each target."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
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
from ...core.visibility.targets import Targets
from ...core.visibility.verdicts import Verdicts, VisibilityTest
from ..objects import current_scene
from ..surfaces.caveats import SAME_SURFACE, TARGET_NOT_RENDERED
from ..surfaces.snapshot import SURFACE_TYPES, Instance, Snapshot
from .observers import Viewpoint
from .outlook import look_from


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
    view: View
    aims: Array  # for each sighting, the point that a sight line is drawn to
    obstacles: Array
    surfaces: Snapshot


def observe(
    viewpoint: Viewpoint,
    surfaces: Snapshot | None,
    *,
    targets: Sequence[Object] | None,
    test: VisibilityTest,
    exact: bool,
    max_rays: float | None,
) -> Work[Observation]:
    """As a render has it, unless `surfaces` are given."""
    # All that is read from Blender comes before the first pause, during which the user may change it.
    observer = viewpoint.observer
    outlook, places = look_from(viewpoint, surfaces, [obj for obj in targets or () if _is_only_a_point(obj)])
    view, surfaces, obstacles = outlook.view, outlook.surfaces, outlook.obstacles
    size = outlook.picture_size if test is VisibilityTest.SURFACE else None
    if size and exact:
        limits.check(
            math.prod(size), limits.PICTURE_PIXELS, "pixels to trace", "lower the resolution, or turn off exact"
        )

    frame = current_scene().frame_current
    observer_name = observer.name
    is_chosen = ~outlook.is_own if targets is None else surfaces.of(targets) & ~surfaces.placed_by([observer])
    is_target = is_chosen & surfaces.shows
    indices = np.flatnonzero(is_target)
    instances = [surfaces.entries[index] for index in indices.tolist()]
    origins = surfaces.origins[indices]
    without_surface = _without_instances(targets or (), instances, observer)
    point_targets = [Instance(obj) for obj in without_surface if obj in places]
    points = np.array([places[target.object] for target in point_targets]).reshape(-1, 3)
    warnings = (*surfaces.warnings, *outlook.warnings)
    if unrendered := [obj.name for obj in without_surface if obj not in places]:
        warnings += (TARGET_NOT_RENDERED.notice(unrendered),)

    if test is VisibilityTest.ORIGIN:
        aims = origins
        verdicts = judge_points(
            view, surfaces.caster, origins, obstacles=obstacles, owners=Owners(indices, np.arange(len(obstacles)))
        )
    else:
        aims = surfaces.geometry.middles[indices]
        rays = max_rays or ray_budget(view, exact)
        verdicts = yield from judge_surfaces(
            view, surfaces.caster, Targets.separate(is_target), obstacles=obstacles, rays=rays
        )
        verdicts = replace(verdicts, boxes=verdicts.boxes + np.tile(outlook.corner, 2))
    if verdicts.sharing:
        warnings += (SAME_SURFACE.notice(surfaces.names(np.array(sorted(verdicts.sharing)))),)
    no_owners = np.full(len(points), NO_INSTANCE)
    point_verdicts = judge_points(
        view, surfaces.caster, points, obstacles=obstacles, owners=Owners(no_owners, np.arange(len(obstacles)))
    )

    sightings = (
        *_sightings(instances, verdicts, origins=origins, view=view, surfaces=surfaces),
        *_sightings(point_targets, point_verdicts, origins=points, view=view, surfaces=surfaces),
    )
    report = Report(
        sightings=sightings,
        visible=tuple(sighting for sighting in sightings if sighting.visible),
        warnings=warnings,
        observer=observer_name,
        frame=frame,
        size=size,
        _names=_names_in(sightings),
    )
    return Observation(report, view, aims=np.concatenate([aims, points]), obstacles=obstacles, surfaces=surfaces)


def _without_instances(targets: Sequence[Object], instances: list[Instance], observer: Object) -> list[Object]:
    if not targets:
        return []
    sources = {instance.object for instance in instances}
    placers = {instance.placer for instance in instances}
    return [obj for obj in targets if obj not in sources and obj not in placers and obj != observer]


def _is_only_a_point(obj: Object) -> bool:
    """An empty or a light, which is tested at its origin."""
    return obj.type not in SURFACE_TYPES and obj.instance_type == "NONE"


def _sightings(
    targets: list[Instance], verdicts: Verdicts, *, origins: Array, view: View, surfaces: Snapshot
) -> list[Sighting]:
    # Column by column, which takes half the time in a town. Lists hold Python's own numbers.
    entries = surfaces.entries
    pixels = verdicts.pixels.tolist()
    columns = (
        [target.object for target in targets],
        [target.instancer for target in targets],
        (verdicts.reasons == Reason.VISIBLE.value).tolist(),
        verdicts.reasons.tolist(),
        [None if index == NO_INSTANCE else entries[index].object for index in verdicts.blockers.tolist()],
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
