"""Tables of markers: a label, and coordinates or picture pixels."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..core.jobs.errors import SightlineError
from ..core.jobs.limits import COORDINATE
from .decimals import Decimals
from .tables import Row, cell_text, read_table, write_table

COORDINATES = ("x", "y")
PIXELS = ("pixel_x", "pixel_y")
_DECIMALS_WRITTEN = 6
_LONGEST_QUOTED_CELL = 40


@dataclass(frozen=True)
class MarkerRow:
    number: int
    label: str
    x: float
    y: float
    z: float | None
    is_pixel: bool


def read_markers(path: Path) -> list[MarkerRow]:
    """At least one row, and all of one kind."""
    table = read_table(path, layouts=(COORDINATES, PIXELS), optional=("z", "label", "name"))
    if not table.rows:
        raise SightlineError(f'"{path.name}" has a header but no rows: add a row for each marker')
    is_pixel = "x" not in table.columns
    x_column, y_column = PIXELS if is_pixel else COORDINATES
    has_z = "z" in table.columns and not is_pixel
    number_columns = (x_column, y_column, "z") if has_z else (x_column, y_column)
    decimals = Decimals((row.cells[column] for row in table.rows for column in number_columns), table.separator)

    def coordinate(row: Row, column: str) -> float:
        try:
            return _within_limit(decimals.value(row.cells[column]))
        except ValueError as problem:
            cell = row.cells[column].strip()[:_LONGEST_QUOTED_CELL]
            raise SightlineError(
                f'Row {row.number} of "{path.name}": {column} "{cell}" {problem}. Nothing was added'
            ) from None

    return [
        MarkerRow(
            number=row.number,
            label=cell_text(row.cells.get("label", row.cells.get("name", ""))),
            x=coordinate(row, x_column),
            y=coordinate(row, y_column),
            z=coordinate(row, "z") if has_z and row.cells["z"].strip() else None,
            is_pixel=is_pixel,
        )
        for row in table.rows
    ]


def _within_limit(value: float) -> float:
    if abs(value) > COORDINATE:
        raise ValueError(f"is past the limit of ±{COORDINATE:,.0f}")
    return value


def write_markers(
    path: Path, markers: Iterable[tuple[str, Iterable[float]]], *, as_pixels: bool, bom: bool = False
) -> None:
    header = ("label", *PIXELS) if as_pixels else ("label", *COORDINATES, "z")
    rows = ([label, *(round(value, _DECIMALS_WRITTEN) for value in place)] for label, place in markers)
    write_table(path, header, rows, bom=bom)
