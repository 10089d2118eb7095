"""Markers, one at a time or from a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from bpy.types import Object

from ..core.jobs import inputs
from ..core.jobs.errors import SightlineError
from ..core.jobs.requests import Checked, optional
from ..core.jobs.work import Work, finish
from ..core.numerics.arrays import Array, Vector
from ..formats.files import FilePath
from ..formats.marker_table import read_markers, write_markers
from ..scene import lifetime
from ..scene.cameras import checked_camera, read_camera, scene_camera
from ..scene.ground import read_ground
from ..scene.markers.adding import Marker, add_markers, all_markers
from ..scene.markers.style import MarkerStyle
from ..scene.markers.table import locate_coordinates, locate_pixels, marker_pixels
from ..scene.objects import checked_object, file_path, meters_per_unit


@dataclass(frozen=True, kw_only=True)
class AddMarkerRequest:
    location: Checked[Array] = Checked(inputs.point, "The marker's location")
    label: Checked[str] = Checked(inputs.text, "A label", default="")
    ground: Checked[Object | None] = optional(checked_object, "The ground")
    style: MarkerStyle


@dataclass(frozen=True, kw_only=True)
class ImportMarkersRequest:
    path: Checked[Path] = Checked(file_path, "The table")
    camera: Checked[Object | None] = optional(checked_camera, "The camera")  # None for the scene's
    ground: Checked[Object | None] = optional(checked_object, "The ground")
    style: MarkerStyle


@dataclass(frozen=True, kw_only=True)
class ExportMarkersRequest:
    path: Checked[Path] = Checked(file_path, "The table")
    camera: Checked[Object | None] = optional(checked_camera, "The camera")  # None for coordinates


def run_add_marker(request: AddMarkerRequest) -> Marker:
    ground = read_ground(request.ground)
    [marker] = finish(add_markers([request.label], np.array([request.location]), request.style, ground))
    return marker


def run_import_markers(request: ImportMarkersRequest) -> Work[list[Marker]]:
    ground = read_ground(request.ground)
    rows = read_markers(request.path, meters_per_unit()).rows
    if rows[0].is_pixel:
        locations = locate_pixels(rows, ground.plane, read_camera(request.camera or scene_camera()))
    else:
        locations = locate_coordinates(rows, ground.plane)
    return (yield from add_markers([row.label for row in rows], locations, request.style, ground))


def run_export_markers(request: ExportMarkersRequest) -> int:
    markers = all_markers()
    if not markers:
        raise SightlineError("The scene has no markers: add or import some first")
    labels = [marker.label for marker in markers]
    if request.camera is None:
        places = [marker.location for marker in markers]
    else:
        places = marker_pixels(markers, read_camera(request.camera)).tolist()
    write_markers(request.path, zip(labels, places), as_pixels=request.camera is not None)
    return len(markers)


@lifetime.registered
def add_marker(
    location: Vector,
    *,
    size: float = MarkerStyle.size,
    sizing: str = MarkerStyle.sizing,
    model: Object | None = None,
    ground: Object | None = None,
    label: str = AddMarkerRequest.label,
    shape: str = MarkerStyle.shape,
    orientation: str = MarkerStyle.orientation,
    color: Sequence[float] = MarkerStyle.color,
    render_label: bool = False,
    margin: float | None = None,
) -> Marker:
    """A marker that rides on `ground`, one unit of whose model is drawn at `size`."""
    style = MarkerStyle(
        size=size,
        sizing=sizing,
        shape=shape,
        model=model,
        orientation=orientation,
        color=color,
        render_label=render_label,
        margin=margin,
    )
    return run_add_marker(AddMarkerRequest(location=location, label=label, ground=ground, style=style))


@lifetime.registered
def import_markers(
    path: FilePath,
    *,
    camera: Object | None = None,
    size: float = MarkerStyle.size,
    sizing: str = MarkerStyle.sizing,
    model: Object | None = None,
    ground: Object | None = None,
    shape: str = MarkerStyle.shape,
    orientation: str = MarkerStyle.orientation,
    color: Sequence[float] = MarkerStyle.color,
    render_label: bool = False,
) -> list[Marker]:
    """From a table with the columns label, x, y and optionally z; or label, pixel_x and pixel_y in `camera`."""
    style = MarkerStyle(
        size=size,
        sizing=sizing,
        shape=shape,
        model=model,
        orientation=orientation,
        color=color,
        render_label=render_label,
    )
    return finish(run_import_markers(ImportMarkersRequest(path=path, camera=camera, ground=ground, style=style)))


@lifetime.registered
def export_markers(path: FilePath, *, camera: Object | None = None) -> int:
    """The scene's markers as CSV: coordinates or, given a camera, pixels. Returns how many."""
    return run_export_markers(ExportMarkersRequest(path=path, camera=camera))
