"""Markers, one at a time or from a table."""

from collections.abc import Sequence

from bpy.types import Object

from ..core.jobs import inputs
from ..core.jobs.work import finish
from ..core.numerics.arrays import Vector
from ..formats.files import FilePath
from ..scene import lifetime
from ..scene.ground import read_ground
from ..scene.markers import adding, table
from ..scene.markers.adding import Marker
from ..scene.objects import file_path
from ..scene.settings.marker import DEFAULT_COLOR


@lifetime.registered
def add_marker(
    location: Vector,
    *,
    size: float = 32,
    sizing: str = "screen",
    model: Object | None = None,
    ground: Object | None = None,
    label: str = "",
    shape: str = "pin",
    orientation: str = "auto",
    color: Sequence[float] = DEFAULT_COLOR,
    render_label: bool = False,
    margin: float | None = None,
) -> Marker:
    """A marker that rides on `ground`, one unit of whose model is drawn at `size`."""
    style = adding.Style(size, sizing, shape, model, orientation, color, render_label, margin)
    place = inputs.point(location, "The marker's location")
    return finish(adding.add_markers([label], place[None], style, read_ground(ground)))[0]


@lifetime.registered
def import_markers(
    path: FilePath,
    *,
    camera: Object | None = None,
    size: float = 32,
    sizing: str = "screen",
    model: Object | None = None,
    ground: Object | None = None,
    shape: str = "pin",
    orientation: str = "auto",
    color: Sequence[float] = DEFAULT_COLOR,
    render_label: bool = False,
) -> list[Marker]:
    """From a table with the columns label, x, y and optionally z; or label, pixel_x and pixel_y in `camera`."""
    style = adding.Style(size, sizing, shape, model, orientation, color, render_label)
    return finish(table.import_markers(file_path(path), style, read_ground(ground), camera))


@lifetime.registered
def export_markers(path: FilePath, *, camera: Object | None = None) -> int:
    """The scene's markers as CSV: coordinates or, given a camera, pixels. Returns how many."""
    return table.export_markers(file_path(path), camera)
