"""Known points from a table, and the pixels or places that are then clicked for points."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...core.calibration.marks.kind import Mark
from ...core.calibration.marks.points import POINT
from ...core.jobs import limits
from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Code, Notice, some_of
from ...core.numerics.arrays import Array, Pixel
from ...formats.point_table import KnownPoint, PointTable, read_known_points
from ..objects import meters_per_unit
from ..settings.changes import silently
from ..settings.photo_marks import PhotoMark
from .mark_edits import follow_site_origin
from .marks import append_mark, index_of, marks_of_kind
from .match import Match


def read_points(path: Path, pixels: Mapping[str, Pixel]) -> PointTable:
    """Its rows have names of their own, or none. `pixels` go before the table's, by name."""
    table = read_known_points(path, meters_per_unit())
    limits.check(len(table.rows), limits.PHOTO_MARKS, "known points", "keep those that the photo shows")
    names = Counter(row.name for row in table.rows)
    for name in pixels:
        if names[name] != 1:
            raise SightlineError(f'"{path.name}" has {names[name]} points named "{name}": give one point that name')
    rows = [
        replace(
            row,
            name=f"{row.name} (row {row.number})" if row.name and names[row.name] > 1 else row.name,
            pixel=pixels.get(row.name, row.pixel),
        )
        for row in table.rows
    ]
    return replace(table, rows=rows)


def unclicked_warnings(rows: list[KnownPoint], mend: str) -> tuple[Notice, ...]:
    names = [row.name or f"row {row.number}" for row in rows]
    if not names:
        return ()
    return (Notice(f"Known points without a pixel do not count ({some_of(names)}): {mend}", Code.NO_PIXEL, names),)


@silently()
def add_points(match: Match, table: PointTable) -> tuple[Notice, ...]:
    """A point that the photo has by that name takes the new place, and keeps its pixel unless the table has one."""
    record = match.record
    named = {stored.name for stored in marks_of_kind(match, POINT)} - {""}
    new_rows = [row for row in table.rows if row.name not in named]
    limits.check(len(record.marks) + len(new_rows), limits.PHOTO_MARKS, "marks", "delete some")
    follow_site_origin(match)
    indices = {stored.name: index for index, stored in enumerate(record.marks)}
    unclicked = []
    for row in table.rows:
        if row.name in named:
            stored = record.marks[indices[row.name]]
        else:
            new = Mark(kind=POINT, id=record.last_mark_id + 1, name=row.name, pixels=np.zeros((1, 2)))
            stored = append_mark(match, new)
            stored.needs_pixel = True
        stored.exact_place = row.location
        if row.pixel is not None:
            stored.exact_start = row.pixel
            stored.needs_pixel = False
        elif stored.needs_pixel:
            unclicked.append(row)
    _choose_unclicked(match, 0)
    return (*table.warnings, *unclicked_warnings(unclicked, "use Click in Photo, under Marks"))


@silently()
def put_pixel(match: Match, mark_id: int, pixel: Array) -> None:
    stored = _point(match, mark_id)
    stored.exact_start = pixel
    stored.needs_pixel = False
    _choose_unclicked(match, index_of(match, mark_id))


@silently()
def put_place(match: Match, mark_id: int, place: Array) -> None:
    """`place` is in site coordinates."""
    _point(match, mark_id).exact_place = place


@silently()
def swap_x_and_y(match: Match) -> None:
    record = match.record
    for stored in marks_of_kind(match, POINT):
        if not stored.needs_place:
            stored.exact_place = stored.exact_place[[1, 0, 2]]
    record.exact_origin = record.exact_origin[[1, 0, 2]]


def _point(match: Match, mark_id: int) -> PhotoMark:
    stored = match.record.marks[index_of(match, mark_id)]
    if stored.kind != POINT.identifier:
        raise SightlineError("The chosen mark is not a known point: choose one under Marks")
    return stored


def choose_next_unclicked(match: Match, *, backward: bool = False) -> bool:
    """In the list, after the chosen mark. False if there is none."""
    step = -1 if backward else 1
    return _choose_unclicked(match, match.record.active_mark + step, step)


def _choose_unclicked(match: Match, start: int, step: int = 1) -> bool:
    """The first from `start` on, going down the list, or up it for a step of -1."""
    record = match.record
    unclicked = [index for index, stored in enumerate(record.marks) if stored.needs_pixel]
    ahead = [index for index in unclicked[::step] if (index - start) * step >= 0]
    if ahead:
        record.active_mark = ahead[0]
    return bool(ahead)
