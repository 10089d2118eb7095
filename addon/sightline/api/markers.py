"""Markers, one at a time or from a table."""

from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from pathlib import Path

import numpy as np
from bpy.types import Object, VectorFont

from ..core.jobs import inputs, limits
from ..core.jobs.errors import SightlineError
from ..core.jobs.requests import Checked, flag, one_of, optional
from ..core.jobs.work import Work, between, finish
from ..core.markers.points import Given, as_labels
from ..core.numerics.arrays import Array, Vector, as_point
from ..formats.colors import hex_codes
from ..formats.files import FilePath
from ..formats.headings import Role
from ..formats.marker_table import Located, MarkerTable, Reading, is_geojson, read_markers
from ..formats.table_layout import RowLimit
from ..scene import lifetime, site
from ..scene.cameras import checked_camera
from ..scene.ground import read_ground
from ..scene.markers import exporting, terrain
from ..scene.markers.adding import Marker, Markers, add_markers
from ..scene.markers.caveats import new_marker_warnings
from ..scene.markers.importing import Landing, land_table
from ..scene.markers.listing import checked_markers, marker_objects
from ..scene.markers.sets.making import MarkerSet, add_set, described
from ..scene.markers.style import MarkerStyle
from ..scene.markers.table import given_in, table_points
from ..scene.markers.terrain import Dropped
from ..scene.objects import Objects, checked_object, file_path, meters_per_unit
from ..scene.surfaces.for_picking import only_markers_change

# More single markers crowd the Outliner, and slow each move of the camera.
MOST_AS_SINGLES = 200


class ImportAs(StrEnum):
    SINGLES = auto()
    SET = auto()
    AUTO = auto()  # a set for a large table; and for places and labels to render, as only a set declutters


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
    import_as: Checked[ImportAs] = Checked(one_of(ImportAs), "What to import as", default=ImportAs.SINGLES)
    camera: Checked[Object | None] = optional(checked_camera, "The camera")  # None for the scene's
    ground: Checked[Object | None] = optional(checked_object, "The ground")
    surfaces: Checked[bool] = flag()
    color_by: Checked[str | None] = optional(inputs.text, "The column of categories")
    priority_by: Checked[str | None] = optional(inputs.text, "The column of priorities")
    name: Checked[str] = Checked(inputs.text, "The set's name", default="")  # the file's, if it is empty
    style: MarkerStyle


@dataclass(frozen=True, kw_only=True)
class ExportMarkersRequest:
    path: Checked[Path] = Checked(file_path, "The table")
    markers: Checked[list[Object] | None] = optional(checked_markers, "The markers")  # None for all
    camera: Checked[Object | None] = optional(checked_camera, "The camera")  # None for coordinates
    places: Checked[bool | None] = optional(lambda value, _label: bool(value), "")  # None for as they came in
    looks: Checked[bool] = flag()
    bom: Checked[bool] = flag()

    def __post_init__(self) -> None:
        if self.camera is not None and self.places:
            raise SightlineError("A table holds pixels or latitudes and longitudes, not both: leave one out")
        if is_geojson(self.path) and (self.camera is not None or self.places is False):
            raise SightlineError("GeoJSON holds only latitudes and longitudes: export the others as CSV")


@dataclass(frozen=True, kw_only=True)
class DropMarkersRequest:
    markers: Checked[list[Object] | None] = optional(checked_markers, "The markers")  # None for all
    given_heights: Checked[bool] = flag()


def run_add_marker(request: AddMarkerRequest) -> Marker:
    ground = read_ground(request.ground)
    location = request.location
    # What was picked in the scene stays there, however far out: a new site origin would take it elsewhere.
    room = nullcontext(site.precision_warnings(location)) if request.is_picked else site.room_for(location)
    with room as site_warnings, only_markers_change(), request.style.with_font() as style:
        point = replace(style.points_at(site.to_world([location])), labels=as_labels([request.label]))
        [obj] = finish(add_markers(point, style, ground, Given(0)))
    warnings = (*site_warnings, *new_marker_warnings([obj], [request.label]))
    return Marker(request.label, as_point(location), obj, warnings)


