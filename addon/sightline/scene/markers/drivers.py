"""Drivers that Blender evaluates itself, so that they run with scripts off."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from bpy.types import Object


class Source(NamedTuple):
    """A property to read. With no owner it is the scene's, whichever scene is being evaluated."""

    owner: Object | None
    path: str
    fallback: float | None = None


def props(owner: Object, *names: str, **renamed: str) -> dict[str, Source]:
    """Variables that read an object's custom properties."""
    return {variable: Source(owner, f'["{name}"]') for variable, name in (dict(zip(names, names)) | renamed).items()}


def drive(owner: Any, path: str, expression: str, variables: Mapping[str, Source], index: int = -1) -> Any:
    curve = owner.driver_add(path, index)
    # A new driver comes with a curve to map its value through, which costs time and is not wanted.
    curve.keyframe_points.clear()
    for modifier in list(curve.modifiers):
        curve.modifiers.remove(modifier)
    for name, source in variables.items():
        variable = curve.driver.variables.new()
        variable.name, variable.type = name, "CONTEXT_PROP" if source.owner is None else "SINGLE_PROP"
        target = variable.targets[0]
        if source.owner is not None:
            target.id = source.owner
        target.data_path = source.path
        if source.fallback is not None:
            target.use_fallback_value, target.fallback_value = True, source.fallback
    curve.driver.expression = expression
    return curve.driver


def drive_prop(owner: Object, name: str, expression: str, variables: Mapping[str, Source]) -> None:
    owner[name] = 0.0
    drive(owner, f'["{name}"]', expression, variables)
