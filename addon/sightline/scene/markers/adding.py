"""Adds markers to the scene, and lists them."""

import reprlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Collection, Object

from ...core.jobs import inputs
from ...core.jobs.errors import SightlineError
from ...core.jobs.work import Work
from ...core.numerics.arrays import Array, Point, as_point
from .. import settings
from ..ground import Ground, as_parent
from ..objects import check_editable, checked_object, current_scene, world_matrix
from ..settings.changes import silently
from ..settings.marker import DEFAULT_COLOR, MODEL_TYPES, ORIENTATIONS, SHAPES, SIZINGS
from .models import marker_mesh
from .styling import USUAL_PIXELS, on_ground, set_size, style_like, style_marker

_BETWEEN_PAUSES = 100


@dataclass(frozen=True)
class Marker:
    label: str
    location: Point
    object: Object


@dataclass(frozen=True)
class Style:
    size: float = USUAL_PIXELS
    sizing: str = "screen"
    shape: str = "pin"
    model: Object | None = None
    orientation: str = "auto"
    color: Sequence[float] = DEFAULT_COLOR
    render_label: bool = False
    margin: float | None = None

    def __post_init__(self) -> None:
        inputs.positive(self.size, "The marker's size")
        for name, items in (("sizing", SIZINGS), ("shape", SHAPES), ("orientation", ORIENTATIONS)):
            inputs.choice(getattr(self, name), [item[0].lower() for item in items], f"The marker's {name}")
        color = inputs.numbers(self.color, (3,), "The color", "red, green and blue from 0 to 1")
        if color.min() < 0 or color.max() > 1:
            raise SightlineError(f"The color's red, green and blue must be from 0 to 1, not {color.tolist()}")
        if self.margin is not None:
            inputs.not_negative(self.margin, "The margin")
        if self.model is None and self.shape == "model":
            raise SightlineError("The marker has no model: choose an object to copy, or a built-in shape")
        if self.model is not None and checked_object(self.model, "The model").type not in MODEL_TYPES:
            raise SightlineError(f'The model "{self.model.name}" has no surface: choose a mesh, a curve or text')


def add_markers(labels: Sequence[Any], locations: Array, style: Style, ground: Ground) -> Work[list[Marker]]:
    """All of them or, if the work is dropped, none."""
    for label in labels:
        if not isinstance(label, str):
            raise SightlineError(f"A label must be text, not {reprlib.repr(label)}")
    check_editable(current_scene())
    on_ground(ground.object, locations)
    mesh = marker_mesh(style.shape.upper(), style.model, "")
    parent = as_parent(ground)
    places, names = on_ground(parent, locations).tolist(), _names(labels)
    made: dict[int, Object] = {}
    try:
        # Blender keeps objects sorted by name, searching from the end: any other order takes quadratic time.
        for index in sorted(range(len(labels)), key=lambda index: names[index].lower()):
            first = next(iter(made.values()), None)
            if style.render_label:
                # Styling deletes a mesh that it leaves unused, so no marker may pass through another's.
                mesh = marker_mesh(style.shape.upper(), style.model, labels[index].strip())
            made[index] = obj = bpy.data.objects.new(names[index], mesh)
            _set_up(obj, labels[index], places[index], style, parent)
            if first is None or style.render_label:
                style_marker(obj)
            else:
                style_like(obj, first)
            if len(made) % _BETWEEN_PAUSES == 0:
                yield len(made) / len(labels)
    except BaseException:
        bpy.data.batch_remove(list(made.values()))
        raise
    collection, objects = _collection(), [made[index] for index in range(len(labels))]
    for obj in objects:
        collection.objects.link(obj)
    return [Marker(label, as_point(location), obj) for label, location, obj in zip(labels, locations, objects)]


def marker_objects() -> list[Object]:
    return [obj for obj in current_scene().objects if settings.role(obj) == "MARKER"]


def all_markers() -> list[Marker]:
    return [Marker(settings.marker(obj).label, as_point(world_matrix(obj)[:3, 3]), obj) for obj in marker_objects()]


def _names(labels: Sequence[str]) -> list[str]:
    """Repeats are numbered here, with equal widths, so that they sort in order too."""
    stems = [" ".join(label.split())[:48] or "Marker" for label in labels]
    counts, width = Counter(stems), len(str(len(stems)))
    return [stem if counts[stem] == 1 else f"{stem} {number:0{width}}" for number, stem in enumerate(stems, start=1)]


@silently()
def _set_up(obj: Any, label: str, location: list[float], style: Style, parent: Object | None) -> None:
    obj.sightline_role, obj.parent, obj.location, obj.lock_scale = "MARKER", parent, location, (True,) * 3
    stored = settings.marker(obj)
    stored.label = label
    stored.sizing, stored.orientation = style.sizing.upper(), style.orientation.upper()
    stored.shape, stored.model = style.shape.upper() if style.model is None else "MODEL", style.model
    stored.color, stored.render_label, stored.ground = tuple(style.color), bool(style.render_label), parent
    stored.use_margin, stored.margin = style.margin is not None, float(style.margin or 0)
    set_size(obj, float(style.size))


def _collection() -> Collection:
    scene, stored = current_scene(), settings.scene()
    if stored.marker_collection is None or stored.marker_collection not in scene.collection.children_recursive:
        stored.marker_collection = bpy.data.collections.new("Markers")
        scene.collection.children.link(stored.marker_collection)
    assert isinstance(stored.marker_collection, Collection)
    return stored.marker_collection
