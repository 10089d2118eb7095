"""Where the rows of a marker table lie in the scene, and where the scene's markers lie in a picture."""

from collections.abc import Sequence

import numpy as np

from ...core.camera.model import Camera
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array
from ...core.rays.plane import Plane
from ...formats.marker_table import MarkerRow
from .adding import Marker


def locate_coordinates(rows: Sequence[MarkerRow], ground: Plane) -> Array:
    """A row without z lands on the ground."""
    heights = [ground.height_at(row.x, row.y) if row.z is None else row.z for row in rows]
    return np.array([(row.x, row.y, height) for row, height in zip(rows, heights)])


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


def marker_pixels(markers: Sequence[Marker], camera: Camera) -> Array:
    pixels = camera.project(np.array([marker.location for marker in markers]))
    is_behind = np.isnan(pixels[:, 0])
    if is_behind.any():
        name = markers[int(is_behind.argmax())].object.name
        raise SightlineError(f'The marker "{name}" is behind the camera, and has no pixel: export coordinates')
    return pixels
