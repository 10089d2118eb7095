"""Keeps the snapshot until the scene changes, and each object's shape until its geometry does."""

from dataclasses import dataclass, field

from bpy.types import Action, Camera, Depsgraph, Light, Object, Scene

from ...core.rays.geometry import Shape
from ..handlers import Handlers
from ..objects import depsgraph
from .reading import take_snapshot
from .snapshot import Snapshot


@dataclass
class _Cache:
    snapshot: Snapshot | None = None  # kept when stale too, since it keeps unchanged shapes and their trees alive
    is_current: bool = False
    depsgraph_address: int = 0
    shapes: dict[int, Shape | None] = field(default_factory=dict)  # by their objects' session ids


_cache = _Cache()


def snapshot() -> Snapshot:
    if _handlers.install():
        clear()  # changes may have gone unheard
    graph = depsgraph()
    if graph.as_pointer() != _cache.depsgraph_address:
        _forget_shapes()
    if _cache.snapshot is None or not _cache.is_current:
        _cache.snapshot = take_snapshot(graph, _cache.shapes)
        _cache.is_current = True
        _cache.depsgraph_address = graph.as_pointer()
        # An object that has left the scene may change unheard before it comes back.
        present = _cache.snapshot.placers
        _cache.shapes = {uid: shape for uid, shape in _cache.shapes.items() if uid in present}
    return _cache.snapshot


def clear(*_: object) -> None:
    _forget_shapes()
    _cache.snapshot = None


def _forget_shapes(*_: object) -> None:
    _cache.is_current = False
    _cache.shapes = {}


def _note_changes(_scene: Scene, graph: Depsgraph) -> None:
    if _cache.snapshot is None or graph.mode == "RENDER":
        return
    if graph.as_pointer() != _cache.depsgraph_address:
        _forget_shapes()
        return
    for update in graph.updates:
        assert update.id is not None
        changed = update.id.original
        # What an action animates gets an update of its own.
        if isinstance(changed, Camera | Light | Action):
            continue
        if isinstance(changed, Object):
            if not _bears_on_surfaces(changed, _cache.snapshot):
                continue
            if update.is_updated_geometry:
                _cache.shapes.pop(changed.session_uid, None)
        _cache.is_current = False


def _bears_on_surfaces(obj: Object, taken: Snapshot) -> bool:
    """A camera, a light or an empty does only if it places instances, or did until now."""
    if obj.type not in ("CAMERA", "LIGHT", "EMPTY"):
        return True
    return obj.instance_type != "NONE" or obj.session_uid in taken.placers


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
