"""Checks on the plain values that users pass in. Each takes the value and what its refusal calls it."""

import contextlib
import reprlib
from collections.abc import Collection, Sized
from typing import Any

import numpy as np

from ..numerics.arrays import Array, Point, as_point, unit
from .errors import SightlineError
from .limits import COORDINATE


def numbers(value: Any, shape: tuple[int, ...], name: str, form: str) -> Array:
    """Finite numbers of the given shape; `form` tells the user what that shape is."""
    try:
        array = np.array(value, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        array = None
    if array is None or value is None or array.shape != shape:  # numpy reads None as NaN
        raise SightlineError(f"{name} must be {form}, not {reprlib.repr(value)}")
    if not np.isfinite(array).all():
        raise SightlineError(f"{name} must be finite, not NaN or infinity: {reprlib.repr(value)}")
    if np.abs(array).max(initial=0) > COORDINATE:
        raise SightlineError(f"{name} must lie within ±{COORDINATE:,.0f}, not {reprlib.repr(value)}")
    return array


def pixel(value: Any, name: str = "The pixel") -> Array:
    return numbers(value, (2,), name, "two numbers (x, y)")


def point(value: Any, name: str = "The point") -> Array:
    return numbers(value, (3,), name, "three numbers (x, y, z)")


def direction(value: Any, name: str) -> Array:
    """Scaled to length 1."""
    vector = point(value, name)
    if not vector.any():
        raise SightlineError(f"{name} has no length: give a direction")
    return unit(vector)


def color(value: Any, name: str) -> Point:
    """Blender writes colors with an alpha, which is dropped."""
    has_alpha = isinstance(value, Sized) and len(value) == 4
    channels = numbers(value, (4,) if has_alpha else (3,), name, "red, green and blue from 0 to 1")[:3]
    if channels.min() < 0 or channels.max() > 1:
        raise SightlineError(f"{name}'s red, green and blue must be from 0 to 1, not {channels.tolist()}")
    return as_point(channels)


def number(value: Any, name: str) -> float:
    return float(numbers(value, (), name, "a number"))


def positive(value: Any, name: str) -> float:
    checked = number(value, name)
    if checked < 1 / COORDINATE:  # so that what is divided by it stays in range too
        raise SightlineError(f"{name} must be greater than zero, not {checked:g}")
    return checked


def not_negative(value: Any, name: str) -> float:
    checked = number(value, name)
    if checked < 0:
        raise SightlineError(f"{name} must be zero or more, not {checked:g}")
    return checked


def counting(value: Any, name: str) -> int:
    checked = number(value, name)
    if checked < 1 or checked % 1:
        raise SightlineError(f"{name} must be a whole number from 1, not {checked:g}")
    return int(checked)


def text(value: Any, name: str) -> str:
    if not isinstance(value, str):
        raise SightlineError(f"{name} must be text, not {reprlib.repr(value)}")
    return value


def choice(value: Any, choices: Collection[str], name: str) -> str:
    if not isinstance(value, str) or value not in choices:
        raise SightlineError(f"{name} must be one of {', '.join(choices)}; not {reprlib.repr(value)}")
    return value


def items(value: Any, name: str) -> list[Any]:
    if not isinstance(value, str):  # which would pass for a list of letters
        with contextlib.suppress(TypeError):
            return list(value)
    raise SightlineError(f"{name} must be a list, not {reprlib.repr(value)}")


def pair(value: Any, name: str, form: str) -> tuple[Any, Any]:
    try:
        first, second = value
    except (TypeError, ValueError):
        raise SightlineError(f"{name} must be {form}, not {reprlib.repr(value)}") from None
    return first, second
