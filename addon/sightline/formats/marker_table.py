"""Tables of markers: a label, and coordinates or picture pixels."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..core.jobs.errors import SightlineError
from ..core.jobs.limits import COORDINATE
from .decimals import Decimals
from .tables import cell_text, read_table, write_table

COORDINATES = ("x", "y")
PIXELS = ("pixel_x", "pixel_y")


@dataclass(frozen=True)
class MarkerRow:
    number: int
    label: str
    x: float
    y: float
    z: float | None
    is_pixel: bool


def read_markers(path: Path) -> list[MarkerRow]:
    table = read_table(path, (COORDINATES, PIXELS), optional=("z", "label", "name"))
    is_pixel = "x" not in table.columns
    names = PIXELS if is_pixel else [name for name in "xyz" if name in table.columns]
    decimals = Decimals((cells[table.columns[name]] for _, cells in table.rows for name in names), table.separator)
    label_column = table.columns.get("label", table.columns.get("name"))

    def value(number: int, cells: list[str], name: str) -> float:
        cell = cells[table.columns[name]]
        try:
            found = decimals.value(cell)
            if abs(found) > COORDINATE:
                raise ValueError(f"is past the limit of ±{COORDINATE:,.0f}")
        except ValueError as problem:
            raise SightlineError(
                f'Row {number} of "{path.name}": {name} "{cell.strip()[:40]}" {problem}. Nothing was added'
            ) from None
        return found

    rows = []
    for number, cells in table.rows:
        x, y = value(number, cells, names[0]), value(number, cells, names[1])
        z = value(number, cells, "z") if "z" in names and cells[table.columns["z"]].strip() else None
        label = "" if label_column is None else cell_text(cells[label_column])
        rows.append(MarkerRow(number, label, x, y, z, is_pixel))
    if not rows:
        raise SightlineError(f'"{path.name}" has a header but no rows: add a row for each marker')
    return rows


def write_markers(path: Path, markers: Iterable[tuple[str, Iterable[float]]], as_pixels: bool) -> None:
    header = ("label", *PIXELS) if as_pixels else ("label", *COORDINATES, "z")
    write_table(path, header, ((label, *(round(value, 6) for value in place)) for label, place in markers))
