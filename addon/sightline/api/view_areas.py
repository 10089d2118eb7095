"""The region that an observer sees at eye level."""

from bpy.types import Object

from ..core.visibility.cone import Cone
from ..core.visibility.view_area import ViewArea
from ..scene import lifetime
from ..scene.objects import Objects
from ..scene.sight import area
from ..scene.sight.observers import checked_query


@lifetime.registered
def view_area(observer: Object, *, cone: Cone | None = None, obstacles: Objects | None = None) -> ViewArea:
    """The region that an observer sees in the level plane through its eye."""
    return area.area_seen(checked_query(observer, cone, obstacles=obstacles))
