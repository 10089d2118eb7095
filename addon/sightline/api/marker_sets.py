"""Marker sets: many markers as the points of one object, and their labels."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Object, VectorFont
from numpy.typing import ArrayLike

from ..core.jobs import inputs, limits
from ..core.jobs.errors import SightlineError
from ..core.jobs.notices import some_of
from ..core.jobs.requests import Checked, flag, optional
from ..core.jobs.work import Work, finish
from ..core.markers import columns
from ..core.numerics.arrays import Array, as_point
from ..formats.files import FilePath
from ..scene import lifetime, site
from ..scene.markers.adding import Marker
from ..scene.markers.importing import Landing, land_coordinates
from ..scene.markers.listing import checked_markers, checked_set, points_of
from ..scene.markers.sets import regrouping
from ..scene.markers.sets.baking import Decluttered, bake_labels
from ..scene.markers.sets.making import MarkerSet, add_set, described
from ..scene.markers.style import MarkerStyle
from ..scene.objects import Objects, checked_object, current_scene
from .markers import ImportAs, ImportMarkersRequest, run_import_markers
from .visibility import check_reachable

_NAME = "Marker Set"


@dataclass(frozen=True, kw_only=True)
class AddSetRequest:
    """A column takes the place of the style's one value."""

    locations: Checked[Array] = Checked(columns.locations, "The locations")
    labels: Checked[Array | None] = optional(columns.labels, "The labels")
    sizes: Checked[Array | None] = optional(columns.sizes, "The sizes")
    colors: Checked[Array | None] = optional(columns.colors, "The colors")
    priorities: Checked[Array | None] = optional(columns.numbers, "The priorities")
    ground: Checked[Object | None] = optional(checked_object, "The ground")
    surfaces: Checked[bool] = flag()
    name: Checked[str] = Checked(inputs.text, "The set's name", default=_NAME)
    style: MarkerStyle

    def __post_init__(self) -> None:
        for name, values in self.given_columns.items():
            if len(values) != len(self.locations):
                raise SightlineError(
                    f"There are {len(self.locations):,} locations and {len(values):,} {name}: give one for each"
                )

    @property
    def given_columns(self) -> dict[str, Array]:
        named = {"labels": self.labels, "sizes": self.sizes, "colors": self.colors, "priorities": self.priorities}
        return {name: values for name, values in named.items() if values is not None}


@dataclass(frozen=True, kw_only=True)
class TakeOutRequest:
    marker_set: Checked[Object] = Checked(checked_set, "The set")
    points: Checked[list[Any]] = Checked(inputs.items, "The points")  # indices, or labels


@dataclass(frozen=True, kw_only=True)
class GatherRequest:
    markers: Checked[list[Object]] = Checked(checked_markers, "The markers")
    name: Checked[str] = Checked(inputs.text, "The set's name", default=_NAME)


def _frame_range(value: Any, label: str) -> range:
    if not isinstance(value, range) or value.step != 1:
        raise SightlineError(f"{label} must be a range without gaps, such as range(1, 251)")
    return value


@dataclass(frozen=True, kw_only=True)
class DeclutterRequest:
    frames: Checked[range | None] = optional(_frame_range, "The frames")  # None for the scene's
    behind_surfaces: Checked[bool] = flag(default=True)


def _label_or_index(labels: Array | None, index: int) -> str:
    label = "" if labels is None else labels[index]
    return label or f"#{index}"


def run_add_set(request: AddSetRequest) -> Work[MarkerSet]:
    def listing(which: Array) -> tuple[str, list[str]]:
        indices = np.flatnonzero(which).tolist()
        labels = [_label_or_index(request.labels, index) for index in indices]
        return some_of(labels), labels

    with ExitStack() as undo:
        style = undo.enter_context(request.style.with_font())
        landing = Landing(request.ground, None, request.surfaces, undo)
        landed = yield from land_coordinates(request.locations, listing, landing)
        points = replace(
            style.points_at(landed.locations), keeps_height=~np.isnan(request.locations[:, 2]), **request.given_columns
        )
        obj = add_set(request.name or _NAME, points, style, landed.ground, points.differences)
    return described(obj, points, landed.warnings)


def run_take_out(request: TakeOutRequest) -> Work[list[Marker]]:
    points = points_of(request.marker_set)
    indices = columns.indices_of(request.points, points.labels)
    objects = yield from regrouping.take_out(request.marker_set, indices)
    locations = map(as_point, site.to_site(points.locations[indices]))
    return list(map(Marker, points.labels[indices], locations, objects))


