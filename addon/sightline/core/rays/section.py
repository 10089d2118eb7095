"""The outline of obstacles where a level plane cuts them."""

import numpy as np

from ..numerics.arrays import Array, chunks, length, runs
from .cutouts import Cutout
from .geometry import Geometry
from .nearby import box_gaps
from .pixel_runs import Hits, kept_hits
from .triangles import barycentric_weights

_TRIANGLES_AT_ONCE = 500_000  # more saves calls, and takes more memory
# Along a cut through an alpha map. More steps place the edges of its holes more finely.
_STEPS_PER_TEXEL = 4
_MOST_STEPS = 100_000


def section(geometry: Geometry, among: Array, center: Array, radius: float) -> Array:
    """Segments at the height of `center`, as (count, 2, 2) offsets from it, of the instances within reach."""
    gaps = box_gaps(geometry, center)
    spans_height = gaps[:, 2] == 0
    is_within_reach = length(gaps[:, :2]) <= radius
    instances = geometry.by_shape(np.flatnonzero(among & spans_height & is_within_reach))

    segments = [np.empty((0, 2, 2))]
    for run in runs(geometry.shape_of[instances]):
        copies = instances[run]
        shape = geometry.shape(copies[0])
        for part in chunks(geometry.triangle_counts[copies], _TRIANGLES_AT_ONCE):
            matrices = geometry.matrices[copies[part]]
            vertices = shape.vertices @ matrices[:, :3, :3].transpose(0, 2, 1)
            vertices += matrices[:, None, :3, 3] - center
            is_above = (vertices[..., 2] > 0)[:, shape.triangles]
            is_cut = (is_above[..., 0] != is_above[..., 1]) | (is_above[..., 0] != is_above[..., 2])
            copy, triangle = np.nonzero(is_cut)
            corners = vertices[copy[:, None], shape.triangles[triangle]]
            cut = _cut(corners)
            segments.append(cut if shape.cutout is None else _opaque_parts(cut, corners, triangle, shape.cutout))
    return np.concatenate(segments)


def _cut(triangles: Array) -> Array:
    """Two edges of each triangle cross z = 0. The edge from p to q does so at (p·q_z - q·p_z) / (q_z - p_z)."""
    following = np.roll(triangles, -1, axis=1)
    crosses = (triangles[..., 2] > 0) != (following[..., 2] > 0)
    p = triangles[crosses]
    q = following[crosses]
    # Symmetric in the two ends, so that triangles that share an edge get the very same point.
    points = (p[:, :2] * q[:, 2:] - q[:, :2] * p[:, 2:]) / (q[:, 2:] - p[:, 2:])
    return np.asarray(points.reshape(-1, 2, 2))


def _opaque_parts(segments: Array, corners: Array, triangles: Array, cutout: Cutout) -> Array:
    """Each segment is tried in steps, and its opaque steps are joined again."""
    ends = [barycentric_weights(corners, np.pad(segments[:, end], ((0, 0), (0, 1)))) for end in (0, 1)]
    steps = np.clip(np.ceil(_STEPS_PER_TEXEL * cutout.texels_between(triangles, *ends)), 1, _MOST_STEPS).astype(int)
    no_depths = np.zeros(len(steps))
    # Each segment is as a row, and each step as a pixel.
    rows = Hits(np.arange(len(steps)), starts=np.zeros_like(steps), counts=steps, depths=no_depths, slopes=no_depths)
    parts = []
    for fragments in rows.fragments():
        segment = fragments.spread(fragments.hits.owners)
        shares = ((fragments.places + 0.5) / steps[segment])[:, None]
        weights = ends[0][segment] * (1 - shares) + ends[1][segment] * shares
        kept = kept_hits(fragments, cutout.is_opaque(triangles[segment], weights)).runs
        bounds = (np.column_stack([kept.starts, kept.stops]) / steps[kept.owners, None])[..., None]
        parts.append(segments[kept.owners, :1] * (1 - bounds) + segments[kept.owners, 1:] * bounds)
    return np.concatenate(parts)
