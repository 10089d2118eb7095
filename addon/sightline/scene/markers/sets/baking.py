"""Follows the camera through the frames, and stores on which of them each label of the scene's sets shows."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import NodesModifier, Object

from ....core.jobs.errors import SightlineError
from ....core.jobs.notices import Code, Notice, some_of
from ....core.jobs.work import Work, between
from ....core.markers.decluttering import FADE_SECONDS, Flight, Span, declutter
from ....core.markers.style import HEAD_HEIGHT, Sizing
from ....core.numerics.arrays import Array, homogeneous
from ....core.rays.casting import NO_INSTANCE
from ... import settings
from ...meshes import read_vertices
from ...node_building import read_input, set_input
from ...objects import current_scene, depsgraph, is_animated_or_constrained
from ...sight.timeline import on_each_frame
from ...surfaces.for_picking import snapshot_for_picking
from ...surfaces.see_through import seen_through
from ..listing import is_set, marker_objects
from .freshness import labeled_sets, record_bake
from .label_nodes import PLATE_ABOVE_MARKER, PLATE_HEIGHT, PLATE_PADDING, SPAN_ATTRIBUTES, LabelInput
from .letters import label_widths, remove_if_unused
from .nodes import modifier_of
from .points import LABEL, LABEL_NUMBER, PRIORITY, SHAPE, SIZE, check_points_can_change, mesh_of, read_column
from .styling import style_set
from .texts import read_texts
from .views import SetView, model_tops, read_view

# Labels this far outside the picture, as a share of its half, take part, so that those that overlap do not enter.
_AROUND_PICTURE = 0.2
_FOR_GOOD = 1e6  # frames, for which the first and the last baked one hold


@dataclass(frozen=True)
class Decluttered:
    frames: range
    labels: int
    never_shown: int
    warnings: tuple[Notice, ...]


class _Labels(NamedTuple):
    """One set's."""

    object: Object
    modifier: NodesModifier
    numbers: Array
    keys: Array  # of their texts
    anchors: Array  # in its own coordinates, with a fourth of 1
    heights: Array  # of their markers' models, at their sizes
    widths: Array  # of their plates, in pixels
    priorities: Array
    sizing: Sizing
    em: float

    def text(self, index: int) -> str:
        return str(read_texts(mesh_of(self.object), self.keys[[index]])[0])


def bake_labels(frames: range, *, behind_surfaces: bool) -> Work[Decluttered]:
    """Nothing is stored before the last step."""
    sets = [_read_labels(obj) for obj in _checked_sets()]
    owners = [(number, index) for number, labels in enumerate(sets) for index in range(len(labels.numbers))]
    views, shots = yield from between(0, 0.3, _follow_camera(sets, frames))
    scene = current_scene()
    fps = scene.render.fps / scene.render.fps_base
    is_blocked = _still_surfaces() if behind_surfaces else None

    def boxes(label: int) -> Array:
        number, index = owners[label]
        return _boxes(sets[number], index, views[number])

    def is_hidden(label: int, on_frames: Array) -> Array:
        if is_blocked is None:
            return np.zeros(len(on_frames), dtype=bool)
        number, index = owners[label]
        view = SetView(*(field[on_frames] for field in views[number]))
        return is_blocked(*_sight_lines(sets[number], index, view))

    priorities = np.concatenate([labels.priorities for labels in sets])
    flight = Flight(shots, fps, views[0].half_size, boxes, is_hidden)
    spans, missed = yield from between(0.3, 1, declutter(priorities, flight))
    for number, labels in enumerate(sets):
        own = [span for span in spans if owners[span.label][0] == number]
        own = [span._replace(label=int(labels.numbers[owners[span.label][1]])) for span in own]
        _store_fades(labels, own, frames, fps)
    record_bake([labels.object for labels in sets], frames, views, behind_surfaces=behind_surfaces)
    never_shown = len(owners) - len({span.label for span in spans})
    missed_texts = [sets[number].text(index) for number, index in (owners[label] for label in missed)]
    return Decluttered(frames, len(owners), never_shown, (*_missed_warnings(missed_texts), *_single_label_warnings()))


def clear_bake(obj: Object) -> None:
    modifier = modifier_of(obj)
    if modifier is not None:
        _replace_fades(obj, modifier, None, fade_frames=0)


def _still_surfaces() -> Callable[[Array, Array], Array]:
    """Tells which lines they block. Those that move are left out, as the scene is read on one frame only."""
    surfaces = seen_through(snapshot_for_picking()).surfaces
    moving = filter(is_animated_or_constrained, current_scene().objects)
    still = surfaces.is_solid & ~surfaces.placed_by(moving)
    return lambda starts, ends: np.asarray(surfaces.caster.blockers(starts, ends, still) != NO_INSTANCE)


def _checked_sets() -> list[Object]:
    camera = current_scene().camera
    if camera is None or getattr(camera.data, "type", None) not in ("PERSP", "ORTHO"):
        raise SightlineError("Labels are placed for the scene's camera: add a perspective or an orthographic one")
    sets = labeled_sets()
    if not sets:
        raise SightlineError("No marker set renders labels: gather the markers into a set, and turn on Render Labels")
    for obj in sets:
        check_points_can_change(obj)
    return sets


def _checked_view(obj: Object) -> SetView:
    view = read_view(obj, depsgraph())
    if view is None:
        raise SightlineError(f'"{obj.name}" is disabled in viewports, so its labels cannot be followed: enable it')
    return view


