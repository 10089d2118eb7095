"""Adds markers to the scene, and lists them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import cast

import bpy
from bpy.types import Collection, Object

from ...core.jobs.notices import Notice
from ...core.jobs.work import Work
from ...core.markers.style import Shape
from ...core.numerics.arrays import Array, Point
from .. import settings
from ..ground import Ground, as_parent
from ..objects import check_editable, current_scene
from ..settings.changes import silently
from ..settings.marker import StoredOrientation, StoredShape, StoredSizing
from .models import model_mesh, with_label
from .places import need_digits, on_ground
from .style import MarkerStyle
from .styling import dress_marker, set_size, style_like

_MARKERS_PER_STEP = 100  # fewer answer Esc sooner, and spend more time on progress
_LONGEST_NAME = 48  # which leaves room for a number in Blender's 63 bytes


@dataclass(frozen=True)
class Marker:
    label: str
    location: Point
    object: Object
    warnings: tuple[Notice, ...] = ()


class Markers(list[Marker]):
    """A list, with the warnings of the job that made it."""

    def __init__(self, markers: Iterable[Marker], warnings: Iterable[Notice]) -> None:
        super().__init__(markers)
        self.warnings = tuple(warnings)


def add_markers(labels: Sequence[str], locations: Array, style: MarkerStyle, ground: Ground) -> Work[list[Object]]:
    """At locations in the world. All of them or, if the work is dropped, none."""
    # The steps that can refuse come before the first that adds an object.
    check_editable(current_scene())
    on_ground(ground.object, locations)
    base = model_mesh(style.shape, style.model)

    parent = as_parent(ground)
    local_locations = on_ground(parent, locations)
    needs_digits = need_digits(parent, local_locations)
    names = _object_names(labels)
    made: dict[int, Object] = {}
    template: Object | None = None
    try:
        # Blender keeps objects sorted by name, searching from the end: any other order takes quadratic time.
        for index in sorted(range(len(labels)), key=lambda index: names[index].lower()):
            mesh = with_label(base, labels[index]) if style.render_label else base
            obj = bpy.data.objects.new(names[index], mesh)
            made[index] = obj
            obj.parent = parent
            obj.location = local_locations[index].tolist()
            if needs_digits[index]:
                settings.marker(obj).exact_location = local_locations[index]
            _store_settings(obj, labels[index], style)
            if template is None or style.render_label:
                dress_marker(obj)
                template = obj
            else:
                style_like(obj, template)
            if len(made) % _MARKERS_PER_STEP == 0:
                yield len(made) / len(labels)
    except BaseException:
        label_meshes = [obj.data for obj in made.values() if obj.data is not None and obj.data != base]
        bpy.data.batch_remove([*made.values(), *label_meshes])
        raise

    collection = _marker_collection()
    markers = [made[index] for index in range(len(labels))]
    for marker in markers:
        collection.objects.link(marker)
    return markers


def marker_objects() -> list[Object]:
    return [obj for obj in current_scene().objects if settings.role(obj) == "MARKER"]


def _object_names(labels: Sequence[str]) -> list[str]:
    """Repeats are numbered here, with equal widths, so that they sort in order too."""
    stems = [" ".join(label.split())[:_LONGEST_NAME] or "Marker" for label in labels]
    counts = Counter(stems)
    width = len(str(len(stems)))
    return [stem if counts[stem] == 1 else f"{stem} {number:0{width}}" for number, stem in enumerate(stems, start=1)]


@silently()
def _store_settings(obj: Object, label: str, style: MarkerStyle) -> None:
    settings.set_role(obj, "MARKER")
    obj.lock_scale = (True, True, True)
    shape = style.shape if style.model is None else Shape.MODEL
    stored = settings.marker(obj)
    stored.label = label
    stored.sizing = cast(StoredSizing, style.sizing.name)
    stored.shape = cast(StoredShape, shape.name)
    stored.model = style.model
    stored.orientation = cast(StoredOrientation, style.orientation.name)
    stored.color = style.color
    stored.render_label = style.render_label
    stored.ground = obj.parent
    stored.use_margin = style.margin is not None
    stored.margin = style.margin or 0.0
    set_size(obj, style.size)


def _marker_collection() -> Collection:
    root = current_scene().collection
    stored = settings.scene()
    collection = stored.marker_collection
    if collection is None or collection not in root.children_recursive:
        collection = bpy.data.collections.new("Markers")
        root.children.link(collection)
        stored.marker_collection = collection
    return collection
