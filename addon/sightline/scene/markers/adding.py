"""Adds single markers to the scene."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import cast

import bpy
import numpy as np
from bpy.types import Collection, Mesh, Object

from ...core.jobs.notices import Notice
from ...core.jobs.work import Work
from ...core.markers.points import SHAPES, Given, MarkerPoints
from ...core.markers.style import DEFAULT_SHAPE, Shape
from ...core.numerics.arrays import Point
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

    def __init__(self, markers: Iterable[Marker], warnings: Iterable[Notice], categories: Mapping[str, str]) -> None:
        super().__init__(markers)
        self.warnings = tuple(warnings)
        self.categories = dict(categories)  # the hex code that each one of the table got


def add_markers(points: MarkerPoints, style: MarkerStyle, ground: Ground, given: Given) -> Work[list[Object]]:
    """Each has its point's size, color and shape. All of them or, if the work is dropped, none."""
    # The steps that can refuse come before the first that adds an object.
    check_editable(current_scene())
    on_ground(ground.object, points.locations)
    bases = {shape: _base_mesh(SHAPES[shape], style.model) for shape in np.unique(points.shapes).tolist()}

    parent = as_parent(ground)
    local_locations = on_ground(parent, points.locations)
    needs_digits = need_digits(parent, local_locations) | (Given.PLACE in given)
    names = _object_names(points.labels.tolist())
    made: dict[int, Object] = {}
    templates: dict[int, Object] = {}  # by their shapes
    try:
        # Blender keeps objects sorted by name, searching from the end: any other order takes quadratic time.
        for index in sorted(range(len(points)), key=lambda index: names[index].lower()):
            shape = int(points.shapes[index])
            label = points.labels[index] if style.render_label else ""
            obj = made[index] = bpy.data.objects.new(names[index], with_label(bases[shape], label, style.font))
            obj.parent = parent
            obj.location = local_locations[index].tolist()
            if needs_digits[index]:
                settings.marker(obj).exact_location = local_locations[index]
            store_style(obj, style, given)
            _store_point(obj, points, index)
            if shape not in templates or style.render_label:
                dress_marker(obj)
                templates[shape] = obj
            else:
                style_like(obj, templates[shape])
            if len(made) % _MARKERS_PER_STEP == 0:
                yield len(made) / len(points)
    except BaseException:
        label_meshes = [obj.data for obj in made.values() if obj.data is not None and obj.data not in bases.values()]
        bpy.data.batch_remove([*made.values(), *label_meshes])
        raise

    collection = marker_collection()
    markers = [made[index] for index in range(len(points))]
    for marker in markers:
        collection.objects.link(marker)
    return markers


def _base_mesh(shape: Shape, model: Object | None) -> Mesh:
    if shape is not Shape.MODEL:
        return model_mesh(shape, None)
    return model_mesh(DEFAULT_SHAPE, model)


def _object_names(labels: Sequence[str]) -> list[str]:
    """Repeats are numbered here, with equal widths, so that they sort in order too."""
    stems = [" ".join(label.split())[:_LONGEST_NAME] or "Marker" for label in labels]
    counts = Counter(stems)
    width = len(str(len(stems)))
    return [stem if counts[stem] == 1 else f"{stem} {number:0{width}}" for number, stem in enumerate(stems, start=1)]


@silently()
def store_style(obj: Object, style: MarkerStyle, given: Given) -> None:
    """What a single marker and a set both have."""
    stored = settings.marker(obj)
    stored.sizing = cast(StoredSizing, style.sizing.name)
    stored.model = style.model
    stored.orientation = cast(StoredOrientation, style.orientation.name)
    stored.render_label = style.render_label
    stored.font = style.font
    stored.ground = obj.parent
    stored.use_margin = style.margin is not None
    stored.margin = style.margin or 0.0
    stored.given = given


@silently()
def _store_point(obj: Object, points: MarkerPoints, index: int) -> None:
    settings.set_role(obj, "MARKER")
    obj.lock_scale = (True, True, True)
    stored = settings.marker(obj)
    stored.label = points.labels[index]
    stored.shape = cast(StoredShape, SHAPES[points.shapes[index]].name)
    stored.color = points.colors[index].tolist()
    stored.priority = points.priorities[index]
    stored.keeps_height = bool(points.keeps_height[index])
    set_size(obj, float(points.sizes[index]))


def marker_collection() -> Collection:
    root = current_scene().collection
    stored = settings.scene()
    collection = stored.marker_collection
    if collection is None or collection not in root.children_recursive:
        collection = bpy.data.collections.new("Markers")
        root.children.link(collection)
        stored.marker_collection = collection
    return collection
