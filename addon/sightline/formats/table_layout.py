"""Finds the header of a table of points, and tells its rows of points from its notes and totals."""

import contextlib
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from ..core.jobs import limits
from ..core.jobs.errors import SightlineError
from .angles import is_angle
from .decimals import is_number
from .headings import LOCATING_ROLES, LONGEST_HEADING, Columns, Heading, Purpose, Role, find_columns
from .tables import Line, split_at_spaces, split_lines
from .units import Unit

_SPACES = " "
_SEPARATORS = ",;\t|" + _SPACES
_ROWS_ABOVE_HEADER = 200  # more allow a longer preamble, and delay the refusal of a file that is no table
_RULE = re.compile(r"[\s=_*+|-]*")  # a blank row, or a line drawn across the table
_COMMENT_SIGNS = ("#", "//", "%")
# Headings such as "Point ID", "Pixel X" and "Easting (US ft)", which stay whole where spaces part the columns.
_LONG_HEADING = re.compile(r"(?i)(point|pt) (id|name|no\.?|number|#)|(pixel|image) [xy]|.+ [(\[]\S*|.*[(\[][^)\]]* \S+")
_SUMMARY = re.compile(r"(?i)\W*((grand |sub-?)?totals?|sum(me)?|gesamt|average|mean|count)\W*(\d+ \w+\W*)?")


class RowLimit(NamedTuple):
    rows: int = limits.TABLE_ROWS
    mend: str = "split it"


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[Heading]
    columns: Columns
    is_geojson: bool = False  # whose lines are all points

    @cached_property
    def number_columns(self) -> list[int]:
        return [index for role, index in self.columns.items() if role in LOCATING_ROLES]

    def is_number(self, cell: str) -> bool:
        return is_number(cell) or (Role.LATITUDE in self.columns and is_angle(cell))


def find_layout(text: str, name: str, purpose: Purpose) -> tuple[Layout, Iterator[Line]]:
    """The first header that serves the purpose, with any of the separators, and the lines under it."""
    seen: list[list[str]] = []
    for separator in _SEPARATORS:
        lines = split_at_spaces(text) if separator == _SPACES else split_lines(text, separator)
        for cells in _first_rows(lines):
            header = _header(cells, separator)
            if columns := find_columns(header, purpose):
                return _with_row_of_units(Layout(separator, header, columns), lines)
            seen.append(cells)
    raise SightlineError(f'"{name}" {_why_no_header(seen, text, purpose)}')


def _first_rows(lines: Iterator[Line]) -> Iterator[list[str]]:
    with contextlib.suppress(SightlineError):  # a quote may be unclosed only with the wrong separator
        for line in itertools.islice(lines, _ROWS_ABOVE_HEADER):
            yield line.cells


def _header(cells: list[str], separator: str) -> list[Heading]:
    if separator != _SPACES:
        return [Heading.of(cell) for cell in cells]
    headings: list[str] = []
    for word in cells:
        joined = " ".join([*headings[-1:], word])
        if headings and len(joined) <= LONGEST_HEADING and _LONG_HEADING.fullmatch(joined):
            headings[-1] = joined
        elif headings or word not in _COMMENT_SIGNS:
            headings.append(word)
    return [Heading.of(heading) for heading in headings]


def _with_row_of_units(layout: Layout, lines: Iterator[Line]) -> tuple[Layout, Iterator[Line]]:
    """Some tables give their units in a row of their own, under the headings."""
    first = list(itertools.islice(lines, 1))
    cells = first[0].cells if first else []
    units = {index: Unit.named(cell) for index, cell in enumerate(cells) if index in layout.number_columns}
    if len(cells) != len(layout.header) or not all(units.values()):
        return layout, itertools.chain(first, lines)
    header = [replace(heading, unit=units.get(index)) for index, heading in enumerate(layout.header)]
    return replace(layout, header=header), lines


