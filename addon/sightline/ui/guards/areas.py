"""Every guard's view area, as the viewport has the scene. Drawing cannot read the scene, so a timer does."""

import time
from dataclasses import dataclass, field

import bpy
from bpy.types import Depsgraph, Object

from ...api.view_areas import ViewAreaRequest
from ...core.jobs.errors import SightlineError
from ...core.visibility.view_area import ViewArea
from ...scene import settings
from ...scene.handlers import Handlers
from ...scene.settings.changes import Topic, reacts_to
from ...scene.sight.guards import areas_of, guards_in
from ...scene.surfaces.cache import snapshot
from ..operating import redraw

_REST_PER_WORK = 2  # the interface gets this many times as long as the last update took, before the next


@dataclass
class _Followed:
    areas: dict[str, ViewArea] = field(default_factory=dict)
    is_due: bool = True
    next_start: float = 0.0


_followed = _Followed()


def shown_guards() -> list[Object]:
    stored = settings.scene().guards
    return guards_in(stored.collection) if stored.collection and stored.show else []


def latest() -> dict[str, ViewArea]:
    """Only a view that is drawn asks for the next."""
    if _followed.is_due and not bpy.app.timers.is_registered(update):
        bpy.app.timers.register(update, first_interval=max(_followed.next_start - time.perf_counter(), 0))
    return _followed.areas


def update() -> None:
    started = time.perf_counter()
    try:
        viewpoints = [ViewAreaRequest.from_settings(guard).viewpoint for guard in shown_guards()]
        _followed.areas = areas_of(viewpoints, snapshot())
    except SightlineError:  # as during a render
        _followed.areas = {}
    _followed.is_due = False
    _followed.next_start = started + (1 + _REST_PER_WORK) * (time.perf_counter() - started)
    redraw()


@reacts_to(Topic.GUARDS)
@reacts_to(Topic.OBSERVER)
def _ask(*_: object) -> None:
    _followed.is_due = True


def _on_change(_scene: object, graph: Depsgraph) -> None:
    if graph.mode != "RENDER":
        _ask()


def _forget(*_: object) -> None:
    vars(_followed).update(vars(_Followed()))
    if bpy.app.timers.is_registered(update):
        bpy.app.timers.unregister(update)


_handlers = Handlers(
    depsgraph_update_post=_on_change, frame_change_post=_on_change, undo_post=_ask, redo_post=_ask, load_pre=_forget
)


def register() -> None:
    _handlers.install()


def unregister() -> None:
    _handlers.remove()
    _forget()
