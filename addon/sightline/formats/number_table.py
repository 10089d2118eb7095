"""A table of points as labels and numbers, with a warning for all in it that is not used."""

import math
from pathlib import Path

from ..core.jobs.errors import SightlineError
from ..core.jobs.limits import COORDINATE
from ..core.jobs.notices import Code, Notice
from .decimals import Decimals
from .files import read_text
from .headings import Heading, Role
from .table_layout import find_layout, sort_rows
from .tables import Line, cell_text

_LENGTHS = (Role.X, Role.Y, Role.Z)
_LONGEST_QUOTED_CELL = 40
_MOST_QUOTED_ROWS = 20
# A unit this near to the scene's is the same, and must not move map coordinates.
_SAME_UNIT = 1e-7


class NumberTable:
    """It has at least one row. Lengths whose headings give a unit come in the scene's."""

    def __init__(self, path: Path, meters_per_unit: float, *, pixels_too: bool) -> None:
        self._name = path.name
        self._layout, lines = find_layout(read_text(path), path.name, pixels_too=pixels_too)
        self.rows, self._skipped = sort_rows(lines, self._layout)
        if not self.rows:
            raise SightlineError(f'"{path.name}" has a header but no rows with numbers: add a row for each point')
        cells = (row.cells[index] for row in self.rows for index in self._layout.number_columns)
        self._decimals = Decimals(cells, self._layout.separator)
        self._scales = self._unit_scales(meters_per_unit)

    def has(self, role: Role) -> bool:
        return role in self._layout.columns

    def is_given(self, row: Line, role: Role) -> bool:
        return self.has(role) and bool(self._cell(row, role).strip())

    def label(self, row: Line) -> str:
        return cell_text(self._cell(row, Role.LABEL)) if self.has(Role.LABEL) else ""

    def number(self, row: Line, role: Role) -> float:
        cell = self._cell(row, role)
        try:
            return _within_limit(self._decimals.value(cell) * self._scales.get(role, 1.0))
        except ValueError as problem:
            raise SightlineError(
                f'Row {row.number} of "{self._name}": {self._heading(role).text} "{_shortened(cell)}" {problem}. '
                "Nothing was added"
            ) from None

    @property
    def warnings(self) -> tuple[Notice, ...]:
        return tuple(filter(None, (self._unused_columns(), self._skipped_rows(), self._unread_notes())))

    def _cell(self, row: Line, role: Role) -> str:
        return row.cells[self._layout.columns[role]]

    def _heading(self, role: Role) -> Heading:
        return self._layout.header[self._layout.columns[role]]

    def _lengths(self) -> dict[Role, Heading]:
        return {role: self._heading(role) for role in _LENGTHS if self.has(role)}

    def _unit_scales(self, meters_per_unit: float) -> dict[Role, float]:
        meters_per_unit = float(f"{meters_per_unit:.7g}")  # as it was typed, before Blender rounded it to float32
        lengths = self._lengths()
        scales = {
            role: heading.unit.meters / meters_per_unit
            for role, heading in lengths.items()
            if heading.unit and not math.isclose(heading.unit.meters, meters_per_unit, rel_tol=_SAME_UNIT)
        }
        bare = [heading for heading in lengths.values() if heading.unit is None]
        if scales and bare:
            converted = lengths[next(iter(scales))]
            raise SightlineError(
                f'In "{self._name}", the unit of "{converted.text}" is not the scene\'s, and "{bare[0].text}" has '
                "none: give every coordinate's unit in brackets, or none"
            )
        return scales

    def _unused_columns(self) -> Notice | None:
        unused = [
            f'"{heading.text}"' if heading.text else f"column {index + 1}"
            for index, heading in enumerate(self._layout.header)
            if index not in self._layout.columns.values()
            and (heading.text or any(row.cells[index].strip() for row in self.rows))
        ]
        if not unused:
            return None
        used = ", ".join(role.value for role in self._layout.columns)
        text = f'Columns of "{self._name}" that were not used: {", ".join(unused)}. The others gave {used}'
        return Notice(text, Code.UNUSED_COLUMNS)

    def _skipped_rows(self) -> Notice | None:
        if not self._skipped:
            return None
        quoted = [f'{row.number} ("{_shortened(" ".join(row.cells))}")' for row in self._skipped[:_MOST_QUOTED_ROWS]]
        numbered = [str(row.number) for row in self._skipped[_MOST_QUOTED_ROWS:]]
        text = f'Rows of "{self._name}" that were skipped, as totals or for want of coordinates: '
        return Notice(text + ", ".join(quoted + numbered), Code.SKIPPED_ROWS)

    def _unread_notes(self) -> Notice | None:
        noted = [f'"{heading.text}"' for heading in self._lengths().values() if heading.note and not heading.unit]
        if not noted:
            return None
        text = f"No unit of length was recognized in {', '.join(noted)}, so the scene's was assumed"
        return Notice(text, Code.UNIT_ASSUMED)


def _within_limit(value: float) -> float:
    if abs(value) > COORDINATE:
        raise ValueError(f"is past the limit of ±{COORDINATE:,.0f}")
    return value


def _shortened(text: str) -> str:
    return text.strip()[:_LONGEST_QUOTED_CELL]
