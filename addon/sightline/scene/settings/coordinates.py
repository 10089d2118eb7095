"""Fields for map coordinates. They are text, since a float field would round a northing to half a meter."""

import contextlib
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ...core.jobs.limits import COORDINATE
from ...core.numerics.arrays import Array
from . import properties as props

_DECIMALS = 6


def coordinate_field(
    axis: int, description: str, read: Callable[[Any], Array], write: Callable[[Any, Array], None]
) -> str:
    """Declares a view of one axis of a point, which stores nothing. `read` and `write` take the property's group."""

    def get_text(group: Any) -> str:
        coordinate = read(group)[axis] + 0.0  # never minus zero
        return "" if math.isnan(coordinate) else np.format_float_positional(coordinate, _DECIMALS, trim="-")

    def set_text(group: Any, text: str) -> None:
        coordinate = typed_number(text)
        if abs(coordinate) <= COORDINATE:  # as in any number field, other text leaves the value
            point = read(group).copy()
            point[axis] = coordinate
            write(group, point)

    declaration: str = props.String(
        name="XYZ"[axis], description=description, get=get_text, set=set_text, options=set()
    )
    return declaration


def typed_number(text: str) -> float:
    """Spaces part the thousands, and so do commas before a decimal point. Otherwise a comma starts the decimals."""
    comma = "" if "." in text else "."
    with contextlib.suppress(ValueError):
        return float("".join(text.split()).replace(",", comma))
    return math.nan
