"""Geometry Nodes written as formulas: each operation on a `Value` adds a node, and gives that node's output."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, TypeAlias, cast

import bpy
from bpy.types import ID, NodesModifier, NodeTree

Input: TypeAlias = "Value | float | str | Sequence[float]"
_NODE_SPACING = (220, -240)


class Value:
    """An output socket."""

    def __init__(self, graph: "Graph", socket: Any) -> None:
        self.graph = graph
        self.socket = socket

    def __getitem__(self, name: str) -> "Value":
        """Another output of the same node."""
        return Value(self.graph, _socket(self.socket.node.outputs, name))

    def __add__(self, other: Input) -> "Value":
        return self.graph.math("ADD", self, other)

    def __sub__(self, other: Input) -> "Value":
        return self.graph.math("SUBTRACT", self, other)

    def __rsub__(self, other: Input) -> "Value":
        return self.graph.math("SUBTRACT", other, self)

    def __mul__(self, other: Input) -> "Value":
        """Of two conditions, this is their "and"."""
        return self.graph.math("MULTIPLY", self, other)

    def __truediv__(self, other: Input) -> "Value":
        return self.graph.math("DIVIDE", self, other)

    def __lt__(self, other: Input) -> "Value":
        return self.graph.math("LESS_THAN", self, other)

    def __gt__(self, other: Input) -> "Value":
        return self.graph.math("GREATER_THAN", self, other)

    def __abs__(self) -> "Value":
        return self.graph.math("ABSOLUTE", self)

    def dot(self, other: Input) -> "Value":
        return self.graph.math("DOT_PRODUCT", self, other)

    def max(self, other: Input) -> "Value":
        return self.graph.math("MAXIMUM", self, other)

    def min(self, other: Input) -> "Value":
        return self.graph.math("MINIMUM", self, other)

    def parts(self) -> tuple["Value", "Value", "Value"]:
        x = self.graph.node("ShaderNodeSeparateXYZ", self)
        return x, x["Y"], x["Z"]


class Graph:
    def __init__(self, name: str) -> None:
        self.tree = cast(Any, bpy.data.node_groups.new(name, "GeometryNodeTree"))
        self.tree.is_modifier = True
        self.tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
        self._inputs = self.tree.nodes.new("NodeGroupInput")
        self._columns: dict[Any, int] = {self._inputs: 0}
        self._rows: defaultdict[int, int] = defaultdict(int)

    def input(self, name: str, kind: str) -> Value:
        """A new input of the modifier, which Blender's panel does not show."""
        declared = self.tree.interface.new_socket(name, socket_type=f"NodeSocket{kind}")
        declared.hide_in_modifier = kind != "Geometry"
        return Value(self, self._inputs.outputs[name])

    def node(self, kind: str, *inputs: Input, **named: Any) -> Value:
        """Its first output. Keywords in lower case are its settings, and the others are inputs by their names."""
        node = self.tree.nodes.new(kind)
        for name in filter(str.islower, named):
            setattr(node, name, named[name])
        sockets = [socket for socket in node.inputs if socket.enabled]
        by_name = [(_socket(sockets, name.replace("_", " ")), named[name]) for name in named if not name.islower()]
        return self._connected(node, [*zip(sockets, inputs), *by_name])

    def math(self, operation: str, *inputs: Input) -> Value:
        is_vector = any(isinstance(each, Value) and each.socket.type == "VECTOR" for each in inputs)
        return self.node("ShaderNodeVectorMath" if is_vector else "ShaderNodeMath", *inputs, operation=operation)

    def constant(self, number: int) -> Value:
        """For an input that takes the index while nothing is linked to it."""
        return self.node("FunctionNodeInputInt", integer=number)

    def vector(self, x: Input, y: Input, z: Input) -> Value:
        return self.node("ShaderNodeCombineXYZ", x, y, z)

    def attribute(self, name: str, data_type: str = "FLOAT") -> Value:
        return self.node("GeometryNodeInputNamedAttribute", name, data_type=data_type)

    def switch(self, condition: Value, if_true: Input, if_false: Input, kind: str = "FLOAT") -> Value:
        return self.node("GeometryNodeSwitch", condition, if_false, if_true, input_type=kind)

    def choose(self, index: Value, choices: Sequence[Input], kind: str = "FLOAT") -> Value:
        node = self.tree.nodes.new("GeometryNodeIndexSwitch")
        node.data_type = kind
        while len(node.index_switch_items) < len(choices):
            node.index_switch_items.new()
        return self._connected(node, list(zip(node.inputs, (index, *choices))))

    def joined(self, kind: str, parts: Sequence[Value]) -> Value:
        """Through a node that takes any number of geometries. The link that is made last counts first."""
        node = self.tree.nodes.new(kind)
        return self._connected(node, [(node.inputs[0], part) for part in reversed(parts)])

    def finish(self, geometry: Value) -> NodeTree:
        output = self.tree.nodes.new("NodeGroupOutput")
        self._connect(output, [(output.inputs[0], geometry)])
        tree: NodeTree = self.tree
        return tree

    def _connected(self, node: Any, inputs: list[tuple[Any, Any]]) -> Value:
        self._connect(node, inputs)
        return Value(self, next(socket for socket in node.outputs if socket.enabled))

    def _connect(self, node: Any, inputs: list[tuple[Any, Any]]) -> None:
        column = 1
        for socket, value in inputs:
            if isinstance(value, Value):
                self.tree.links.new(value.socket, socket)
                column = max(column, self._columns[value.socket.node] + 1)
            else:
                is_spread = socket.type == "VECTOR" and isinstance(value, int | float)
                socket.default_value = (value,) * 3 if is_spread else value
        self._columns[node] = column
        node.location = (column * _NODE_SPACING[0], self._rows[column] * _NODE_SPACING[1])
        self._rows[column] += 1


def _socket(sockets: Any, name: str) -> Any:
    return next(socket for socket in sockets if socket.enabled and socket.name == name)


def input_path(modifier: NodesModifier, name: str) -> str:
    """From the modifier to the value of one of its inputs."""
    identifier = _identifier(modifier, name)
    return f"properties.inputs.{identifier}.value" if hasattr(modifier, "properties") else f'["{identifier}"]'


def read_input(modifier: NodesModifier, name: str) -> Any:
    return modifier.path_resolve(input_path(modifier, name))


def set_input(modifier: Any, name: str, value: object) -> None:
    identifier = _identifier(modifier, name)
    links_other_data = isinstance(value, ID) and read_input(modifier, name) != value
    if hasattr(modifier, "properties"):  # from Blender 5.2 on
        getattr(modifier.properties.inputs, identifier).value = value
    else:
        modifier[identifier] = value
    if links_other_data:
        modifier.node_group = modifier.node_group  # or the depsgraph would not learn of it


def _identifier(modifier: Any, name: str) -> str:
    return str(modifier.node_group.interface.items_tree[name].identifier)
