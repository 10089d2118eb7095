"""Flat markers and labels, which the scene hides as it would hide a model at the same anchor."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import filterfalse
from typing import NamedTuple

import gpu
import numpy as np
from bpy.types import Context, Object, SpaceView3D
from mathutils import Color

from ...core.camera.model import Camera
from ...core.camera.overlay_depth import DepthLaw
from ...core.markers.style import Sizing
from ...core.numerics.arrays import Array
from ...core.rays.plane import Plane
from ...scene import settings
from ...scene.handlers import Handlers
from ...scene.markers.listing import is_set, marker_objects
from ...scene.markers.sets.nodes import has_sets
from ...scene.markers.sizing import SIZE, is_hidden
from ...scene.objects import current_scene, view_layer
from .. import drawing
from ..context import region_of, space_of
from ..viewport import view_camera
from . import sprites
from .set_overlay import SetLook, draw_set, look_of_set

_STAND_IN_PIXELS = 14  # for a marker whose model is hidden because the scene's camera cannot see it


class _Look(NamedTuple):
    """What is drawn for one marker. One whose model shows gets only its label, above that model's `size`."""

    size: float
    sizing: Sizing
    is_flat: bool
    color: drawing.Color
    label: str


@dataclass(frozen=True, eq=False)
class _Group:
    """The markers on one ground, with each field of their looks as an array."""

    plane: Plane
    objects: list[Object]
    anchors: Array
    sizes: Array
    sizings: Array
    is_flat: Array
    colors: Array
    labels: list[str]


class _InView(NamedTuple):
    """The markers of a group that show, farthest first."""

    indices: Array
    places: Array  # a pixel, and a depth as the depth buffer holds it
    heights: Array  # in pixels


def draw_markers(context: Context) -> None:
    if settings.scene().view_rig is None:  # the scene has never had a marker
        return
    camera = view_camera(region_of(context))
    gpu.state.depth_test_set("LESS_EQUAL")
    labels: list[sprites.Label] = []
    with drawing.in_pixels(camera.size):
        for group in _groups(current_scene().session_uid):
            shown = _in_view(group, camera, space_of(context))
            is_flat = group.is_flat[shown.indices]
            sprites.draw_pins(shown.places[is_flat], shown.heights[is_flat], group.colors[shown.indices[is_flat]])
            labels += _labels(group, shown)
        for look in _set_looks(current_scene().session_uid):
            if look.object.visible_get(viewport=space_of(context)):
                labels += draw_set(look, camera, space_of(context))
        if labels and settings.scene().show_labels:
            sprites.draw_labels(labels)


@cache
def _groups(_scene_uid: int) -> list[_Group]:
    """Read once after each change to the scene, not on each redraw."""
    by_ground: defaultdict[Object | None, list[Object]] = defaultdict(list)
    for obj in filterfalse(is_set, marker_objects()):
        by_ground[obj.parent].append(obj)
    groups = []
    for ground, objects in by_ground.items():
        plane = sprites.plane_of(ground)
        if plane is None:
            continue
        looks = [_look_of(obj) for obj in objects]
        group = _Group(
            plane=plane,
            objects=objects,
            anchors=np.array([obj.matrix_world.translation[:] for obj in objects]),
            sizes=np.array([look.size for look in looks]),
            sizings=np.array([look.sizing.value for look in looks]),
            is_flat=np.array([look.is_flat for look in looks]),
            colors=np.array([look.color for look in looks]),
            labels=[look.label for look in looks],
        )
        groups.append(group)
    return groups


@cache
def _set_looks(_scene_uid: int) -> list[SetLook]:
    graph = view_layer().depsgraph
    if graph is None or not has_sets():
        return []
    return [look for obj in marker_objects() if is_set(obj) and (look := look_of_set(obj, graph))]


def _look_of(obj: Object) -> _Look:
    stored = settings.marker(obj)
    color = (*Color(stored.color).from_scene_linear_to_srgb()[:], 1)
    label = sprites.shortened(stored.label)
    if stored.shape == "OVERLAY":
        return _Look(obj.get(SIZE, _STAND_IN_PIXELS), Sizing[stored.sizing], is_flat=True, color=color, label=label)
    scale = obj.matrix_world.median_scale
    if is_hidden(scale):
        return _Look(_STAND_IN_PIXELS, Sizing.SCREEN, is_flat=True, color=color, label=label)
    model_top = obj.bound_box[1][2]
    if stored.render_label:
        label = ""  # the model has it
    return _Look(scale * model_top, Sizing.WORLD, is_flat=False, color=color, label=label)


def _in_view(group: _Group, camera: Camera, space: SpaceView3D) -> _InView:
    law = DepthLaw.of(camera, group.plane)
    w, pixels, is_inside = sprites.projected(group.anchors, camera, law)
    visible = [index for index in np.flatnonzero(is_inside) if group.objects[index].visible_get(viewport=space)]
    indices = np.array(visible, dtype=int)
    indices = indices[np.argsort(-w[indices])]

    w = w[indices]
    pixels_per_size = sprites.pixels_per_size(group.sizings[indices], w, camera.density(group.anchors[indices]))
    places = np.column_stack([pixels[indices], law.ndc(w)])
    return _InView(indices, places, heights=group.sizes[indices] * pixels_per_size)


def _labels(group: _Group, shown: _InView) -> list[sprites.Label]:
    tops = shown.places - shown.heights[:, None] * (0, 1, 0)
    texts = [group.labels[index] for index in shown.indices]
    return [sprites.Label(text, pixel=top[:2], depth=top[2]) for text, top in zip(texts, tops) if text]


def _forget(*_: object) -> None:
    _groups.cache_clear()
    _set_looks.cache_clear()


_handlers = Handlers(
    depsgraph_update_post=_forget, frame_change_post=_forget, undo_post=_forget, redo_post=_forget, load_pre=_forget
)


def register() -> None:
    _handlers.install()


def unregister() -> None:
    _handlers.remove()
    _forget()
