"""The test of visibility for single points."""

import numpy as np

from ..numerics.arrays import Array, length, unit
from ..rays.casting import NO_INSTANCE, Owners, RayCaster
from .cone import View
from .occlusion import SAME_DEPTH
from .records import Reason
from .verdicts import Verdicts, first_that_holds


def judge_points(view: View, caster: RayCaster, points: Array, *, obstacles: Array, owners: Owners) -> Verdicts:
    """Test range, angle and line of sight, in that order. A point's owner, a leader, never blocks it."""
    in_range = view.in_range(points)
    in_view = view.in_view(points)
    tested = np.flatnonzero(in_range & in_view)
    blockers = np.full(len(points), NO_INSTANCE)
    starts = view.sight_starts(points[tested])
    owners = owners._replace(of_lines=owners.of_lines[tested])
    blockers[tested], sharing = _blockers(caster, starts, points[tested], obstacles, owners)
    reasons = first_that_holds(
        {Reason.OUT_OF_RANGE: ~in_range, Reason.OUT_OF_VIEW: ~in_view, Reason.BLOCKED: blockers != NO_INSTANCE},
        otherwise=Reason.VISIBLE,
    )
    return Verdicts(
        reasons=reasons,
        blockers=blockers,
        fractions=(reasons == Reason.VISIBLE).astype(float),
        pixels=np.zeros(len(points), dtype=int),
        boxes=np.full((len(points), 4), np.nan),
        silhouette_boxes=np.full((len(points), 4), np.nan),
        cropped=np.zeros(len(points), dtype=bool),
        occluders=blockers[blockers != NO_INSTANCE],
        sharing=sharing,
    )


def _blockers(caster: RayCaster, starts: Array, ends: Array, among: Array, owners: Owners) -> tuple[Array, set[int]]:
    """What has the same surface as a point's owner does not block it either. Those instances are returned too."""
    geometry = caster.geometry
    blockers = caster.blockers(starts, ends, among, owners)
    lines = np.flatnonzero((blockers != NO_INSTANCE) & (owners.of_lines != NO_INSTANCE))
    ends_in_box = np.abs(geometry.middles[blockers[lines]] - ends[lines]) <= geometry.reaches[blockers[lines]]
    lines = lines[ends_in_box.all(axis=1)]
    with_owners = among | np.isin(owners.of_instances, owners.of_lines[lines])
    offsets = ends[lines] - starts[lines]
    found = caster.crossings(starts[lines], unit(offsets), length(offsets), with_owners)

    is_owner = owners.of_instances[found.instances] == owners.of_lines[lines][found.rays]
    own_distances = np.full(len(lines), np.inf)
    np.minimum.at(own_distances, found.rays[is_owner], found.distances[is_owner])
    is_tied = np.abs(found.distances - own_distances[found.rays]) <= SAME_DEPTH * found.distances
    sharing: set[int] = set()
    for ray in found.rays[is_tied & (found.instances == blockers[lines][found.rays])].tolist():
        line = lines[ray]
        sharing.update((int(owners.of_lines[line]), int(blockers[line])))
        rest = np.flatnonzero((found.rays == ray) & ~is_tied & ~is_owner & among[found.instances])
        blockers[line] = found.instances[rest[found.distances[rest].argmin()]] if len(rest) else NO_INSTANCE
    return blockers, sharing
