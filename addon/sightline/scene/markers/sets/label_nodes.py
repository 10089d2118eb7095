"""The nodes that set a set's labels: a plate for each, and one instance of a glyph for each letter.

Each is laid out in pixels about its marker's top, and may be brought toward the camera along that point's line of
sight, where it has the same pixels and is in front of the terrain and of other markers.
"""

from enum import StrEnum
from typing import NamedTuple

from ...node_building import Graph, Input, Value
from .points import LABEL_NUMBER
from .view_nodes import ViewInput, ViewNodes

# A label's layout, in ems.
PLATE_ABOVE_MARKER = 0.2
PLATE_HEIGHT = 1.4
PLATE_PADDING = 0.3
_BASELINE_ABOVE_PLATE = 0.36
# Shares of a marker's depth. Nearer labels clear more of the terrain, and jitter sooner in float32.
_IN_FRONT = 0.1
_LETTERS_BEFORE_PLATE = 0.997
_CLEAR_OF_CLIP_START = 1.5
_OPACITY = "opacity"
TINT = "label_color"  # the attribute that the labels' materials read
# The attributes of the fades' points, each of which is a `Span` at x = the label's number.
SPAN_ATTRIBUTES = ("first", "last", "rises", "falls")


class LabelInput(StrEnum):
    GLYPHS = "Glyphs"  # the plate and then the glyphs, in the order of their names
    LETTERS = "Letters"  # as `letters` lays them out
    FADES = "Fades"
    FADE_FRAMES = "Fade Frames"  # zero without a bake
    SIZE = "Label Size"
    COLOR = "Label Color"
    PLATE_COLOR = "Plate Color"
    IN_FRONT = "In Front"


_KINDS = {
    LabelInput.GLYPHS: "Collection",
    LabelInput.LETTERS: "Object",
    LabelInput.FADES: "Object",
    LabelInput.COLOR: "Color",
    LabelInput.PLATE_COLOR: "Color",
}


class _Layer(NamedTuple):
    """The plates, or the letters."""

    points: Value
    entry: Value  # in the letters: its id, so that motion blur follows it as other labels come and go
    glyph: Value
    color: Value
    share: Value  # of the marker's depth
    corner: Value  # in ems from the marker's top
    size: Input


def label_nodes(graph: Graph, view: ViewNodes, points: Value, marker_height: Value) -> Value:
    """One instance, which holds them all."""
    inputs = {name: graph.input(name, _KINDS.get(name, "Float")) for name in LabelInput}
    letters = graph.node("GeometryNodeObjectInfo", inputs[LabelInput.LETTERS])["Geometry"]
    number = graph.attribute(LABEL_NUMBER.name, "INT")
    first_letter, letter_count, width = _position_at(graph, letters, number).parts()
    em = inputs[LabelInput.SIZE] * view.w / view.inputs[ViewInput.FOCAL]  # in the world, at the marker
    is_kept = (number > 0) * (view.depth > 0) * view.is_kept(marker_height + em * (width / 2 + 2 * PLATE_HEIGHT))
    has_letters = graph.node("GeometryNodeAttributeDomainSize", letters) > 0
    kept = graph.node("GeometryNodeSeparateGeometry", points, is_kept * (letter_count > 0))

    fade = graph.switch(inputs[LabelInput.FADE_FRAMES], _opacity(graph, inputs, number), 1)
    kept = graph.node("GeometryNodeStoreNamedAttribute", kept, Name=_OPACITY, Value=fade)
    shown = graph.node("GeometryNodeSeparateGeometry", kept, graph.attribute(_OPACITY) > 0)
    spelled = graph.node("GeometryNodeDuplicateElements", shown, Amount=letter_count)
    letter = first_letter + spelled["Duplicate Index"]
    letter_x, glyph, _ = _position_at(graph, letters, letter).parts()

    nearest = view.inputs[ViewInput.NEAR] * _CLEAR_OF_CLIP_START / view.depth
    is_in_front = inputs[LabelInput.IN_FRONT] * view.inputs[ViewInput.HAS_CAMERA]
    share = graph.switch(is_in_front, nearest.max(_IN_FRONT).min(1), 1)
    plates = _Layer(
        points=shown,
        entry=number,
        glyph=graph.constant(0),
        color=inputs[LabelInput.PLATE_COLOR],
        share=share,
        corner=graph.vector(width / -2 - PLATE_PADDING, 0, PLATE_ABOVE_MARKER),
        size=graph.vector(width + 2 * PLATE_PADDING, 1, PLATE_HEIGHT),
    )
    lettering = _Layer(
        points=spelled,
        entry=letter,
        glyph=glyph,
        color=inputs[LabelInput.COLOR],
        share=share * _LETTERS_BEFORE_PLATE,
        corner=graph.vector(letter_x - width / 2, 0, PLATE_ABOVE_MARKER + _BASELINE_ABOVE_PLATE),
        size=1,
    )
    layers = [_set_out(view, inputs, layer, em=em, marker_height=marker_height) for layer in (plates, lettering)]
    whole = graph.node("GeometryNodeGeometryToInstance", graph.joined("GeometryNodeJoinGeometry", layers))
    whole = graph.node("GeometryNodeSetID", whole, ID=graph.constant(-1))  # which no point has
    return graph.node("GeometryNodeSwitch", has_letters, input_type="GEOMETRY", **{"True": whole})


