"""Which side of a surface a ray meets."""

import numpy as np

from ..numerics.arrays import Array, runs
from .casting import Crossings
from .geometry import Geometry
from .triangles import face_normals


def is_from_behind(geometry: Geometry, crossings: Crossings, directions: Array) -> Array:
    """For each crossing, by the normals that Blender shows. `directions` has one entry for each ray."""
    shapes = geometry.shape_of[crossings.instances]
    order = np.argsort(shapes, kind="stable")
    corners = np.empty((len(order), 3, 3))
    for run in runs(shapes[order]):
        shape = geometry.shapes[shapes[order[run.start]]]
        corners[order[run]] = shape.vertices[shape.triangles[crossings.triangles[order[run]]]]
    local_directions = np.einsum("nij,nj->ni", geometry.inverses[crossings.instances], directions[crossings.rays])
    return np.asarray(np.einsum("ni,ni->n", face_normals(corners), local_directions) > 0)