def _why_no_header(rows: list[list[str]], text: str, purpose: Purpose) -> str:
    for cells in rows if purpose is Purpose.KNOWN_POINTS else ():
        angles = [heading.text for heading in map(Heading.of, cells) if heading.is_geographic]
        if len(angles) > 1:
            return (
                f'has latitude and longitude ("{angles[0]}", "{angles[1]}"), which are angles and not lengths: '
                "export it in a projected system, such as UTM"
            )
    start = f"It starts with {text.lstrip()[:60].splitlines()[:1]}"
    if any(sum(map(is_number, cells)) > 1 for cells in rows[:1] + rows[-1:]):
        return (
            "has no header row that names its columns, and programs write them in either order (PNEZD or PENZD): "
            f"start it with a row such as Point,Northing,Easting,Elevation or label,x,y,z. {start}"
        )
    places = " latitude and longitude," if purpose is Purpose.MARKERS else ""
    return f"has no header row with the columns x and y, easting and northing,{places} or pixel_x and pixel_y. {start}"


def sort_rows(lines: Iterable[Line], layout: Layout, limit: RowLimit) -> tuple[list[Line], list[Line]]:
    """The rows of points, each with a cell for every column, and the rows that hold something else."""
    points: list[Line] = []
    skipped: list[Line] = []
    closing: list[Line] = []  # notes and totals if the table ends with them, and otherwise points
    for line in lines:
        if layout.is_geojson:
            points.append(line)
        elif _RULE.fullmatch("".join(line.cells)) or _repeats_header(line, layout):
            continue
        elif _is_note(line, layout):
            skipped.append(line)
        elif points and _could_close(line, layout):
            closing.append(line)
        else:
            points += [_fitted(row, layout) for row in (*closing, line)]
            closing.clear()
        if len(points) > limit.rows:
            raise SightlineError(f"The table is past the limit of {limit.rows:,} rows: {limit.mend}")
    return points, sorted(skipped + closing)


def _number_cells(line: Line, layout: Layout) -> list[str]:
    return [line.cells[index].strip() if index < len(line.cells) else "" for index in layout.number_columns]


def _has_number(line: Line, layout: Layout) -> bool:
    return any(map(layout.is_number, _number_cells(line, layout)))


def _repeats_header(line: Line, layout: Layout) -> bool:
    """As tables do that were joined."""
    if _has_number(line, layout):
        return False
    names = [heading.name for heading in _header(line.cells, layout.separator)]
    return names == [heading.name for heading in layout.header]


def _first_text(line: Line) -> str:
    return next(cell.strip() for cell in line.cells if cell.strip())


def _is_note(line: Line, layout: Layout) -> bool:
    first = _first_text(line)
    if first.casefold() == "subtotal" or not any(_number_cells(line, layout)):
        return True
    return first.startswith(_COMMENT_SIGNS) and not _has_number(line, layout)


def _could_close(line: Line, layout: Layout) -> bool:
    if any(map(_SUMMARY.fullmatch, _names(line, layout))):
        return True
    is_prose = layout.separator == _SPACES or not all(_number_cells(line, layout))
    return is_prose and not _has_number(line, layout)


def _names(line: Line, layout: Layout) -> list[str]:
    label = layout.columns.get(Role.LABEL, 0)
    return [_first_text(line), *line.cells[label : label + 1]]


def _fitted(line: Line, layout: Layout) -> Line:
    width = len(layout.header)
    cells = _spaced_cells(line, layout) if layout.separator == _SPACES else line.cells
    if surplus := [cell for cell in cells[width:] if cell.strip()]:
        raise SightlineError(
            f'Row {line.number} has more cells than the header, ending in "{surplus[-1]}": '
            "put quotes around text or numbers that hold the separator"
        )
    return Line(line.number, cells[:width] + [""] * (width - len(cells)))


def _spaced_cells(line: Line, layout: Layout) -> list[str]:
    """Between spaces, an empty cell leaves no trace, and a text of several words looks like several cells."""
    cells = line.cells
    spare = len(cells) - len(layout.header)
    if spare < 0 and len(cells) <= max(layout.number_columns):
        texts = [cell for index, cell in enumerate(cells) if index not in layout.number_columns]
        if any(map(is_number, texts)):
            raise SightlineError(
                f"Row {line.number} has fewer cells than the header, and spaces do not show which is empty: "
                "fill it in, or part the columns with commas"
            )
    if spare > 0:
        for start in range(len(layout.header)):
            words = cells[start : start + spare + 1]
            # A number beside the number columns could as well be one of theirs.
            edge = words[0] if start > max(layout.number_columns) else words[-1]
            joined = [*cells[:start], " ".join(words), *cells[start + spare + 1 :]]
            if not is_number(edge) and all(layout.is_number(joined[index]) for index in layout.number_columns):
                return joined
    return cells
