"""The region that an observer sees at eye level."""

from dataclasses import dataclass

from bpy.types import Object

from ..core.jobs.requests import Checked, flag
from ..core.visibility.cone import Cone
from ..core.visibility.view_area import ViewArea
from ..scene import lifetime
from ..scene.objects import Objects
from ..scene.sight.area import add_area_mesh, area_seen
from ..scene.surfaces.snapshot import Snapshot
from .observing import ObserverRequest


@dataclass(frozen=True, kw_only=True)
class ViewAreaRequest(ObserverRequest):
    add_mesh: Checked[bool] = flag()


def run_view_area(request: ViewAreaRequest, surfaces: Snapshot | None = None) -> ViewArea:
    """`surfaces` is as for `run_visibility`."""
    area = area_seen(request.viewpoint, surfaces)
    if request.add_mesh:
        add_area_mesh(area, name=f"{request.viewpoint.observer.name} View Area")
    return area


@lifetime.registered
def view_area(
    observer: Object,
    *,
    cone: Cone | None = None,
    obstacles: Objects | None = None,
    see_through: bool = False,
    ignore: Objects | None = None,
) -> ViewArea:
    """The region that an observer sees in the level plane through its eye."""
    return run_view_area(
        ViewAreaRequest(observer=observer, cone=cone, obstacles=obstacles, see_through=see_through, ignore=ignore)
    )
