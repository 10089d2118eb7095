"""The site origin, which ties Blender's world to a map's coordinates."""

from dataclasses import dataclass

from ..core.jobs import inputs
from ..core.jobs.requests import Checked
from ..core.numerics.arrays import Array, Point, Vector, as_point
from ..scene import lifetime, site


@dataclass(frozen=True, kw_only=True)
class SiteOriginRequest:
    point: Checked[Array] = Checked(inputs.point, "The site origin")


def run_site_origin(request: SiteOriginRequest) -> None:
    site.set_origin(request.point)


@lifetime.registered
def site_origin() -> Point:
    """The site coordinates of Blender's origin: as set, or else BlenderGIS's, or else zero."""
    return as_point(site.origin())


@lifetime.registered
def set_site_origin(point: Vector) -> None:
    """Every point that Sightline takes or gives is then Blender's world coordinates plus this. No object moves."""
    run_site_origin(SiteOriginRequest(point=point))
