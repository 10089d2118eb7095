"""Blender properties that mypy can check: `width: float = props.Float(min=0)`.

Blender wants the call in the place of the annotation, where a type checker sees only `Any`. `Declares` moves it there.
"""

from collections.abc import Callable, Iterator
from types import GenericAlias
from typing import Any, ParamSpec, Protocol, TypeVar

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    IntVectorProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Object, bpy_struct

_Options = ParamSpec("_Options")
Item = TypeVar("Item", covariant=True)
_DECLARATION = type(BoolProperty())  # type: ignore[func-returns-value]


def _assignable(declare: Callable[_Options, Any]) -> Callable[_Options, Any]:
    return declare


Bool = _assignable(BoolProperty)
Int = _assignable(IntProperty)
IntVector = _assignable(IntVectorProperty)
Float = _assignable(FloatProperty)
FloatVector = _assignable(FloatVectorProperty)
String = _assignable(StringProperty)
Enum = _assignable(EnumProperty)
Pointer = _assignable(PointerProperty)
Collection = _assignable(CollectionProperty)


def is_mesh(_group: bpy_struct, obj: Object) -> bool:
    """A `poll` for a pointer."""
    return obj.type == "MESH"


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

    # As for `Checked`: `typing` would cache Items[X], and so keep the bpy module alive at exit.
    __class_getitem__ = classmethod(GenericAlias)  # type: ignore[misc, var-annotated]

    def add(self) -> Item: ...
    def remove(self, index: int) -> None: ...
    def move(self, source: int, target: int) -> None: ...
    def clear(self) -> None: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Item]: ...
    def __getitem__(self, index: int) -> Item: ...
