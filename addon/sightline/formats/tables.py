"""CSV as spreadsheets and people save it, and as spreadsheets can safely open it."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..core.jobs.errors import SightlineError
from .files import replacing

_WORD = re.compile(r'"(?:[^"]|"")*"(?!\S)|\S+')
_GUARDED_STARTS = ("=", "+", "-", "@", "'")


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]], *, bom: bool = False) -> None:
    """Excel reads UTF-8 only after a byte-order mark, which other programs may take for part of the header."""
    encoding = "utf-8-sig" if bom else "utf-8"
    with replacing(path) as draft, draft.open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerow(header)
        # Text is always quoted, so that a spreadsheet that splits at semicolons finds no formula inside it.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        for row in rows:
            writer.writerow([guarded(cell) if isinstance(cell, str) else cell for cell in row])


def _needs_guard(text: str) -> bool:
    return text.startswith(_GUARDED_STARTS) or text != text.strip()


def guarded(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    return "'" + text if _needs_guard(text) else text


def cell_text(cell: str) -> str:
    """Takes off the apostrophe that `write_table` puts on, and no other."""
    if cell.startswith("'") and _needs_guard(cell[1:]):
        return cell[1:]
    return cell.strip()


class Line(NamedTuple):
    number: int  # as a spreadsheet shows it
    cells: list[str]


def split_lines(text: str, separator: str) -> Iterator[Line]:
    """Lazily, so that a row's own fault is found before an unclosed quote below it."""
    # An added line comes back as a row of its own, unless an unclosed quote swallows it.
    reader = csv.reader(io.StringIO(text + "\n\n", newline=""), delimiter=separator, skipinitialspace=True)
    line = Line(0, [])
    try:
        for following in itertools.starmap(Line, enumerate(reader, start=1)):
            if line.number:
                yield line
            line = following
    except csv.Error:
        raise _unclosed_quote(line.number + 1) from None
    if line.cells:
        raise _unclosed_quote(line.number)


def _unclosed_quote(number: int) -> SightlineError:
    return SightlineError(f"Row {number} has an unclosed quote: close it, or delete it")


def split_at_spaces(text: str) -> Iterator[Line]:
    for number, line in enumerate(text.splitlines(), start=1):
        yield Line(number, [_unquoted(word) for word in _WORD.findall(line)])


def _unquoted(word: str) -> str:
    is_quoted = len(word) > 1 and word[0] == word[-1] == '"'
    return word[1:-1].replace('""', '"') if is_quoted else word
