"""Markers, one at a time or from a table."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from bpy.types import Object

from ..core.jobs import inputs
from ..core.jobs.errors import SightlineError
from ..core.jobs.notices import Notice
from ..core.jobs.requests import Checked, flag, optional
from ..core.jobs.work import Work, finish
from ..core.numerics.arrays import Array, Vector, as_point
from ..formats.files import FilePath
from ..formats.marker_table import read_markers, write_markers
from ..scene import lifetime, settings, site
from ..scene.cameras import checked_camera, read_camera, scene_camera
from ..scene.ground import read_ground
from ..scene.markers.adding import Marker, Markers, add_markers, marker_objects
from ..scene.markers.caveats import camera_warnings
from ..scene.markers.places import marker_location
from ..scene.markers.style import MarkerStyle
from ..scene.markers.table import given_coordinates, locate_coordinates, locate_pixels, marker_pixels
from ..scene.objects import checked_object, file_path, meters_per_unit
from ..scene.surfaces.for_picking import only_markers_change


@dataclass(frozen=True, kw_only=True)
class AddMarkerRequest:
    location: Checked[Array] = Checked(inputs.point, "The marker's location")
    label: Checked[str] = Checked(inputs.text, "A label", default="")
    ground: Checked[Object | None] = optional(checked_object, "The ground")
    is_picked: Checked[bool] = flag()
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
    bom: Checked[bool] = flag()


def run_add_marker(request: AddMarkerRequest) -> Marker:
    ground = read_ground(request.ground)
    with _room_for(request.location, is_picked=request.is_picked) as site_warnings, only_markers_change():
        [obj] = finish(add_markers([request.label], site.to_world([request.location]), request.style, ground))
    return Marker(request.label, as_point(request.location), obj, (*site_warnings, *camera_warnings([obj])))


def run_import_markers(request: ImportMarkersRequest) -> Work[Markers]:
    ground = read_ground(request.ground, camera=request.camera)
    table = read_markers(request.path, meters_per_unit())
    rows = table.rows
    if rows[0].is_pixel:
        given = site.to_site(locate_pixels(rows, ground.plane, read_camera(request.camera or scene_camera())))
    else:
        given = given_coordinates(rows)
    labels = [row.label for row in rows]
    with _room_for(given, is_picked=rows[0].is_pixel) as site_warnings:
        locations = locate_coordinates(given, ground.plane)
        objects = yield from add_markers(labels, locations, request.style, ground)
    markers = map(Marker, labels, map(as_point, site.to_site(locations)), objects)
    of_ground = ground.warnings if rows[0].is_pixel or np.isnan(given).any() else ()
    return Markers(markers, warnings=(*table.warnings, *site_warnings, *of_ground, *camera_warnings(objects)))


def _room_for(points: Array, *, is_picked: bool) -> AbstractContextManager[tuple[Notice, ...]]:
    """What was picked in the scene stays there, however far out: a new site origin would take it elsewhere."""
    return nullcontext(site.precision_warnings(points)) if is_picked else site.room_for(points)


def run_export_markers(request: ExportMarkersRequest) -> int:
    markers = marker_objects()
    if not markers:
        raise SightlineError("The scene has no markers: add or import some first")
    labels = [settings.marker(marker).label for marker in markers]
    locations = np.array([marker_location(marker) for marker in markers])
    if request.camera is None:
        places = site.to_site(locations)
    else:
        places = marker_pixels(markers, locations, read_camera(request.camera))
    write_markers(request.path, zip(labels, places.tolist()), as_pixels=request.camera is not None, bom=request.bom)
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
) -> Markers:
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
def export_markers(path: FilePath, *, camera: Object | None = None, bom: bool = False) -> int:
    """The scene's markers as CSV: coordinates or, given a camera, pixels. `bom` is for Excel. Returns how many."""
    return run_export_markers(ExportMarkersRequest(path=path, camera=camera, bom=bom))
