"""Judges the targets that fell between the traced rays, by a few of their vertices."""

from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array, runs
from ..rays.casting import NO_INSTANCE, Owners, RayCaster
from ..rays.geometry import Geometry, Shape
from ..rays.projection import buffer_depth
from .cone import View
from .occlusion import Traced
from .points import judge_points
from .records import Reason
from .targets import Targets

_PROBES = 12  # for each instance. More find a smaller visible part, for one ray each


class Speck(NamedTuple):
    reason: Reason
    blocker: int = NO_INSTANCE
    fraction: float = 0.0


def judge_specks(
    view: View, caster: RayCaster, instances: Array, *, targets: Targets, obstacles: Array, traced: Traced | None
) -> dict[int, Speck]:
    """By leader, without those whose vertices tell nothing. `traced` is the view's last grid."""
    instances = instances[np.argsort(targets.leader_of[instances], kind="stable")]
    points = _probes(caster.geometry, instances)
    leaders = np.repeat(targets.leader_of[instances], _PROBES)
    blockers, is_sure = _blockers_in_picture(traced, points)
    # One vertex that shows settles it for a picture, which has no pixel of it anyway.
    is_sure |= np.isin(leaders, leaders[is_sure & (blockers == NO_INSTANCE)])
    reasons = np.where(blockers == NO_INSTANCE, Reason.VISIBLE.value, Reason.BLOCKED.value).astype(object)
    owners = Owners(leaders[~is_sure], targets.leader_of)
    found = judge_points(view, caster, points[~is_sure], obstacles=obstacles, owners=owners)
    reasons[~is_sure] = found.reasons
    blockers[~is_sure] = found.blockers
    specks = {int(leaders[run.start]): _summed_up(reasons[run].tolist(), blockers[run]) for run in runs(leaders)}
    return {leader: speck for leader, speck in specks.items() if speck is not None}


def _probes(geometry: Geometry, instances: Array) -> Array:
    shapes = geometry.shape_of[instances].tolist()
    samples = {shape: _some_vertices(geometry.shapes[shape]) for shape in set(shapes)}
    local = np.array([samples[shape] for shape in shapes]).reshape(-1, _PROBES, 3)
    matrices = geometry.matrices[instances]
    return np.asarray(local @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]).reshape(-1, 3)


def _some_vertices(shape: Shape) -> Array:
    vertices = shape.surface_vertices
    return np.asarray(vertices[np.linspace(0, len(vertices) - 1, _PROBES).astype(int)])


def _blockers_in_picture(traced: Traced | None, points: Array) -> tuple[Array, Array]:
    """And whether each is sure, because the four pixels around the point agree. Those need no ray."""
    blockers = np.full(len(points), NO_INSTANCE)
    is_sure = np.zeros(len(points), dtype=bool)
    if traced is None or (camera := traced.grid.camera) is None:
        return blockers, is_sure
    corners = np.floor(camera.project(points) - 0.5)
    tried = np.flatnonzero(((corners >= 0) & (corners + 1 < camera.size)).all(axis=1) & camera.in_range(points))
    columns, rows = corners[tried].astype(int).T
    around = (rows + np.array([[0], [0], [1], [1]]), columns + np.array([[0], [1], [0], [1]]))
    is_nearer = traced.buffer.depths[around] < buffer_depth(camera, camera.depth(points[tried]))
    in_front = np.where(is_nearer, traced.nearest[around], NO_INSTANCE)
    blockers[tried] = in_front[0]
    is_sure[tried] = (in_front == in_front[0]).all(axis=0)
    return blockers, is_sure


def _summed_up(reasons: list[str], blockers: Array) -> Speck | None:
    seen = reasons.count(Reason.VISIBLE)
    blocked = reasons.count(Reason.BLOCKED)
    if blocked:
        main_blocker = int(np.bincount(blockers[blockers != NO_INSTANCE]).argmax())
        return Speck(Reason.VISIBLE if seen else Reason.BLOCKED, main_blocker, fraction=seen / (seen + blocked))
    if seen:
        return Speck(Reason.VISIBLE, fraction=1.0)
    if Reason.OUT_OF_VIEW in reasons:
        return None
    return Speck(Reason.OUT_OF_RANGE)
