"""What Blender's shader nodes compute, for arrays. A result that is not finite is taken as zero by the caller."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...core.numerics.arrays import Array


def multiply_add(value: Array, factor: Array, addend: Array) -> Any:
    return value * factor + addend


def mix(share: Array, first: Array, second: Array) -> Any:
    return first + share * (second - first)


def one_minus(value: Array) -> Any:
    return 1 - value


def clamp(value: Array, low: Any = 0.0, high: Any = 1.0) -> Any:
    return np.minimum(np.maximum(value, low), high)


def nearest_whole(value: Array) -> Any:
    return np.floor(value + 0.5)


def fraction(value: Array) -> Any:
    return value - np.floor(value)


def wrap(value: Array, high: Array, low: Array) -> Any:
    return low + np.nan_to_num(np.mod(value - low, high - low))


def ping_pong(value: Array, scale: Array) -> Any:
    return np.abs(np.mod(value - scale, 2 * scale) - scale)


def share_between(value: Array, low: Array, high: Array) -> Any:
    return (value - low) / (high - low)


def ramp(value: Array, *table: Array) -> Any:
    return np.interp(value, np.linspace(0, 1, len(table)), np.array(table))


def stepped_ramp(value: Array, *table: Array) -> Any:
    return np.array(table)[(clamp(value) * (len(table) - 1)).astype(int)]


def head_on_reflectance(index_of_refraction: Array) -> Any:
    return ((index_of_refraction - 1) / (index_of_refraction + 1)) ** 2


# The Math node's operations, each with its number of inputs.
OPERATIONS: dict[str, tuple[Callable[..., Any], int]] = {
    "ADD": (np.add, 2),
    "SUBTRACT": (np.subtract, 2),
    "MULTIPLY": (np.multiply, 2),
    "DIVIDE": (np.divide, 2),
    "MULTIPLY_ADD": (multiply_add, 3),
    "POWER": (np.power, 2),
    "SQRT": (np.sqrt, 1),
    "ABSOLUTE": (np.abs, 1),
    "MINIMUM": (np.minimum, 2),
    "MAXIMUM": (np.maximum, 2),
    "LESS_THAN": (np.less, 2),
    "GREATER_THAN": (np.greater, 2),
    "ROUND": (nearest_whole, 1),
    "FLOOR": (np.floor, 1),
    "CEIL": (np.ceil, 1),
    "FRACT": (fraction, 1),
    "MODULO": (np.fmod, 2),
    "FLOORED_MODULO": (np.mod, 2),
    "WRAP": (wrap, 3),
    "PINGPONG": (ping_pong, 2),
}
