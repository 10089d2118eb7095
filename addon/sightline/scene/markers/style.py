"""The look of new markers, checked."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from bpy.types import Object

from ...core.jobs import inputs
from ...core.jobs.errors import SightlineError
from ...core.jobs.requests import Checked, flag, one_of, optional
from ...core.markers.points import MarkerPoints
from ...core.markers.style import (
    DEFAULT_COLOR,
    DEFAULT_LABEL_SIZE,
    DEFAULT_ORIENTATION,
    DEFAULT_SHAPE,
    DEFAULT_SIZE,
    DEFAULT_SIZING,
    Orientation,
    Shape,
    Sizing,
)
from ...core.numerics.arrays import Array
from ..lettering import checked_font, glyphs_of, loaded_font
from ..objects import checked_object
from ..settings.roles import SURFACE_TYPES


def _checked_model(value: Any, label: str) -> Object:
    model = checked_object(value, label)
    if model.type not in SURFACE_TYPES:
        raise SightlineError(f'{label} "{model.name}" has no surface: choose a mesh, a curve or text')
    return model


@dataclass(frozen=True, kw_only=True)
class MarkerStyle:
    size: Checked[float] = Checked(inputs.positive, "The marker's size", default=DEFAULT_SIZE)
    sizing: Checked[Sizing] = Checked(one_of(Sizing), "The marker's sizing", default=DEFAULT_SIZING)
    shape: Checked[Shape] = Checked(one_of(Shape), "The marker's shape", default=DEFAULT_SHAPE)
    model: Checked[Object | None] = optional(_checked_model, "The model")  # takes the place of any shape
    orientation: Checked[Orientation] = Checked(
        one_of(Orientation), "The marker's orientation", default=DEFAULT_ORIENTATION
    )
    color: Checked[tuple[float, float, float]] = Checked(inputs.color, "The color", default=DEFAULT_COLOR)
    render_label: Checked[bool] = flag()
    font: Checked[Any] = optional(checked_font, "The font")  # a path stands for one until `with_font` loads it
    label_size: Checked[float] = Checked(inputs.positive, "The label size", default=DEFAULT_LABEL_SIZE)  # in a set
    margin: Checked[float | None] = optional(inputs.not_negative, "The margin")  # None for the scene's

    def __post_init__(self) -> None:
        if self.shape is Shape.MODEL and self.model is None:
            raise SightlineError("The marker has no model: choose an object to copy, or a built-in shape")

    def points_at(self, locations: Array) -> MarkerPoints:
        shape = self.shape if self.model is None else Shape.MODEL
        return MarkerPoints.alike(locations, size=self.size, color=self.color, shape=shape)

    @contextmanager
    def with_font(self) -> Iterator["MarkerStyle"]:
        """Loaded, for as long as the job does not fail."""
        with loaded_font(self.font) as font:
            glyphs_of("H" if font else "", font)  # which refuses a damaged one
            yield replace(self, font=font) if font else self
