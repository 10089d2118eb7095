"""The nodes that put a model on each point, by the laws in `sizing`."""

import math
from enum import StrEnum
from typing import NamedTuple

from ....core.markers.points import SHAPES
from ....core.markers.style import AUTO_ORIENTATION, Orientation, Sizing
from ...node_building import Graph, Value
from ..sizing import HIDDEN_SCALE
from .points import SHAPE, SIZE
from .view_nodes import ViewInput, ViewNodes

# The inputs hold these by their indices.
SIZINGS = (Sizing.SCREEN, Sizing.PERSPECTIVE, Sizing.WORLD)
ORIENTATIONS = (Orientation.AUTO, Orientation.UPRIGHT, Orientation.NORMAL, Orientation.FLAT, Orientation.CAMERA)


class ModelInput(StrEnum):
    """There is also one for each shape's model, named after the shape."""

    SIZING = "Sizing"
    ORIENTATION = "Orientation"
    MATERIAL = "Material"


class Models(NamedTuple):
    instances: Value
    height: Value  # of each point's model, in the world


def model_nodes(graph: Graph, view: ViewNodes, points: Value) -> Models:
    """Every point gets an instance whose id is its index, so that queries and motion blur can follow it."""
    sizing = graph.input(ModelInput.SIZING, "Int")
    orientation = graph.input(ModelInput.ORIENTATION, "Int")
    material = graph.input(ModelInput.MATERIAL, "Material")
    meshes = [graph.node("GeometryNodeObjectInfo", graph.input(each.title(), "Object"))["Geometry"] for each in SHAPES]
    colored = [graph.node("GeometryNodeReplaceMaterial", mesh, New=material) for mesh in meshes]
    shape = graph.attribute(SHAPE.name, "INT")

    boxes = [graph.node("GeometryNodeBoundBox", mesh) for mesh in meshes]
    radius = graph.choose(shape, [graph.math("LENGTH", abs(box["Min"]).max(abs(box["Max"]))) for box in boxes])
    top = graph.choose(shape, [box["Max"].parts()[2] for box in boxes])
    scale = _scale(graph, view, sizing)
    is_shown = (scale > 0) * graph.choose(sizing, [view.depth > 0, view.depth > 0, 1]) * view.is_kept(scale * radius)

    rotations = _rotations(graph, view)
    for_each_shape = []
    for kind in SHAPES:
        choices = rotations | {Orientation.AUTO: rotations[AUTO_ORIENTATION[kind]]}
        for_each_shape.append(graph.choose(orientation, [choices[each] for each in ORIENTATIONS], "ROTATION"))
    models = graph.joined("GeometryNodeGeometryToInstance", colored)
    instances = graph.node(
        "GeometryNodeInstanceOnPoints", points, Instance=models, Pick_Instance=True, Instance_Index=shape
    )
    instances = graph.node("GeometryNodeSetID", instances, ID=graph.node("GeometryNodeInputIndex"))
    rotation = graph.choose(shape, for_each_shape, "ROTATION")
    placed = view.placed(instances, view.place, rotation, graph.switch(is_shown, scale, HIDDEN_SCALE))
    return Models(instances=placed, height=scale * top)


def _scale(graph: Graph, view: ViewNodes, sizing: Value) -> Value:
    size = graph.attribute(SIZE.name)
    on_screen = size * view.w / view.inputs[ViewInput.FOCAL]
    return graph.choose(sizing, [on_screen, on_screen * view.inputs[ViewInput.REFERENCE] / view.depth, size])


def _rotations(graph: Graph, view: ViewNodes) -> dict[Orientation, Value]:
    """In the world. The set's own axes are its ground's."""
    x, y, z = (
        graph.node("FunctionNodeTransformDirection", axis, view.to_world) for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1))
    )
    across = graph.math("CROSS_PRODUCT", graph.math("NORMALIZE", x), graph.math("NORMALIZE", y))
    normal = across * graph.switch(across.dot(z) < 0, -1, 1)
    on_ground = graph.node("FunctionNodeAxesToRotation", normal, y, primary_axis="Z", secondary_axis="Y")
    heading = graph.node("FunctionNodeRotationToEuler", on_ground) * (0, 0, 1)
    return {
        Orientation.UPRIGHT: graph.node("FunctionNodeEulerToRotation", heading),
        Orientation.NORMAL: on_ground,
        Orientation.FLAT: graph.node(
            "FunctionNodeRotateRotation", on_ground, (-math.pi / 2, 0, 0), rotation_space="LOCAL"
        ),
        Orientation.CAMERA: view.facing,
    }
