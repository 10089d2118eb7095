"""Keeps the viewport's snapshot until the scene changes, and each object's shape until its geometry does."""

from dataclasses import dataclass, field

from bpy.types import Action, Camera, Depsgraph, Image, Light, Object, Scene

from ...core.rays.geometry import Shape
from ..handlers import Handlers
from ..materials import textures
from ..objects import depsgraph
from . import agreement, see_through
from .reading import take_snapshot
from .snapshot import SHAPELESS_TYPES, Snapshot


@dataclass
class _Cache:
    snapshot: Snapshot | None = None  # kept when stale too, since it keeps unchanged shapes and their trees alive
    is_current: bool = False
    rendered: Snapshot | None = None  # the latest, for the same reason
    agrees: bool | None = None  # None until it is asked
    revision: int = 0
    depsgraph_address: int = 0
    shapes: dict[int, Shape | None] = field(default_factory=dict)  # by their objects' session ids


_cache = _Cache()


def snapshot() -> Snapshot:
    """As the viewport has it."""
    graph = _heard_graph()
    if _cache.snapshot is None or not _cache.is_current:
        _cache.snapshot = take_snapshot(graph, _cache.shapes)
        _cache.is_current = True
        # An object that has left the scene may change unheard before it comes back.
        present = _cache.snapshot.placers
        _cache.shapes = {uid: shape for uid, shape in _cache.shapes.items() if uid in present}
    return _cache.snapshot


def viewport_agrees() -> bool:
    graph = _heard_graph()
    if _cache.agrees is None:
        _cache.agrees = agreement.viewport_agrees(graph)
    return _cache.agrees


def revision() -> int:
    """It grows whenever anything changes, also what only a render has."""
    _heard_graph()
    return _cache.revision


def heard_revision() -> int:
    """The same without an evaluation, and so without the changes that wait for one."""
    if _handlers.install():
        clear()
    return _cache.revision


def keep(rendered: Snapshot) -> None:
    _cache.rendered = rendered


def clear(*_: object) -> None:
    forget_shapes()
    _cache.snapshot = None
    _cache.rendered = None
    see_through.forget()
    textures.forget()


def _heard_graph() -> Depsgraph:
    """The viewport's, with all its changes noted."""
    if _handlers.install():
        clear()  # changes may have gone unheard
    graph = depsgraph()
    if graph.as_pointer() != _cache.depsgraph_address:
        forget_shapes()
        _cache.depsgraph_address = graph.as_pointer()
    elif len(graph.updates):  # the caller is a handler, and may have come before ours
        _note_changes(None, graph)
    return graph


def forget_shapes(*_: object) -> None:
    _cache.is_current = False
    _cache.agrees = None
    _cache.revision += 1
    _cache.shapes = {}


def _note_changes(_scene: Scene | None, graph: Depsgraph) -> None:
    if graph.mode == "RENDER":
        return
    _cache.revision += 1
    if _cache.snapshot is None or graph.as_pointer() != _cache.depsgraph_address:
        forget_shapes()
        return
    if not len(graph.updates):  # what changed is not in the viewport's graph
        _cache.agrees = None
    for update in graph.updates:
        assert update.id is not None
        changed = update.id.original
        if isinstance(changed, Action) or getattr(changed, "animation_data", None):
            _cache.agrees = None
        if isinstance(changed, Image):
            textures.forget(changed)
        # What an action animates gets an update of its own.
        if isinstance(changed, Camera | Light | Action):
            continue
        if isinstance(changed, Object):
            if not _bears_on_surfaces(changed, _cache.snapshot):
                continue
            if update.is_updated_geometry:
                _cache.shapes.pop(changed.session_uid, None)
        _cache.is_current = False
        _cache.agrees = None


def _bears_on_surfaces(obj: Object, taken: Snapshot) -> bool:
    """A camera, a light or an empty does only if it places instances, or did until now."""
    if obj.type not in SHAPELESS_TYPES:
        return True
    return obj.instance_type != "NONE" or obj.session_uid in taken.placers


_handlers = Handlers(
    depsgraph_update_post=_note_changes,
    frame_change_post=_note_changes,
    undo_post=forget_shapes,
    redo_post=forget_shapes,
    load_pre=clear,
)


def unregister() -> None:
    _handlers.remove()
    clear()
