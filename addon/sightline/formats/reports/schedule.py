"""The camera schedule as CSV. Lengths are in the scene's units, and places in site coordinates."""

from collections.abc import Iterator
from pathlib import Path

from ...core.coverage.page import numbered_cameras
from ...core.coverage.result import Coverage
from ..tables import write_table

_HEADER = (
    *("number", "name", "x", "y", "z", "height", "pan_deg", "tilt_deg", "fov_deg", "focal_mm"),
    *("resolution_x", "resolution_y", "area", "alone_area"),
)


def write_schedule(path: Path, coverage: Coverage, *, bom: bool) -> None:
    write_table(path, _HEADER, _rows(coverage), bom=bom)


def _rows(coverage: Coverage) -> Iterator[tuple[object, ...]]:
    for number, camera in numbered_cameras(coverage).items():
        hung = coverage.installations[number - 1]
        place = (round(value, 4) + 0.0 for value in (*camera.location, hung.mount_height))
        lens = (hung.fov_deg, hung.focal_mm or "", *hung.resolution)
        areas = (round(camera.area, 6), round(camera.alone_area, 6))
        pan = round(hung.pan_deg, 3)  # a stored map may hold more digits
        yield (number, camera.camera, *place, pan, hung.tilt_deg, *lens, *areas)
