"""Whether the panel should say that the map is out of date. A panel cannot read the scene, so a timer does."""

from dataclasses import dataclass

from ...scene.sight.heat_map import heat_map, looks_out_of_date
from ..follower import Follower

_QUIET_SECONDS = 0.5  # reading a heavy scene would make a drag stutter, so it waits for this long a pause


@dataclass
class _Verdict:
    is_out_of_date: bool = False


_verdict = _Verdict()


def is_out_of_date() -> bool:
    """The latest verdict. Only a panel that is drawn asks for the next."""
    if _follower.is_due:
        _follower.schedule()
    return _verdict.is_out_of_date


def _read() -> None:
    obj = heat_map()
    _verdict.is_out_of_date = obj is not None and looks_out_of_date(obj)


def _forget() -> None:
    _verdict.is_out_of_date = False


_follower = Follower(_read, _forget, rest_per_work=0, quiet_seconds=_QUIET_SECONDS)
forget = _follower.reset
register = _follower.register
unregister = _follower.unregister
