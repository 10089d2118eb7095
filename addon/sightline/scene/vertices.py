"""The vertices that the viewport shows, to be clicked."""

from typing import Any, NamedTuple

import numpy as np
from bpy.types import Mesh, Object, SpaceView3D
from mathutils import Vector

from ..core.camera.model import Camera
from ..core.numerics.arrays import Array, length, transform, unit
from ..core.rays.geometry import BOX_CORNERS
from . import settings
from .meshes import read_vertices
from .objects import as_array, current_scene, depsgraph

_MOST_TESTED = 12  # of the vertices in reach, for whether something hides them
_IN_FRONT = 0.999  # of the way to a vertex, within which a surface hides it


class Vertex(NamedTuple):
    location: Array  # in the world
    owner: str


class _Placed(NamedTuple):
    name: str
    vertices: Array
    matrix: Array


class ShownVertices:
    """As they are when this is made: with modifiers and instances."""

    def __init__(self, space: SpaceView3D) -> None:
        self._placed: list[_Placed] = []
        shapes: dict[int, Array] = {}
        boxes = []
        for instance in depsgraph().object_instances:
            obj: Any = instance.object
            holder = (instance.parent or obj).original
            assert isinstance(holder, Object)
            mesh = obj.data
            is_shown = instance.show_self and holder.visible_get(viewport=space) and settings.role(holder) == "NONE"
            if not (is_shown and isinstance(mesh, Mesh) and mesh.vertices):
                continue
            if mesh.as_pointer() not in shapes:
                shapes[mesh.as_pointer()] = read_vertices(mesh)
            placed = _Placed(obj.name, shapes[mesh.as_pointer()], as_array(instance.matrix_world))
            self._placed.append(placed)
            boxes.append(transform(placed.matrix, as_array(obj.bound_box)))
        self._boxes = np.array(boxes).reshape(-1, *BOX_CORNERS.shape)

    def nearest(self, camera: Camera, pixel: Array, reach: float) -> Vertex | None:
        """Within `reach` pixels. One that is in sight goes before one that is hidden."""
        corners = camera.project(self._boxes)
        # A box that is partly behind the eye has NaN, and may be anywhere.
        is_beside = ((corners.min(axis=1) > pixel + reach) | (corners.max(axis=1) < pixel - reach)).any(axis=1)
        found: list[tuple[float, Vertex]] = []
        for index in np.flatnonzero(~is_beside):
            placed = self._placed[index]
            points = transform(placed.matrix, placed.vertices)
            distances = length(camera.project(points) - pixel)
            near = np.flatnonzero(distances <= reach)
            near = near[np.argsort(distances[near])[:_MOST_TESTED]]
            found += [(distances[one], Vertex(points[one], placed.name)) for one in near]
        vertices = [vertex for _, vertex in sorted(found, key=lambda pair: pair[0])[:_MOST_TESTED]]
        in_sight = (vertex for vertex in vertices if not _is_hidden(camera, vertex.location))
        return next(in_sight, vertices[0] if vertices else None)


def _is_hidden(camera: Camera, point: Array) -> bool:
    start = camera.sight_starts(point)
    sight = point - start
    is_hit, *_ = current_scene().ray_cast(
        depsgraph(), Vector(start.tolist()), Vector(unit(sight).tolist()), distance=_IN_FRONT * float(length(sight))
    )
    return bool(is_hit)
