"""What an observer sees of each target."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.camera.model import Camera
from ...core.jobs import limits
from ...core.jobs.notices import Notice
from ...core.jobs.work import Work
from ...core.numerics.arrays import Array, length
from ...core.rays.casting import NO_INSTANCE
from ...core.visibility.cone import View
from ...core.visibility.records import Box, FrameRecords, Reason, Record
from ...core.visibility.verdicts import Verdicts, VisibilityTest, judge_points, judge_surfaces, ray_budget
from ..objects import current_scene, world_matrix
from ..surfaces.caveats import TARGET_NOT_RENDERED
from ..surfaces.snapshot import SURFACE_TYPES, Instance, Snapshot
from .observers import Viewpoint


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

    def records(self) -> FrameRecords:
        """The same by name, which outlives the objects."""
        records = tuple(map(_by_name, self.sightings))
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
    surfaces: Snapshot,
    *,
    targets: Sequence[Object] | None,
    test: VisibilityTest,
    exact: bool,
    max_rays: float | None,
) -> Work[Observation]:
    view = viewpoint.view()
    size = None
    if isinstance(view, Camera) and test is VisibilityTest.SURFACE:
        size = view.size
        if exact:
            mend = "lower the resolution, or turn off exact"
            limits.check(math.prod(size), limits.PICTURE_PIXELS, "pixels to trace", mend)

    # All that is read from Blender here comes before the first pause, during which the user may change it.
    frame = current_scene().frame_current
    observer_name = viewpoint.observer.name
    obstacles = viewpoint.obstacles_in(surfaces)
    is_target = viewpoint.instances_of(surfaces, targets) & surfaces.shows
    indices = np.flatnonzero(is_target)
    instances = [surfaces.entries[index] for index in indices.tolist()]
    origins = surfaces.origins[indices]
    without_surface = _without_instances(targets or (), instances, viewpoint.observer)
    point_targets = [Instance(obj) for obj in without_surface if _is_only_a_point(obj)]
    points = np.array([world_matrix(target.object)[:3, 3] for target in point_targets]).reshape(-1, 3)
    warnings = surfaces.warnings
    if unrendered := [obj.name for obj in without_surface if not _is_only_a_point(obj)]:
        warnings += (TARGET_NOT_RENDERED.notice(unrendered),)

    if test is VisibilityTest.ORIGIN:
        aims = origins
        verdicts = judge_points(view, surfaces.caster, origins, obstacles=obstacles, owners=indices)
    else:
        aims = surfaces.geometry.middles[indices]
        rays = max_rays or ray_budget(view, exact)
        verdicts = yield from judge_surfaces(view, surfaces.caster, is_target, obstacles=obstacles, rays=rays)
    no_owners = np.full(len(points), NO_INSTANCE)
    point_verdicts = judge_points(view, surfaces.caster, points, obstacles=obstacles, owners=no_owners)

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
    # As lists, which hold Python's own numbers and are faster to index.
    reasons = verdicts.reasons.tolist()
    blockers = [
        None if index == NO_INSTANCE else surfaces.entries[index].object for index in verdicts.blockers.tolist()
    ]
    distances = length(origins - view.eye).tolist()
    angles = np.degrees(view.angle_to(origins)).tolist()
    fractions = verdicts.fractions.tolist()
    pixels = verdicts.pixels.tolist()
    cropped = verdicts.cropped.tolist()
    return [
        Sighting(
            object=target.object,
            instancer=target.instancer,
            visible=reasons[index] == Reason.VISIBLE,
            reason=reasons[index],
            blocker=blockers[index],
            distance=distances[index],
            angle_deg=angles[index],
            fraction=fractions[index],
            pixels=pixels[index],
            box=verdicts.boxes[index],
            cropped=cropped[index],
            name=target.name,
        )
        for index, target in enumerate(targets)
    ]


def _by_name(sighting: Sighting) -> Record:
    names: dict[str, Any] = {
        "object": sighting.object.name_full,
        "instancer": _name_or_none(sighting.instancer),
        "blocker": _name_or_none(sighting.blocker),
    }
    return Record(**(vars(sighting) | names))


def _name_or_none(obj: Object | None) -> str | None:
    return None if obj is None else obj.name_full
