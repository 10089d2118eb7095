"""Follows the scene with a timer, since drawing cannot read it: the active camera's reach, and the live map."""

import time
from dataclasses import dataclass

import bpy
from bpy.types import Depsgraph, Object

from ...api.coverage_maps import CoverageRequest, stored_floor
from ...core.jobs.errors import SightlineError
from ...core.jobs.work import finish
from ...scene import settings
from ...scene.handlers import Handlers
from ...scene.objects import checked_objects, view_layer
from ...scene.sight.heat_map import heat_map, is_replaceable, looks_out_of_date, read_summary, stored_banding
from ...scene.sight.installing import Reach, reach_of
from ..interaction import running
from ..operating import redraw
from .operators import map_coverage

_REST_PER_WORK = 1  # the interface gets this many times as long as the last update took, before the next


@dataclass
class _Followed:
    reach: Reach | None = None
    asked: object = None  # what that was read for
    live_error: str = ""
    is_due: bool = True
    next_start: float = 0.0


_followed = _Followed()


def planned_camera() -> Object | None:
    """The active one, if it is selected, and has a resolution of its own or a floor to watch."""
    obj = view_layer().objects.active
    if obj is None or obj.type != "CAMERA" or not obj.select_get() or settings.role(obj) == "PHOTO":
        return None
    return obj if settings.observer(obj).use_resolution or stored_floor() is not None else None


def reach() -> Reach | None:
    """The latest, of the planned camera. Only what is drawn asks for the next."""
    is_live = settings.scene().coverage.live
    is_due = _followed.is_due or _followed.asked != _question()
    if is_due and (is_live or planned_camera()) and not bpy.app.timers.is_registered(update):
        bpy.app.timers.register(update, first_interval=max(_followed.next_start - time.perf_counter(), 0))
    return _followed.reach if planned_camera() else None


def live_error() -> str:
    return _followed.live_error if settings.scene().coverage.live else ""


def update() -> None:
    started = time.perf_counter()
    _followed.live_error = ""
    try:
        _update_map()
    except SightlineError as error:
        _followed.live_error = str(error)
    try:
        _followed.reach = _read_reach()
    except SightlineError:  # as during a render
        _followed.reach = None
    _followed.asked = _question()
    _followed.is_due = False
    _followed.next_start = started + (1 + _REST_PER_WORK) * (time.perf_counter() - started)
    redraw()


def _question() -> tuple[object, ...]:
    """The settings that matter, whose changes Blender does not announce."""
    stored = settings.scene().coverage
    camera = planned_camera()
    own = camera and (
        camera.session_uid,
        settings.observer(camera).use_resolution,
        *settings.observer(camera).resolution,
    )
    return own, stored_banding(), stored.live, stored.height, stored.cell, str(stored_floor())


def _update_map() -> None:
    obj = heat_map()
    stored = settings.scene().coverage
    if not stored.live or obj is None or not is_replaceable(obj) or bpy.context.mode != "OBJECT" or running():
        return
    request = CoverageRequest.from_settings()
    summary = read_summary(obj)
    if (summary.cell, summary.height) != (request.cell, request.height) or looks_out_of_date(obj):
        finish(map_coverage())


def _read_reach() -> Reach | None:
    camera = planned_camera()
    if camera is None:
        return None
    floor = checked_objects(stored_floor() or (), "The floor")
    return reach_of(camera, floor, stored_banding().thresholds, settings.scene().coverage.height)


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
