"""The two tests of visibility: of any part of a target's surface, or of one point."""

from dataclasses import dataclass

import numpy as np

from ..camera.model import Camera
from ..jobs.work import Work, step
from ..numerics.arrays import Array, length
from ..rays.geometry import Geometry
from .cone import PlacedCone
from .sheets import Box, Caster, View, sheets
from .tally import Tally

REASONS = ("visible", "out_of_range", "out_of_view", "blocked")
VISIBLE, OUT_OF_RANGE, OUT_OF_VIEW, BLOCKED = range(4)
_PROBES = 12


@dataclass(frozen=True, eq=False)
class Survey:
    """One entry for each target. A blocker is an instance's index, or -1."""

    reasons: Array
    blockers: Array
    fractions: Array
    pixels: Array
    boxes: list[Box | None]
    cropped: Array


def survey_points(view: View, caster: Caster, points: Array, obstacles: Array, own: Array) -> Survey:
    """Test range, angle and line of sight, in that order. `own` is the instance that each point belongs to."""
    reasons = np.select([~view.in_range(points), ~view.in_view(points)], [OUT_OF_RANGE, OUT_OF_VIEW], VISIBLE)
    blockers = np.full(len(points), -1)
    open_ = np.flatnonzero(reasons == VISIBLE)
    blockers[open_] = caster.blockers(view.sight_starts(points[open_]), points[open_], obstacles, own[open_])
    reasons[blockers >= 0] = BLOCKED
    nothing = np.zeros(len(points), dtype=int)
    return Survey(reasons, blockers, (reasons == VISIBLE) * 1.0, nothing, [None] * len(points), nothing > 0)


def survey_surfaces(view: View, caster: Caster, targets: Array, obstacles: Array, cells: float) -> Work[Survey]:
    """`targets` and `obstacles` are masks over the instances; the survey lists the targets in order."""
    geometry = caster.geometry
    within_reach = _within_reach(view, geometry)
    tally = Tally(targets, obstacles)
    pending = sheets(view, caster, np.flatnonzero((targets | obstacles) & within_reach), cells)
    for index, sheet in enumerate(pending):
        yield from step(tally.add(sheet()), index, len(pending))

    chosen = np.flatnonzero(targets)
    shown, whole = tally.shown[chosen], tally.silhouette[chosen]
    too_far = tally.too_far[chosen] | ~within_reach[chosen]
    reasons = np.select([shown > 0, whole > 0, too_far], [VISIBLE, BLOCKED, OUT_OF_RANGE], OUT_OF_VIEW)
    blamed = {instance: max(shares, key=shares.__getitem__) for instance, shares in tally.hidden_by.items()}
    blockers = np.array([blamed.get(instance, -1) for instance in chosen.tolist()], dtype=int)
    fractions = np.minimum(shown / np.maximum(whole, 1e-300), 1)

    missed = np.flatnonzero((whole == 0) & within_reach[chosen])
    for index, reason, blocker, fraction in _probe(view, caster, chosen, missed, obstacles):
        # A camera's picture lacks what covers no pixel center, but a cone has no pixels.
        if reason != VISIBLE or isinstance(view, PlacedCone):
            reasons[index], blockers[index], fractions[index] = reason, blocker, fraction

    cropped = np.zeros(len(chosen), dtype=bool)
    in_view = (reasons == VISIBLE) | (reasons == BLOCKED)
    cropped[in_view] = _reach_outside(view, geometry, chosen[in_view])
    pixels = np.where(shown > 0, np.maximum(np.rint(shown), 1), 0).astype(int) * isinstance(view, Camera)
    return Survey(reasons, blockers, fractions, pixels, [tally.boxes.get(i) for i in chosen.tolist()], cropped)


def _within_reach(view: View, geometry: Geometry) -> Array:
    """Whether any of each instance's box is nearer than the end of the range."""
    gaps = np.maximum(np.abs(geometry.middles - view.eye) - geometry.reaches, 0)
    if isinstance(view, PlacedCone):
        return length(view.counted(gaps)) <= view.radius
    if view.depth(view.eye - view.forward) > 0:
        return length(gaps) <= view.far
    return np.asarray(view.depth(geometry.middles) - geometry.reaches @ np.abs(view.forward) <= view.far)


def _probe(
    view: View, caster: Caster, chosen: Array, missed: Array, obstacles: Array
) -> list[tuple[int, int, int, float]]:
    """Look at a few vertices of the targets that fell between the traced rays."""
    geometry = caster.geometry
    corners = geometry.box_corners(chosen[missed])
    missed = missed[view.in_view(corners).any(axis=1) | view.in_view(corners.mean(axis=1))]
    instances = chosen[missed]
    samples = {
        index: vertices[np.linspace(0, len(vertices) - 1, _PROBES).astype(int)]
        for index in np.unique(geometry.shape_of[instances]).tolist()
        for vertices in [geometry.shapes[index].vertices]
    }
    local = np.array([samples[index] for index in geometry.shape_of[instances].tolist()]).reshape(-1, _PROBES, 3)
    matrices = geometry.matrices[instances]
    points = local @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]
    found = survey_points(view, caster, points.reshape(-1, 3), obstacles, np.repeat(instances, _PROBES))
    verdicts = []
    rows = zip(missed.tolist(), found.reasons.reshape(-1, _PROBES).tolist(), found.blockers.reshape(-1, _PROBES))
    for index, reasons, blockers in rows:
        seen, blocked = reasons.count(VISIBLE), reasons.count(BLOCKED)
        if seen or blocked:
            blocker = int(np.bincount(blockers[blockers >= 0]).argmax()) if blocked else -1
            verdicts.append((index, VISIBLE if seen else BLOCKED, blocker, seen / (seen + blocked)))
        elif OUT_OF_VIEW not in reasons:
            verdicts.append((index, OUT_OF_RANGE, -1, 0.0))
    return verdicts


def _reach_outside(view: View, geometry: Geometry, instances: Array) -> Array:
    outside = np.asarray(~view.in_view(geometry.box_corners(instances)).all(axis=1))
    for index in np.flatnonzero(outside):
        outside[index] = not view.in_view(geometry.vertices(instances[index])).all()
    return outside
