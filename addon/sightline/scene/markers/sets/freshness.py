"""Tells whether the fades of labels are still those that a bake would give.

A digest covers the labels, the picture, the keyframes and the surfaces. What else can move a camera, such as a driver,
shows when the current frame's view is not the one that was baked.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, cast

import numpy as np
from bpy.types import ID, Curve, Depsgraph, Mesh, Modifier, Object

from ....core.jobs.notices import Code, Notice
from ....core.markers.points import SHAPES
from ....core.markers.style import Shape
from ....core.numerics.arrays import Array, length
from ... import settings
from ...keyframes import curves_of
from ...lettering import font_key
from ...meshes import read_vertices
from ...node_building import read_input
from ...objects import ancestors, as_array, current_scene, is_animated_or_constrained, with_carriers
from ..listing import is_set, marker_objects
from .label_nodes import SPAN_ATTRIBUTES, LabelInput
from .nodes import modifier_of
from .points import LABEL, LABEL_NUMBER, PRIORITY, SHAPE, SIZE, mesh_of, read_column
from .views import SetView, model_tops, read_view

# The custom properties of a set's fades.
_FRAMES = "sightline_frames"
_DIGEST = "sightline_digest"
_ROWS = "sightline_rows"
_BEHIND_SURFACES = "sightline_behind_surfaces"
_RESOLUTION = "sightline_resolution"  # only to name the cause
_SAME_ROW = 1e-4  # as a share of its length
_POSE = ("location", "rotation_euler", "rotation_quaternion", "scale")
_PLAIN_TYPES = ("BOOLEAN", "INT", "FLOAT", "ENUM")
# The beginnings of the names of settings that shape nothing, and one whose default differs between Blenders.
_NOT_DIGESTED = ("show_", "open_", "is_", "use_pin", "use_fake", "use_extra", "use_preview", "tag", "use_clamp")
_LENS = ("type", "lens", "shift_x", "shift_y", "ortho_scale", "sensor_width", "sensor_height", "sensor_fit")


def labeled_sets() -> list[Object]:
    return [
        obj for obj in marker_objects() if is_set(obj) and settings.marker(obj).render_label and not obj.hide_render
    ]


def record_bake(sets: Sequence[Object], frames: range, views: Sequence[SetView], *, behind_surfaces: bool) -> None:
    digest = _scene_digest(behind_surfaces)
    for obj, view in zip(sets, views):
        fades = fades_of(obj)
        assert fades is not None
        fades[_FRAMES] = (frames.start, frames.stop)
        fades[_DIGEST] = digest
        fades[_ROWS] = view.rows.ravel().tolist()
        fades[_BEHIND_SURFACES] = behind_surfaces
        fades[_RESOLUTION] = _resolution_text()


def fades_of(obj: Object) -> Object | None:
    modifier = modifier_of(obj)
    return None if modifier is None else read_input(modifier, LabelInput.FADES)


def baked_frames(obj: Object) -> range | None:
    fades = fades_of(obj)
    return None if fades is None else range(*fades[_FRAMES])


def are_faded(obj: Object, numbers: Array) -> Array:
    """For each label's number, whether the bake hides it on the current frame."""
    fades = fades_of(obj)
    if fades is None:
        return np.zeros(len(numbers), dtype=bool)
    spans = mesh_of(fades)
    first, last = (read_column(spans, SIZE._replace(name=name)) for name in SPAN_ATTRIBUTES[:2])
    frame = current_scene().frame_current_final
    return ~np.isin(numbers, read_vertices(spans)[(first <= frame) & (frame < last), 0])


def bake_warnings(obj: Object, graph: Depsgraph) -> tuple[Notice, ...]:
    """Nothing in Edit Mode, which tells of the points only when it is left."""
    fades = fades_of(obj)
    frames = baked_frames(obj)
    if fades is None or frames is None or not settings.marker(obj).render_label:
        return ()
    if any(mesh_of(each).is_editmode for each in labeled_sets()):
        return ()
    scene = current_scene()
    resolution = _resolution_text()
    if fades.get(_RESOLUTION, resolution) != resolution:
        cause = f"were decluttered for a resolution of {fades[_RESOLUTION]}, and their sizes are in pixels"
    elif fades[_DIGEST] != _scene_digest(fades[_BEHIND_SURFACES]) or _view_differs(obj, fades, frames, graph):
        cause = "were decluttered before they, the camera or the surfaces changed"
    elif scene.frame_start not in frames or scene.frame_end not in frames:
        cause = f"are decluttered only on frames {frames[0]} to {frames[-1]}"
    else:
        return ()
    return (Notice(f'The labels of "{obj.name}" {cause}: run Declutter Labels', Code.OUT_OF_DATE, [obj.name]),)


def _resolution_text() -> str:
    render = current_scene().render
    return f"{render.resolution_x} × {render.resolution_y} at {render.resolution_percentage}%"


def _view_differs(obj: Object, fades: Object, frames: range, graph: Depsgraph) -> bool:
    scene = current_scene()
    view = read_view(obj, graph)
    if view is None or scene.frame_current not in frames or scene.frame_subframe:
        return False
    rows = view.rows
    first = frames.index(scene.frame_current) * rows.size
    baked = np.reshape(fades[_ROWS][first : first + rows.size], rows.shape)
    farthest = np.abs(read_vertices(mesh_of(obj))).max(initial=1)
    weights = np.array([farthest, farthest, farthest, 1])
    return bool((length((rows - baked) * weights) > _SAME_ROW * length(baked * weights)).any())


