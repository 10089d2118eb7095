"""Adds a set to the scene."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

import bpy
from bpy.types import Object

from ....core.jobs import limits
from ....core.jobs.notices import Notice
from ....core.markers.points import Given, MarkerPoints
from ....core.markers.style import Sizing
from ....core.numerics.arrays import Array
from ... import settings, site
from ...ground import Ground, as_parent
from ...objects import check_editable, current_scene, depsgraph
from ...settings.changes import silently
from ..adding import marker_collection, store_style
from ..models import model_mesh
from ..places import on_ground
from ..style import MarkerStyle
from .caveats import set_warnings
from .letters import check_label_count
from .points import write_points
from .styling import style_set


@dataclass(frozen=True, eq=False)
class MarkerSet:
    """Its labels and locations are as they were when it was given, in the order of the object's vertices."""

    object: Object
    labels: list[str]
    locations: Array  # (count, 3), in site coordinates
    warnings: tuple[Notice, ...] = ()
    categories: dict[str, str] | None = None  # of a table that was just imported: the hex code that each got

    def __len__(self) -> int:
        return len(self.labels)


def add_set(name: str, points: MarkerPoints, style: MarkerStyle, ground: Ground, given: Given) -> Object:
    # The steps that can refuse come before the first that adds anything.
    check_editable(current_scene())
    limits.check(len(points), limits.SET_MARKERS, "markers in one set", "split them")
    if style.render_label:
        check_label_count(points.labels)
    on_ground(ground.object, points.locations)
    model_mesh(style.shape, style.model)

    parent = as_parent(ground)
    with _new_object(name) as obj, silently():
        obj.parent = parent
        settings.set_role(obj, "MARKER_SET")
        store_style(obj, style, given)
        settings.marker_set(obj).has_world_sizes = style.sizing is Sizing.WORLD
        settings.marker_set(obj).label_size = style.label_size
        write_points(obj, points, on_ground(parent, points.locations))
        style_set(obj)
    marker_collection().objects.link(obj)
    return obj


def described(obj: Object, points: MarkerPoints, warnings: tuple[Notice, ...] = ()) -> MarkerSet:
    """With the set's own warnings after those."""
    locations = site.to_site(points.locations)
    return MarkerSet(obj, points.labels.tolist(), locations, (*warnings, *set_warnings(obj, depsgraph())))


@contextlib.contextmanager
def _new_object(name: str) -> Iterator[Object]:
    mesh = bpy.data.meshes.new(name)
    obj = bpy.data.objects.new(name, mesh)
    try:
        yield obj
    except BaseException:
        bpy.data.batch_remove([obj, mesh])
        raise
