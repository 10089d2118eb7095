"""The columns of a marker table that give each row's color, size, shape and priority.

Such a heading may be about something else, as a shop's size is. So a cell that cannot be read stops nothing: its row
keeps the common look, and is named.
"""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..core.jobs.notices import Code, Notice, some_of
from ..core.markers.style import Shape
from ..core.numerics.arrays import Point
from .colors import category_color, ramp_colors, read_color
from .decimals import Decimals
from .headings import Role
from .number_table import NumberTable, shortened
from .tables import cell_text

_LARGEST_SIZE = 2_000
_LARGEST_PRIORITY = 1e30  # which float32 holds
_MOST_CATEGORIES = 12  # more colors cannot be told apart
_PIXELS = re.compile(r"(?i)(px|pixels?)$")
_SIZE_WORDS = {"small": 24.0, "medium": 32.0, "large": 44.0}  # those of GeoJSON's simplestyle
_PRIORITY_WORDS = {"low": 1.0, "medium": 2.0, "high": 3.0}
_SHAPE_WORDS = {"disk": Shape.DISC, "circle": Shape.DISC, "dot": Shape.DISC, "object": Shape.MODEL}


@dataclass
class Looks:
    """Each column that the table has, with None where a row gives nothing."""

    columns: dict[Role, list[Any]] = field(default_factory=dict)
    categories: dict[str, Point] = field(default_factory=dict)  # their colors in the rows' order, or a ramp's ends
    warnings: list[Notice] = field(default_factory=list)


def read_looks(table: NumberTable, *, has_model: bool) -> Looks:
    looks = Looks()
    readers: dict[Role, Callable[[str], Any]] = {
        Role.COLOR: read_color,
        Role.SHAPE: lambda cell: _shape(cell, has_model=has_model),
    }
    if table.has(Role.SIZE):
        sizes = table.decimals_of(Role.SIZE)
        readers[Role.SIZE] = lambda cell: _size(cell, sizes)
    if table.has(Role.PRIORITY):
        priorities = table.decimals_of(Role.PRIORITY)
        sign = -1 if table.heading(Role.PRIORITY).name.endswith("rank") else 1  # the first rank is the highest
        readers[Role.PRIORITY] = lambda cell: sign * _priority(cell, priorities)
    for role in filter(table.has, readers):
        _read_column(table, role, readers[role], looks)
    if table.has(Role.CATEGORY):
        _color_categories(table, looks)
    return looks


def _read_column(table: NumberTable, role: Role, read: Callable[[str], Any], looks: Looks) -> None:
    values: list[Any] = []
    unread = []
    for row in table.rows:
        cell = cell_text(table.cell(row, role))
        try:
            values.append(read(cell) if cell else None)
        except ValueError as problem:
            values.append(None)
            unread.append((row.number, cell, str(problem)))
    if any(value is not None for value in values):
        looks.columns[role] = values
    if unread:
        _, cell, cause = unread[0]
        rows = some_of([str(number) for number, _, _ in unread])
        text = (
            f'In "{table.name}", {table.heading(role).text} "{shortened(cell)}" {cause}. Such cells were not read, '
            f"and their markers have the common {role}. {table.noun}s: {rows}"
        )
        looks.warnings.append(Notice(text, Code.UNREAD_CELLS))


def _color_categories(table: NumberTable, looks: Looks) -> None:
    """Spellings that differ only in letter case and spaces are one category."""
    cells = (cell_text(table.cell(row, Role.CATEGORY)) for row in table.rows)
    names = [unicodedata.normalize("NFKC", " ".join(cell.split())) for cell in cells]
    distinct = list(filter(None, dict.fromkeys(names)))
    if len(distinct) > _MOST_CATEGORIES and (numbers := _as_numbers(distinct, table.decimals_of(Role.CATEGORY))):
        _color_numbers(names, numbers, looks)
        return

    colors: dict[str, Point] = {}
    values = []
    for name in names:
        if name and name.casefold() not in colors:
            looks.categories[name] = colors[name.casefold()] = category_color(len(colors))
        values.append(colors.get(name.casefold()))
    if colors:
        looks.columns[Role.COLOR] = values
    if len(colors) > _MOST_CATEGORIES:
        text = (
            f'In "{table.name}", {table.heading(Role.CATEGORY).text} has {len(colors):,} different texts, whose colors '
            f"cannot be told apart: color by a column with at most {_MOST_CATEGORIES}, or with only numbers"
        )
        looks.warnings.append(Notice(text, Code.UNREAD_CELLS))


def _as_numbers(names: list[str], decimals: Decimals) -> dict[str, float] | None:
    try:
        return {name: decimals.value(name) for name in names}
    except ValueError:
        return None


def _color_numbers(names: list[str], numbers: dict[str, float], looks: Looks) -> None:
    """By their order, as one large city would leave all towns the same color."""
    ordered = sorted(set(numbers.values()))
    colors = dict(zip(ordered, ramp_colors(len(ordered))))
    looks.columns[Role.COLOR] = [colors[numbers[name]] if name else None for name in names]
    ends = (min(numbers, key=numbers.__getitem__), max(numbers, key=numbers.__getitem__))
    looks.categories = {name: colors[numbers[name]] for name in ends}


def _size(cell: str, decimals: Decimals) -> float:
    size = _SIZE_WORDS.get(cell.casefold()) or decimals.value(_PIXELS.sub("", cell))
    if not 0 < size <= _LARGEST_SIZE:
        raise ValueError(f"is not above 0 and at most {_LARGEST_SIZE:,}")
    return size


def _priority(cell: str, decimals: Decimals) -> float:
    priority = _PRIORITY_WORDS.get(cell.casefold()) or decimals.value(cell)
    if abs(priority) > _LARGEST_PRIORITY:
        raise ValueError("is too large")
    return priority


def _shape(cell: str, *, has_model: bool) -> Shape:
    word = cell.casefold().removesuffix("s")
    shape = _SHAPE_WORDS.get(word) or Shape.__members__.get(word.upper())
    if shape is None:
        raise ValueError("is not pin, flag, disc, overlay or model")
    if shape is Shape.MODEL and not has_model:
        raise ValueError("needs a model, and none was chosen")
    return shape
