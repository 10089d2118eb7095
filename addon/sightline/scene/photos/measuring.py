"""Measurements in a camera's picture, and those that are kept with a photo."""

import math
from pathlib import Path
from typing import Any

from bpy.types import Object

from ...core.calibration.measure import Measurement, measure
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array
from ...core.rays.plane import Plane
from ...formats.tables import write_table
from .. import settings
from ..cameras import read_camera
from ..ground import read_ground
from ..objects import as_array, check_editable, meters_per_unit
from ..settings.changes import Topic, reacts_to, silently
from .board import is_solved, solved_camera


def measure_in(obj: Object, ends: Array, vertical: bool) -> Measurement:
    """On a photo's board with the solve's error; for any other camera, on the scene's ground."""
    if is_solved(obj):
        return measure(solved_camera(obj), Plane.level(), ends, vertical, as_array(settings.photo(obj).covariance))
    return measure(read_camera(obj), read_ground().plane, ends, vertical, None)


@silently()
def keep_measurement(obj: Object, ends: Array, vertical: bool, name: str = "") -> Any:
    check_editable(obj)
    found, photo = measure_in(obj, ends, vertical), settings.photo(obj)
    kept = photo.measurements.add()
    kept.name = name or f"{'Height' if vertical else 'Length'} {len(photo.measurements)}"
    kept.start, kept.end, kept.vertical = ends[0].tolist(), ends[1].tolist(), vertical
    kept.value, kept.sigma = found.value, found.sigma
    photo.active_measurement = len(photo.measurements) - 1
    return kept


@reacts_to(Topic.MEASUREMENT)
def update_measurements(obj: Object) -> None:
    for kept in settings.photo(obj).measurements:
        try:
            found = measure_in(obj, as_array([kept.start, kept.end]), kept.vertical)
            kept.value, kept.sigma = found.value, found.sigma
        except SightlineError:
            kept.value = kept.sigma = math.nan


def export_measurements(obj: Object, path: Path) -> None:
    measurements, meters = settings.photo(obj).measurements, meters_per_unit()
    if not measurements:
        raise SightlineError(f'The photo "{obj.name}" has no measurements: use Measure Length or Measure Height')
    rows = []
    for kept in measurements:
        found = Measurement(kept.value * meters, kept.sigma * meters)
        numbers = (found.value, found.sigma, found.error_bar, *kept.start, *kept.end)
        kind = "height" if kept.vertical else "length"
        rows.append((kept.name, kind, *(None if math.isnan(value) else float(f"{value:.7g}") for value in numbers)))
    header = ("name", "kind", "value_m", "sigma_m", "error_95_m", "start_x", "start_y", "end_x", "end_y")
    write_table(path, header, rows)
