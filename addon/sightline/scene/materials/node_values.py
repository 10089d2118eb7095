"""The numbers, colors and vectors in a shader, as formulas. A ray is a camera's, and meets the surface head-on."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from mathutils import Euler

from ...core.numerics.srgb import to_linear
from ...core.rays.opacity import Attribute, Extension, Formula, Lookup, apply
from . import node_math
from .node_paths import Socket, UnreadableError
from .textures import ALPHA, ImageChannel, multiplies_by_alpha

Values: TypeAlias = Sequence[Formula]  # one, or three

_LUMINANCE = (0.2126, 0.7152, 0.0722)
_RAMP_STEPS = 256  # as in Cycles' table


def number(socket: Socket) -> Formula:
    source = socket.source()
    values = _values(source)
    if len(values) == 1:
        return values[0]
    return _weighted(values, _LUMINANCE if source.raw.type == "RGBA" else (1 / 3,) * 3)


def triple(socket: Socket) -> Values:
    values = _values(socket.source())
    return [*values] * 3 if len(values) == 1 else values


def _values(source: Socket) -> Values:
    if not source.raw.is_output or source.node.type in ("VALUE", "RGB"):
        if not hasattr(source.raw, "default_value"):
            raise source.unreadable()
        return [float(value) for value in np.ravel(source.raw.default_value)[:3]]
    if source.node.type not in _READERS:
        raise source.unreadable()
    return _READERS[source.node.type](source)


def _weighted(values: Values, weights: Sequence[float]) -> Formula:
    total: Formula = 0.0
    for value, weight in zip(values, weights):
        if weight:
            total = apply(node_math.multiply_add, value, float(weight), total)
    return total


def _clamped(value: Formula, is_wanted: bool = True) -> Formula:
    return apply(node_math.clamp, value) if is_wanted else value


def _math(output: Socket) -> Values:
    if output.node.operation not in node_math.OPERATIONS:
        raise output.unreadable()
    function, count = node_math.OPERATIONS[output.node.operation]
    result = apply(function, *(number(output.input(index)) for index in range(count)))
    return [_clamped(result, output.node.use_clamp)]


def _vector_math(output: Socket) -> Values:
    if output.node.operation not in node_math.OPERATIONS or output.node.operation == "POWER":
        raise output.unreadable()
    function, count = node_math.OPERATIONS[output.node.operation]
    return [apply(function, *operands) for operands in zip(*(triple(output.input(index)) for index in range(count)))]


def _clamp(output: Socket) -> Values:
    value, low, high = (number(output.input(index)) for index in range(3))
    if output.node.clamp_type == "RANGE":
        low, high = apply(np.minimum, low, high), apply(np.maximum, low, high)
    return [apply(node_math.clamp, value, low, high)]


def _map_range(output: Socket) -> Values:
    if output.node.data_type != "FLOAT" or output.node.interpolation_type != "LINEAR":
        raise output.unreadable()
    value, from_low, from_high, to_low, to_high = (number(output.input(index)) for index in range(5))
    share = _clamped(apply(node_math.share_between, value, from_low, from_high), output.node.clamp)
    return [apply(node_math.mix, share, to_low, to_high)]


def _invert(output: Socket) -> Values:
    share = number(output.input(0))
    return [apply(node_math.mix, share, each, apply(node_math.one_minus, each)) for each in triple(output.input(1))]


def _color_ramp(output: Socket) -> Values:
    ramp = output.node.color_ramp
    table = np.array([ramp.evaluate(step / _RAMP_STEPS) for step in range(_RAMP_STEPS + 1)], dtype=float).T.tolist()
    function = node_math.stepped_ramp if ramp.interpolation == "CONSTANT" else node_math.ramp
    value = number(output.input(0))
    return [apply(function, value, *row) for row in (table[3:] if output.raw.identifier == "Alpha" else table[:3])]


def _mix(output: Socket) -> Values:
    node = output.node
    if node.type == "MIX_RGB":
        return _blend(output, _clamped(number(output.input(0))), output.input(1), output.input(2), node.use_clamp)
    share = _clamped(number(output.input("Factor_Float")), node.clamp_factor)
    if node.data_type == "FLOAT":
        return [apply(node_math.mix, share, number(output.input("A_Float")), number(output.input("B_Float")))]
    if node.data_type != "RGBA":
        raise output.unreadable()
    return _blend(output, share, output.input("A_Color"), output.input("B_Color"), node.clamp_result)


def _blend(output: Socket, share: Formula, first: Socket, second: Socket, is_clamped: bool) -> Values:
    kind = output.node.blend_type
    if kind not in ("MIX", "ADD", "SUBTRACT", "MULTIPLY"):
        raise output.unreadable()
    blended = []
    for one, other in zip(triple(first), triple(second)):
        result = other if kind == "MIX" else apply(node_math.OPERATIONS[kind][0], one, other)
        blended.append(_clamped(apply(node_math.mix, share, one, result), is_clamped))
    return blended


def _separate(output: Socket) -> Values:
    if getattr(output.node, "mode", "RGB") != "RGB":
        raise output.unreadable()
    return [triple(output.input(0))[output.node.outputs[:].index(output.raw)]]


def _mapping(output: Socket) -> Values:
    settings = [triple(output.input(name)) for name in ("Location", "Rotation", "Scale")]
    is_fixed = all(isinstance(value, float) for values in settings for value in values)
    if not is_fixed or output.node.vector_type == "NORMAL":
        raise output.unreadable()
    location, angles, scale = np.array(settings, dtype=float)
    rotation = np.array(Euler(angles.tolist()).to_matrix(), dtype=float)
    if output.node.vector_type == "TEXTURE":  # the inverse
        matrix = np.divide(1, scale, out=np.zeros(3), where=scale != 0)[:, None] * rotation.T
        offset = -matrix @ location
    else:
        matrix = rotation * scale
        offset = location if output.node.vector_type == "POINT" else np.zeros(3)
    vector = triple(output.input("Vector"))
    return [apply(np.add, _weighted(vector, row), shift) for row, shift in zip(matrix.tolist(), offset.tolist())]


def _uv_map(name: str) -> Values:
    return [Attribute("UV", name, 0), Attribute("UV", name, 1), 0.0]


def _coordinates(output: Socket) -> Values:
    if output.raw.identifier != "UV" or output.node.from_instancer:
        raise UnreadableError(f"its {output.raw.name} coordinates")
    return _uv_map(getattr(output.node, "uv_map", ""))


def _color_attribute(output: Socket) -> Values:
    components = [ALPHA] if output.raw.identifier == "Alpha" else range(3)
    return [Attribute("COLOR", output.node.layer_name, component) for component in components]


def _image(output: Socket) -> Values:
    node = output.node
    if node.image is None or node.projection != "FLAT" or not _is_unmoved(output):
        raise output.unreadable()
    image = node.image.original
    if image.source not in ("FILE", "GENERATED"):
        raise UnreadableError(f'its image "{image.name}", which is no single picture')
    place = output.input("Vector").source()
    u, v, _ = triple(place) if place.raw.is_output else _uv_map("")

    def channel(index: int, is_premultiplied: bool = False) -> Formula:
        source = ImageChannel(image, index, is_premultiplied)
        return Lookup(source, u, v, Extension[node.extension], is_smooth=node.interpolation != "Closest")

    if output.raw.identifier == "Alpha":
        return [channel(ALPHA)]
    # Cycles multiplies colors by their alpha, unless the shader uses that too.
    colors = [channel(index, multiplies_by_alpha(image) and not node.outputs["Alpha"].is_linked) for index in range(3)]
    is_encoded = image.colorspace_settings.name == "sRGB"
    return [apply(to_linear, color) for color in colors] if is_encoded else colors


def _is_unmoved(output: Socket) -> bool:
    """By the mapping that the node holds itself, in its sidebar."""
    mapping = output.node.texture_mapping
    return not any(mapping.translation) and not any(mapping.rotation) and tuple(mapping.scale) == (1, 1, 1)


def _light_path(output: Socket) -> Values:
    if output.raw.identifier in ("Ray Length", "Transparent Depth"):
        raise output.unreadable()
    return [float(output.raw.identifier == "Is Camera Ray")]


def _layer_weight(output: Socket) -> Values:
    if output.raw.identifier == "Facing":
        return [0.0]
    index = apply(np.maximum, apply(node_math.one_minus, number(output.input("Blend"))), 1e-5)
    return [apply(node_math.head_on_reflectance, index)]


_READERS: dict[str, Callable[[Socket], Values]] = {
    "MATH": _math,
    "VECT_MATH": _vector_math,
    "CLAMP": _clamp,
    "MAP_RANGE": _map_range,
    "INVERT": _invert,
    "VALTORGB": _color_ramp,
    "MIX": _mix,
    "MIX_RGB": _mix,
    "RGBTOBW": lambda output: [number(output.input(0))],
    "SEPARATE_COLOR": _separate,
    "SEPRGB": _separate,
    "SEPXYZ": _separate,
    "COMBXYZ": lambda output: [number(output.input(index)) for index in range(3)],
    "MAPPING": _mapping,
    "TEX_COORD": _coordinates,
    "UVMAP": _coordinates,
    "VERTEX_COLOR": _color_attribute,
    "TEX_IMAGE": _image,
    "LIGHT_PATH": _light_path,
    "FRESNEL": lambda output: [apply(node_math.head_on_reflectance, number(output.input("IOR")))],
    "LAYER_WEIGHT": _layer_weight,
}
