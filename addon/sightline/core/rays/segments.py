"""Line segments in a plane, as (count, 2, 2): their nearest points, their parts within a circle, and sliding."""

import math

import numpy as np

from ..numerics.arrays import Array, cross_2d, length

# A disc moves a quarter of its clearance at a time. Longer steps are faster, but could carry it through a thin wall.
_STEPS_PER_CLEARANCE = 4
# As a share of the radius. It bounds the number of steps for a disc that starts against a wall.
_LEAST_CLEARANCE = 1 / 20
# A step that is still too near after this many pushes has run into a corner, and is dropped.
_PUSHES = 4


def nearest_points(segments: Array, place: Array) -> Array:
    starts = segments[:, 0]
    spans = segments[:, 1] - starts
    shares = ((place - starts) * spans).sum(axis=1) / np.maximum(length(spans) ** 2, 1e-300)
    return np.asarray(starts + np.clip(shares, 0, 1)[:, None] * spans)


def distances_from_origin(segments: Array) -> Array:
    return length(nearest_points(segments, np.zeros(2)))


def within_circle(segments: Array, radius: float) -> Array:
    """The parts inside a circle about the origin: between the two roots t of |start + t·span| = radius."""
    starts = segments[:, 0]
    spans = segments[:, 1] - starts
    squared = np.maximum(length(spans) ** 2, 1e-300)
    nearest = -(starts * spans).sum(axis=1) / squared
    half_chord = np.sqrt(np.maximum(radius**2 - cross_2d(starts, spans) ** 2 / squared, 0) / squared)
    shares = np.clip(np.stack([nearest - half_chord, nearest + half_chord], axis=1), 0, 1)
    clipped = segments[:, :1] * (1 - shares[..., None]) + segments[:, 1:] * shares[..., None]
    return np.asarray(clipped[shares[:, 1] > shares[:, 0]])


def slide(segments: Array, move: Array, radius: float) -> Array:
    """Where a disc that starts at the origin ends up, if it slides along the segments in its way.

    It moves in short steps, and after each is pushed straight out from the nearest segment.
    """
    segments = segments[distances_from_origin(segments) <= length(move) + 2 * radius]
    if not len(segments):
        return move
    # A disc that starts too near may leave, but may come no nearer.
    clearance = min(radius, float(distances_from_origin(segments).min()))
    steps = math.ceil(_STEPS_PER_CLEARANCE * length(move) / max(clearance, _LEAST_CLEARANCE * radius))
    place = np.zeros(2)
    for _ in range(steps):
        cleared = _pushed_clear(segments, place + move / steps, clearance)
        if cleared is not None:
            place = cleared
    return place


def _pushed_clear(segments: Array, place: Array, clearance: float) -> Array | None:
    for _ in range(_PUSHES):
        offsets = place - nearest_points(segments, place)
        gaps = length(offsets)
        nearest = gaps.argmin()
        if gaps[nearest] >= clearance * (1 - 1e-6):
            return place
        place = place + offsets[nearest] * (clearance / max(gaps[nearest], 1e-12) - 1)
    return None
