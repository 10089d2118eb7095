"""The outline of obstacles where a level plane cuts them."""

import numpy as np

from ..numerics.arrays import Array, chunks, length, runs
from .geometry import Geometry

_TRIANGLES_AT_ONCE = 500_000


def section(geometry: Geometry, among: Array, center: Array, radius: float) -> Array:
    """Segments at the height of `center`, as (count, 2, 2) offsets from it, of the instances within reach."""
    gaps = np.abs(geometry.middles - center) - geometry.reaches
    near = np.flatnonzero(among & (gaps[:, 2] <= 0) & (length(np.maximum(gaps[:, :2], 0)) <= radius))
    near = near[np.argsort(geometry.shape_of[near], kind="stable")]
    found = [np.empty((0, 2, 2))]
    for run in runs(geometry.shape_of[near]):
        shape = geometry.shape(near[run.start])
        for part in chunks(geometry.triangle_counts[near[run]], _TRIANGLES_AT_ONCE):
            matrices = geometry.matrices[near[run][part]]
            vertices = shape.vertices @ matrices[:, :3, :3].transpose(0, 2, 1)
            vertices += matrices[:, None, :3, 3] - center
            above = (vertices[..., 2] > 0)[:, shape.triangles]
            copy, triangle = np.nonzero((above[..., 0] != above[..., 1]) | (above[..., 0] != above[..., 2]))
            found.append(_cut(vertices[copy[:, None], shape.triangles[triangle]]))
    return np.concatenate(found)


def _cut(triangles: Array) -> Array:
    starts, ends = triangles, np.roll(triangles, -1, axis=1)
    crosses = (starts[..., 2] > 0) != (ends[..., 2] > 0)
    starts, ends = starts[crosses], ends[crosses]
    # Symmetric in the two ends, so that triangles that share an edge get the very same point.
    points = (starts[:, :2] * ends[:, 2:] - ends[:, :2] * starts[:, 2:]) / (ends[:, 2:] - starts[:, 2:])
    return np.asarray(points.reshape(-1, 2, 2))


def nearest_points(segments: Array, place: Array) -> Array:
    starts, spans = segments[:, 0], segments[:, 1] - segments[:, 0]
    shares = ((place - starts) * spans).sum(axis=1) / np.maximum(length(spans) ** 2, 1e-300)
    return np.asarray(starts + np.clip(shares, 0, 1)[:, None] * spans)


def slide(segments: Array, move: Array, radius: float) -> Array:
    """Where a disc that starts at the origin ends up, if it slides along the segments in its way."""
    place = np.zeros(2)
    segments = segments[length(nearest_points(segments, place) - place) <= length(move) + 2 * radius]
    if not len(segments):
        return move
    # A disc that starts too near may leave, but may come no nearer.
    clearance = min(radius, float(length(nearest_points(segments, place)).min()))
    steps = int(np.ceil(4 * length(move) / max(clearance, radius / 20))) or 1
    for _ in range(steps):
        tried = place + move / steps
        for _ in range(4):
            offsets = tried - nearest_points(segments, tried)
            gaps = length(offsets)
            if gaps.min() >= clearance * (1 - 1e-6):
                place = tried
                break
            tried = tried + offsets[gaps.argmin()] * (clearance / max(gaps.min(), 1e-12) - 1)
    return place
