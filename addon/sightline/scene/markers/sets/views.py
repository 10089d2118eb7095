"""What a set's nodes are given of the camera, read back from the rigs."""

from typing import Any, NamedTuple

import numpy as np
from bpy.types import Depsgraph, NodesModifier, Object

from ....core.markers.points import SHAPES
from ....core.markers.style import Sizing
from ....core.numerics.arrays import Array
from ... import settings
from ...meshes import read_vertices
from ...node_building import read_input
from ...objects import as_array
from .points import mesh_of


class SetView(NamedTuple):
    """In the terms of `view_rig`. Its fields are of one frame, or each has the frames along a first axis."""

    rows: Array  # D, X and Y, for points in the set's own coordinates
    to_world: Array  # 3 × 4
    eye: Array
    up: Array
    back: Array
    half_size: Array
    focal: Any
    perspective: Any
    reference: Any

    def pixel_length(self, depth: Array) -> Array:
        return np.asarray(np.where(self.perspective, depth, 1) / self.focal)

    def pixels_per_size(self, depth: Array, sizing: Sizing) -> Array:
        if sizing is Sizing.WORLD:
            return 1 / self.pixel_length(depth)
        return np.ones_like(depth) if sizing is Sizing.SCREEN else np.asarray(self.reference / depth)


def read_view(obj: Object, graph: Depsgraph) -> SetView | None:
    """None for a set that has lost its rigs, or is not evaluated."""
    ground_rig = settings.marker(obj).rig
    if ground_rig is None or ground_rig.parent is None or not obj.evaluated_get(graph).is_evaluated:
        return None
    rig = ground_rig.parent.evaluated_get(graph)

    def numbered(name: str, count: int) -> Array:
        return np.array([rig[f"{name}{index}"] for index in range(count)])

    to_world = as_array(obj.evaluated_get(graph).matrix_world)
    return SetView(
        rows=np.array([numbered(row, 4) for row in "DXY"]) @ to_world,
        to_world=to_world[:3],
        eye=numbered("eye", 3),
        up=numbered("up", 3),
        back=numbered("facing", 3),
        half_size=np.array([rig["half_x"], rig["half_y"]]),
        focal=rig["focal"],
        perspective=bool(rig["perspective"]),
        reference=ground_rig.evaluated_get(graph)["reference"],
    )


def model_tops(modifier: NodesModifier) -> Array:
    """How high each shape's model reaches, in its own units."""
    holders = (read_input(modifier, shape.title()) for shape in SHAPES)
    return np.array([0 if each is None else read_vertices(mesh_of(each))[:, 2].max(initial=0) for each in holders])
