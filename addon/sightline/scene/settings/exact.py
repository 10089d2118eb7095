"""float64 values in a .blend, whose float properties hold only float32.

The property stays what Blender shows and edits. Its missing digits are kept as text beside it, and count only while
they round to it. So no edit, with Sightline or without, can leave the two apart.
"""

import json

import numpy as np
from numpy.typing import ArrayLike

from ...core.numerics.arrays import Array
from . import properties as props


class KeepsDigits(props.Declares):
    digits: str = props.String(options={"HIDDEN"})  # JSON, by the property's name


class Exact:
    """Reads and writes a float property in float64: `exact_start = Exact("start")`."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, group: KeepsDigits | None, owner: type) -> Array:
        if group is None:
            return self  # type: ignore[return-value]
        shown = np.array(getattr(group, self._name), dtype=np.float64)
        digits = _digits(group).get(self._name)
        if digits is None:
            return shown
        exact = np.array(digits, dtype=np.float64)
        return np.where(exact.astype(np.float32) == shown, exact, shown)

    def __set__(self, group: KeepsDigits, value: ArrayLike) -> None:
        plain = np.asarray(value, dtype=np.float64).tolist()
        # The digits go first, since setting the property may start a solve that reads them.
        group.digits = json.dumps(_digits(group) | {self._name: plain})
        setattr(group, self._name, plain)


def _digits(group: KeepsDigits) -> dict[str, object]:
    return dict(json.loads(group.digits or "{}"))
