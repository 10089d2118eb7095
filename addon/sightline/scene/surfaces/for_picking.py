"""The surfaces for picks, which come in loops, often with a new marker after each.

Evaluating the scene takes longer with every marker in it, and picks pass markers by. So the surfaces are kept without
an evaluation for as long as the changes that wait for one are only those markers.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, LayerCollection, Mesh, Object, Scene

from .. import settings
from ..objects import current_scene, depsgraph, is_placed, view_layer, world_matrix
from . import cache
from .rendered import rendered_snapshot
from .shapes import shape_of_mesh
from .snapshot import Snapshot


@dataclass
class _Kept:
    surfaces: Snapshot | None = None
    revision: int = -1
    layout: object = None  # of the scene after the last marker, while that has not been evaluated
    unheard: dict[Object, object] = field(default_factory=dict)  # the states of those that no depsgraph tells of
    switched_off: list[Object] = field(default_factory=list)  # likewise unheard, if they are off in viewports too
    was_used: bool = False  # since the last marker was added


_kept = _Kept()


def snapshot_for_picking() -> Snapshot:
    """It may lack the newest markers."""
    if not _is_current():
        _kept.surfaces = rendered_snapshot()
        _kept.revision = cache.revision()
        _kept.layout = None
        _kept.unheard = {obj: _state_of(obj) for obj in _outside_viewport(_kept.surfaces)}
        _kept.switched_off = [obj for obj in bpy.data.objects if obj.hide_render]
    _kept.was_used = True
    assert _kept.surfaces is not None
    return _kept.surfaces


@contextmanager
def only_markers_change() -> Iterator[None]:
    """Between two picks, spares the second from reading the scene again."""
    is_worth_keeping = _kept.was_used and _is_current()
    _kept.was_used = False
    yield
    if not is_worth_keeping:
        _kept.surfaces = None
    elif _only_collections_wait():
        _kept.revision = cache.heard_revision()
        _kept.layout = _layout()
    else:
        _kept.revision = cache.revision()
        _kept.layout = None


@contextmanager
def nothing_changes() -> Iterator[None]:
    """Right after `snapshot_for_picking`, around what may evaluate the scene, as reading an animated camera does."""
    before = cache.heard_revision()
    yield
    if _kept.revision == before != cache.heard_revision():
        _kept.revision = cache.heard_revision()
        _kept.layout = None


def _is_current() -> bool:
    if _kept.surfaces is None or _kept.revision != cache.heard_revision():
        return False
    has_only_markers = _kept.layout is not None and _only_collections_wait() and _kept.layout == _layout()
    if not has_only_markers and _kept.revision != cache.revision():
        return False
    try:
        are_still_off = all(obj.hide_render for obj in _kept.switched_off)
        return are_still_off and all(old is not None and old == _state_of(obj) for obj, old in _kept.unheard.items())
    except ReferenceError:  # one was deleted
        return False


def _outside_viewport(surfaces: Snapshot) -> list[Object]:
    """Those that are disabled in viewports, whose changes Blender reports to nobody."""
    if cache.viewport_agrees():
        return []
    graph = depsgraph()
    objects = {obj for entry in surfaces.entries for obj in (entry.object, entry.placer)}
    return [obj for obj in objects if not obj.evaluated_get(graph).is_evaluated]


def _state_of(obj: Object) -> object:
    """None unless it is a plain mesh. Only a render can say what became of anything else."""
    mesh = obj.data
    is_plain = not (obj.modifiers or obj.constraints or obj.animation_data or obj.instance_type != "NONE")
    if not (is_plain and isinstance(mesh, Mesh) and mesh.shape_keys is None and is_placed(obj)):
        return None
    return world_matrix(obj).tobytes(), shape_of_mesh(mesh), obj.visible_camera, obj.hide_render


def _only_collections_wait() -> bool:
    """Blender lists a change as soon as it is made. A new marker changes its collection and the scene."""
    graph = view_layer().depsgraph
    return graph is not None and all(isinstance(update.id, Collection | Scene) for update in graph.updates)


def _layout() -> object:
    """All of the scene and the collections that decides what renders."""
    scene = current_scene()
    layer = view_layer()
    collections = [*bpy.data.collections, *(each.collection for each in bpy.data.scenes)]
    assert layer.layer_collection is not None
    return (
        (scene.session_uid, layer.name, [each.use for each in scene.view_layers]),
        (scene.frame_current_final, scene.background_set and scene.background_set.session_uid),
        (scene.render.use_simplify, scene.render.simplify_subdivision_render),
        list(map(_contents, filter(None, collections))),
        _switches(layer.layer_collection),
        len(bpy.data.objects),
    )


def _contents(collection: Collection) -> object:
    objects = collection.objects
    members = len(objects) if collection == settings.scene().marker_collection else _ids_in(objects)
    return (collection.hide_render, collection.instance_offset[:], members, _ids_in(collection.children))


def _switches(branch: LayerCollection) -> object:
    return (branch.exclude, branch.holdout, branch.indirect_only, *map(_switches, branch.children))


def _ids_in(items: Any) -> bytes:
    ids = np.empty(len(items), dtype=np.int32)
    items.foreach_get("session_uid", ids)
    return ids.tobytes()
