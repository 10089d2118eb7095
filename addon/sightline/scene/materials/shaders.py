"""How much of a camera's ray a material stops. What it refracts counts as passed."""

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Material

from ...core.rays.opacity import OPAQUE_FROM, Formula, apply
from ..settings.opacity import forced_opacity
from . import node_math
from .node_paths import Scope, Socket, UnreadableError
from .node_values import number, triple

OPAQUE = 1.0
CLEAR = 0.0


class Opacity(NamedTuple):
    formula: Formula
    material: str = ""
    why_unread: str = ""  # set where it is taken as opaque because it cannot be read


def read_opacity(evaluated: Material) -> Opacity | None:
    """None for one that is plainly opaque."""
    name = evaluated.name_full
    forced = forced_opacity(evaluated.original)
    try:
        formula = _of_material(evaluated) if forced is None else forced
    except UnreadableError as error:
        return Opacity(OPAQUE, name, str(error))
    return None if isinstance(formula, float) and formula >= OPAQUE_FROM else Opacity(formula, name)


def _of_material(material: Material) -> Formula:
    tree = material.node_tree
    output: Any = tree and _uses_nodes(material) and tree.get_output_node("CYCLES")
    if not output:
        return OPAQUE
    scope = Scope(tree, steps=[0])
    surface = Socket(output.inputs["Surface"], scope)
    if not surface.source().raw.is_output and Socket(output.inputs["Volume"], scope).source().raw.is_output:
        return CLEAR
    return _of_shader(surface)


def _uses_nodes(material: Material) -> bool:
    return bpy.app.version >= (5, 0) or material.use_nodes  # later materials always do


def _of_shader(socket: Socket) -> Formula:
    source = socket.source()
    if not source.raw.is_output or source.raw.type != "SHADER":
        return OPAQUE  # black, or a color that is emitted
    if source.node.type in ("SCRIPT", "GROUP", "CUSTOM", "BSDF_RAY_PORTAL"):
        raise source.unreadable()
    return _READERS[source.node.type](source) if source.node.type in _READERS else OPAQUE


def _principled(output: Socket) -> Formula:
    """alpha · (1 - transmission · (1 - metallic))"""
    transmission = _share(output.input("Transmission Weight"))
    if transmission != 0 and (metallic := _share(output.input("Metallic"))) != 0:
        transmission = 0.0 if metallic == 1 else apply(node_math.mix, metallic, transmission, 0.0)
    if transmission == 1:
        return CLEAR
    alpha = _share(output.input("Alpha"))
    return alpha if transmission == 0 else apply(node_math.mix, transmission, alpha, CLEAR)


def _share(socket: Socket) -> Formula:
    return apply(node_math.clamp, number(socket))


def _transparent(output: Socket) -> Formula:
    """A tinted pane is seen through if any color passes."""
    brightest = reduce(lambda one, other: apply(np.maximum, one, other), triple(output.input("Color")))
    return apply(node_math.one_minus, brightest)


def _mix_shader(output: Socket) -> Formula:
    try:
        share = _share(output.input(0))
    except UnreadableError:
        # Most such mixes are of two opaque shaders, and then it does not matter.
        first, second = (_of_shader(output.input(index)) for index in (1, 2))
        if first == second:
            return first
        raise
    if share in (0, 1):
        return _of_shader(output.input(2 if share == 1 else 1))
    first, second = (_of_shader(output.input(index)) for index in (1, 2))
    return first if first == second else apply(node_math.mix, share, first, second)


_READERS: dict[str, Callable[[Socket], Formula]] = {
    "BSDF_PRINCIPLED": _principled,
    "BSDF_TRANSPARENT": _transparent,
    "BSDF_GLASS": lambda _output: CLEAR,
    "BSDF_REFRACTION": lambda _output: CLEAR,
    "MIX_SHADER": _mix_shader,
    "ADD_SHADER": lambda output: apply(np.minimum, _of_shader(output.input(0)), _of_shader(output.input(1))),
}
