"""Follows the scene for the active camera's reach, and the live map."""

from dataclasses import dataclass

import bpy
from bpy.types import Object

from ...api.coverage_maps import CoverageRequest, differs_from_settings, stored_floor
from ...core.jobs.errors import SightlineError
from ...core.jobs.work import finish
from ...scene import settings
from ...scene.objects import checked_objects, view_layer
from ...scene.sight.heat_map import heat_map, is_replaceable, looks_out_of_date, stored_banding
from ...scene.sight.installing import Reach, reach_of
from ..follower import Follower
from ..interaction import running
from .freshness import map_settings
from .operators import map_coverage


@dataclass
class _Followed:
    reach: Reach | None = None
    asked: object = None  # what that was read for
    live_error: str = ""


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
    is_due = _follower.is_due or _followed.asked != _question()
    if is_due and (is_live or planned_camera()):
        _follower.schedule()
    return _followed.reach if planned_camera() else None


def live_error() -> str:
    return _followed.live_error if settings.scene().coverage.live else ""


def _read() -> None:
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


def _question() -> tuple[object, ...]:
    """The settings that matter, whose changes Blender does not announce."""
    stored = settings.scene().coverage
    camera = planned_camera()
    own = camera and (
        camera.session_uid,
        settings.observer(camera).use_resolution,
        *settings.observer(camera).resolution,
    )
    return own, stored_banding(), stored.live, map_settings()


def _update_map() -> None:
    obj = heat_map()
    stored = settings.scene().coverage
    if not stored.live or obj is None or not is_replaceable(obj) or bpy.context.mode != "OBJECT" or running():
        return
    CoverageRequest.from_settings()  # refuses settings that lack a floor or a camera
    if differs_from_settings(obj) or looks_out_of_date(obj):
        finish(map_coverage())


def _read_reach() -> Reach | None:
    camera = planned_camera()
    if camera is None:
        return None
    floor = checked_objects(stored_floor() or (), "The floor")
    return reach_of(camera, floor, stored_banding().thresholds, settings.scene().coverage.height)


def _forget() -> None:
    vars(_followed).update(vars(_Followed()))


_follower = Follower(_read, _forget, rest_per_work=1)
update = _follower.update
register = _follower.register
unregister = _follower.unregister
