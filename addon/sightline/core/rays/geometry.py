"""Triangle meshes, each stored once, and the places where their copies stand."""

import itertools
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..numerics.arrays import Array, transform
from .convexity import outward_planes
from .cutouts import Cutout

BOX_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
# Each bit of a corner's index is its side along one axis, and an edge joins two corners that differ in one bit.
BOX_EDGES = np.array([(corner, corner | bit) for corner in range(8) for bit in (1, 2, 4) if not corner & bit])
_MOST_CONVEX_TRIANGLES = 25_000


@dataclass(frozen=True, eq=False)
class Shape:
    """Vertices are kept about the middle of their box, where float32 is finest."""

    vertices: Array
    triangles: Array
    middle: Array  # of the box, in the mesh's own coordinates
    half: Array  # of the box's size
    cutout: Cutout | None = None

    @classmethod
    def of(cls, vertices: Array, triangles: Array) -> "Shape":
        columns = np.array(vertices.T, dtype=np.float64, order="C")
        low = columns.min(axis=1)
        high = columns.max(axis=1)
        middle = (low + high) / 2
        centered = (columns.T - middle).astype(np.float32, order="C")
        return cls(centered, triangles, middle=middle, half=(high - low) / 2)

    @cached_property
    def checksum(self) -> int:
        return zlib.crc32(
            self.vertices.tobytes() + self.triangles.tobytes(), self.cutout.checksum if self.cutout else 0
        )

    @cached_property
    def surface_vertices(self) -> Array:
        """Without those that no triangle has, as of a loose edge or of a part that is seen through."""
        is_used = np.zeros(len(self.vertices), dtype=bool)
        is_used[self.triangles] = True
        return self.vertices if is_used.all() else self.vertices[is_used]

    @cached_property
    def outward_planes(self) -> Array | None:
        """None unless it is a convex solid, of a size that is quick to tell."""
        if self.cutout is not None or len(self.triangles) > _MOST_CONVEX_TRIANGLES:
            return None
        return outward_planes(self.vertices, self.triangles)


@dataclass(frozen=True, eq=False)
class Geometry:
    """Instances of shapes. An instance goes by its index, and each array here has one entry for each."""

    shapes: list[Shape]
    shape_of: Array  # an index into `shapes` for each instance
    matrices: Array  # from a shape's centered vertices to the world

    @classmethod
    def joined(cls, parts: Sequence[tuple["Geometry", Array]]) -> "Geometry":
        """Of the instances under a mask of each."""
        firsts = np.cumsum([0, *(len(part.shapes) for part, _ in parts)])
        return cls(
            shapes=[shape for part, _ in parts for shape in part.shapes],
            shape_of=np.concatenate([part.shape_of[mask] + first for (part, mask), first in zip(parts, firsts)]),
            matrices=np.concatenate([part.matrices[mask] for part, mask in parts]),
        )

    def __len__(self) -> int:
        return len(self.shape_of)

    @cached_property
    def halves(self) -> Array:
        """Half the size of each instance's box along its own axes, before its matrix."""
        by_shape = np.array([shape.half for shape in self.shapes]).reshape(-1, 3)
        return np.asarray(by_shape[self.shape_of])

    @cached_property
    def triangle_counts(self) -> Array:
        by_shape = np.array([len(shape.triangles) for shape in self.shapes], dtype=int)
        return np.asarray(by_shape[self.shape_of])

    @property
    def middles(self) -> Array:
        return self.matrices[:, :3, 3]

    @cached_property
    def reaches(self) -> Array:
        """Half the size of each instance's box along the world's axes."""
        return np.asarray(np.einsum("nij,nj->ni", np.abs(self.matrices[:, :3, :3]), self.halves))

    @property
    def lows(self) -> Array:
        """The lowest corner of each instance's box along the world's axes."""
        return np.asarray(self.middles - self.reaches)

    @property
    def highs(self) -> Array:
        return np.asarray(self.middles + self.reaches)

    @cached_property
    def inverses(self) -> Array:
        """Of the matrices' axes alone. Cross products are several times as fast as `np.linalg.inv`."""
        axes = self.matrices[:, :3, :3].transpose(0, 2, 1)
        rows = np.cross(np.roll(axes, -1, axis=1), np.roll(axes, -2, axis=1))
        determinants = np.einsum("ni,ni->n", rows[:, 0], axes[:, 0])
        return np.asarray(rows / determinants[:, None, None])

    def bounds(self, which: Array | list[int] | slice = slice(None)) -> tuple[Array, Array]:
        """The lowest and the highest corner of one box around those instances."""
        middles = self.middles[which]
        reaches = self.reaches[which]
        return (middles - reaches).min(axis=0), (middles + reaches).max(axis=0)

    def by_shape(self, instances: Array) -> Array:
        """Sorted so that the copies of one shape stand together."""
        return np.asarray(instances[np.argsort(self.shape_of[instances], kind="stable")])

    def box_corners(self, instances: Array) -> Array:
        """The eight corners of each instance's own box, in the world."""
        matrices = self.matrices[instances]
        axes = matrices[:, :3, :3] * self.halves[instances, None, :]
        return np.asarray(BOX_CORNERS @ axes.transpose(0, 2, 1) + matrices[:, None, :3, 3])

    def shape(self, instance: int) -> Shape:
        return self.shapes[int(self.shape_of[instance])]

    def vertices(self, instance: int) -> Array:
        return transform(self.matrices[instance], self.shape(instance).vertices)

    def triangles(self, instance: int, which: slice | Array = slice(None)) -> Array:
        """World triangles as (count, 3, 3), wound so that their normals are the ones Blender shows."""
        shape = self.shape(instance)
        matrix = self.matrices[instance]
        corners = transform(matrix, shape.vertices[shape.triangles[which]])
        is_mirrored = np.linalg.det(matrix) < 0
        return corners[:, ::-1] if is_mirrored else corners
