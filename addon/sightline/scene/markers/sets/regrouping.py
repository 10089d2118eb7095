"""Takes markers out of a set, and gathers markers into one."""

from collections.abc import Sequence
from dataclasses import replace

import bpy
from bpy.types import Mesh, Object

from ....core.jobs import limits
from ....core.jobs.errors import SightlineError
from ....core.jobs.work import Work
from ....core.markers.points import MarkerPoints
from ....core.markers.style import Orientation, Sizing
from ....core.numerics.arrays import Array
from ... import settings
from ...ground import WORLD_FLOOR, Ground, read_ground
from ...keyframes import has_action
from ...objects import check_editable
from ...settings.changes import silently
from ..adding import add_markers
from ..listing import given_of, is_set, points_of
from ..places import is_animated, stands_at_its_location
from ..style import MarkerStyle
from .making import add_set
from .points import check_points_can_change, read_points, remove_points
from .styling import style_set

_LABEL_LOOK = ("label_size", "label_color", "plate_color", "labels_in_front")
_SHARED = ("sizing", "orientation", "model", "margin", "font")  # a set has one of each


def take_out(obj: Object, indices: Array) -> Work[list[Object]]:
    """As single markers."""
    check_points_can_change(obj)
    limits.check(len(indices), limits.TABLE_ROWS, "single markers", "take out fewer")
    points = read_points(obj).taken(indices)
    markers = yield from add_markers(points, _style_of(obj), _ground_of(obj), given_of([obj]))
    remove_points(obj, indices)
    return markers


def gather(objects: Sequence[Object], name: str) -> Object:
    """Single markers and sets become one new set."""
    for obj in objects:
        _check_nothing_is_lost(obj)
    style = _common_style(objects)
    points = MarkerPoints.joined([points_of(obj) for obj in objects])
    gathered = add_set(name, points, style, _ground_of(objects[0]), given_of(objects) | points.differences)
    if earlier := next(filter(is_set, objects), None):
        with silently():
            for setting in _LABEL_LOOK:
                setattr(settings.marker_set(gathered), setting, getattr(settings.marker_set(earlier), setting))
            style_set(gathered)
    meshes = {obj.data for obj in objects if isinstance(obj.data, Mesh)}
    bpy.data.batch_remove(objects)
    bpy.data.batch_remove([mesh for mesh in meshes if not mesh.users])
    gathered.name = name  # which one of them may have had
    return gathered


def _check_nothing_is_lost(obj: Object) -> None:
    check_editable(obj)
    if is_set(obj):
        check_points_can_change(obj)
    if has_action(obj) or is_animated(obj) or not stands_at_its_location(obj):
        raise SightlineError(f'"{obj.name}" is animated or constrained, which a point cannot be: leave it out')
    if obj.hide_render:
        raise SightlineError(f'"{obj.name}" is disabled in renders, which a point cannot be: leave it out')
    if len(obj.users_scene) > 1:
        raise SightlineError(f'"{obj.name}" is in another scene too, which would lose it: leave it out')


def _common_style(objects: Sequence[Object]) -> MarkerStyle:
    parents = {child.parent for child in bpy.data.objects}
    styles = [_style_of(obj) for obj in objects]
    models = [style.model for style in styles if style.model is not None]
    common = replace(
        styles[0], model=next(iter(models), None), render_label=any(style.render_label for style in styles)
    )
    for obj, style in zip(objects, styles):
        if obj in parents:
            raise SightlineError(f'"{obj.name}" has children, which a point cannot have: leave it out')
        own = replace(style, model=style.model or common.model)
        differing = [name for name in _SHARED if getattr(own, name) != getattr(common, name)]
        if obj.parent != objects[0].parent:
            differing.append("ground")
        if differing:
            raise SightlineError(
                f'"{obj.name}" has another {differing[0]} than "{objects[0].name}", and a set has only one: '
                "make them alike, or gather them apart"
            )
    return common


def _style_of(obj: Object) -> MarkerStyle:
    """Without what each point has of its own."""
    stored = settings.marker(obj)
    uses_model = is_set(obj) or stored.shape == "MODEL"
    return MarkerStyle(
        sizing=Sizing[stored.sizing],
        model=stored.model if uses_model else None,
        orientation=Orientation[stored.orientation],
        render_label=stored.render_label,
        font=stored.font,
        margin=stored.margin if stored.use_margin else None,
    )


def _ground_of(obj: Object) -> Ground:
    return WORLD_FLOOR if obj.parent is None else read_ground(obj.parent)
