"""Whether the panel should say that the map is out of date. A panel cannot read the scene, so a timer does."""

from dataclasses import dataclass

import bpy

from ...core.jobs.errors import SightlineError
from ...scene.handlers import Handlers
from ...scene.sight.heat_map import heat_map, looks_out_of_date
from ..operating import redraw

_QUIET_SECONDS = 0.5  # reading a heavy scene would make a drag stutter, so it waits for this long a pause


@dataclass
class _Verdict:
    is_out_of_date: bool = False
    is_due: bool = True


_verdict = _Verdict()


def is_out_of_date() -> bool:
    """The latest verdict. Only a panel that is drawn asks for the next."""
    if _verdict.is_due and not bpy.app.timers.is_registered(check):
        bpy.app.timers.register(check, first_interval=_QUIET_SECONDS)
    return _verdict.is_out_of_date


def check() -> None:
    obj = heat_map()
    try:
        _verdict.is_out_of_date = obj is not None and looks_out_of_date(obj)
    except SightlineError:  # as during a render
        return
    _verdict.is_due = False
    redraw()


def _postpone(*_: object) -> None:
    _verdict.is_due = True
    if bpy.app.timers.is_registered(check):
        bpy.app.timers.unregister(check)


def _on_change(_scene: object, graph: bpy.types.Depsgraph) -> None:
    if graph.mode != "RENDER":
        _postpone()


def forget(*_: object) -> None:
    _verdict.is_out_of_date = False
    _postpone()


_handlers = Handlers(
    depsgraph_update_post=_on_change,
    frame_change_post=_on_change,
    undo_post=_postpone,
    redo_post=_postpone,
    load_pre=forget,
)


def register() -> None:
    _handlers.install()


def unregister() -> None:
    _handlers.remove()
    forget()
