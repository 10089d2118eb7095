"""Writes markers, single or in sets, to a table."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from bpy.types import Object

from ...core.jobs.errors import SightlineError
from ...core.markers.points import Given, MarkerPoints, point_name
from ...core.numerics.arrays import Array
from ...formats.marker_table import Located, is_geojson, look_columns, write_markers
from .. import settings, site
from ..cameras import read_camera
from ..maps import find_map, required_map
from .listing import given_of, points_of


def export_markers(
    path: Path, objects: Sequence[Object], *, camera: Object | None, places: bool | None, looks: bool, bom: bool
) -> int:
    """`places` of None means as they came in. Looks that came in columns go out in columns, and with `looks` all."""
    parts = [points_of(obj) for obj in objects]
    points = MarkerPoints.joined(parts)
    if places is None:
        came_as_places = all(Given.PLACE in Given(settings.marker(obj).given) for obj in objects)
        has_maps = came_as_places and all(map(find_map, {obj.parent for obj in objects}))
        places = is_geojson(path) or (has_maps and camera is None)
    if places:
        located = Located.PLACES
        numbers = np.concatenate(_places(objects, parts))
        cause = "stands over no place on Earth: move it onto the map"
    elif camera is not None:
        located = Located.PIXELS
        numbers = read_camera(camera).project(points.locations)
        cause = "is behind the camera, and has no pixel: export coordinates"
    else:
        located = Located.COORDINATES
        numbers = site.to_site(points.locations)
        cause = "has NaN in its location: move it"
    is_written = np.isfinite(numbers).all(axis=1)
    if not is_written.all():
        raise SightlineError(f'The marker "{_name(objects, parts, int(is_written.argmin()))}" {cause}')

    given = given_of(objects)
    if looks:
        given |= Given.COLOR | Given.SIZE | Given.SHAPE | points.differences
    write_markers(path, points.labels.tolist(), numbers, located, looks=look_columns(points, given), bom=bom)
    return len(points)


def _places(objects: Sequence[Object], parts: Sequence[MarkerPoints]) -> list[Array]:
    """Each on the map that it rides on."""
    purpose = "Latitudes and longitudes were asked for"
    frames = {parent: required_map(purpose, parent).frame for parent in {obj.parent for obj in objects}}
    for frame in frames.values():
        if frame.warnings:
            raise SightlineError(frame.warnings[0])
    return [np.column_stack(frames[obj.parent].places(part.locations)) for obj, part in zip(objects, parts)]


def _name(objects: Sequence[Object], parts: Sequence[MarkerPoints], index: int) -> str:
    for obj, part in zip(objects, parts):
        if index < len(part):
            return obj.name if settings.role(obj) == "MARKER" else point_name(obj.name, part.labels[index], index)
        index -= len(part)
    raise IndexError(index)
