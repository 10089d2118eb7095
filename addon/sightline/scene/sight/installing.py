"""Makes the cameras of a plan, and reads how one hangs."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Camera as CameraData
from bpy.types import Object

from ...core.camera.datasheet import Datasheet, Optics, Projection
from ...core.camera.lenses import Orthographic
from ...core.coverage.footprint import Footprint, band_distances, footprint
from ...core.coverage.schedule import Installation, aimed_pose, installation_of, object_matrix
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array, length
from ...core.rays.geometry import Geometry
from .. import settings, site
from ..cameras import at_full_size, camera_data, read_camera, stated_focal_mm
from ..objects import add_object, as_matrix, check_editable, current_scene, is_alive, meters_per_unit
from ..surfaces.cache import snapshot
from ..surfaces.see_through import scenery_of
from .observers import Viewpoint
from .outlook import outlook

NEAR_METERS = 0.01  # a real camera has no near clip, and Blender's default would look through a thin wall
_FAR_METERS = 1000.0
_DISPLAY_METERS = 0.4


class Reach(NamedTuple):
    """Of one camera, in the world's coordinates."""

    installation: Installation
    distances: Array  # for each density; none for an orthographic camera
    footprint: Footprint | None


def add_camera(location: Array, target: Array, datasheet: Datasheet, name: str) -> Object:
    """Both are in site coordinates."""
    check_editable(current_scene())
    east, north, up = offset = target - location
    if length(offset) < NEAR_METERS / meters_per_unit():
        raise SightlineError("The camera is at its target: give a place for it to look at")
    optics = datasheet.optics(tilt=math.atan2(-up, math.hypot(east, north)))
    with site.room_for([location]):
        pose = aimed_pose(site.to_world(location), math.atan2(east, north), optics.tilt)
        return hang_camera(_camera_data(optics, name), pose, optics.resolution, name)


def hang_camera(data: CameraData, pose: Array, resolution: tuple[int, int], name: str) -> Object:
    """It joins the cameras that the sidebar maps."""
    obj = add_object(name, data)
    obj.matrix_world = as_matrix(object_matrix(pose))
    stored = settings.observer(obj)
    stored.use_resolution = True
    stored.resolution = resolution
    chosen = settings.scene().coverage.cameras
    if chosen is not None and chosen.library is None and chosen in current_scene().collection.children_recursive:
        chosen.objects.link(obj)
        current_scene().collection.objects.unlink(obj)
    return obj


def remove_cameras(cameras: Sequence[Object]) -> None:
    """With their data."""
    bpy.data.batch_remove([data for obj in filter(is_alive, cameras) for data in (obj, camera_data(obj))])


def _camera_data(optics: Optics, name: str) -> CameraData:
    meters = meters_per_unit()
    data = bpy.data.cameras.new(name)
    data.clip_start = NEAR_METERS / meters
    data.clip_end = _FAR_METERS / meters
    data.display_size = _DISPLAY_METERS / meters
    data.sensor_width = optics.sensor_mm
    data.lens = optics.focal_mm
    if optics.projection is Projection.FISHEYE:
        data.type = "PANO"
        data.panorama_type = "FISHEYE_EQUIDISTANT"
        data.fisheye_fov = optics.angle
    elif optics.projection is Projection.PANORAMA:
        data.type = "PANO"
        data.panorama_type = "EQUIRECTANGULAR"
        data.longitude_min, data.longitude_max = -optics.angle / 2, optics.angle / 2
        data.latitude_min, data.latitude_max = optics.latitudes
    return data


def reach_of(obj: Object, floor: Sequence[Object], densities: Sequence[float], height: float) -> Reach:
    """As the viewport has the scene, at `height` over the floor, or over whatever lies below where there is none."""
    camera = at_full_size(obj, read_camera(obj))
    surfaces = snapshot()
    obstacles = outlook(Viewpoint(obj), camera, scenery_of(surfaces, see_through=False)).obstacles & surfaces.is_solid
    is_floor = surfaces.placed_by(floor) & ~surfaces.is_result
    ground = Geometry.joined([(surfaces.geometry, is_floor if is_floor.any() else obstacles)])
    installation = installation_of(camera, ground, stated_focal_mm(obj))
    if isinstance(camera.lens, Orthographic):
        return Reach(installation, np.empty(0), None)
    per_unit = [density * meters_per_unit() for density in densities]
    on_level = footprint(camera, camera.eye[2] - installation.mount_height + height, per_unit)
    within_walls = on_level.within_walls(camera.eye, surfaces.caster, obstacles)
    return Reach(installation, distances=band_distances(camera, per_unit), footprint=within_walls)
