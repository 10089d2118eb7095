"""A table of points as labels and numbers, with a warning for all in it that is not used."""

import math
import re
from collections.abc import Iterable
from functools import cached_property

from ..core.jobs.errors import SightlineError
from ..core.jobs.limits import COORDINATE
from ..core.jobs.notices import Code, Notice
from .angles import Angle, in_order, read_angle
from .decimals import Decimals, marks_in_angles
from .headings import LOCATING_ROLES, Heading, Role
from .table_layout import Layout, RowLimit, sort_rows
from .tables import Line, cell_text

_LENGTHS = (Role.X, Role.Y, Role.Z)
_ANGLES = (Role.LATITUDE, Role.LONGITUDE)
_SOUTH_OR_WEST = re.compile(r"(?i)[\W_](?:deg)?(?:[sw]|south|west)\W*$")  # as in "Longitude (°W)"
_LONGEST_QUOTED_CELL = 40
_MOST_QUOTED_ROWS = 20
# A unit this near to the scene's is the same, and must not move map coordinates.
_SAME_UNIT = 1e-7


class NumberTable:
    """It has at least one row. Lengths whose headings give a unit come in the scene's."""

    def __init__(
        self,
        name: str,
        layout: Layout,
        lines: Iterable[Line],
        meters_per_unit: float,
        limit: RowLimit = RowLimit(),  # noqa: B008 (a tuple)
    ) -> None:
        self.name = name
        self._layout = layout
        self.rows, self._skipped = sort_rows(lines, layout, limit)
        if not self.rows:
            raise SightlineError(f'"{name}" has a header but no rows with numbers: add a row for each point')
        lengths = [index for role, index in layout.columns.items() if role in LOCATING_ROLES and role not in _ANGLES]
        angles = [index for role, index in layout.columns.items() if role in _ANGLES]
        rows = self.rows  # a closure on the table itself would keep it alive until a garbage collection
        self._decimals = Decimals(
            (row.cells[index] for row in rows for index in lengths),
            layout.separator,
            other_marks=lambda: marks_in_angles(row.cells[index] for row in rows for index in angles),
        )
        self._scales = self._unit_scales(meters_per_unit)

    def has(self, role: Role) -> bool:
        return role in self._layout.columns

    def is_given(self, row: Line, role: Role) -> bool:
        return self.has(role) and bool(self.cell(row, role).strip())

    def label(self, row: Line) -> str:
        return cell_text(self.cell(row, Role.LABEL)) if self.has(Role.LABEL) else ""

    def number(self, row: Line, role: Role) -> float:
        try:
            return _within_limit(self._decimals.value(self.cell(row, role)) * self._scales.get(role, 1.0))
        except ValueError as problem:
            raise self._refusal(row, role, problem) from None

    def place(self, row: Line) -> tuple[float, float]:
        """(latitude, longitude), which may be out of range."""
        angles = []
        for role in _ANGLES:
            try:
                angles.append(self._angle(row, role))
            except ValueError as problem:
                raise self._refusal(row, role, problem) from None
        try:
            return in_order(*angles)
        except ValueError as problem:
            raise SightlineError(f'{self.noun} {row.number} of "{self.name}" {problem}. Nothing was added') from None

    def decimals_of(self, role: Role) -> Decimals:
        """For a column that does not locate the rows."""
        return Decimals((self.cell(row, role) for row in self.rows), self._layout.separator, self._decimals.marks)

    @property
    def noun(self) -> str:
        """What messages call a line."""
        return "Feature" if self._layout.is_geojson else "Row"

    def _angle(self, row: Line, role: Role) -> Angle:
        angle = read_angle(self.cell(row, role))
        if angle.is_latitude is None and role in self._counted_backward:
            return angle._replace(degrees=-abs(angle.degrees))
        return angle

    @cached_property
    def _counted_backward(self) -> set[Role]:
        return {role for role in _ANGLES if _SOUTH_OR_WEST.search(self.heading(role).text)}

    def _refusal(self, row: Line, role: Role, problem: ValueError) -> SightlineError:
        cell = f'{self.heading(role).text} "{shortened(self.cell(row, role))}"'
        return SightlineError(f'{self.noun} {row.number} of "{self.name}": {cell} {problem}. Nothing was added')

    @property
    def warnings(self) -> tuple[Notice, ...]:
        return tuple(filter(None, (self._unused_columns(), self._skipped_rows(), self._unread_notes())))

    def cell(self, row: Line, role: Role) -> str:
        return row.cells[self._layout.columns[role]]

    def heading(self, role: Role) -> Heading:
        return self._layout.header[self._layout.columns[role]]

    def _lengths(self) -> dict[Role, Heading]:
        return {role: self.heading(role) for role in _LENGTHS if self.has(role)}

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
                f'In "{self.name}", the unit of "{converted.text}" is not the scene\'s, and "{bare[0].text}" has '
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
        text = f'Columns of "{self.name}" that were not used: {", ".join(unused)}. The others gave {used}'
        return Notice(text, Code.UNUSED_COLUMNS)

    def _skipped_rows(self) -> Notice | None:
        if not self._skipped:
            return None
        quoted = [f'{row.number} ("{shortened(" ".join(row.cells))}")' for row in self._skipped[:_MOST_QUOTED_ROWS]]
        numbered = [str(row.number) for row in self._skipped[_MOST_QUOTED_ROWS:]]
        text = f'{self.noun}s of "{self.name}" that were skipped, as totals or for want of coordinates: '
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


def shortened(text: str) -> str:
    return text.strip()[:_LONGEST_QUOTED_CELL]
