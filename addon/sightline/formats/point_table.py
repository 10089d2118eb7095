"""Tables of known points: a name, a place, and optionally the pixel of a photo that shows it."""

from dataclasses import dataclass
from pathlib import Path

from ..core.jobs.errors import SightlineError
from ..core.jobs.notices import Code, Notice
from ..core.numerics.arrays import Pixel, Point
from .files import read_text
from .headings import Purpose, Role
from .number_table import NumberTable
from .table_layout import find_layout
from .tables import Line


@dataclass(frozen=True)
class KnownPoint:
    number: int  # of its row
    name: str
    location: Point
    pixel: Pixel | None


@dataclass(frozen=True)
class PointTable:
    rows: list[KnownPoint]  # at least one
    warnings: tuple[Notice, ...]


def read_known_points(path: Path, meters_per_unit: float) -> PointTable:
    table = NumberTable(path.name, *find_layout(read_text(path), path.name, Purpose.KNOWN_POINTS), meters_per_unit)
    if not table.has(Role.X):
        raise SightlineError(f'"{path.name}" has pixels but no places: add the columns x, y and z')
    has_heights = any(table.is_given(row, Role.Z) for row in table.rows)
    points = []
    for row in table.rows:
        x = table.number(row, Role.X)
        y = table.number(row, Role.Y)
        z = table.number(row, Role.Z) if has_heights else 0.0
        name = table.label(row).replace("\0", "")  # which pads fixed-width cells, and would end the name in Blender
        points.append(KnownPoint(row.number, name, (x, y, z), _pixel(table, row)))
    warnings = table.warnings
    if not has_heights:
        text = f'"{path.name}" has no heights, so its points were put at z = 0: add a column z if they are not level'
        warnings += (Notice(text, Code.GROUND_ASSUMED),)
    return PointTable(points, warnings)


def _pixel(table: NumberTable, row: Line) -> Pixel | None:
    if not table.is_given(row, Role.PIXEL_X) and not table.is_given(row, Role.PIXEL_Y):
        return None
    return table.number(row, Role.PIXEL_X), table.number(row, Role.PIXEL_Y)
