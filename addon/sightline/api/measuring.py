"""Lengths and heights in a picture, and a top view that they can be read off."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from bpy.types import Object

from ..core.calibration.measure import Measurement
from ..core.calibration.rectify import DEFAULT_MARGIN, TopView
from ..core.jobs import inputs
from ..core.jobs.errors import SightlineError
from ..core.jobs.requests import Checked, flag, optional
from ..core.jobs.work import Work, finish
from ..core.numerics.arrays import Array, Vector
from ..formats.files import FilePath, check_writable
from ..scene import lifetime
from ..scene.cameras import checked_camera
from ..scene.images import FORMATS
from ..scene.objects import file_path
from ..scene.photos import measuring
from ..scene.photos.editing import begin_edit
from ..scene.photos.match import Match, checked_match, checked_solved
from ..scene.photos.top_view import save_top_view


@dataclass(frozen=True, kw_only=True)
class MeasureRequest:
    camera: Checked[Object] = Checked(checked_camera, "The camera")
    a: Checked[Array] = Checked(inputs.pixel, "The first pixel")
    b: Checked[Array] = Checked(inputs.pixel, "The second pixel")
    vertical: Checked[bool] = flag()
    on_wall: Checked[bool] = flag()
    keep: Checked[bool] = flag()  # with the camera's photo, where it is shown and can be dragged

    def __post_init__(self) -> None:
        if self.vertical and self.on_wall:
            raise SightlineError("A length on a wall may run any way, so it needs no `vertical`: give one of the two")


def run_measure(request: MeasureRequest) -> Measurement:
    ends = np.array([request.a, request.b])
    found = measuring.measure_in(request.camera, ends, vertical=request.vertical, on_wall=request.on_wall)
    if request.keep:
        match = checked_solved(request.camera)
        begin_edit(match)
        measuring.keep_measurement(match, ends, vertical=request.vertical, on_wall=request.on_wall)
    return found


@lifetime.registered
def measure(camera: Object, a: Vector, b: Vector, *, vertical: bool = False, on_wall: bool = False) -> Measurement:
    """The length on the ground between two pixels or, if `vertical`, the height from foot `a` to top `b`.

    With `on_wall`, the length on the wall that the photo's board is on.
    """
    return run_measure(MeasureRequest(camera=camera, a=a, b=b, vertical=vertical, on_wall=on_wall))


@dataclass(frozen=True, kw_only=True)
class RemoveMeasurementRequest:
    camera: Checked[Match] = Checked(checked_match, "The camera")
    index: int

    def __post_init__(self) -> None:
        if not 0 <= self.index < len(self.camera.record.measurements):
            raise SightlineError("No measurement is chosen: click one in the list")


def run_remove_measurement(request: RemoveMeasurementRequest) -> None:
    begin_edit(request.camera)
    measuring.remove_measurement(request.camera, request.index)


@dataclass(frozen=True, kw_only=True)
class MeasurementsExportRequest:
    camera: Checked[Match] = Checked(checked_match, "The camera")
    path: Checked[Path] = Checked(file_path, "The file")
    bom: Checked[bool] = flag()


def run_measurements_export(request: MeasurementsExportRequest) -> None:
    measuring.export_measurements(request.camera, request.path, bom=request.bom)


@dataclass(frozen=True, kw_only=True)
class RectifyRequest:
    camera: Checked[Match] = Checked(checked_solved, "The camera")
    path: Checked[Path] = Checked(file_path, "The file")
    margin: Checked[float] = Checked(inputs.not_negative, "The margin", default=DEFAULT_MARGIN)
    pixels_per_unit: Checked[float | None] = optional(inputs.positive, "The pixels per unit")

    def __post_init__(self) -> None:
        check_writable(self.path, FORMATS)
        if self.camera.board_corner is None and not self.margin:
            raise SightlineError(
                "The photo has no board: give a margin, to say how much ground around the origin to show"
            )


def run_rectify(request: RectifyRequest) -> Work[TopView]:
    return save_top_view(request.camera, request.path, margin=request.margin, pixels_per_unit=request.pixels_per_unit)


@lifetime.registered
def rectify(
    camera: Object, path: FilePath, *, margin: float = RectifyRequest.margin, pixels_per_unit: float | None = None
) -> TopView:
    """Save a true-to-scale top view of a photo's board and `margin` of ground around it."""
    return finish(run_rectify(RectifyRequest(camera=camera, path=path, margin=margin, pixels_per_unit=pixels_per_unit)))
