"""Where the rows of a marker table lie in the scene, and where the scene's markers lie in a picture."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ...core.camera.model import Camera
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array
from ...core.rays.plane import Plane
from ...formats.marker_table import MarkerRow
from .. import site


def given_coordinates(rows: Sequence[MarkerRow]) -> Array:
    """In site coordinates, with NaN where a row has no z."""
    return np.array([(row.x, row.y, row.z) for row in rows], dtype=np.float64)


def locate_coordinates(site_points: Array, ground: Plane) -> Array:
    """In the world. A point without z lands on the ground."""
    points = site.to_world(site_points)
    for point in points:
        if np.isnan(point[2]):
            point[2] = ground.height_at(point[0], point[1])
    return points


def locate_pixels(rows: Sequence[MarkerRow], ground: Plane, camera: Camera) -> Array:
    origins, directions = camera.rays(np.array([(row.x, row.y) for row in rows]))
    locations = ground.meet(origins, directions)
    misses = np.isnan(locations[:, 0])
    if misses.any():
        row = rows[int(misses.argmax())]
        raise SightlineError(
            f"Row {row.number}: the pixel ({row.x:g}, {row.y:g}) is above the horizon. Nothing was added"
        )
    return locations


def marker_pixels(markers: Sequence[Object], locations: Array, camera: Camera) -> Array:
    pixels = camera.project(locations)
    is_behind = np.isnan(pixels[:, 0])
    if is_behind.any():
        name = markers[int(is_behind.argmax())].name
        raise SightlineError(f'The marker "{name}" is behind the camera, and has no pixel: export coordinates')
    return pixels
