"""Markers from and to a table."""

from pathlib import Path
from typing import Any

import numpy as np

from ...core.jobs.errors import SightlineError
from ...core.jobs.work import Work
from ...core.numerics.arrays import Array
from ...formats.marker_table import MarkerRow, read_markers, write_markers
from ..cameras import read_camera, scene_camera
from ..ground import Ground
from .adding import Marker, Style, add_markers, all_markers


def import_markers(path: Path, style: Style, ground: Ground, camera: Any) -> Work[list[Marker]]:
    rows = read_markers(path)
    if rows[0].is_pixel:
        locations = _under_pixels(rows, ground, camera)
    else:
        locations = np.array(
            [(row.x, row.y, ground.plane.height_at(row.x, row.y) if row.z is None else row.z) for row in rows]
        )
    return add_markers([row.label for row in rows], locations, style, ground)


def _under_pixels(rows: list[MarkerRow], ground: Ground, camera: Any) -> Array:
    view = read_camera(scene_camera() if camera is None else camera)
    locations = ground.plane.meet(*view.rays(np.array([(row.x, row.y) for row in rows])))
    for row in (rows[at] for at in np.flatnonzero(np.isnan(locations[:, 0]))):
        raise SightlineError(
            f"Row {row.number}: the pixel ({row.x:g}, {row.y:g}) is above the horizon. Nothing was added"
        )
    return locations


def export_markers(path: Path, camera: Any) -> int:
    """With a camera, as pixels of its picture. Returns how many were written."""
    markers = all_markers()
    if not markers:
        raise SightlineError("The scene has no markers: add or import some first")
    places = np.array([marker.location for marker in markers])
    if camera is not None:
        places = read_camera(camera).project(places)
        for marker in (markers[at] for at in np.flatnonzero(np.isnan(places[:, 0]))):
            raise SightlineError(
                f'The marker "{marker.object.name}" is behind the camera, and has no pixel: export coordinates'
            )
    write_markers(path, zip((marker.label for marker in markers), places.tolist()), as_pixels=camera is not None)
    return len(markers)
