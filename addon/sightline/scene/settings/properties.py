"""Blender properties that mypy can check: `width: float = props.Float(min=0)`.

Blender wants the call in the place of the annotation, where a type checker sees only `Any`. `Declares` moves it there.
"""

from collections.abc import Callable, Iterator
from typing import Any, ParamSpec, Protocol, TypeVar, overload

import bpy

_Options = ParamSpec("_Options")
Item = TypeVar("Item")
_DECLARATION = type(bpy.props.BoolProperty())  # type: ignore[func-returns-value]


def _assignable(declare: Callable[_Options, Any]) -> Callable[_Options, Any]:
    return declare


Bool = _assignable(bpy.props.BoolProperty)
Int = _assignable(bpy.props.IntProperty)
IntVector = _assignable(bpy.props.IntVectorProperty)
Float = _assignable(bpy.props.FloatProperty)
FloatVector = _assignable(bpy.props.FloatVectorProperty)
String = _assignable(bpy.props.StringProperty)
Enum = _assignable(bpy.props.EnumProperty)
Pointer = _assignable(bpy.props.PointerProperty)
Collection = _assignable(bpy.props.CollectionProperty)


class Declares:
    """A base for any property group, operator or list that has properties."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        declared = {name: value for name, value in vars(cls).items() if isinstance(value, _DECLARATION)}
        cls.__annotations__ = {**cls.__annotations__, **declared}
        for name in declared:
            delattr(cls, name)


class Items(Protocol[Item]):
    """The value of a collection property."""

    def add(self) -> Item: ...
    def remove(self, index: int) -> None: ...
    def move(self, source: int, target: int) -> None: ...
    def clear(self) -> None: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Item]: ...
    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
