"""The test of visibility for any part of a target's surface."""

import math

import numpy as np

from ..camera.model import Camera
from ..jobs.work import Work, step
from ..numerics.arrays import Array, length
from ..rays.casting import NO_INSTANCE, RayCaster
from ..rays.geometry import Geometry
from ..rays.nearby import box_gaps
from .cone import PlacedCone, View
from .cropping import reach_outside
from .label_images import LabelImages
from .occlusion import Occlusion
from .ray_grids import ray_grids
from .records import Reason
from .specks import judge_specks
from .targets import Targets
from .verdicts import Verdicts, first_that_holds

# The most rays that are spent on a view. More find smaller gaps and targets, and take longer in proportion.
_PICTURE_RAYS = 8_300_000  # 4K is traced whole
_CONE_RAYS = 1_500_000
_EXACT_CONE_RAYS = 16_000_000


def ray_budget(view: View, exact: bool) -> float:
    if isinstance(view, Camera):
        return math.inf if exact else _PICTURE_RAYS
    return _EXACT_CONE_RAYS if exact else _CONE_RAYS


def judge_surfaces(
    view: View, caster: RayCaster, targets: Targets, *, obstacles: Array, rays: float, keep_images: bool = False
) -> Work[Verdicts]:
    """`obstacles` is a mask over the instances; the verdicts list the targets as their leaders come."""
    geometry = caster.geometry
    within_reach = _within_reach(view, geometry)
    occlusion = Occlusion(geometry, targets, obstacles)
    grids = ray_grids(view, caster, np.flatnonzero((targets.is_part | obstacles) & within_reach), rays)
    bands = []
    traced = None
    for index, make_grid in enumerate(grids):
        traced = yield from step(occlusion.add(make_grid()), index, len(grids))
        if keep_images:
            bands.append(traced)

    # Until the end, these have an entry for each instance, of which the leaders' count.
    shown = occlusion.shown
    silhouette = occlusion.silhouette
    is_too_far = targets.any(occlusion.is_beyond_range | ~within_reach)
    reasons = first_that_holds(
        {Reason.VISIBLE: shown > 0, Reason.BLOCKED: silhouette > 0, Reason.OUT_OF_RANGE: is_too_far},
        otherwise=Reason.OUT_OF_VIEW,
    )
    blockers = occlusion.main_occluders()
    fractions = np.minimum(shown / np.maximum(silhouette, 1e-300), 1)
    fractions[(shown > 0) & (blockers == NO_INSTANCE)] = 1  # the two sums differ in their last digits

    missed = np.flatnonzero(targets.is_part & (silhouette[targets.leader_of] == 0) & within_reach)
    missed = missed[view.in_view(geometry.box_corners(missed)).any(axis=1) | view.in_view(geometry.middles[missed])]
    specks = judge_specks(view, caster, missed, targets=targets, obstacles=obstacles, traced=traced)
    for leader, speck in specks.items():
        # A camera's picture lacks what covers no pixel center, but a cone has no pixels.
        if speck.reason is not Reason.VISIBLE or not isinstance(view, Camera):
            reasons[leader] = speck.reason.value
            blockers[leader] = speck.blocker
            fractions[leader] = speck.fraction

    in_view = targets.is_part & ((shown > 0) | (fractions > 0) | (blockers != NO_INSTANCE))[targets.leader_of]
    cropped = targets.any(reach_outside(view, geometry, in_view))
    pixels = np.zeros(len(shown), dtype=int)
    if isinstance(view, Camera):
        pixels[shown > 0] = np.maximum(np.rint(shown[shown > 0]), 1)
    speck_blockers = blockers[list(specks)]
    leaders = targets.leaders
    return Verdicts(
        reasons=reasons[leaders],
        blockers=blockers[leaders],
        fractions=fractions[leaders],
        pixels=pixels[leaders],
        boxes=occlusion.boxes[leaders],
        silhouette_boxes=occlusion.silhouette_boxes[leaders],
        cropped=cropped[leaders],
        occluders=np.append(np.flatnonzero(occlusion.is_occluder), speck_blockers[speck_blockers != NO_INSTANCE]),
        sharing=occlusion.sharing,
        images=LabelImages(bands, targets) if keep_images else None,
    )


def _within_reach(view: View, geometry: Geometry) -> Array:
    """Whether any of each instance's box is nearer than the end of the range."""
    gaps = box_gaps(geometry, view.eye)
    if isinstance(view, PlacedCone):
        return length(view.counted(gaps)) <= view.radius
    # A panorama clips at a sphere, which shows in that a point behind it has a positive depth.
    if view.depth(view.eye - view.forward) > 0:
        return length(gaps) <= view.far
    nearest_depths = view.depth(geometry.middles) - np.einsum("ni,i->n", geometry.reaches, np.abs(view.forward))
    return np.asarray(nearest_depths <= view.far)
