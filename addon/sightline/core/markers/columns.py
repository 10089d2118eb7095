"""Checks on the values that users give for many markers at once. Each takes them, and what its refusal calls them."""

import operator
import reprlib
from collections.abc import Sized
from typing import Any

import numpy as np

from ..jobs import inputs, limits
from ..jobs.errors import SightlineError, showable
from ..numerics.arrays import Array
from .points import as_labels


def is_listed(value: Any) -> bool:
    return isinstance(value, Sized) and not isinstance(value, str) and getattr(value, "ndim", 1) > 0


def has_rows(value: Any) -> bool:
    return is_listed(value) and is_listed(next(iter(value), None))


def locations(value: Any, name: str) -> Array:
    """With a z of NaN where none is given."""
    rows = value if isinstance(value, np.ndarray) and value.ndim else inputs.items(value, name)
    limits.check(len(rows), limits.SET_MARKERS, "markers in one set", "split them")
    if not len(rows):
        raise SightlineError(f"{name} are empty: give at least one")
    form = "rows of (x, y, z) or (x, y)"
    try:
        points = np.array([(*row, None) if len(row) == 2 else tuple(row) for row in rows], dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise SightlineError(f"{name} must be {form}, not {reprlib.repr(value)}") from None
    if points.shape != (len(rows), 3):
        raise SightlineError(f"{name} must be {form}, not {reprlib.repr(value)}")
    is_in_range = np.abs(points) <= limits.COORDINATE
    is_in_range[:, 2] |= np.isnan(points[:, 2])
    if not is_in_range.all():
        index = int(is_in_range.all(axis=1).argmin())
        inputs.point(np.where(is_in_range[index], np.nan_to_num(points[index]), points[index]), f"Location {index}")
    return points


def labels(value: Any, name: str) -> Array:
    texts = [inputs.text(each, f"Each of {name.lower()}") for each in inputs.items(value, name)]
    return as_labels([showable(text) for text in texts])


def numbers(value: Any, name: str) -> Array:
    listed = inputs.items(value, name)
    return inputs.numbers(listed, (len(listed),), name, "one number for each marker")


def sizes(value: Any, name: str) -> Array:
    checked = numbers(value, name)
    inputs.positive(checked.min(initial=1), f"Each of {name.lower()}")
    return checked


def colors(value: Any, name: str) -> Array:
    """Blender writes colors with an alpha, which is dropped."""
    rows = inputs.items(value, name)
    width = 4 if has_rows(rows) and len(rows[0]) == 4 else 3
    channels = inputs.numbers(rows, (len(rows), width), name, "red, green and blue for each marker")[:, :3]
    for extreme in (channels.min(axis=0, initial=0), channels.max(axis=0, initial=0)):
        inputs.color(extreme, "Each color")
    return channels


def indices_of(points: list[Any], all_labels: Array) -> Array:
    """Each once. A label stands for all the points that have it."""
    indices: list[int] = []
    for point in points:
        if isinstance(point, str):
            found = np.flatnonzero(all_labels == point).tolist()
        else:
            is_index = isinstance(point, int | np.integer) and -len(all_labels) <= point < len(all_labels)
            found = [operator.index(point) % len(all_labels)] if is_index else []
        if not found:
            raise SightlineError(
                f"The set has no point {reprlib.repr(point)}: give a label, or an index below {len(all_labels):,}"
            )
        indices += found
    if not indices:
        raise SightlineError("No point is chosen: select some in Edit Mode, or give their indices")
    return np.array(list(dict.fromkeys(indices)))
