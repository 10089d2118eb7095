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
from ...core.camera.overlay_depth import DepthLaw, uncrowded
from ...core.jobs.errors import SightlineError
from ...core.markers.style import Sizing
from ...core.numerics.arrays import Array
from ...core.rays.plane import Plane
from ...scene import settings
from ...scene.handlers import Handlers
from ...scene.markers.listing import is_set, marker_objects
from ...scene.markers.sets.nodes import has_sets
from ...scene.markers.sizing import SIZE, is_hidden
from ...scene.objects import as_array, current_scene, view_layer
from .. import drawing
from ..context import region_of, space_of
from ..viewport import view_camera
from .set_overlay import SetLook, look_of_set

_STAND_IN_PIXELS = 14  # for a marker whose model is hidden because the scene's camera cannot see it
_LONGEST_LABEL = 60  # letters
_MARGIN_PIXELS = 200  # more draws more that is off the view, and less makes long labels pop at its edge
# Of one set, on one redraw. More show more of a crowd, and slow the viewport.
_MOST_DOTS = 20_000
_MOST_FLAT_PINS = 2_000
_MOST_LABELS = 200
_DOT = 3 * np.array([[(-1, 0, 0), (0, -1, 0), (1, 0, 0)], [(-1, 0, 0), (1, 0, 0), (0, 1, 0)]])  # in pixels
_LABEL_ANCHOR = (0.5, 1.15)  # where a marker's top is, in its label's widths and heights from the top left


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


class _Label(NamedTuple):
    text: str
    pixel: Array  # of its marker's top
    depth: float


def draw_markers(context: Context) -> None:
    if settings.scene().view_rig is None:  # the scene has never had a marker
        return
    camera = view_camera(region_of(context))
    gpu.state.depth_test_set("LESS_EQUAL")
    labels: list[_Label] = []
    with drawing.in_pixels(camera.size):
        for group in _groups(current_scene().session_uid):
            shown = _in_view(group, camera, space_of(context))
            is_flat = group.is_flat[shown.indices]
            _draw_pins(shown.places[is_flat], shown.heights[is_flat], group.colors[shown.indices[is_flat]])
            labels += _labels(group, shown)
        for look in _set_looks(current_scene().session_uid):
            if look.object.visible_get(viewport=space_of(context)):
                labels += _draw_set(look, camera, space_of(context))
        if labels and settings.scene().show_labels:
            _draw_labels(labels)


@cache
def _groups(_scene_uid: int) -> list[_Group]:
    """Read once after each change to the scene, not on each redraw."""
    by_ground: defaultdict[Object | None, list[Object]] = defaultdict(list)
    for obj in filterfalse(is_set, marker_objects()):
        by_ground[obj.parent].append(obj)
    groups = []
    for ground, objects in by_ground.items():
        plane = _plane_of(ground)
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


def _plane_of(ground: Object | None) -> Plane | None:
    """None for a ground that is scaled to nothing, which shows nothing."""
    try:
        return Plane.level() if ground is None else Plane.of_matrix(as_array(ground.matrix_world), ground.name)
    except SightlineError:
        return None


@cache
def _set_looks(_scene_uid: int) -> list[SetLook]:
    graph = view_layer().depsgraph
    if graph is None or not has_sets():
        return []
    return [look for obj in marker_objects() if is_set(obj) and (look := look_of_set(obj, graph))]


