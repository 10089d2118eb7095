"""Drivers that Blender evaluates itself, so that they run with scripts off.

That holds for what Blender calls simple expressions: arithmetic, comparisons, `if` and a few functions, on floats.
"""

from typing import NamedTuple, TypeAlias

from bpy.types import Driver, FCurve, Object, bpy_struct

CROSS = ("b*f-c*e", "c*d-a*f", "a*e-b*d")  # the cross product of (a, b, c) and (d, e, f)
# Drivers read enums as their numbers.
FIT_AUTO, FIT_HORIZONTAL, FIT_VERTICAL = range(3)  # a camera's sensor fit


class Source(NamedTuple):
    """A property to read. With no owner it is the scene's, whichever scene is being evaluated."""

    owner: Object | None
    path: str
    fallback: float | None = None  # read where the path leads nowhere


Variables: TypeAlias = dict[str, Source]  # by their names in an expression

RENDER_SHAPE: Variables = {
    "x": Source(None, "render.resolution_x"),
    "y": Source(None, "render.resolution_y"),
    "a": Source(None, "render.pixel_aspect_x"),
    "b": Source(None, "render.pixel_aspect_y"),
}


def camera_setting(name: str, fallback: float) -> Source:
    return Source(None, f"camera.data.{name}", fallback)


def custom(owner: Object, *names: str, **renamed: str) -> Variables:
    """Custom properties, each under its own name or, given as `variable="name"`, under another."""
    by_variable = {name: name for name in names} | renamed
    return {variable: Source(owner, f'["{name}"]') for variable, name in by_variable.items()}


def vector(owner: Object, name: str, letters: str) -> Variables:
    """The custom properties `name`0, `name`1 and so on, under one letter each."""
    return custom(owner, **{letter: f"{name}{index}" for index, letter in enumerate(letters)})


def matrix_column(owner: Object | None, path: str, column: int, letters: str) -> Variables:
    """A column of the world matrix of the object at `path`, or of the identity where there is no such object."""
    return {
        letter: Source(owner, f"{path}.matrix_world[{column}][{row}]", fallback=float(row == column))
        for row, letter in enumerate(letters)
    }


def drive(owner: bpy_struct, path: str, expression: str, variables: Variables, index: int = -1) -> Driver:
    curve = owner.driver_add(path, index)
    assert isinstance(curve, FCurve) and curve.driver is not None
    # A new driver comes with a curve to map its value through, which costs time and is not wanted.
    curve.keyframe_points.clear()
    for modifier in list(curve.modifiers):
        curve.modifiers.remove(modifier)
    for name, source in variables.items():
        _add_variable(curve.driver, name, source)
    curve.driver.expression = expression
    return curve.driver


def drive_custom(owner: Object, name: str, expression: str, variables: Variables) -> None:
    """Adds a custom property that holds the expression's value."""
    owner[name] = 0.0
    drive(owner, f'["{name}"]', expression, variables)


def _add_variable(driver: Driver, name: str, source: Source) -> None:
    variable = driver.variables.new()
    variable.name = name
    variable.type = "CONTEXT_PROP" if source.owner is None else "SINGLE_PROP"
    target = variable.targets[0]
    if source.owner is not None:
        target.id = source.owner
    target.data_path = source.path
    if source.fallback is not None:
        target.use_fallback_value = True
        target.fallback_value = source.fallback
