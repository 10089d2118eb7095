"""The current scene, and checks on the objects that users pass in."""

import reprlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeAlias

import bpy
import numpy as np
from bpy.types import ID, Collection, Depsgraph, Image, Object, Scene, VectorFont, ViewLayer
from mathutils import Matrix

from ..core.jobs import inputs
from ..core.jobs.errors import SightlineError
from ..core.numerics.arrays import Array
from . import settings
from .rendering import check_no_render_job
from .settings.current import meters_per_unit as meters_per_unit
from .settings.versions import is_newer

Objects: TypeAlias = Collection | Object | Iterable[Object]

_other_graph: ContextVar[Depsgraph | None] = ContextVar("other_graph", default=None)


def current_scene() -> Scene:
    scene = bpy.context.scene
    assert scene is not None
    return scene


def view_layer() -> ViewLayer:
    layer = bpy.context.view_layer
    assert layer is not None
    return layer


def depsgraph() -> Depsgraph:
    """Up to date. It is the viewport's, except within `evaluated_in`."""
    if (other := _other_graph.get()) is not None:
        return other
    graph = bpy.context.evaluated_depsgraph_get()
    scene = current_scene()
    assert graph.scene_eval is not None
    # An animation render steps the scene's frame, and leaves the viewport's evaluation behind.
    if graph.scene_eval.frame_current != scene.frame_current:
        check_no_render_job("read an animated scene")
        scene.frame_float = scene.frame_float
        graph.update()
    return graph


@contextmanager
def evaluated_in(graph: Depsgraph) -> Iterator[None]:
    token = _other_graph.set(graph)
    try:
        yield
    finally:
        _other_graph.reset(token)


def as_array(values: Any) -> Array:
    return np.array(values, dtype=np.float64)


def as_matrix(values: Array) -> Matrix:
    return Matrix(values.tolist())


def file_path(path: Any, _label: str = "") -> Path:
    """Also takes Blender's // paths."""
    text = str(path) if isinstance(path, Path) else path
    if not isinstance(text, str) or not text or "\0" in text:
        raise SightlineError(f"A file's path is needed, not {reprlib.repr(path)}")
    return Path(bpy.path.abspath(text)).expanduser().absolute()


def source_path(data: Image | VectorFont) -> Path:
    """Linked data counts its // path from its own library."""
    return Path(bpy.path.abspath(data.filepath, library=data.library))


def is_alive(data: ID) -> bool:
    try:
        return bool(data.name)
    except ReferenceError:
        return False


def checked_object(value: Any, name: str) -> Object:
    if not isinstance(value, Object):
        hint = f": use bpy.data.objects[{value!r}]" if isinstance(value, str) else ""
        raise SightlineError(f"{name} must be an object, not {reprlib.repr(value)}{hint}")
    if not is_alive(value):
        raise SightlineError(f"{name} has been deleted: choose another object")
    original = value.original
    assert isinstance(original, Object)
    return original


def checked_objects(value: Any, name: str) -> list[Object]:
    if isinstance(value, Collection):
        if not is_alive(value):
            raise SightlineError(f"{name}: the collection has been deleted")
        return list(value.all_objects)
    listed = [value] if isinstance(value, Object) else inputs.items(value, name)
    return list(dict.fromkeys(checked_object(item, f"Each of {name.lower()}") for item in listed))


def is_editable(data: ID) -> bool:
    """Whether Sightline may change it unasked. An override is changed only where the user asks for that."""
    return data.library is None and data.override_library is None and not is_newer(data)


def check_editable(data: ID) -> None:
    if data.library is not None or (data.override_library and data.override_library.is_system_override):
        raise SightlineError(f'"{data.name}" is linked from another file and read-only: make it local first')
    if is_newer(data):
        raise SightlineError(f'"{data.name}" was saved by a newer Sightline, so it is left alone: update the extension')


