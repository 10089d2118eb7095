"""The two tests of visibility: of any part of a target's surface, or of one point."""

import math
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from ..camera.model import Camera
from ..jobs.work import Work, step
from ..numerics.arrays import Array, length, unit
from ..rays.casting import NO_INSTANCE, RayCaster
from ..rays.geometry import Geometry, Shape
from ..rays.nearby import box_gaps
from .cone import PlacedCone, View
from .occlusion import SAME_DEPTH, Occlusion
from .ray_grids import ray_grids
from .records import Box, Reason

# The most rays that are spent on a view. More find smaller gaps and targets, and take longer in proportion.
_PICTURE_RAYS = 8_300_000  # 4K is traced whole
_CONE_RAYS = 1_500_000
_EXACT_CONE_RAYS = 16_000_000
# Vertices tried on a target that fell between the rays. More find a smaller visible part, for one ray each.
_PROBES = 12


class VisibilityTest(StrEnum):
    SURFACE = auto()
    ORIGIN = auto()


DEFAULT_TEST = VisibilityTest.SURFACE


@dataclass(frozen=True, eq=False)
class Verdicts:
    """One entry for each target."""

    reasons: Array  # the values of Reason
    blockers: Array  # instances, or NO_INSTANCE
    fractions: Array
    pixels: Array
    boxes: list[Box | None]
    cropped: Array
    sharing: set[int]  # the instances that show the same surface as another


def ray_budget(view: View, exact: bool) -> float:
    if isinstance(view, Camera):
        return math.inf if exact else _PICTURE_RAYS
    return _EXACT_CONE_RAYS if exact else _CONE_RAYS


def judge_points(view: View, caster: RayCaster, points: Array, *, obstacles: Array, owners: Array) -> Verdicts:
    """Test range, angle and line of sight, in that order. A point's owner, an instance, never blocks it."""
    in_range = view.in_range(points)
    in_view = view.in_view(points)
    tested = np.flatnonzero(in_range & in_view)
    blockers = np.full(len(points), NO_INSTANCE)
    starts = view.sight_starts(points[tested])
    blockers[tested], sharing = _blockers(caster, starts, points[tested], obstacles, owners[tested])
    reasons = _first_that_holds(
        {Reason.OUT_OF_RANGE: ~in_range, Reason.OUT_OF_VIEW: ~in_view, Reason.BLOCKED: blockers != NO_INSTANCE},
        otherwise=Reason.VISIBLE,
    )
    return Verdicts(
        reasons=reasons,
        blockers=blockers,
        fractions=(reasons == Reason.VISIBLE).astype(float),
        pixels=np.zeros(len(points), dtype=int),
        boxes=[None] * len(points),
        cropped=np.zeros(len(points), dtype=bool),
        sharing=sharing,
    )


def _blockers(caster: RayCaster, starts: Array, ends: Array, among: Array, owners: Array) -> tuple[Array, set[int]]:
    """What has the same surface as a point's owner does not block it either. Those instances are returned too."""
    geometry = caster.geometry
    blockers = caster.blockers(starts, ends, among, owners)
    lines = np.flatnonzero((blockers != NO_INSTANCE) & (owners != NO_INSTANCE))
    lines = lines[(np.abs(geometry.middles[blockers[lines]] - ends[lines]) <= geometry.reaches[blockers[lines]]).all(1)]
    with_owners = among.copy()
    with_owners[owners[lines]] = True
    offsets = ends[lines] - starts[lines]
    found = caster.crossings(starts[lines], unit(offsets), length(offsets), with_owners)

    is_owner = found.instances == owners[lines][found.rays]
    own_distances = np.full(len(lines), np.inf)
    own_distances[found.rays[is_owner]] = found.distances[is_owner]
    is_tied = np.abs(found.distances - own_distances[found.rays]) <= SAME_DEPTH * found.distances
    sharing: set[int] = set()
    for ray in found.rays[is_tied & (found.instances == blockers[lines][found.rays])].tolist():
        line = lines[ray]
        sharing.update((int(owners[line]), int(blockers[line])))
        rest = np.flatnonzero((found.rays == ray) & ~is_tied & among[found.instances])
        blockers[line] = found.instances[rest[found.distances[rest].argmin()]] if len(rest) else NO_INSTANCE
    return blockers, sharing