def _position_at(graph: Graph, mesh: Value, index: Value) -> Value:
    position = graph.node("GeometryNodeInputPosition")
    return graph.node("GeometryNodeSampleIndex", mesh, position, index, data_type="FLOAT_VECTOR")


def _opacity(graph: Graph, inputs: dict[LabelInput, Value], number: Value) -> Value:
    """Of the label's span that the frame lies in, if there is one."""
    frame = graph.node("GeometryNodeInputSceneTime")["Frame"]
    first, last, rises, falls = map(graph.attribute, SPAN_ATTRIBUTES)
    spans = graph.node("GeometryNodeObjectInfo", inputs[LabelInput.FADES])["Geometry"]
    current = graph.node("GeometryNodeSeparateGeometry", spans, (1 - (frame < first)) * (frame < last))
    nearest = graph.node("GeometryNodeSampleNearest", current, graph.vector(number, 0, 0))
    is_its_own = abs(_position_at(graph, current, nearest).parts()[0] - number) < 0.5
    opacity = ((frame - rises).min(falls - frame) / inputs[LabelInput.FADE_FRAMES]).min(1)
    return graph.node("GeometryNodeSampleIndex", current, opacity, nearest) * is_its_own


def _set_out(
    view: ViewNodes, inputs: dict[LabelInput, Value], layer: _Layer, *, em: Value, marker_height: Value
) -> Value:
    graph = view.graph
    glyphs = graph.node("GeometryNodeCollectionInfo", inputs[LabelInput.GLYPHS], Separate_Children=True)
    instances = graph.node(
        "GeometryNodeInstanceOnPoints", layer.points, Instance=glyphs, Pick_Instance=True, Instance_Index=layer.glyph
    )
    instances = graph.node("GeometryNodeSetID", instances, ID=layer.entry)
    red = graph.node("FunctionNodeSeparateColor", layer.color)
    faded = graph.node("FunctionNodeCombineColor", red, red["Green"], red["Blue"], graph.attribute(_OPACITY))
    instances = graph.node(
        "GeometryNodeStoreNamedAttribute",
        instances,
        Name=TINT,
        Value=faded,
        data_type="FLOAT_COLOR",
        domain="INSTANCE",
    )

    back = graph.node("FunctionNodeRotateVector", (0, -1, 0), view.facing)
    to_eye = view.inputs[ViewInput.EYE] - view.place
    toward = graph.switch(view.inputs[ViewInput.PERSPECTIVE], to_eye, back * view.depth, "VECTOR")
    shrink = view.w_at(layer.share)
    offset = graph.node("FunctionNodeRotateVector", layer.corner * em + graph.vector(0, 0, marker_height), view.facing)
    place = view.place + toward * (1 - layer.share) + offset * shrink
    return view.placed(instances, place, view.facing, em * shrink * layer.size)
