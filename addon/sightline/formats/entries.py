"""The values of a document, found by their keys however those are spelled or nested."""

import re
import reprlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..core.jobs import inputs
from ..core.jobs.errors import SightlineError
from ..core.numerics.arrays import Array

# No term of a lens is longer, or nested deeper. YAML's aliases could otherwise make a small file hold billions.
_LONGEST_LIST = 16
_DEEPEST_LIST = 3


@dataclass(frozen=True, eq=False)
class Entry:
    path: tuple[str, ...]
    value: Any

    def __str__(self) -> str:
        return ".".join(self.path)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The letters and digits of each key, in lower case."""
        return tuple(re.sub(r"[\W_]", "", key.casefold()) for key in self.path)

    @property
    def word(self) -> str:
        """Likewise for a value that is text."""
        is_text = isinstance(self.value, str) and self.items is None
        return re.sub(r"[\W_]", "", self.value.casefold()) if is_text else ""

    @cached_property
    def items(self) -> list[float] | None:
        """All its numbers in one list, or None where it holds anything else."""
        if self.value in (None, "", "null"):
            return []
        try:
            return _flattened(self.value, _DEEPEST_LIST)
        except (TypeError, ValueError, OverflowError):
            return None

    @property
    def count(self) -> int:
        return len(self.items or ())

    def numbers(self) -> Array:
        if self.items is None:
            raise SightlineError(
                f"{self} must be a few plain numbers, not {reprlib.repr(self.value)}: "
                "save arrays with tolist(), and not pickled or in Base64"
            )
        return inputs.numbers(self.items, (self.count,), str(self), "numbers")

    def number(self) -> float:
        return inputs.number(np.squeeze(self.numbers()), str(self))


def _flattened(value: Any, depth: int) -> list[float]:
    if not isinstance(value, list):
        return [float(value)]
    if not depth or len(value) > _LONGEST_LIST:
        raise ValueError
    return [number for item in value for number in _flattened(item, depth - 1)]


class Entries:
    def __init__(self, document: dict[str, Any]) -> None:
        self.all = list(_leaves(document, (), seen=set()))

    def named(self, pattern: str) -> list[Entry]:
        return [entry for entry in self.all if re.fullmatch(pattern, entry.names[-1])]


def _leaves(section: dict[Any, Any], path: tuple[str, ...], seen: set[int]) -> Iterator[Entry]:
    if id(section) in seen:  # an alias
        return
    seen.add(id(section))
    for key, value in section.items():
        here = (*path, *str(key).split("."))
        if isinstance(value, list) and value and all(_is_section(item) for item in value):
            for index, item in enumerate(value):
                yield from _leaves(item, (*here, str(index)), seen)
        elif _is_section(value):
            yield from _leaves(value, here, seen)
        else:
            yield Entry(here, value.get("data", value) if isinstance(value, dict) else value)


def _is_section(value: Any) -> bool:
    """OpenCV and ROS keep a matrix's numbers under "data", and PyYAML a numpy array's under "state"."""
    if not isinstance(value, dict) or "state" in value:
        return False
    return "data" not in value or isinstance(value["data"], dict)


def only_one(entries: list[Entry]) -> Entry | None:
    """Several may say the same."""
    if any(entry.items != entries[0].items for entry in entries):
        keys = ", ".join(map(str, entries))
        raise SightlineError(f"It holds several lenses ({keys}): keep only this photo's")
    return entries[0] if entries else None