def judge_surfaces(view: View, caster: RayCaster, targets: Array, *, obstacles: Array, rays: float) -> Work[Verdicts]:
    """`targets` and `obstacles` are masks over the instances; the verdicts list the targets in order."""
    geometry = caster.geometry
    within_reach = _within_reach(view, geometry)
    occlusion = Occlusion(targets, obstacles)
    grids = ray_grids(view, caster, np.flatnonzero((targets | obstacles) & within_reach), rays)
    for index, make_grid in enumerate(grids):
        yield from step(occlusion.add(make_grid()), index, len(grids))

    instances = np.flatnonzero(targets)
    shown = occlusion.shown[instances]
    silhouette = occlusion.silhouette[instances]
    is_too_far = occlusion.is_beyond_range[instances] | ~within_reach[instances]
    reasons = _first_that_holds(
        {Reason.VISIBLE: shown > 0, Reason.BLOCKED: silhouette > 0, Reason.OUT_OF_RANGE: is_too_far},
        otherwise=Reason.OUT_OF_VIEW,
    )
    blockers = np.array([occlusion.main_occluder(instance) for instance in instances.tolist()], dtype=int)
    fractions = np.minimum(shown / np.maximum(silhouette, 1e-300), 1)

    missed = np.flatnonzero((silhouette == 0) & within_reach[instances])
    missed = missed[_box_is_in_view(view, geometry, instances[missed])]
    for target, probe in zip(missed.tolist(), _probe(view, caster, instances[missed], obstacles)):
        # A camera's picture lacks what covers no pixel center, but a cone has no pixels.
        if probe is None or (probe.reason is Reason.VISIBLE and isinstance(view, Camera)):
            continue
        reasons[target] = probe.reason.value
        blockers[target] = probe.blocker
        fractions[target] = probe.fraction

    cropped = np.zeros(len(instances), dtype=bool)
    in_view = (reasons == Reason.VISIBLE) | (reasons == Reason.BLOCKED)
    cropped[in_view] = _reach_outside(view, geometry, instances[in_view])

    pixels = np.zeros(len(instances), dtype=int)
    if isinstance(view, Camera):
        pixels[shown > 0] = np.maximum(np.rint(shown[shown > 0]), 1)
    boxes = [occlusion.boxes.get(instance) for instance in instances.tolist()]
    return Verdicts(
        reasons=reasons,
        blockers=blockers,
        fractions=fractions,
        pixels=pixels,
        boxes=boxes,
        cropped=cropped,
        sharing=occlusion.sharing,
    )


def _first_that_holds(conditions: dict[Reason, Array], otherwise: Reason) -> Array:
    """As Python strings, since an array of text would cut short a longer reason that is written into it later."""
    choices = np.array([reason.value for reason in (*conditions, otherwise)], dtype=object)
    chosen = np.select(list(conditions.values()), list(range(len(conditions))), default=len(conditions))
    return np.asarray(choices[chosen])


def _within_reach(view: View, geometry: Geometry) -> Array:
    """Whether any of each instance's box is nearer than the end of the range."""
    gaps = box_gaps(geometry, view.eye)
    if isinstance(view, PlacedCone):
        return length(view.counted(gaps)) <= view.radius
    # A panorama clips at a sphere, which shows in that a point behind it has a positive depth.
    if view.depth(view.eye - view.forward) > 0:
        return length(gaps) <= view.far
    nearest_depths = view.depth(geometry.middles) - geometry.reaches @ np.abs(view.forward)
    return np.asarray(nearest_depths <= view.far)


def _box_is_in_view(view: View, geometry: Geometry, instances: Array) -> Array:
    corners = geometry.box_corners(instances)
    return np.asarray(view.in_view(corners).any(axis=1) | view.in_view(corners.mean(axis=1)))


@dataclass(frozen=True)
class _Probe:
    reason: Reason
    blocker: int = NO_INSTANCE
    fraction: float = 0.0


def _probe(view: View, caster: RayCaster, instances: Array, obstacles: Array) -> list[_Probe | None]:
    """Judge targets that fell between the traced rays by a few of their vertices. None where those tell nothing."""
    geometry = caster.geometry
    shapes = geometry.shape_of[instances].tolist()
    samples = {shape: _some_vertices(geometry.shapes[shape]) for shape in set(shapes)}
    local = np.array([samples[shape] for shape in shapes]).reshape(-1, _PROBES, 3)
    matrices = geometry.matrices[instances]
    points = local @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]
    found = judge_points(view, caster, points.reshape(-1, 3), obstacles=obstacles, owners=np.repeat(instances, _PROBES))
    return list(map(_summed_up, found.reasons.reshape(-1, _PROBES).tolist(), found.blockers.reshape(-1, _PROBES)))


def _some_vertices(shape: Shape) -> Array:
    return np.asarray(shape.vertices[np.linspace(0, len(shape.vertices) - 1, _PROBES).astype(int)])


def _summed_up(reasons: list[str], blockers: Array) -> _Probe | None:
    seen = reasons.count(Reason.VISIBLE)
    blocked = reasons.count(Reason.BLOCKED)
    if blocked:
        main_blocker = int(np.bincount(blockers[blockers != NO_INSTANCE]).argmax())
        return _Probe(Reason.VISIBLE if seen else Reason.BLOCKED, main_blocker, fraction=seen / (seen + blocked))
    if seen:
        return _Probe(Reason.VISIBLE, fraction=1.0)
    if Reason.OUT_OF_VIEW in reasons:
        return None
    return _Probe(Reason.OUT_OF_RANGE)


def _reach_outside(view: View, geometry: Geometry, instances: Array) -> Array:
    """Whether any vertex lies outside the view. Only instances whose box does are looked at."""
    is_outside = np.asarray(~view.in_view(geometry.box_corners(instances)).all(axis=1))
    for index in np.flatnonzero(is_outside):
        is_outside[index] = not view.in_view(geometry.vertices(instances[index])).all()
    return is_outside
