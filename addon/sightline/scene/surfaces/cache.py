"""Keeps the snapshot until the scene changes, and each object's shape until its geometry does."""

from dataclasses import dataclass, field
from typing import Any

import bpy

from ...core.rays.geometry import Shape
from ..handlers import Handlers
from ..objects import depsgraph
from .snapshot import Snapshot, take_snapshot


@dataclass
class _Cache:
    snapshot: Snapshot | None = None  # kept when stale too, since it keeps unchanged shapes and their trees alive
    is_current: bool = False
    depsgraph: int = 0
    shapes: dict[int, Shape | None] = field(default_factory=dict)


_cache = _Cache()


def snapshot() -> Snapshot:
    if _handlers.install():
        clear()  # changes may have gone unheard
    current = depsgraph()
    if current.as_pointer() != _cache.depsgraph:
        _forget_shapes()
    if _cache.snapshot is None or not _cache.is_current:
        _cache.snapshot = take_snapshot(current, _cache.shapes)
        _cache.is_current, _cache.depsgraph = True, current.as_pointer()
        _cache.shapes = {uid: _cache.shapes[uid] for uid in _cache.shapes.keys() & _cache.snapshot.placers}
    return _cache.snapshot


def clear(*_: Any) -> None:
    _forget_shapes()
    _cache.snapshot = None


def _forget_shapes(*_: Any) -> None:
    _cache.is_current, _cache.shapes = False, {}


def _note_changes(_scene: Any, graph: Any) -> None:
    if _cache.snapshot is None or graph.mode == "RENDER":
        return
    if graph.as_pointer() != _cache.depsgraph:
        _forget_shapes()
        return
    for update in graph.updates:
        changed = update.id.original
        if isinstance(changed, bpy.types.Object):
            is_bodiless = changed.type in ("CAMERA", "LIGHT", "EMPTY") and changed.instance_type == "NONE"
            if is_bodiless and changed.session_uid not in _cache.snapshot.placers:
                continue
            if update.is_updated_geometry:
                _cache.shapes.pop(changed.session_uid, None)
        if not isinstance(changed, bpy.types.Camera | bpy.types.Light | bpy.types.Action):
            _cache.is_current = False


_handlers = Handlers(
    depsgraph_update_post=_note_changes,
    frame_change_post=_note_changes,
    undo_post=_forget_shapes,
    redo_post=_forget_shapes,
    load_pre=clear,
)


def unregister() -> None:
    _handlers.remove()
    clear()
