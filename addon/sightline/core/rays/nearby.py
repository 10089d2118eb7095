"""Probes the surfaces right around one point, in float64 and without building a tree."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..numerics.arrays import Array, length, unit
from .geometry import Geometry
from .triangles import face_normals

# Both ways along each axis, so that entries 0 to 2 are opposite to 3 to 5.
AXIS_DIRECTIONS = np.concatenate([np.eye(3), -np.eye(3)])
_EDGE_SLACK = 1e-9  # of a triangle, so that a ray along a shared edge meets one of the two


class Probe(NamedTuple):
    """Where rays from one point first meet one instance. Each array has an entry for each ray."""

    instance: int
    distances: Array  # infinite for a miss
    normals: Array
    is_from_behind: Array


def box_gaps(geometry: Geometry, point: Array) -> Array:
    """How far the point lies outside each instance's box, along each of the world's axes."""
    return np.asarray(np.maximum(np.abs(geometry.middles - point) - geometry.reaches, 0))


def probe(geometry: Geometry, among: Array, point: Array, directions: Array, reach: ArrayLike) -> Iterator[Probe]:
    """Only what comes within `reach` of the point is tried. That may be given for each axis."""
    half = np.broadcast_to(np.asarray(reach, dtype=float), 3)
    is_near = among & (box_gaps(geometry, point) <= half).all(axis=1)
    for instance in np.flatnonzero(is_near).tolist():
        corners = _triangles_in_box(geometry, instance, point, half) - point
        if len(corners):
            yield _first_hits(instance, corners, directions)


def _triangles_in_box(geometry: Geometry, instance: int, middle: Array, half: Array) -> Array:
    shape = geometry.shape(instance)
    inverse = geometry.inverses[instance]
    local_middle = inverse @ (middle - geometry.middles[instance])
    local_half = np.abs(inverse) @ half + 1e-6 * length(shape.half)
    # As in Cohen and Sutherland's clipping: a triangle is out if all its corners are beyond one side.
    beyond = np.hstack([shape.vertices < local_middle - local_half, shape.vertices > local_middle + local_half])
    codes = np.packbits(beyond, axis=1)[:, 0][shape.triangles]
    return geometry.triangles(instance, np.flatnonzero((codes[:, 0] & codes[:, 1] & codes[:, 2]) == 0))


def _first_hits(instance: int, corners: Array, directions: Array) -> Probe:
    first, distances = first_crossings(corners, directions)
    normals = unit(face_normals(corners[first]))
    is_from_behind = np.isfinite(distances) & ((normals * directions).sum(axis=1) > 0)
    return Probe(instance, distances, normals, is_from_behind)


def first_crossings(corners: Array, directions: Array) -> tuple[Array, Array]:
    """Of rays from zero: each one's first triangle, and its distance or else infinity.

    A ray meets a triangle if it passes each of its edges on the same side.
    """
    normals = face_normals(corners)
    facing = np.einsum("ni,ri->nr", normals, directions)
    sides = np.einsum("nci,ri->cnr", np.cross(corners, np.roll(corners, -1, axis=1)), directions)
    with np.errstate(divide="ignore", invalid="ignore"):
        distances = np.einsum("ni,ni->n", normals, corners[:, 0])[:, None] / facing
        is_hit = (sides / facing >= -_EDGE_SLACK).all(axis=0) & (distances > 0)
    distances = np.where(is_hit, distances, np.inf)
    return distances.argmin(axis=0), distances.min(axis=0)
