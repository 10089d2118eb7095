"""Tables of markers: a label, and coordinates or picture pixels."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..core.jobs.notices import Notice
from .headings import Role
from .number_table import NumberTable
from .tables import write_table

_DECIMALS_WRITTEN = 6


@dataclass(frozen=True)
class MarkerRow:
    number: int
    label: str
    x: float
    y: float
    z: float | None
    is_pixel: bool


@dataclass(frozen=True)
class MarkerTable:
    rows: list[MarkerRow]  # at least one, and all of one kind
    warnings: tuple[Notice, ...]


def read_markers(path: Path, meters_per_unit: float) -> MarkerTable:
    table = NumberTable(path, meters_per_unit, pixels_too=False)
    is_pixel = not table.has(Role.X)
    across, down = (Role.PIXEL_X, Role.PIXEL_Y) if is_pixel else (Role.X, Role.Y)
    rows = [
        MarkerRow(
            number=row.number,
            label=table.label(row),
            x=table.number(row, across),
            y=table.number(row, down),
            z=table.number(row, Role.Z) if table.is_given(row, Role.Z) else None,
            is_pixel=is_pixel,
        )
        for row in table.rows
    ]
    return MarkerTable(rows, table.warnings)


def write_markers(
    path: Path, markers: Iterable[tuple[str, Iterable[float]]], *, as_pixels: bool, bom: bool = False
) -> None:
    header = ("label", "pixel_x", "pixel_y") if as_pixels else ("label", "x", "y", "z")
    rows = ([label, *(round(value, _DECIMALS_WRITTEN) for value in place)] for label, place in markers)
    write_table(path, header, rows, bom=bom)
