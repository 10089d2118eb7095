"""GeoJSON points (RFC 7946), as the lines of a table whose columns are their coordinates and their properties."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..core.jobs import limits
from ..core.jobs.errors import SightlineError, showable
from ..core.jobs.notices import Code, Notice, some_of
from .files import parse_json, read_text, replacing
from .headings import Heading, Purpose, Role, with_other_columns
from .number_table import shortened
from .table_layout import Layout, RowLimit
from .tables import Line, guarded

SUFFIXES = (".geojson", ".json")
_COORDINATES = ("longitude", "latitude", "elevation")
_NAME_KEYS = ("name", "label", "title")
_FEATURE = re.compile(r'"type"\s*:\s*"Feature"')
_WGS_84 = re.compile(r"CRS84h?|:4326|:4979")
_MOST_PROPERTIES = 200  # that become columns; more take memory for every feature
_DEEPEST = 8  # collections within collections


class Features(NamedTuple):
    layout: Layout
    lines: Iterator[Line]
    warnings: tuple[Notice, ...]


class _Point(NamedTuple):
    number: int  # of its feature
    position: list[Any]
    properties: dict[str, Any]


def read_features(path: Path, limit: RowLimit) -> Features:
    document = _document(path, limit)
    _check_system(document, path.name)
    listed = document.get("features") if document.get("type") == "FeatureCollection" else [document]
    points: list[_Point] = []
    skipped: list[str] = []
    for number, feature in enumerate(listed if isinstance(listed, list) else (), start=1):
        found = list(itertools.islice(_points_of(feature, number, path.name), limit.rows + 1))
        points += filter(None, found)
        if max(len(points), len(found)) > limit.rows:
            raise SightlineError(f'"{path.name}" is past the limit of {limit.rows:,} points: {limit.mend}')
        if not found or None in found:
            skipped.append(_feature_name(feature, number))
    if not points:
        raise SightlineError(f'"{path.name}" has no GeoJSON points: export points, or the centers of its shapes')

    keys = list(dict.fromkeys(key for point in points for key in point.properties))[:_MOST_PROPERTIES]
    text = f'Skipped in "{path.name}", as they are not points: {some_of(skipped)}'
    lines = (_line(point, keys) for point in points)
    return Features(_layout(keys), lines, (Notice(text, Code.SKIPPED_ROWS),) if skipped else ())


def _feature_name(feature: Any, number: int) -> str:
    properties = feature.get("properties") if isinstance(feature, dict) else None
    for key, value in properties.items() if isinstance(properties, dict) else ():
        if key.casefold() in _NAME_KEYS and value:
            return f'Feature {number} ("{shortened(_cell(value))}")'
    return f"Feature {number}"


def _document(path: Path, limit: RowLimit) -> dict[str, Any]:
    """Its features are counted first, as parsed JSON takes ten times the memory of its text."""
    text = read_text(path, limits.GEOJSON_BYTES)
    limits.check(sum(1 for _ in _FEATURE.finditer(text)), limit.rows, f'features in "{path.name}"', limit.mend)
    return parse_json(text, path.name)


def _check_system(document: dict[str, Any], name: str) -> None:
    """The first specification allowed any, and GIS programs still write others."""
    system = json.dumps(document.get("crs"))
    if document.get("crs") and not _WGS_84.search(system):
        raise SightlineError(f'"{name}" is not in latitude and longitude ({system[:120]}): export it in EPSG:4326')


def _points_of(feature: Any, number: int, name: str) -> Iterator[_Point | None]:
    """None for each part that is something else."""
    if not isinstance(feature, dict):
        return
    properties = feature.get("properties")
    geometry = feature.get("geometry") if feature.get("type") == "Feature" else feature
    for position in _positions(geometry, _DEEPEST):
        if position is None:
            yield None
        elif isinstance(position, list) and len(position) > 1 and None not in position[:2]:
            yield _Point(number, position, properties if isinstance(properties, dict) else {})
        else:
            raise SightlineError(f'Feature {number} of "{name}" has no longitude and latitude. Nothing was added')


def _positions(geometry: Any, depth: int) -> Iterator[Any]:
    match geometry:
        case {"type": "Point", "coordinates": position}:
            yield position or None
        case {"type": "MultiPoint", "coordinates": list(positions)}:
            yield from positions
        case {"type": "GeometryCollection", "geometries": list(parts)} if depth:
            for part in parts:
                yield from _positions(part, depth - 1)
        case _:
            yield None


def _layout(keys: list[str]) -> Layout:
    """Only the geometry locates a feature, also where its properties repeat that."""
    header = [Heading.of(showable(text)) for text in (*_COORDINATES, *keys)]
    own = dict(zip((Role.LONGITUDE, Role.LATITUDE, Role.Z), range(len(_COORDINATES))))
    return Layout(",", header, with_other_columns(header, own, Purpose.MARKERS), is_geojson=True)


def _line(point: _Point, keys: list[str]) -> Line:
    position = [*point.position, None][: len(_COORDINATES)]
    properties = [point.properties.get(key) for key in keys]
    texts = [guarded(value) if isinstance(value, str) else value for value in properties]  # as a table's are
    return Line(point.number, list(map(_cell, (*position, *texts))))


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return showable(value)
    if isinstance(value, float):
        return f"{value:.10f}".rstrip("0").rstrip(".")
    return "" if value is None else str(value)


def write_features(path: Path, points: Iterable[tuple[list[float], Mapping[str, object]]]) -> None:
    """Each is (longitude, latitude, elevation) with its properties, and takes one line."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.write('{"type": "FeatureCollection", "features": [')
        for index, (position, properties) in enumerate(points):
            geometry = {"type": "Point", "coordinates": position}
            feature = {"type": "Feature", "geometry": geometry, "properties": properties}
            file.write((",\n" if index else "\n") + json.dumps(feature, ensure_ascii=False, allow_nan=False))
        file.write("\n]}\n")
