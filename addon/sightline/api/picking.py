"""The ground or the surface under a pixel, and the pixel of a point."""

from contextlib import nullcontext
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ..core.jobs import inputs
from ..core.jobs.requests import Checked, flag, optional
from ..core.numerics.arrays import Array, Pixel, Vector, as_pixel, as_point
from ..scene import lifetime, picking, site
from ..scene.cameras import checked_camera, read_camera
from ..scene.ground import read_ground
from ..scene.maps import find_map, place_at
from ..scene.objects import checked_object
from ..scene.photos.match import Match
from ..scene.picking import Hit, Surfaces
from ..scene.surfaces.for_picking import nothing_changes, snapshot_for_picking


@dataclass(frozen=True, kw_only=True)
class PickRequest:
    camera: Checked[Object] = Checked(checked_camera, "The camera")
    pixel: Checked[Array] = Checked(inputs.pixel, "The pixel")
    ground: Checked[Object | None] = optional(checked_object, "The ground")
    surfaces: Checked[bool] = flag()


@dataclass(frozen=True, kw_only=True)
class ProjectRequest:
    camera: Checked[Object] = Checked(checked_camera, "The camera")
    point: Checked[Array] = Checked(inputs.point, "The point")


def run_pick(request: PickRequest) -> Hit | None:
    surfaces = Surfaces.rendered(snapshot_for_picking()) if request.surfaces else None
    with nothing_changes() if request.surfaces else nullcontext():
        camera = read_camera(request.camera)
        ground = read_ground(request.ground, camera=request.camera)
    hit = picking.pick(camera, request.pixel, ground, surfaces)
    if hit is None:
        return None
    match = Match.solved(request.camera)
    of_camera = () if match is None else match.doubts
    found = find_map(hit.instancer or hit.object, ground.object)
    latitude, longitude = place_at(found, np.array(hit.location)) or (None, None)
    return replace(
        hit,
        location=as_point(site.to_site(hit.location)),
        warnings=(*of_camera, *hit.warnings, *(found.frame.warnings if found else ())),
        latitude=latitude,
        longitude=longitude,
    )


def run_project(request: ProjectRequest) -> Pixel | None:
    pixel = read_camera(request.camera).project(site.to_world(request.point))
    return as_pixel(pixel) if np.isfinite(pixel).all() else None


@lifetime.registered
def pick(camera: Object, pixel: Vector, *, ground: Object | None = None, surfaces: bool = False) -> Hit | None:
    """The ground under a pixel or, with `surfaces`, the first surface that renders. None for the sky."""
    return run_pick(PickRequest(camera=camera, pixel=pixel, ground=ground, surfaces=surfaces))


@lifetime.registered
def project(camera: Object, point: Vector) -> Pixel | None:
    """The pixel that shows a point, which may lie off the picture. None behind the camera."""
    return run_project(ProjectRequest(camera=camera, point=point))