def run_import_markers(request: ImportMarkersRequest) -> Work[Markers | MarkerSet]:
    table = yield from between(0, 0.3, read_markers(request.path, meters_per_unit(), _reading(request)))
    categories = dict(zip(table.looks.categories, hex_codes(list(table.looks.categories.values()))))
    with ExitStack() as undo:
        style = undo.enter_context(request.style.with_font())
        landing = Landing(request.ground, request.camera, request.surfaces, undo)
        landed = yield from between(0.3, 0.5, land_table(table, landing))
        points = table_points(table, landed.locations, style)
        warnings = (*table.warnings, *landed.warnings)
        if _makes_set(request, table):
            obj = add_set(request.name or request.path.stem, points, style, landed.ground, given_in(table))
            return replace(described(obj, points, warnings), categories=categories)
        objects = yield from between(0.5, 1, add_markers(points, style, landed.ground, given_in(table)))
    labels = points.labels.tolist()
    markers = map(Marker, labels, map(as_point, site.to_site(points.locations)), objects)
    return Markers(markers, (*warnings, *new_marker_warnings(objects, labels)), categories)


def _reading(request: ImportMarkersRequest) -> Reading:
    limit = RowLimit(limits.SET_MARKERS)
    if request.import_as is ImportAs.SINGLES:
        limit = RowLimit(mend="import it as a marker set")
    named = {Role.CATEGORY: request.color_by, Role.PRIORITY: request.priority_by}
    chosen = {role: name for role, name in named.items() if name}
    return Reading(limit, chosen, has_model=request.style.model is not None)


def _makes_set(request: ImportMarkersRequest, table: MarkerTable) -> bool:
    if request.import_as is not ImportAs.AUTO:
        return request.import_as is ImportAs.SET
    if table.located is Located.PLACES:
        return True
    label_count = np.count_nonzero([row.label for row in table.rows]) if request.style.render_label else 0
    return bool(len(table.rows) > MOST_AS_SINGLES or label_count > 1)


def run_export_markers(request: ExportMarkersRequest) -> int:
    objects = _all_unless(request.markers)
    return exporting.export_markers(
        request.path, objects, camera=request.camera, places=request.places, looks=request.looks, bom=request.bom
    )


def run_drop_markers(request: DropMarkersRequest) -> Work[Dropped]:
    return terrain.drop_markers(_all_unless(request.markers), given_heights=request.given_heights)


def _all_unless(chosen: list[Object] | None) -> list[Object]:
    markers = chosen or marker_objects()
    if not markers:
        raise SightlineError("The scene has no markers: add or import some first")
    return markers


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
    font: FilePath | VectorFont | None = None,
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
        font=font,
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
    surfaces: bool = False,
    color_by: str | None = None,
    font: FilePath | VectorFont | None = None,
) -> Markers:
    """A single marker for each row of a table, or each point of a GeoJSON file.

    Rows give x, y and optionally z; latitude and longitude; or pixel_x and pixel_y in `camera`. With `surfaces`, those
    without a height land on the highest surface. `color_by` names a column of categories.
    """
    style = MarkerStyle(
        size=size,
        sizing=sizing,
        shape=shape,
        model=model,
        orientation=orientation,
        color=color,
        render_label=render_label,
        font=font,
    )
    request = ImportMarkersRequest(
        path=path, camera=camera, ground=ground, surfaces=surfaces, color_by=color_by, style=style
    )
    markers = finish(run_import_markers(request))
    assert isinstance(markers, Markers)
    return markers


@lifetime.registered
def export_markers(
    path: FilePath,
    *,
    camera: Object | None = None,
    bom: bool = False,
    markers: Objects | None = None,
    places: bool | None = None,
    looks: bool = False,
) -> int:
    """Markers and the points of sets, as CSV or GeoJSON, with the columns that they came in with. Returns how many.

    A `camera` gives pixels, and `places` latitudes and longitudes. `looks` adds color, size and shape; `bom` is for
    Excel.
    """
    request = ExportMarkersRequest(path=path, markers=markers, camera=camera, places=places, looks=looks, bom=bom)
    return run_export_markers(request)


@lifetime.registered
def drop_markers(markers: Objects | None = None, *, given_heights: bool = False) -> Dropped:
    """Onto the highest surface. Those whose rows had a height stay, unless `given_heights`."""
    return finish(run_drop_markers(DropMarkersRequest(markers=markers, given_heights=given_heights)))