def _draw_set(look: SetLook, camera: Camera, space: SpaceView3D) -> list[_Label]:
    """A dot has the color that Solid shading cannot give a model, and stands in for one out of the camera's view."""
    plane = _plane_of(look.object.parent)
    if plane is None:
        return []
    law = DepthLaw.of(camera, plane)
    w, pixels, is_inside = _projected(look.anchors, camera, law)
    inside = np.flatnonzero(is_inside)

    def places(indices: Array) -> Array:
        return np.column_stack([pixels[indices], law.ndc(w[indices])])

    def heights(indices: Array) -> Array:
        density = camera.density(look.anchors[indices])
        flat = look.sizes[indices] * _pixels_per_size(np.array(look.sizing.value), w[indices], density)
        return np.where(look.is_flat[indices], flat, look.model_heights[indices] * density)

    is_dotted = ~look.is_flat & ((space.shading.type in ("WIREFRAME", "SOLID")) | (look.model_heights == 0))
    dots = _thinned(inside[is_dotted[inside]], _MOST_DOTS)
    drawing.fill(places(dots)[:, None, None] + _DOT * drawing.ui_scale(), look.colors[dots][:, None, None])
    flat = _thinned(inside[look.is_flat[inside]], _MOST_FLAT_PINS)
    _draw_pins(places(flat), heights(flat), look.colors[flat])

    labeled = inside[look.label_keys[inside] != 0]
    first = labeled[np.argsort(-look.priorities[labeled], kind="stable")[:_MOST_LABELS]]
    tops = places(first) - heights(first)[:, None] * (0, 1, 0)
    return [_Label(_shortened(text), top[:2], top[2]) for text, top in zip(look.labels(first), tops) if text]


def _thinned(indices: Array, most: int) -> Array:
    return indices[:: len(indices) // most + 1]


def _shortened(label: str) -> str:
    return " ".join(label.split())[:_LONGEST_LABEL]


def _look_of(obj: Object) -> _Look:
    stored = settings.marker(obj)
    color = (*Color(stored.color).from_scene_linear_to_srgb()[:], 1)
    label = _shortened(stored.label)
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
    w, pixels, is_inside = _projected(group.anchors, camera, law)
    visible = [index for index in np.flatnonzero(is_inside) if group.objects[index].visible_get(viewport=space)]
    indices = np.array(visible, dtype=int)
    indices = indices[np.argsort(-w[indices])]

    w = w[indices]
    pixels_per_size = _pixels_per_size(group.sizings[indices], w, camera.density(group.anchors[indices]))
    places = np.column_stack([pixels[indices], law.ndc(w)])
    return _InView(indices, places, heights=group.sizes[indices] * pixels_per_size)


def _projected(anchors: Array, camera: Camera, law: DepthLaw) -> tuple[Array, Array, Array]:
    """Each one's W and pixel, and whether it is in the view."""
    w = camera.depth(anchors) / law.reference
    pixels = camera.project(anchors)
    half_size = np.divide(camera.size, 2)
    return w, pixels, (np.abs(pixels - half_size) < half_size + _MARGIN_PIXELS).all(axis=1) & (w > law.near_limit)


def _pixels_per_size(sizings: Array, w: Array, density: Array) -> Array:
    return np.select([sizings == Sizing.SCREEN.value, sizings == Sizing.PERSPECTIVE.value], [1, 1 / w], default=density)


def _labels(group: _Group, shown: _InView) -> list[_Label]:
    tops = shown.places - shown.heights[:, None] * (0, 1, 0)
    texts = [group.labels[index] for index in shown.indices]
    return [_Label(text, pixel=top[:2], depth=top[2]) for text, top in zip(texts, tops) if text]


def _draw_pins(places: Array, heights: Array, colors: Array) -> None:
    """The outline of the built-in pin, one unit tall with y down, with a white eye. All go in one batch."""
    center = np.array([0, -0.68])
    head = drawing.fan(center, center + 0.32 * drawing.circle(20))
    tip = np.array([[(0, 0), (-0.283, -0.53), (0.283, -0.53)]])
    eye = drawing.fan(center, center + 0.12 * drawing.circle(12))
    pin = np.pad(np.concatenate([head, tip, eye]), ((0, 0), (0, 0), (0, 1)))  # with a z of 0
    is_eye = np.arange(len(pin)) >= len(head) + len(tip)
    # The axes are marker, triangle, corner, and coordinate or channel.
    triangles = places[:, None, None] + heights[:, None, None, None] * pin
    drawing.fill(triangles, np.where(is_eye[:, None, None], drawing.WHITE, colors[:, None, None]))


def _draw_labels(labels: list[_Label]) -> None:
    sizes = np.array([drawing.label_size(label.text) for label in labels])
    corners = np.array([label.pixel for label in labels]) - sizes * _LABEL_ANCHOR
    boxes = np.concatenate([corners, corners + sizes], axis=1)
    for index in uncrowded(boxes, np.array([label.depth for label in labels])):
        drawing.label(labels[index].text, corners[index], depth=labels[index].depth)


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
