"""Flat markers and labels, which the scene hides as it would hide a model at the same anchor."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import gpu
import numpy as np
from mathutils import Color

from ...core.camera.model import Camera
from ...core.camera.overlay_depth import DepthLaw, uncrowded
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array
from ...core.rays.plane import Plane
from ...scene import settings
from ...scene.handlers import Handlers
from ...scene.markers.adding import marker_objects
from ...scene.markers.sizing import SIZE, is_hidden
from ...scene.objects import as_array
from .. import drawing
from ..viewport import view_camera

_STAND_IN_PIXELS = 14  # for a marker whose model is hidden because the scene's camera cannot see it
_LONGEST_LABEL = 60
_MARGIN = 200


@dataclass(frozen=True, eq=False)
class _Group:
    """The markers on one ground."""

    plane: Plane
    objects: list[Any]
    anchors: Array
    sizes: Array
    sizings: Array
    is_flat: Array
    colors: Array
    labels: Array


@cache
def _groups(_scene: int) -> list[_Group]:
    """Read once after each change to the scene, not on each redraw."""
    by_ground: dict[Any, list[Any]] = {}
    for obj in marker_objects():
        by_ground.setdefault(obj.parent, []).append(obj)
    groups = []
    for ground, objects in by_ground.items():
        try:
            plane = Plane.level() if ground is None else Plane.of_matrix(as_array(ground.matrix_world), ground.name)
        except SightlineError:
            continue
        columns: list[Any] = [np.array(column) for column in zip(*map(_read, objects))]
        groups.append(_Group(plane, objects, *columns))
    return groups


def _read(obj: Any) -> tuple[Any, ...]:
    stored, scale = settings.marker(obj), obj.matrix_world.median_scale
    if stored.shape == "OVERLAY":
        size, sizing = obj.get(SIZE, _STAND_IN_PIXELS), stored.sizing
    elif is_hidden(scale):
        size, sizing = _STAND_IN_PIXELS, "SCREEN"
    else:
        size, sizing = scale * obj.bound_box[1][2], "WORLD"
    is_flat = stored.shape == "OVERLAY" or is_hidden(scale)
    label = "" if stored.render_label and not is_flat else " ".join(stored.label.split())[:_LONGEST_LABEL]
    color = (*Color(stored.color).from_scene_linear_to_srgb()[:], 1)
    return obj.matrix_world.translation[:], size, sizing, is_flat, color, label


def draw_markers(context: Any) -> None:
    if settings.scene().view_rig is None:
        return
    camera = view_camera(context.region)
    gpu.state.depth_test_set("LESS_EQUAL")
    labels: list[tuple[str, Array, float]] = []
    with drawing.in_pixels(camera.size):
        for group in _groups(context.scene.session_uid):
            shown, places, heights = _in_view(group, camera, context.space_data)
            flat = group.is_flat[shown]
            _draw_pins(places[flat], heights[flat], group.colors[shown[flat]])
            tops = places - heights[:, None] * (0, 1, 0)
            labels += [(group.labels[at], top[:2], top[2]) for at, top in zip(shown.tolist(), tops) if group.labels[at]]
        if labels and settings.scene().show_labels:
            _draw_labels(labels)


def _in_view(group: _Group, camera: Camera, space: Any) -> tuple[Array, Array, Array]:
    """Which markers show, farthest first; their pixels and depths; and their heights in pixels."""
    law = DepthLaw.of(camera, group.plane)
    w, pixels = camera.depth(group.anchors) / law.reference, camera.project(group.anchors)
    inside = (w > law.near_limit) & (
        np.abs(pixels - np.divide(camera.size, 2)) < np.divide(camera.size, 2) + _MARGIN
    ).all(axis=1)
    shown = np.array(
        [at for at in np.flatnonzero(inside).tolist() if group.objects[at].visible_get(viewport=space)], dtype=int
    )
    shown = shown[np.argsort(-w[shown])]
    w, sizings = w[shown], group.sizings[shown]
    factors = np.select(
        [sizings == "SCREEN", sizings == "PERSPECTIVE"], [1, 1 / w], camera.density(group.anchors[shown])
    )
    return shown, np.column_stack([pixels[shown], law.ndc(w)]), group.sizes[shown] * factors


def _draw_pins(places: Array, heights: Array, colors: Array) -> None:
    head = np.array([0, -0.68])
    body = np.concatenate(
        [drawing.fan(head, head + 0.32 * drawing.circle(20)), [[(0, 0), (-0.283, -0.53), (0.283, -0.53)]]]
    )
    eye = drawing.fan(head, head + 0.12 * drawing.circle(12))
    shape = np.pad(np.concatenate([body, eye]), ((0, 0), (0, 0), (0, 1)))
    is_eye = (np.arange(len(shape)) >= len(body))[:, None, None]
    drawing.fill(
        places[:, None, None] + heights[:, None, None, None] * shape, np.where(is_eye, 1, colors[:, None, None])
    )


def _draw_labels(labels: list[tuple[str, Array, float]]) -> None:
    texts, tops, depths = zip(*labels)
    sizes = np.array([drawing.label_size(text) for text in texts])
    corners = np.array(tops) - sizes * (0.5, 1.15)
    for at in uncrowded(np.concatenate([corners, corners + sizes], axis=1), np.array(depths)):
        drawing.label(texts[at], corners[at], depth=depths[at])


def _forget(*_: Any) -> None:
    _groups.cache_clear()


_handlers = Handlers(
    depsgraph_update_post=_forget, frame_change_post=_forget, undo_post=_forget, redo_post=_forget, load_pre=_forget
)
register = _handlers.install


def unregister() -> None:
    _handlers.remove()
    _forget()
