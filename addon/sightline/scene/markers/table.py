"""Where the rows of a marker table lie in the scene, and how they look."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.camera.model import Camera
from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Code, Notice
from ...core.maps.frame import MapFrame
from ...core.markers.points import SHAPES, Given, MarkerPoints, as_labels
from ...core.numerics.arrays import Array
from ...core.rays.plane import Plane
from ...formats.angles import place_as_typed
from ...formats.headings import Role
from ...formats.marker_table import Located, MarkerTable
from .style import MarkerStyle

_GIVEN = {Role.COLOR: Given.COLOR, Role.SIZE: Given.SIZE, Role.SHAPE: Given.SHAPE, Role.PRIORITY: Given.PRIORITY}


class Placed(NamedTuple):
    locations: Array  # in the world
    warnings: tuple[Notice, ...]


def table_points(table: MarkerTable, locations: Array, style: MarkerStyle) -> MarkerPoints:
    """A row has the common style where it gives nothing."""
    points = style.points_at(locations)
    columns = {
        Role.COLOR: points.colors,
        Role.SIZE: points.sizes,
        Role.SHAPE: points.shapes,
        Role.PRIORITY: points.priorities,
    }
    for role, values in table.looks.columns.items():
        rows = [index for index, value in enumerate(values) if value is not None]
        columns[role][rows] = [SHAPES.index(values[row]) if role is Role.SHAPE else values[row] for row in rows]
    labels = as_labels([row.label for row in table.rows])
    return replace(points, labels=labels, keeps_height=np.array([row.z is not None for row in table.rows]))


def given_in(table: MarkerTable) -> Given:
    looks = Given(sum(_GIVEN[role] for role in table.looks.columns))
    return looks | Given.PLACE if table.located is Located.PLACES else looks


def on_plane(points: Array, ground: Plane) -> Array:
    """A point without z lands on the ground."""
    lacks_height = np.isnan(points[:, 2])
    landed = points.copy()
    if lacks_height.any():
        landed[lacks_height, 2] = ground.heights_at(points[lacks_height, :2])
    return landed


def locate_pixels(table: MarkerTable, ground: Plane, camera: Camera, on_surfaces: Array | None) -> Array:
    """`on_surfaces` has where each pixel shows a surface, and NaN where it shows none."""
    locations = ground.meet(*camera.rays(table.numbers()[:, :2]))
    if on_surfaces is not None:
        locations = np.where(np.isnan(on_surfaces), locations, on_surfaces)
    misses = np.isnan(locations[:, 0])
    if misses.any():
        row = table.rows[int(misses.argmax())]
        raise SightlineError(
            f"Row {row.number}: the pixel ({row.x:g}, {row.y:g}) is above the horizon. Nothing was added"
        )
    return locations


def locate_places(table: MarkerTable, frame: MapFrame) -> Placed:
    """A row without an elevation lies on the map's plane."""
    numbers = table.numbers()
    places = numbers[:, 1::-1]
    warnings = list(frame.warnings)
    if _are_swapped(places, frame):
        places = places[:, ::-1]
        text = (
            f"The table's latitudes and longitudes fit the map only when swapped, and were read so{_extent(frame)}. "
            "If the map's corners are swapped, georeference it again with the latitudes first, and import again; "
            "otherwise check the table's header"
        )
        warnings.append(Notice(text, Code.SWAPPED_AXES))
    _refuse_rows(table, (np.abs(places) > (90, 360)).any(axis=1), "no place on Earth: check latitude and longitude")
    locations = frame.points(places, numbers[:, 2])
    _refuse_rows(table, np.isnan(locations[:, 0]), f"where {frame.projection.name} does not reach: leave that out")

    is_off = ~frame.shows(places)
    if is_off.any():
        rows, labels = table.listing(is_off)
        could_be_swapped = frame.shows(places[is_off, ::-1]).any()
        mend = "check for a latitude and longitude that are swapped" if could_be_swapped else "check their signs"
        text = f"Off the map, and placed beside it: {rows}; {mend}{_extent(frame)}"
        warnings.append(Notice(text, Code.OFF_THE_MAP, labels))
    return Placed(locations, tuple(warnings))


def _extent(frame: MapFrame) -> str:
    """A further sentence, where the map has corners."""
    if frame.corners is None:
        return ""
    first, last = (place_as_typed(corner, decimals=3) for corner in frame.corners)
    return f". The map runs from {first} to {last} (latitude, longitude)"


def _are_swapped(places: Array, frame: MapFrame) -> bool:
    """Only where no doubt is left. A table of the world may have a few rows that a small map shows either way."""
    as_given = frame.shows(places)
    swapped = frame.shows(places[:, ::-1])
    has_no_latitudes = (np.abs(places[:, 0]) > 90).mean() > 0.1
    return bool(swapped.all() and has_no_latitudes) or bool(not as_given.any() and swapped.mean() > 0.5)


def _refuse_rows(table: MarkerTable, which: Array, cause: str) -> None:
    if which.any():
        raise SightlineError(f"{table.listing(which)[0]}: {cause}. Nothing was added")


def degrees_warnings(table: MarkerTable, frame: MapFrame | None) -> tuple[Notice, ...]:
    """GIS programs head longitude and latitude X and Y too."""
    if frame is None or frame.outline is None:
        return ()
    numbers = table.numbers()
    is_like_places = (np.abs(numbers[:, :2]) <= (180, 90)).all() and frame.shows(numbers[:, 1::-1]).all()
    if not is_like_places or frame.shows(-numbers[:, 1::-1]).any():  # a map of the world shows any small numbers
        return ()
    text = "The table's x and y were read as lengths, but look like degrees: if so, head them longitude and latitude"
    return (Notice(text, Code.UNIT_ASSUMED),)
