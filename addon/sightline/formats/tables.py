"""CSV as spreadsheets and people save it, and as spreadsheets can safely open it."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..core.jobs import limits
from ..core.jobs.errors import SightlineError
from .files import read_text, replacing

_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 200  # more allow a longer preamble, and delay the refusal of a file that is no table
_GUARDED_STARTS = ("=", "+", "-", "@", "'")


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]], *, bom: bool = False) -> None:
    """Excel reads UTF-8 only after a byte-order mark, which other programs may take for part of the header."""
    encoding = "utf-8-sig" if bom else "utf-8"
    with replacing(path) as draft, draft.open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerow(header)
        # Text is always quoted, so that a spreadsheet that splits at semicolons finds no formula inside it.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        for row in rows:
            writer.writerow([_guarded(cell) if isinstance(cell, str) else cell for cell in row])


def _needs_guard(text: str) -> bool:
    return text.startswith(_GUARDED_STARTS) or text != text.strip()


def _guarded(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    return "'" + text if _needs_guard(text) else text


def cell_text(cell: str) -> str:
    """Takes off the apostrophe that `write_table` puts on, and no other."""
    if cell.startswith("'") and _needs_guard(cell[1:]):
        return cell[1:]
    return cell.strip()


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it
    cells: dict[str, str]  # by column


@dataclass(frozen=True)
class Table:
    separator: str
    columns: list[str]  # those that were asked for and are there
    rows: list[Row]


def read_table(path: Path, *, layouts: Sequence[Sequence[str]], optional: Sequence[str]) -> Table:
    """The rows under the first header that has every column of one of `layouts`, with any of the separators."""
    text = read_text(path)
    try:
        for separator in _SEPARATORS:
            lines = _numbered_lines(text, separator)
            for _, cells in itertools.islice(lines, _ROWS_ABOVE_HEADER):
                header = _column_names(cells)
                layout = next((layout for layout in layouts if set(layout) <= set(header)), None)
                if layout is not None:
                    columns = _find_columns(header, wanted=[*layout, *optional])
                    return Table(separator, list(columns), _read_rows(lines, header, columns))
    except csv.Error as error:
        raise SightlineError(f'"{path.name}" is not a CSV table ({error}): look for an unclosed quote') from None
    wanted = ", or ".join(" and ".join(layout) for layout in layouts)
    first_line = text.lstrip()[:60].splitlines()[:1]
    raise SightlineError(f'"{path.name}" has no header row with the columns {wanted}. It starts with {first_line}')


def _numbered_lines(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The last is an added empty one, unless an unclosed quote has swallowed it."""
    reader = csv.reader(io.StringIO(text + "\n\n", newline=""), delimiter=separator, skipinitialspace=True)
    return enumerate(reader, start=1)


def _column_names(cells: list[str]) -> list[str]:
    """So that "Pixel X" and "pixel-x" are both pixel_x."""
    return [re.sub(r"[\s_-]+", "_", cell.strip().casefold()) for cell in cells]


def _find_columns(header: list[str], wanted: list[str]) -> dict[str, int]:
    columns = {}
    for name in wanted:
        if header.count(name) > 1:
            raise SightlineError(f"The table has two columns named {name}: delete or rename one")
        if name in header:
            columns[name] = header.index(name)
        elif annotated := [other for other in header if re.fullmatch(rf"{name}_?[(\[].*", other)]:
            # To pass over "z (mm)" would put every row on the ground without a word.
            raise SightlineError(f'The column "{annotated[0]}" has a note or unit in its name: call it just {name}')
    return columns


def _read_rows(lines: Iterable[tuple[int, list[str]]], header: list[str], columns: dict[str, int]) -> list[Row]:
    rows = []
    cells: list[str] = []
    for number, cells in lines:
        is_blank = not "".join(cells).strip()
        if is_blank or _column_names(cells) == header:  # tables that were joined repeat their header
            continue
        if surplus := [cell for cell in cells[len(header) :] if cell.strip()]:
            raise SightlineError(
                f'Row {number} has more cells than the header, ending in "{surplus[-1]}": '
                "put quotes around text or numbers that hold the separator"
            )
        padded = cells + [""] * (len(header) - len(cells))
        rows.append(Row(number, {name: padded[index] for name, index in columns.items()}))
        if len(rows) > limits.TABLE_ROWS:
            raise SightlineError(f"The table is past the limit of {limits.TABLE_ROWS:,} rows: split it")
    if cells:  # the last line is not the empty one that was added
        raise SightlineError(f"Row {number} has an unclosed quote: close it, or delete it")
    return rows