def _read_labels(obj: Object) -> _Labels:
    style_set(obj)
    modifier = modifier_of(obj)
    assert modifier is not None
    mesh = mesh_of(obj)
    numbers = read_column(mesh, LABEL_NUMBER)
    which = numbers > 0
    em = settings.marker_set(obj).label_size
    return _Labels(
        object=obj,
        modifier=modifier,
        numbers=numbers[which],
        keys=read_column(mesh, LABEL)[which],
        anchors=homogeneous(read_vertices(mesh)[which].astype(float)),
        heights=(read_column(mesh, SIZE) * model_tops(modifier)[read_column(mesh, SHAPE)])[which],
        widths=(label_widths(modifier)[numbers[which]] + 2 * PLATE_PADDING) * em,
        priorities=read_column(mesh, PRIORITY)[which],
        sizing=Sizing[settings.marker(obj).sizing],
        em=em,
    )


def _follow_camera(sets: Sequence[_Labels], frames: range) -> Work[tuple[list[SetView], list[range]]]:
    """Each set's view, with the frames along the first axis of its fields; and the shots."""
    seen: list[list[SetView]] = []
    cameras: list[Object | None] = []

    def look() -> Work[None]:
        seen.append([_checked_view(labels.object) for labels in sets])
        cameras.append(current_scene().camera)
        yield 1.0

    yield from on_each_frame(frames, look)
    views = [SetView(*map(np.array, zip(*of_set))) for of_set in zip(*seen)]
    cuts = [index for index in range(1, len(cameras)) if cameras[index] != cameras[index - 1]]
    shots = [range(start, stop) for start, stop in itertools.pairwise([0, *cuts, len(frames)])]
    return views, shots


def _projected(labels: _Labels, index: int, view: SetView) -> tuple[Array, Array, Array]:
    """On each frame: the anchor in pixels from the picture's center with y up, its depth, and its marker's pixels."""
    depth, x, y = (view.rows @ labels.anchors[index]).T
    depth = np.where(depth > 0, depth, np.nan)
    w = np.where(view.perspective, depth, 1)
    return np.column_stack([x / w, y / w]), depth, labels.heights[index] * view.pixels_per_size(depth, labels.sizing)


def _boxes(labels: _Labels, index: int, view: SetView) -> Array:
    anchor, depth, height = _projected(labels, index, view)
    width = labels.widths[index]
    low = anchor + np.column_stack([np.full_like(depth, -width / 2), height + PLATE_ABOVE_MARKER * labels.em])
    high = low + np.array([width, PLATE_HEIGHT * labels.em])
    reach = view.half_size * (1 + _AROUND_PICTURE)
    is_near_picture = ((low < reach) & (high > -reach)).all(axis=1) & np.isfinite(depth)
    return np.where(is_near_picture[:, None], np.hstack([low, high]), np.nan)


def _sight_lines(labels: _Labels, index: int, view: SetView) -> tuple[Array, Array]:
    """To the marker's head, which shows over a ridge that hides its foot."""
    _, depth, height = _projected(labels, index, view)
    rise = HEAD_HEIGHT * height * view.pixel_length(depth)
    heads = view.to_world @ labels.anchors[index] + view.up * rise[:, None]
    starts = np.where(view.perspective[:, None], view.eye, heads + view.back * depth[:, None])
    return starts, heads


def _store_fades(labels: _Labels, spans: Sequence[Span], frames: range, fps: float) -> None:
    """In the time that nodes count, which the scene may stretch."""
    render = current_scene().render
    stretch = render.frame_map_old / render.frame_map_new
    numbers, first, last, rises, falls = np.array(spans, dtype=float).reshape(-1, len(Span._fields)).T
    first = np.where(first == 0, -_FOR_GOOD, first - 0.5)
    last = np.where(last == len(frames) - 1, _FOR_GOOD, last + 0.5)
    mesh = bpy.data.meshes.new(".Sightline Fades")
    mesh.from_pydata(np.outer(numbers, (1, 0, 0)).tolist(), [], [])
    for name, times in zip(SPAN_ATTRIBUTES, (first, last, rises, falls)):
        attribute: Any = mesh.attributes.new(name, "FLOAT", "POINT")
        attribute.data.foreach_set("value", ((times + frames.start) * stretch).astype(np.float32))
    fades = bpy.data.objects.new(mesh.name, mesh)
    _replace_fades(labels.object, labels.modifier, fades, fade_frames=FADE_SECONDS * fps * stretch)


def _replace_fades(obj: Object, modifier: NodesModifier, fades: Object | None, *, fade_frames: float) -> None:
    old = read_input(modifier, LabelInput.FADES)
    set_input(modifier, LabelInput.FADES, fades)
    set_input(modifier, LabelInput.FADE_FRAMES, float(fade_frames))
    obj.update_tag()
    if old is not None:
        remove_if_unused(old)


def _missed_warnings(labels: list[str]) -> tuple[Notice, ...]:
    text = (
        "Labels of high priority never show, as higher ones or surfaces are in their way "
        f"(make the labels smaller, or bring the camera closer): {some_of(labels)}"
    )
    return (Notice(text, Code.NEVER_SHOWN, labels),) if labels else ()


def _single_label_warnings() -> tuple[Notice, ...]:
    singles = (obj for obj in marker_objects() if not is_set(obj) and not obj.hide_render)
    names = [obj.name for obj in singles if settings.marker(obj).render_label and settings.marker(obj).label]
    text = f"The labels of single markers take no part (gather them into a set): {some_of(names)}"
    return (Notice(text, Code.NOT_DECLUTTERED, names),) if names else ()
