"""Fits one photo, by its ties, to others that stay as they stand."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...numerics.arrays import Array
from ..parameters import Registration
from .baseline import Pair
from .bundle import Bundle
from .member import Part
from .relative_pose import RelativePose, relative_poses

FEWEST_TIES = 5  # a relative pose has five unknowns
ALL_STEPS = tuple(range(Registration.coordinates))
MAY_FIT = 0.06  # radians, of ties under cameras that were solved alone
LOOSE_PX = 15.0  # the robust scale while cameras are still as they were solved alone


def resected(
    part: Part, neighbors: Sequence[Part], ties: Sequence[int], known: dict[int, Array], *, by_own_scale: bool
) -> Part | None:
    """None if no pose fits. `ties` are those that it shares with the first neighbor."""
    poses = relative_poses(neighbors[0].rays(ties), part.rays(ties))
    fitted = [_fitted(part, neighbors, ties, pose, known=known, by_own_scale=by_own_scale) for pose in poses]
    placed, errors = min(fitted, key=lambda one: np.minimum(one[1], LOOSE_PX).mean())
    return placed if np.median(errors) <= MAY_FIT / 4 * part.own_camera.lens.focal[0] else None


def known_places(neighbors: Sequence[Part], ties: Sequence[int]) -> dict[int, Array]:
    """Of the ties that the first neighbor shares with another."""
    bundle = Bundle(tuple(neighbors), frames=(0,) * len(neighbors))
    return {tie: bundle.place_of(0, tie) for tie in ties if tie in bundle.points[0]}


def _fitted(
    part: Part,
    neighbors: Sequence[Part],
    ties: Sequence[int],
    pose: RelativePose,
    *,
    known: dict[int, Array],
    by_own_scale: bool,
) -> tuple[Part, Array]:
    """The part, fitted to its neighbors as they stand, and its ties' errors."""
    first = neighbors[0]
    to_own = np.eye(4)
    to_own[:3, :3] = pose.rotation.T
    to_own[:3, 3] = part.own_camera.eye - pose.rotation.T @ (first.camera.eye + pose.direction * first.distance / 2)
    pair = Pair(first, part.registered(to_own, ALL_STEPS), ties)
    told = pair.told_lengths(known, by_second=by_own_scale)
    start = pair.with_length(float(np.median(told)), ALL_STEPS) if len(told) else pair.second

    held = [replace(one.registered(one.to_own, ()).held(), planes=one.member.planes) for one in neighbors]
    moving = replace(start.held(), planes=part.member.planes if by_own_scale else {})
    bundle = Bundle((*held, moving), frames=(0,) * (len(held) + 1)).robustly_refined(LOOSE_PX, tolerance=1e-2)
    errors = [error for click, error in bundle.errors_px.items() if click.member is part.member]
    return part.registered(bundle.parts[-1].to_own, ALL_STEPS), np.array(errors)
