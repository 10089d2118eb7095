"""Measurements in a camera's picture. A photo keeps only their pixels, so their values are never out of date."""

import itertools
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
from bpy.types import Object

from ...core.calibration.measure import Measurement, measure
from ...core.camera.lenses import Perspective
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array
from ...core.rays.plane import UP
from ...formats.tables import write_table
from ..cameras import read_camera
from ..ground import read_ground
from ..objects import meters_per_unit
from ..settings.photo_marks import PhotoMeasurement
from .followers import left_behind_warnings
from .match import Match

_COLUMNS = ("name", "kind", "value_m", "sigma_m", "error_95_m", "start_x", "start_y", "end_x", "end_y")


def measure_in(obj: Object, ends: Array, *, vertical: bool, on_wall: bool) -> Measurement:
    """On a photo's own ground with the solve's error; for any other camera, on the scene's ground."""
    match = Match.solved(obj)
    if on_wall and (match is None or match.wall is None):
        raise SightlineError(f'"{obj.name}" has no wall to measure on: mark a rectangle on one as its board')
    if match is None:
        ground = read_ground()
        return replace(measure(read_camera(obj), ground.plane, ends, vertical=vertical), warnings=ground.warnings)
    warnings = (*match.doubts, *(() if on_wall else match.ground_warnings), *left_behind_warnings(match))
    return replace(_measure_in_match(match, ends, vertical=vertical, on_wall=on_wall), warnings=warnings)


def _measure_in_match(match: Match, ends: Array, *, vertical: bool, on_wall: bool) -> Measurement:
    match.check_has_pose()
    plane = match.board_plane if on_wall else match.ground.plane
    camera = match.camera
    covariance = match.covariance if isinstance(camera.lens, Perspective) else None
    return measure(camera, plane, ends, vertical=vertical, covariance=covariance, up=UP)


def ends_of(kept: PhotoMeasurement) -> Array:
    return np.array([kept.exact_start, kept.exact_end])


def measurement_of(kept: PhotoMeasurement) -> Measurement | None:
    """None while it is not on the ground, or on its wall."""
    match = Match.solved(cast(Object, kept.id_data))
    if match is None or (kept.on_wall and match.wall is None):
        return None
    try:
        return _measure_in_match(
            match.on_frame(kept.frame), ends_of(kept), vertical=kept.vertical, on_wall=kept.on_wall
        )
    except SightlineError:
        return None


def keep_measurement(match: Match, ends: Array, *, vertical: bool, on_wall: bool) -> None:
    record = match.record
    taken = {other.name for other in record.measurements}
    kept = record.measurements.add()
    kept.exact_start, kept.exact_end = ends
    kept.vertical = vertical
    kept.on_wall = on_wall
    if match.is_footage:
        kept.frame = match.current_frame
    names = (f"{_kind(kept).title()} {number}" for number in itertools.count(len(record.measurements)))
    kept.name = next(name for name in names if name not in taken)
    record.active_measurement = len(record.measurements) - 1


def remove_measurement(match: Match, index: int) -> None:
    record = match.record
    record.measurements.remove(index)
    record.active_measurement = max(min(index, len(record.measurements) - 1), 0)


def export_measurements(match: Match, path: Path, *, bom: bool = False) -> None:
    if not match.record.measurements:
        raise SightlineError(
            f'The photo "{match.object.name}" has no measurements: use Measure Length or Measure Height'
        )
    write_table(path, _COLUMNS, [_row(kept) for kept in match.record.measurements], bom=bom)


def _row(kept: PhotoMeasurement) -> list[object]:
    found = measurement_of(kept)
    lengths: list[float | None] = [None] * 3
    if found is not None:
        lengths = [_rounded(value * meters_per_unit()) for value in (found.value, found.sigma, found.error_bar)]
    return [kept.name, _kind(kept), *lengths, *map(_rounded, ends_of(kept).ravel())]


def _kind(kept: PhotoMeasurement) -> str:
    if kept.on_wall:
        return "wall"
    return "height" if kept.vertical else "length"


def _rounded(value: float) -> float:
    return float(f"{value:.7g}")
