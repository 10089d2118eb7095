"""Numbers in a table, written with a decimal point or a decimal comma."""

import re
from collections.abc import Iterable

# Spaces and apostrophes only ever group thousands.
_GROUPING = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")
_SPELLINGS = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
_USUAL_MARK = {",": ".", ";": ",", "\t": ".", "|": "."}


def _readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that it could be written with."""
    text = _GROUPING.sub("", cell.strip().replace("−", "-"))
    return {
        mark: float(text.replace(group, "").replace(mark, "."))
        for mark, group in (".,", ",.")
        if _SPELLINGS[mark].fullmatch(text)
    }


class Decimals:
    """Reads "1,234" by the decimal mark that the table's other numbers show."""

    def __init__(self, cells: Iterable[str], separator: str) -> None:
        self._shown = {next(iter(found)) for found in map(_readings, cells) if len(found) == 1}
        self._usual = _USUAL_MARK[separator]

    def value(self, cell: str) -> float:
        """Raises a ValueError that says what is wrong with the cell."""
        readings = _readings(cell)
        if not readings:
            raise ValueError("is not a number" if cell.strip() else "is empty")
        low, high = min(readings.values()), max(readings.values())
        if low == high:
            return low
        if len(self._shown) == 1:
            return readings[next(iter(self._shown))]
        if not self._shown and self._usual in cell:
            return readings[self._usual]
        raise ValueError(f"could be {low:g} or {high:g}; write it without a thousands mark, or with a fourth decimal")
