"""The node group that all sets share, and each set's modifier."""

import bpy
from bpy.types import Modifier, NodesModifier, NodeTree, Object

from ...node_building import Graph
from .label_nodes import label_nodes
from .model_nodes import model_nodes
from .view_nodes import ViewNodes

_NAME = "Sightline Markers"
_EDITION = "sightline_marker_nodes"  # a custom property, by which the group is known under any name
_THIS_EDITION = 1


def modifier_of(obj: Object) -> NodesModifier | None:
    return next((each for each in obj.modifiers if isinstance(each, NodesModifier) and draws_markers(each)), None)


def draws_markers(modifier: Modifier) -> bool:
    group = getattr(modifier, "node_group", None)
    return group is not None and group.get(_EDITION) == _THIS_EDITION


def has_sets() -> bool:
    """Whether the file may have any. This is quick enough for every redraw."""
    return any(group.get(_EDITION) for group in bpy.data.node_groups)


def add_modifier(obj: Object) -> NodesModifier:
    modifier = obj.modifiers.new(_NAME, "NODES")
    assert isinstance(modifier, NodesModifier)
    modifier.node_group = _node_group()
    modifier.show_expanded = False
    return modifier


def _node_group() -> NodeTree:
    for group in bpy.data.node_groups:
        if group.library is None and group.get(_EDITION) == _THIS_EDITION:
            return group
    graph = Graph(f".{_NAME}")  # the dot keeps it out of Blender's lists
    points = graph.input("Points", "Geometry")
    view = ViewNodes(graph)
    models = model_nodes(graph, view, points)
    labels = label_nodes(graph, view, points, models.height)
    group = graph.finish(graph.joined("GeometryNodeJoinGeometry", [points, models.instances, labels]))
    group[_EDITION] = _THIS_EDITION
    return group
