"""The triangles of many instances, pooled in the world's coordinates, so that a query makes no call for each mesh."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array, chunks, runs
from .geometry import BOX_CORNERS, Geometry, Shape

# More at once spreads numpy's cost for each call; fewer keeps the working arrays in the processor's cache.
_TRIANGLES_PER_SOUP = 60_000
_BOX_FACES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
_BOX_TRIANGLES = _BOX_FACES[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3)


class Soup(NamedTuple):
    vertices: Array  # (3, count)
    corners: Array  # (3, count) indices into them, wound so that the normals are the ones Blender shows
    instances: Array  # of each triangle

    @classmethod
    def joined(cls, parts: Sequence["Soup"]) -> "Soup":
        firsts = np.cumsum([0, *(part.vertices.shape[1] for part in parts)]).tolist()
        return cls(
            vertices=np.concatenate([part.vertices for part in parts], axis=1),
            corners=np.concatenate([part.corners + first for part, first in zip(parts, firsts)], axis=1),
            instances=np.concatenate([part.instances for part in parts]),
        )

    def only(self, triangles: Array) -> "Soup":
        return Soup(self.vertices, self.corners.take(triangles, axis=1), self.instances.take(triangles))

    def faces(self, eye: Array) -> Array:
        """For each triangle, whether its front is toward the eye."""
        a, b, c = (self.vertices.T - eye)[self.corners]
        return np.asarray(np.einsum("ni,ni->n", np.cross(a, b), c) < 0)


def soups_of(geometry: Geometry, instances: Array) -> list[Soup]:
    instances = geometry.by_shape(instances)
    soups = []
    for part in chunks(geometry.triangle_counts[instances], _TRIANGLES_PER_SOUP):
        pooled = instances[part]
        pieces = [
            _copies(vertices, triangles, geometry.matrices[pooled[run]], pooled[run])
            for run in runs(geometry.shape_of[pooled])
            for vertices, triangles in _pieces(geometry.shape(pooled[run.start]))
        ]
        soups += pieces if len(pooled) == 1 else [Soup.joined(pieces)]
    return soups


def box_soups(geometry: Geometry, instances: Array, margins: Array) -> list[Soup]:
    """Each instance's own box, grown by a margin in its own coordinates."""
    matrices = geometry.matrices[instances]
    matrices[:, :3, :3] *= (geometry.halves[instances] + margins[:, None])[:, None, :]
    parts = chunks(np.full(len(instances), len(_BOX_TRIANGLES)), _TRIANGLES_PER_SOUP)
    return [_copies(BOX_CORNERS, _BOX_TRIANGLES, matrices[part], instances[part]) for part in parts]


def _pieces(shape: Shape) -> Iterator[tuple[Array, Array]]:
    if len(shape.triangles) <= _TRIANGLES_PER_SOUP:
        yield shape.vertices, shape.triangles
        return
    for first in range(0, len(shape.triangles), _TRIANGLES_PER_SOUP):
        used, corners = np.unique(shape.triangles[first : first + _TRIANGLES_PER_SOUP].ravel(), return_inverse=True)
        yield shape.vertices[used], corners.reshape(-1, 3)


def _copies(vertices: Array, triangles: Array, matrices: Array, instances: Array) -> Soup:
    axes = matrices[:, :3, :3]
    placed = axes @ vertices.T.astype(float) + matrices[:, :3, 3:]
    firsts = np.arange(len(matrices), dtype=np.int32) * len(vertices)
    corners = triangles.T.astype(np.int32)[:, None] + firsts[:, None]
    is_mirrored = np.linalg.det(axes) < 0
    corners[:, is_mirrored] = corners[::-1, is_mirrored]
    return Soup(
        vertices=placed.transpose(1, 0, 2).reshape(3, -1),
        corners=corners.reshape(3, -1),
        instances=np.repeat(instances.astype(np.int32), len(triangles)),
    )
