"""What a plan is made of: cameras from their datasheets, and zones."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from bpy.types import Object

from ..core.camera.datasheet import Datasheet, Sensor, checked_angle, checked_resolution, checked_sensor
from ..core.coverage.zones import DEFAULT_ZONE_DENSITY
from ..core.jobs import inputs
from ..core.jobs.requests import Checked, flag, optional
from ..core.numerics.arrays import Array, Vector
from ..scene import lifetime, site
from ..scene.sight import installing, zones


@dataclass(frozen=True, kw_only=True)
class AddCameraRequest:
    location: Checked[Array] = Checked(inputs.point, "The location")
    target: Checked[Array] = Checked(inputs.point, "The target")
    resolution: Checked[tuple[int, int]] = Checked(checked_resolution, "The resolution")
    fov_deg: Checked[float | None] = optional(checked_angle, "The horizontal angle")
    focal_mm: Checked[float | None] = optional(inputs.positive, "The focal length")
    sensor: Checked[Sensor | None] = optional(checked_sensor, "The sensor")
    corridor: Checked[bool] = flag()
    name: Checked[str] = Checked(inputs.text, "The name", default="")


def run_add_camera(request: AddCameraRequest) -> Object:
    datasheet = Datasheet(
        resolution=request.resolution,
        fov_deg=request.fov_deg,
        focal_mm=request.focal_mm,
        sensor=request.sensor,
        corridor=request.corridor,
    )
    return installing.add_camera(request.location, request.target, datasheet, request.name or "Camera")


@contextmanager
def model_camera(request: AddCameraRequest) -> Iterator[Object]:
    """A camera to copy, which is gone again afterwards. It hangs at the world's origin, whatever the site's is."""
    obj = run_add_camera(replace(request, location=site.to_site(request.location), target=site.to_site(request.target)))
    try:
        yield obj
    finally:
        installing.remove_cameras([obj])


@lifetime.registered
def add_camera(
    location: Vector,
    target: Vector,
    *,
    resolution: Sequence[int],
    fov_deg: float | None = None,
    focal_mm: float | None = None,
    sensor: str | float | Sequence[float] | None = None,
    name: str = "",
    corridor: bool = False,
) -> Object:
    """An upright camera with its own resolution, and a horizontal angle or else a focal length with its sensor."""
    request = AddCameraRequest(
        location=location,
        target=target,
        resolution=resolution,
        fov_deg=fov_deg,
        focal_mm=focal_mm,
        sensor=sensor,
        name=name,
        corridor=corridor,
    )
    return run_add_camera(request)


@dataclass(frozen=True, kw_only=True)
class AddZoneRequest:
    corner: Checked[Array] = Checked(inputs.point, "The corner")
    opposite: Checked[Array] = Checked(inputs.point, "The opposite corner")
    density: Checked[float] = Checked(inputs.positive, "The density", default=DEFAULT_ZONE_DENSITY)
    name: Checked[str] = Checked(inputs.text, "The name", default="")


def run_add_zone(request: AddZoneRequest) -> Object:
    return zones.add_zone(request.corner, request.opposite, density=request.density, name=request.name)


@lifetime.registered
def add_zone(corner: Vector, opposite: Vector, *, density: float = AddZoneRequest.density, name: str = "") -> Object:
    """A rectangle of floor between two corners, all of which needs `density` px/m."""
    return run_add_zone(AddZoneRequest(corner=corner, opposite=opposite, density=density, name=name))
