"""Tables of markers, as CSV or GeoJSON: a label; coordinates, pixels or a place; and perhaps a look."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..core.jobs.errors import SightlineError
from ..core.jobs.notices import Notice
from ..core.jobs.work import Work
from ..core.markers.points import SHAPES, Given, MarkerPoints
from ..core.numerics.arrays import Array
from . import geojson
from .colors import hex_codes
from .files import read_text
from .headings import Purpose, Role, column_named
from .marker_looks import Looks, read_looks
from .number_table import NumberTable
from .table_layout import Layout, RowLimit, find_layout
from .tables import Line, write_table

_ROWS_PER_STEP = 2_000
_MOST_NAMED_ROWS = 20


class Located(Enum):
    """How a table says where its markers are: the headings that are written, and the decimals of each."""

    COORDINATES = (("x", 6), ("y", 6), ("z", 6))
    PIXELS = (("pixel_x", 6), ("pixel_y", 6))
    PLACES = (("latitude", 9), ("longitude", 9), ("elevation", 4))


class MarkerRow(NamedTuple):
    number: int
    label: str
    x: float  # or a pixel's, or the longitude
    y: float
    z: float | None  # a place's is in meters


@dataclass(frozen=True)
class MarkerTable:
    rows: list[MarkerRow]  # at least one
    located: Located
    looks: Looks
    warnings: tuple[Notice, ...]
    noun: str

    def numbers(self) -> Array:
        """Each row's x, y and z, with NaN where it has no z."""
        return np.array([(row.x, row.y, row.z) for row in self.rows], dtype=np.float64)

    def listing(self, which: Array) -> tuple[str, list[str]]:
        """For a warning about the rows in a mask: its text, and their labels."""
        rows = [self.rows[index] for index in np.flatnonzero(which)]
        named = [f'{row.number} ("{row.label}")' if row.label else str(row.number) for row in rows[:_MOST_NAMED_ROWS]]
        more = f" and {len(rows) - len(named):,} more" if len(rows) > len(named) else ""
        text = f"{self.noun}{'s' if len(rows) > 1 else ''} {', '.join(named)}{more}"
        return text, [row.label or f"{self.noun} {row.number}" for row in rows]


@dataclass(frozen=True)
class Reading:
    limit: RowLimit = field(default_factory=RowLimit)
    chosen: Mapping[Role, str] = field(default_factory=dict)  # columns by the names that the user gave
    has_model: bool = False


def read_markers(path: Path, meters_per_unit: float, reading: Reading) -> Work[MarkerTable]:
    if path.suffix.lower() in geojson.SUFFIXES:
        layout, lines, of_file = geojson.read_features(path, reading.limit)
    else:
        layout, lines = find_layout(read_text(path), path.name, Purpose.MARKERS)
        of_file = ()
    located = _located(layout)
    unit = 1.0 if located is Located.PLACES else meters_per_unit
    table = NumberTable(path.name, _with_chosen(layout, reading.chosen, path.name), lines, unit, reading.limit)
    rows = []
    for index, line in enumerate(table.rows, start=1):
        rows.append(_row(table, line, located))
        if index % _ROWS_PER_STEP == 0:
            yield index / len(table.rows)
    looks = read_looks(table, has_model=reading.has_model)
    return MarkerTable(rows, located, looks, (*of_file, *table.warnings, *looks.warnings), table.noun)


def _located(layout: Layout) -> Located:
    if Role.X in layout.columns:
        return Located.COORDINATES
    return Located.PIXELS if Role.PIXEL_X in layout.columns else Located.PLACES


def _with_chosen(layout: Layout, chosen: Mapping[Role, str], file_name: str) -> Layout:
    columns = dict(layout.columns)
    for role, name in chosen.items():
        index = column_named(layout.header, name)
        if index is None:
            headings = ", ".join(heading.text for heading in layout.header)
            raise SightlineError(f'"{file_name}" has no column "{name}" for the {role}: it has {headings[:400]}')
        columns[role] = index
    if Role.CATEGORY in chosen:
        columns.pop(Role.COLOR, None)
    return replace(layout, columns=columns)


def _row(table: NumberTable, line: Line, located: Located) -> MarkerRow:
    if located is Located.PLACES:
        y, x = table.place(line)
    elif located is Located.PIXELS:
        x = table.number(line, Role.PIXEL_X)
        y = table.number(line, Role.PIXEL_Y)
    else:
        x = table.number(line, Role.X)
        y = table.number(line, Role.Y)
    z = table.number(line, Role.Z) if table.is_given(line, Role.Z) else None
    return MarkerRow(line.number, table.label(line), x, y, z)


def look_columns(points: MarkerPoints, given: Given) -> dict[str, Sequence[object]]:
    columns: dict[str, Sequence[object]] = {}
    if Given.COLOR in given:
        columns["color"] = hex_codes(points.colors)
    if Given.SIZE in given:
        columns["size"] = _as_typed(points.sizes)
    if Given.SHAPE in given:
        columns["shape"] = [SHAPES[index].value for index in points.shapes.tolist()]
    if Given.PRIORITY in given:
        columns["priority"] = _as_typed(points.priorities)
    return columns


def _as_typed(values: Array) -> list[float]:
    """Before Blender rounded them to float32."""
    typed = (float(str(value)) for value in values.astype(np.float32))
    return [int(value) if value.is_integer() else value for value in typed]


def write_markers(
    path: Path,
    labels: Iterable[str],
    numbers: Array,
    located: Located,
    *,
    looks: Mapping[str, Sequence[object]],
    bom: bool = False,
) -> None:
    """`numbers` has a row for each marker, in the order of the headings."""
    headings, decimals = zip(*located.value)
    rounded = (list(map(round, row, decimals)) for row in numbers.tolist())
    rows = zip(labels, rounded, *looks.values())
    if is_geojson(path):
        points = (
            ([longitude, latitude, elevation], {"name": label, **dict(zip(looks, look))})
            for label, (latitude, longitude, elevation), *look in rows
        )
        geojson.write_features(path, points)
    else:
        cells = ([label, *place, *look] for label, place, *look in rows)
        write_table(path, ("label", *headings, *looks), cells, bom=bom)


def is_geojson(path: Path) -> bool:
    """Of a file to write."""
    return path.suffix.lower() == ".geojson"
