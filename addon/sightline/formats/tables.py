"""CSV as spreadsheets and people save it, and as spreadsheets can safely open it."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.jobs import limits
from ..core.jobs.errors import SightlineError
from .files import read_text, replacing

_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 200
_GUARDED_STARTS = ("=", "+", "-", "@", "'")


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        # Text is always quoted, so that a spreadsheet that splits at semicolons finds no formula inside it.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        csv.writer(file).writerow(header)
        writer.writerows([_guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def _needs_guard(text: str) -> bool:
    return text.startswith(_GUARDED_STARTS) or text != text.strip()


def _guarded(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    return "'" + text if _needs_guard(text) else text


def cell_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _needs_guard(cell[1:]) else cell.strip()


@dataclass(frozen=True)
class Table:
    separator: str
    columns: dict[str, int]
    rows: list[tuple[int, list[str]]]  # numbered as a spreadsheet shows them


def read_table(path: Path, layouts: Sequence[Sequence[str]], optional: Sequence[str]) -> Table:
    """The rows under the first header that has every column of one of `layouts`."""
    text = read_text(path)
    try:
        for separator in _SEPARATORS:
            reader = csv.reader(io.StringIO(text + "\n\n", newline=""), delimiter=separator, skipinitialspace=True)
            rows = enumerate(reader, start=1)
            for _, header in itertools.islice(rows, _ROWS_ABOVE_HEADER):
                names = [_column_name(cell) for cell in header]
                for layout in layouts:
                    if set(layout) <= set(names):
                        return Table(separator, _columns(names, [*layout, *optional]), _body(rows, names))
    except csv.Error as error:
        raise SightlineError(f'"{path.name}" is not a CSV table ({error}): look for an unclosed quote') from None
    wanted = ", or ".join(" and ".join(layout) for layout in layouts)
    first = text.lstrip()[:60].splitlines()[:1]
    raise SightlineError(f'"{path.name}" has no header row with the columns {wanted}. It starts with {first}')


def _column_name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().casefold())


def _columns(names: list[str], wanted: list[str]) -> dict[str, int]:
    for name in wanted:
        if names.count(name) > 1:
            raise SightlineError(f"The table has two columns named {name}: delete or rename one")
        for other in names:
            if name not in names and re.fullmatch(rf"{name}_?[(\[].*", other):
                raise SightlineError(f'The column "{other}" has a note or unit in its name: call it just {name}')
    return {name: names.index(name) for name in wanted if name in names}


def _body(rows: Iterable[tuple[int, list[str]]], names: list[str]) -> list[tuple[int, list[str]]]:
    body = []
    cells: list[str] = []
    for number, cells in rows:
        if not "".join(cells).strip() or [_column_name(cell) for cell in cells] == names:
            continue
        if surplus := [cell for cell in cells[len(names) :] if cell.strip()]:
            raise SightlineError(
                f'Row {number} has more cells than the header, ending in "{surplus[-1]}": '
                "put quotes around text or numbers that hold the separator"
            )
        body.append((number, cells + [""] * (len(names) - len(cells))))
        if len(body) > limits.TABLE_ROWS:
            raise SightlineError(f"The table is past the limit of {limits.TABLE_ROWS:,} rows: split it")
    if cells:  # the empty line that was put after the text has gone into a cell
        raise SightlineError(f"Row {number} has an unclosed quote: close it, or delete it")
    return body
