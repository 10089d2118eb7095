"""Triangle meshes, each stored once, and the places where their copies stand."""

import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..numerics.arrays import Array, length, transform

BOX_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
BOX_EDGES = np.array([(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit])


@dataclass(frozen=True, eq=False)
class Shape:
    """Vertices are kept about the middle of their box, where float32 is finest."""

    vertices: Array
    triangles: Array
    middle: Array
    half: Array

    @classmethod
    def of(cls, vertices: Array, triangles: Array) -> "Shape":
        columns = np.array(vertices.T, dtype=np.float64, order="C")
        low, high = columns.min(axis=1), columns.max(axis=1)
        middle = (low + high) / 2
        return cls((columns.T - middle).astype(np.float32, order="C"), triangles, middle, (high - low) / 2)


@dataclass(frozen=True, eq=False)
class Geometry:
    shapes: list[Shape]
    shape_of: Array  # an index into `shapes` for each instance
    matrices: Array  # from a shape's centered vertices to the world

    def __len__(self) -> int:
        return len(self.shape_of)

    @cached_property
    def halves(self) -> Array:
        return np.asarray(np.array([shape.half for shape in self.shapes]).reshape(-1, 3)[self.shape_of])

    @cached_property
    def triangle_counts(self) -> Array:
        return np.asarray(np.array([len(shape.triangles) for shape in self.shapes], dtype=int)[self.shape_of])

    @property
    def middles(self) -> Array:
        return self.matrices[:, :3, 3]

    @cached_property
    def reaches(self) -> Array:
        """Half the size of each instance's box along the world's axes."""
        return np.asarray(np.einsum("nij,nj->ni", np.abs(self.matrices[:, :3, :3]), self.halves))

    @cached_property
    def radii(self) -> Array:
        return length(self.reaches)

    @cached_property
    def inverses(self) -> Array:
        return np.linalg.inv(self.matrices)

    def box_corners(self, instances: Array) -> Array:
        """The eight corners of each instance's own box, in the world."""
        matrices = self.matrices[instances]
        axes = matrices[:, :3, :3] * self.halves[instances, None, :]
        return np.asarray(BOX_CORNERS @ axes.transpose(0, 2, 1) + matrices[:, None, :3, 3])

    def shape(self, instance: int) -> Shape:
        return self.shapes[int(self.shape_of[instance])]

    def vertices(self, instance: int) -> Array:
        return transform(self.matrices[instance], self.shape(instance).vertices)

    def triangles(self, instance: int, which: slice = slice(None)) -> Array:
        """World triangles as (count, 3, 3), wound so that their normals are the ones Blender shows."""
        shape, matrix = self.shape(instance), self.matrices[instance]
        corners = transform(matrix, shape.vertices[shape.triangles[which]])
        return corners[:, ::-1] if np.linalg.det(matrix) < 0 else corners
