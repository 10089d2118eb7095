"""Whether the panel should say that the map is out of date. A panel cannot read the scene, so a timer does."""

from dataclasses import dataclass

from ...api.coverage_maps import differs_from_settings, stored_floor, stored_levels
from ...scene import settings
from ...scene.objects import meters_per_unit
from ...scene.sight.heat_map import heat_map, looks_out_of_date
from ..follower import Follower

_QUIET_SECONDS = 0.5  # reading a heavy scene would make a drag stutter, so it waits for this long a pause


@dataclass
class _Verdict:
    is_out_of_date: bool = False
    asked: object = None  # the settings that it is for


_verdict = _Verdict()


def is_out_of_date() -> bool:
    """The latest verdict. Only a panel that is drawn asks for the next."""
    if _follower.is_due or _verdict.asked != map_settings():
        _follower.schedule()
    return _verdict.is_out_of_date


def map_settings() -> tuple[object, ...]:
    """Those that a map depends on, whose changes Blender does not announce."""
    stored = settings.scene().coverage
    chosen = (each and each.session_uid for each in (stored_floor(), stored.cameras, stored.obstacles))
    return *chosen, stored.cell, stored.height, stored.see_through, stored_levels(), meters_per_unit()


def _read() -> None:
    obj = heat_map()
    _verdict.is_out_of_date = obj is not None and (differs_from_settings(obj) or looks_out_of_date(obj))
    _verdict.asked = map_settings()


def _forget() -> None:
    _verdict.is_out_of_date = False


_follower = Follower(_read, _forget, rest_per_work=0, quiet_seconds=_QUIET_SECONDS)
forget = _follower.reset
register = _follower.register
unregister = _follower.unregister