def run_gather(request: GatherRequest) -> MarkerSet:
    obj = regrouping.gather(request.markers, request.name or _NAME)
    return described(obj, points_of(obj))


def run_declutter(request: DeclutterRequest) -> Work[Decluttered]:
    scene = current_scene()
    frames = range(scene.frame_start, scene.frame_end + 1) if request.frames is None else request.frames
    limits.check(frames.stop - frames.start, limits.DECLUTTERED_FRAMES, "frames", "declutter one shot at a time")
    check_reachable(frames)
    return bake_labels(frames, behind_surfaces=request.behind_surfaces)


@lifetime.registered
def add_marker_set(
    locations: ArrayLike,
    *,
    labels: Iterable[str] | None = None,
    size: float | ArrayLike = MarkerStyle.size,
    color: ArrayLike = MarkerStyle.color,
    surfaces: bool = False,
    sizing: str = MarkerStyle.sizing,
    model: Object | None = None,
    ground: Object | None = None,
    shape: str = MarkerStyle.shape,
    orientation: str = MarkerStyle.orientation,
    render_label: bool = False,
    margin: float | None = None,
    priorities: ArrayLike | None = None,
    font: FilePath | VectorFont | None = None,
    label_size: float = MarkerStyle.label_size,
    name: str = AddSetRequest.name,
) -> MarkerSet:
    """One object with a marker at each location. `size` and `color` are one value, or one for each marker.

    A location without a z lands on the ground or, with `surfaces`, on the highest surface.
    """
    has_sizes = columns.is_listed(size)
    has_colors = columns.has_rows(color)
    style = MarkerStyle(
        size=MarkerStyle.size if has_sizes else size,
        color=MarkerStyle.color if has_colors else color,
        sizing=sizing,
        shape=shape,
        model=model,
        orientation=orientation,
        render_label=render_label,
        margin=margin,
        font=font,
        label_size=label_size,
    )
    request = AddSetRequest(
        locations=locations,
        labels=labels,
        sizes=size if has_sizes else None,
        colors=color if has_colors else None,
        priorities=priorities,
        ground=ground,
        surfaces=surfaces,
        name=name,
        style=style,
    )
    return finish(run_add_set(request))


@lifetime.registered
def import_marker_set(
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
    margin: float | None = None,
    surfaces: bool = False,
    color_by: str | None = None,
    priority_by: str | None = None,
    font: FilePath | VectorFont | None = None,
    label_size: float = MarkerStyle.label_size,
    name: str = ImportMarkersRequest.name,
) -> MarkerSet:
    """As `import_markers`, into one object. `priority_by` names the column that says which labels stay."""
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
        label_size=label_size,
    )
    request = ImportMarkersRequest(
        path=path,
        import_as=ImportAs.SET,
        camera=camera,
        ground=ground,
        surfaces=surfaces,
        color_by=color_by,
        priority_by=priority_by,
        name=name,
        style=style,
    )
    marker_set = finish(run_import_markers(request))
    assert isinstance(marker_set, MarkerSet)
    return marker_set


@lifetime.registered
def marker_set(obj: Object | MarkerSet) -> MarkerSet:
    """A set as it stands now. Its warnings tell of labels that are misdrawn, or need decluttering again."""
    checked = checked_set(obj, "The set")
    return described(checked, points_of(checked))


@lifetime.registered
def take_out_markers(marker_set: Object | MarkerSet, points: Iterable[int | str]) -> list[Marker]:
    """The points with these indices or labels leave the set, as single markers."""
    return finish(run_take_out(TakeOutRequest(marker_set=marker_set, points=points)))


@lifetime.registered
def gather_markers(markers: Objects | Sequence[Marker | MarkerSet], *, name: str = GatherRequest.name) -> MarkerSet:
    """Single markers and sets become one new set."""
    return run_gather(GatherRequest(markers=markers, name=name))


@lifetime.registered
def declutter_labels(
    frames: range | None = None, *, behind_surfaces: bool = DeclutterRequest.behind_surfaces
) -> Decluttered:
    """Bakes when the labels of the scene's sets fade, so that none overlaps one of higher priority.

    With `behind_surfaces`, a label also fades while a surface that stands still hides its marker.
    """
    return finish(run_declutter(DeclutterRequest(frames=frames, behind_surfaces=behind_surfaces)))
