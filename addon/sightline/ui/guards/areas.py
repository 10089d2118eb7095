"""Every guard's view area, as the viewport has the scene."""

from contextlib import suppress

from bpy.types import Object

from ...api.view_areas import ViewAreaRequest
from ...core.jobs.errors import SightlineError
from ...core.visibility.view_area import ViewArea
from ...scene import settings
from ...scene.settings.changes import Topic, reacts_to
from ...scene.sight.guards import areas_of, guards_in
from ...scene.surfaces.cache import snapshot
from ..follower import Follower

_areas: dict[str, ViewArea] = {}


def shown_guards() -> list[Object]:
    stored = settings.scene().guards
    return guards_in(stored.collection) if stored.collection and stored.show else []


def latest() -> dict[str, ViewArea]:
    """Only a view that is drawn asks for the next."""
    if _follower.is_due:
        _follower.schedule()
    return _areas


def _read() -> None:
    _areas.clear()
    with suppress(SightlineError):  # as during a render
        viewpoints = [ViewAreaRequest.from_settings(guard).viewpoint for guard in shown_guards()]
        _areas.update(areas_of(viewpoints, snapshot()))


@reacts_to(Topic.GUARDS)
@reacts_to(Topic.OBSERVER)
def _ask(*_: object) -> None:
    _follower.ask()


_follower = Follower(_read, _areas.clear, rest_per_work=2)
update = _follower.update
register = _follower.register
unregister = _follower.unregister
