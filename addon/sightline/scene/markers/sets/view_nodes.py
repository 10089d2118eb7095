"""The nodes that say how the scene's camera sees each point. The names are those of `view_rig`, which drives them."""

from enum import StrEnum

from ...node_building import Graph, Input, Value


class ViewInput(StrEnum):
    """Saved modifiers hold these, so none may change."""

    RIG = "Rig"  # the ground rig, which stands square to the camera
    EYE = "Eye"
    DEPTH_ROW = "Depth Row"
    X_ROW = "X Row"
    Y_ROW = "Y Row"
    ROW_CONSTANTS = "Row Constants"  # D3, X3 and Y3
    HALF_WIDTH = "Half Width"
    HALF_HEIGHT = "Half Height"
    FOCAL = "Focal Length"
    PERSPECTIVE = "Perspective"
    HAS_CAMERA = "Has Camera"
    REFERENCE = "Reference Depth"
    NEAR = "Clip Start"
    MARGIN = "Margin"


_VECTORS = (ViewInput.EYE, ViewInput.DEPTH_ROW, ViewInput.X_ROW, ViewInput.Y_ROW, ViewInput.ROW_CONSTANTS)
_KINDS = {ViewInput.RIG: "Object"} | dict.fromkeys(_VECTORS, "Vector")


class ViewNodes:
    """Its fields hold on the points, and on instances that stand on them."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.inputs = {name: graph.input(name, _KINDS.get(name, "Float")) for name in ViewInput}
        inputs = self.inputs
        self.to_world = graph.node("GeometryNodeObjectInfo", graph.node("GeometryNodeSelfObject"))["Transform"]
        self.facing = graph.node("GeometryNodeObjectInfo", inputs[ViewInput.RIG])["Rotation"]
        self.place = graph.node("FunctionNodeTransformPoint", graph.node("GeometryNodeInputPosition"), self.to_world)

        depth_constant, x_constant, y_constant = inputs[ViewInput.ROW_CONSTANTS].parts()
        self.depth = self.place.dot(inputs[ViewInput.DEPTH_ROW]) + depth_constant
        self.w = self.w_at(self.depth)
        across = abs(self.place.dot(inputs[ViewInput.X_ROW]) + x_constant) - self.w * inputs[ViewInput.HALF_WIDTH]
        up = abs(self.place.dot(inputs[ViewInput.Y_ROW]) + y_constant) - self.w * inputs[ViewInput.HALF_HEIGHT]
        self._past_margin = across.max(up) - self.w * inputs[ViewInput.MARGIN]  # in pixels times w

    def w_at(self, depth: Value) -> Value:
        return self.graph.switch(self.inputs[ViewInput.PERSPECTIVE], depth, 1)

    def is_kept(self, reach: Value) -> Value:
        """Whether a thing that reaches this far from its point may come within the margin of the picture."""
        return self._past_margin < reach * self.inputs[ViewInput.FOCAL]

    def placed(self, instances: Value, place: Value, rotation: Value, scale: Input) -> Value:
        """All three are in the world, so that a stretched or mirrored ground does not pass that on."""
        graph = self.graph
        in_world = graph.node("FunctionNodeCombineTransform", place, rotation, scale)
        to_local = graph.node("FunctionNodeInvertMatrix", self.to_world)
        local = graph.node("FunctionNodeMatrixMultiply", to_local, in_world)
        return graph.node("GeometryNodeSetInstanceTransform", instances, Transform=local)
