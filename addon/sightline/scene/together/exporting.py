"""Writes a group's ties to a table, each where it lies on the site."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from bpy.types import Object

from ...core.calibration.together.solve import tie_name
from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Code, Notice, some_of
from ...core.numerics.arrays import Array
from ...formats.tables import write_table
from ..photos.match import Match
from . import groups
from .locating import Located, camera_doubts, locate_alone

_COLUMNS = ("name", "x", "y", "z", "error_95", "fit_error_px", "photos", "warnings")
_DECIMALS = 6  # as markers are exported


def export_ties(match: Match, path: Path, *, bom: bool) -> tuple[Notice, ...]:
    """Those of the photos that stand together with `match`. The others have no place in its coordinates."""
    placed = groups.placed_together(match)
    doubts = camera_doubts(other.object for other in placed)
    rows = {}
    warnings = list(doubts)
    for number, pixels in sorted(_counted_clicks(placed).items()):
        try:
            located = locate_alone(pixels)
        except SightlineError as error:
            warnings.append(Notice(f"{tie_name(number)}: {error}", Code.RAYS_MISS))
            continue
        rows[number] = _row(number, located, pixels, doubts)
        warnings += (Notice(f"{tie_name(number)}: {one}", one.code, one.objects) for one in located.warnings)
    if not rows:
        raise SightlineError(f'No tie of "{match.object.name}" is located yet: add ties until they place the photo')
    write_table(path, _COLUMNS, rows.values(), bom=bom)
    return (*_left_out_warnings(match, rows), *dict.fromkeys(warnings))


def _counted_clicks(placed: list[Match]) -> dict[int, dict[Object, Array]]:
    """By the tie's number, for those that agree in two photos or more."""
    clicks: defaultdict[int, dict[Object, Array]] = defaultdict(dict)
    for match in placed:
        for tie in match.record.group.ties:
            if not tie.is_outlier:
                clicks[tie.number][match.object] = tie.exact_start
    return {number: pixels for number, pixels in clicks.items() if len(pixels) > 1}


def _row(number: int, located: Located, pixels: Mapping[Object, Array], doubts: tuple[Notice, ...]) -> list[object]:
    lengths = [round(value, _DECIMALS) for value in (*located.location, located.error_bar)]
    photos = "; ".join(camera.name for camera in pixels)
    # Ties that were left out had no part in this one.
    of_cameras = [doubt for doubt in doubts if doubt.code not in (Code.WRONG_TIE, Code.OUTLIER)]
    codes = dict.fromkeys(warning.code.value for warning in (*located.warnings, *of_cameras))
    return [tie_name(number), *lengths, round(located.rms_px, 2), photos, "; ".join(codes)]


def _left_out_warnings(match: Match, written: Collection[int]) -> Iterator[Notice]:
    ties = [tie for other in groups.group_of(match) for tie in other.record.group.ties if tie.number not in written]
    wrong = {tie.number for tie in ties if tie.is_outlier}
    waiting = {tie.number for tie in ties} - wrong
    for numbers, mend, code in (
        (wrong, "move or delete their wrong clicks", Code.WRONG_TIE),
        (waiting, "click them in two photos that are placed together", Code.NOT_JOINED),
    ):
        if names := [tie_name(number) for number in sorted(numbers)]:
            yield Notice(f"Ties that are not located were not exported ({some_of(names)}): {mend}", code, names)
