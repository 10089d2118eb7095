"""The fields of a request: the frozen parameter object that a job's function takes.

    @dataclass(frozen=True, kw_only=True)
    class PickRequest:
        pixel: Checked[Array] = Checked(inputs.pixel, "The pixel")
        surfaces: Checked[bool] = flag()

A field takes whatever the user gave, and holds it checked and converted. Read from the class, as in
`PickRequest.surfaces`, it gives its default, so that the API and the operators need not repeat it. Checks that
involve several fields go in `__post_init__`.
"""

from collections.abc import Callable
from dataclasses import MISSING
from enum import StrEnum
from types import GenericAlias
from typing import Any, Generic, TypeAlias, TypeVar

from . import inputs

Value = TypeVar("Value")
Member = TypeVar("Member", bound=StrEnum)
# Takes a value and what messages call it. It must accept its own result, as `dataclasses.replace` checks again.
Check: TypeAlias = Callable[[Any, str], Value]


class Checked(Generic[Value]):
    # `typing` would cache each Checked[X] for good. If X leads to the bpy module, the wheel then hangs at exit.
    __class_getitem__ = classmethod(GenericAlias)  # type: ignore[var-annotated]

    def __init__(self, check: Check[Value], label: str, *, default: object = MISSING) -> None:
        self._check = check
        self._label = label
        self._default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, request: object, value: object) -> None:
        vars(request)[self._name] = self._check(value, self._label)

    def __get__(self, request: object, owner: type) -> Value:
        value: Any = self._default if request is None else vars(request)[self._name]
        if value is MISSING:
            raise AttributeError(self._name)  # which tells `dataclass` that the field is required
        return value  # type: ignore[no-any-return]


def optional(check: Check[Value], label: str) -> Checked[Value | None]:
    """A field that is None unless it is given."""

    def check_unless_none(value: Any, label: str) -> Value | None:
        return None if value is None else check(value, label)

    return Checked(check_unless_none, label, default=None)


def flag(*, default: bool = False) -> Checked[bool]:
    """A field that is on or off."""
    return Checked(lambda value, _label: bool(value), "", default=default)


def one_of(choices: type[Member]) -> Check[Member]:
    return lambda value, label: choices(inputs.choice(value, list(choices), label))
