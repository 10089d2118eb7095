"""The scene's markers, single or in sets, read alike."""

import functools
import operator
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.jobs.errors import SightlineError
from ...core.markers.points import Given, MarkerPoints, as_labels
from ...core.markers.style import DEFAULT_SHAPE, DEFAULT_SIZE, Shape
from .. import settings
from ..objects import checked_object, checked_objects, current_scene
from ..settings.marker import MarkerSettings
from ..settings.roles import MARKER_ROLES
from .places import marker_location
from .sets.points import read_points
from .sizing import SIZE


def marker_objects() -> list[Object]:
    """Single markers and sets."""
    return [obj for obj in current_scene().objects if settings.role(obj) in MARKER_ROLES]


def is_set(obj: Object) -> bool:
    return settings.role(obj) == "MARKER_SET"


def drawn_shape(stored: MarkerSettings) -> Shape:
    """Of a single marker, which has the default shape until its model is chosen."""
    lacks_model = stored.shape == "MODEL" and stored.model is None
    return DEFAULT_SHAPE if lacks_model else Shape[stored.shape]


def points_of(obj: Object) -> MarkerPoints:
    """One, for a single marker."""
    if is_set(obj):
        return read_points(obj)
    stored = settings.marker(obj)
    point = MarkerPoints.alike(
        marker_location(obj)[None], size=obj.get(SIZE, DEFAULT_SIZE), color=stored.color, shape=drawn_shape(stored)
    )
    return replace(
        point,
        labels=as_labels([stored.label]),
        priorities=np.array([stored.priority]),
        keeps_height=np.array([stored.keeps_height]),
    )


def given_of(objects: Iterable[Object]) -> Given:
    return Given(functools.reduce(operator.or_, (settings.marker(obj).given for obj in objects), 0))


def checked_set(value: Any, label: str) -> Object:
    """A set's object, or the result that holds it."""
    obj = checked_object(getattr(value, "object", value), label)
    if not is_set(obj):
        raise SightlineError(f'"{obj.name}" is no marker set: choose one, or gather markers into one')
    return obj


def checked_markers(value: Any, label: str) -> list[Object]:
    """The markers and sets among objects, a collection, or the results that hold them."""
    if isinstance(value, list | tuple):
        value = [getattr(each, "object", each) for each in value]
    elif hasattr(value, "object"):
        value = [value.object]
    markers = [obj for obj in checked_objects(value, label) if settings.role(obj) in MARKER_ROLES]
    if not markers:
        raise SightlineError(f"{label} include no marker and no marker set: choose some")
    return markers