def if_in_scene(obj: Object | None) -> Object | None:
    """A setting that points at an object keeps it in the file after the user has deleted it from the scene."""
    if obj is None:
        return None
    # A lookup by name is quick, but finds only the first of a local and a linked object that share one.
    named = current_scene().objects.get(obj.name)
    return obj if named == obj or (named is not None and current_scene() in obj.users_scene) else None


def world_matrix(obj: Object) -> Array:
    """Up to date. A plain object needs no depsgraph update, which would make adding many things quadratic."""
    if _is_driven(obj) and (evaluated := obj.evaluated_get(depsgraph())).is_evaluated:
        matrix = as_array(evaluated.matrix_world)
    else:
        matrix = parent_matrix(obj) @ as_array(obj.matrix_basis)
    if not np.isfinite(matrix).all():
        raise SightlineError(f'"{obj.name}" has NaN in its transform: reset its location, rotation and scale')
    return matrix


def drawn_matrix(obj: Object) -> Array:
    """As last evaluated. For drawing, which may update nothing."""
    return as_array(obj.matrix_world)


def is_placed(obj: Object) -> bool:
    """False for an object whose place or lens only Blender can work out, and does not."""
    has_animated_lens = obj.type == "CAMERA" and getattr(obj.data, "animation_data", None)
    if _is_driven(obj) or has_animated_lens:
        return obj.evaluated_get(depsgraph()).is_evaluated
    return obj.parent is None or is_placed(obj.parent)


def check_evaluated(obj: Object) -> None:
    if not is_placed(obj):
        raise SightlineError(
            f'"{obj.name}" is animated or constrained, but Blender does not place what is disabled in viewports or '
            "is not in the view layer: enable it"
        )


def is_animated_or_constrained(obj: Object) -> bool:
    """Whether it, or what it hangs on, may move from frame to frame."""
    return _is_driven(obj) or (obj.parent is not None and is_animated_or_constrained(obj.parent))


def _is_driven(obj: Object) -> bool:
    """Whether its place may depend on more than its own transform and its parent's."""
    animation = obj.animation_data
    if (
        obj.constraints
        or obj.rigid_body
        or (animation and (animation.action or animation.drivers or animation.nla_tracks))
    ):
        return True
    return obj.parent_type != "OBJECT" or (obj.parent is not None and obj.parent.type == "CURVE")


def with_carriers(start: Object) -> list[Object]:
    """The object, and all that may move it as a parent or a constraint's target, the nearest first."""
    objects = [start]
    for obj in objects:  # which grows meanwhile
        carriers = (obj.parent, *(getattr(constraint, "target", None) for constraint in obj.constraints))
        objects += [each for each in dict.fromkeys(carriers) if each is not None and each not in objects]
    return objects


def ancestors(obj: Object) -> list[Object]:
    """Its parent first."""
    return [] if obj.parent is None else [obj.parent, *ancestors(obj.parent)]


def parent_matrix(obj: Object) -> Array:
    """The space that an object's location and rotation are given in."""
    if obj.parent is None:
        return np.eye(4)
    if obj.parent_type != "OBJECT":
        return np.asarray(as_array(obj.matrix_world) @ np.linalg.pinv(as_array(obj.matrix_basis)))
    return np.asarray(world_matrix(obj.parent) @ as_array(obj.matrix_parent_inverse))


def rendering_cameras(scene: Scene) -> set[Object]:
    """Those that it renders from on any frame."""
    return set(filter(None, (scene.camera, *(marker.camera for marker in scene.timeline_markers))))


def add_object(name: str, data: ID | None, role: settings.Role = "NONE") -> Object:
    obj = bpy.data.objects.new(name, data)
    settings.set_role(obj, role)
    current_scene().collection.objects.link(obj)
    return obj


def select_only(objects: Iterable[Object]) -> list[Object]:
    """Returns those that could be selected; the first becomes active."""
    layer = view_layer()
    chosen = [obj for obj in objects if obj.visible_get() and not obj.hide_select]
    for obj in list(layer.objects.selected):
        obj.select_set(False)
    for obj in chosen:
        obj.select_set(True)
    if chosen:
        layer.objects.active = chosen[0]
    return chosen
