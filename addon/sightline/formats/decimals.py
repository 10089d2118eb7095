"""Numbers in a table, written with a decimal point or a decimal comma."""

import re
from collections.abc import Callable, Iterable
from functools import cache

# For each decimal mark, the mark that then groups thousands.
_THOUSANDS_MARK = {".": ",", ",": "."}
# For each separator of cells, the decimal mark that spreadsheets write with it.
_USUAL_MARK = {",": ".", ";": ",", "\t": ".", "|": ".", " ": "."}
# Spaces and apostrophes only ever group thousands.
_PLAIN_GROUPING = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")
_PLAINLY_A_POINT = re.compile(r"-?\d+\.(?:\d{1,2}|\d{4,})")
_ONE_MARK = re.compile(r"[^.,]*\d([.,])\d[^.,]*")


def _number_pattern(mark: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{_THOUSANDS_MARK[mark]}]\d{{3}})+"
    whole_and_fraction = rf"(?:\d+|{grouped})(?:[{mark}]\d*)?"
    fraction_alone = rf"[{mark}]\d+"
    exponent = r"[eE][-+]?\d+"
    return re.compile(rf"[-+]?(?:{whole_and_fraction}|{fraction_alone})(?:{exponent})?")


_PATTERNS = {mark: _number_pattern(mark) for mark in _THOUSANDS_MARK}


def _readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that it could be written with."""
    if _PLAINLY_A_POINT.fullmatch(cell):  # as in most long tables, which this reads twice as fast
        return {".": float(cell)}
    text = _PLAIN_GROUPING.sub("", cell.strip().replace("−", "-"))
    return {
        mark: float(text.replace(thousands_mark, "").replace(mark, "."))
        for mark, thousands_mark in _THOUSANDS_MARK.items()
        if _PATTERNS[mark].fullmatch(text)
    }


def is_number(cell: str) -> bool:
    return bool(_readings(cell))


def marks_in_angles(cells: Iterable[str]) -> set[str]:
    """An angle has no thousands, so its one mark is the decimal one."""
    return {found[1] for cell in cells if (found := _ONE_MARK.fullmatch(cell))}


class Decimals:
    """Reads "1,234" by the decimal mark that its cells show, or else by that of the table's other columns."""

    def __init__(self, cells: Iterable[str], separator: str, other_marks: Callable[[], set[str]] = set) -> None:
        self._usual_mark = _USUAL_MARK[separator]
        self._other_marks = cache(other_marks)  # few tables need them
        self._marks_shown: set[str] = set()
        for cell in cells:
            readings = _readings(cell)
            if len(readings) == 1:
                self._marks_shown.update(readings)

    def marks(self) -> set[str]:
        return self._marks_shown or self._other_marks()

    def value(self, cell: str) -> float:
        """Raises a ValueError that says what is wrong with the cell."""
        readings = _readings(cell)
        if not readings:
            raise ValueError("is not a number" if cell.strip() else "is empty")
        low = min(readings.values())
        high = max(readings.values())
        if low == high:
            return low
        if len(self.marks()) == 1:
            [mark] = self.marks()
            return readings[mark]
        if not self._marks_shown and self._usual_mark in cell:
            return readings[self._usual_mark]
        raise ValueError(f"could be {low:g} or {high:g}; write it without a thousands mark, or with a fourth decimal")