def _scene_digest(behind_surfaces: bool) -> str:
    """It holds no object's name, so renaming changes nothing."""
    scene = current_scene()
    render = scene.render
    sets = labeled_sets()
    cuts = sorted((marker.frame, _motion_digest(marker.camera)) for marker in scene.timeline_markers if marker.camera)
    return _digest(
        sorted(_labels_digest(obj) + _motion_digest(obj) for obj in sets),
        cuts or _motion_digest(scene.camera),
        (render.resolution_x, render.resolution_y, render.resolution_percentage),
        (render.pixel_aspect_x, render.pixel_aspect_y, render.fps, render.fps_base),
        (render.frame_map_old, render.frame_map_new),
        sorted(_surface_digests(scene.objects)) if behind_surfaces else (),
    )


def _labels_digest(obj: Object) -> str:
    mesh = mesh_of(obj)
    stored = settings.marker(obj)
    has_label = read_column(mesh, LABEL) != 0
    columns = (read_column(mesh, column) for column in (LABEL, LABEL_NUMBER, SIZE, SHAPE, PRIORITY))
    look = [stored.sizing, stored.model is None, font_key(stored.font), settings.marker_set(obj).label_size]
    if stored.model is not None and (modifier := modifier_of(obj)):
        look.append(float(model_tops(modifier)[SHAPES.index(Shape.MODEL)]))  # which labels stand on
    return _digest(tuple(look), *(values[has_label] for values in (read_vertices(mesh), *columns)))


def _surface_digests(objects: Iterable[Object]) -> Iterator[str]:
    of_meshes: dict[Mesh, str] = {}
    for obj in objects:
        mesh = obj.data
        is_solid = settings.role(obj) == "NONE" and not obj.hide_render
        if isinstance(mesh, Mesh) and is_solid and not mesh.is_editmode and not is_animated_or_constrained(obj):
            if mesh not in of_meshes:
                of_meshes[mesh] = _digest(read_vertices(mesh))
            transforms = (as_array(each.matrix_basis) for each in (obj, *ancestors(obj)))
            modifiers = (part for each in obj.modifiers if each.show_render for part in _modifier_settings(each))
            yield _digest(of_meshes[mesh], *map(_rounded, transforms), *modifiers)


def _modifier_settings(modifier: Modifier) -> Iterator[object]:
    """Its numbers and choices, and its texture's. Defaults are left out, as each Blender adds some."""
    yield modifier.type
    texture = getattr(modifier, "texture", None)
    has_still_texture = texture is not None and texture.animation_data is None
    for owner in (modifier, texture) if has_still_texture else (modifier,):
        for field in cast(Any, owner).bl_rna.properties:
            name = field.identifier
            if field.type not in _PLAIN_TYPES or field.is_readonly or name.startswith(_NOT_DIGESTED):
                continue
            value = getattr(owner, name)
            if getattr(field, "is_array", False):
                yield name, as_array(value).tolist()
            elif isinstance(value, set):  # several choices, whose `default` Blender cannot read
                yield name, sorted(value)
            elif value != field.default:
                yield name, value


def _motion_digest(start: Object | None) -> str:
    """Of the object, and of all that it hangs on or looks at."""
    objects = [] if start is None else with_carriers(start)
    parts: list[object] = []
    for obj in objects:
        parts += _keys_and_values(obj, _POSE)
        if obj.data is not None and not isinstance(obj.data, Mesh):
            parts += _keys_and_values(obj.data, _LENS if obj.type == "CAMERA" else ())
        if isinstance(obj.data, Curve):
            parts += [point.co[:] for spline in obj.data.splines for point in (*spline.points, *spline.bezier_points)]
    return _digest(*parts)


def _keys_and_values(data: ID, names: Iterable[str]) -> Iterator[object]:
    """The keyframes, and those of the named properties that are the same on every frame."""
    animation = getattr(data, "animation_data", None)
    curves = [] if animation is None else list(curves_of(animation))
    for curve in sorted(curves, key=lambda curve: (curve.data_path, curve.array_index)):
        yield curve.data_path, curve.array_index, curve.mute, len(curve.modifiers)
        for field in ("co", "handle_left", "handle_right"):
            keys = np.empty(2 * len(curve.keyframe_points), dtype=np.float32)
            curve.keyframe_points.foreach_get(field, keys)
            yield _rounded(keys)
    if animation is not None and animation.nla_tracks:
        return
    changing = {curve.data_path for curve in (*curves, *(animation.drivers if animation else ()))}
    for name in names:
        if name not in changing:
            value = getattr(data, name)
            yield value if isinstance(value, str) else as_array(value)


def _rounded(values: Array) -> Array:
    return values.round(3) + 0.0  # never minus zero, whose bytes differ


def _digest(*parts: object) -> str:
    content = hashlib.blake2b(digest_size=8)
    for part in parts:
        content.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
    return content.hexdigest()
