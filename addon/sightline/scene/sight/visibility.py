"""Answers a query with a sighting for each target."""

import math
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.camera.model import Camera
from ...core.jobs import limits
from ...core.jobs.work import Work
from ...core.numerics.arrays import Array, length
from ...core.visibility.records import FrameRecords, Record
from ...core.visibility.sheets import Box, View
from ...core.visibility.survey import REASONS, Survey, survey_points, survey_surfaces
from ..objects import current_scene, world_matrix
from ..surfaces.cache import snapshot
from ..surfaces.render_rules import SURFACE_TYPES, some_of
from ..surfaces.snapshot import Entry, Snapshot
from .observers import Query

# The most rays that the default spends on a picture (4K is traced whole), and on a cone.
PICTURE_CELLS = 8_300_000
CONE_CELLS = 1_500_000
_EXACT_CONE_CELLS = 16_000_000


@dataclass(frozen=True)
class Sighting:
    """Distance and angle are to the target's origin. A cone has no picture, so no pixels and no box."""

    object: Object
    instancer: Object | None
    visible: bool
    reason: str
    blocker: Object | None
    distance: float
    angle_deg: float
    fraction: float
    pixels: int
    box: Box | None
    cropped: bool
    name: str  # tells the instances of one object apart


@dataclass(frozen=True)
class Report:
    sightings: tuple[Sighting, ...]
    visible: tuple[Sighting, ...]
    warnings: tuple[str, ...]
    observer: str
    frame: int
    size: tuple[int, int] | None  # of the picture, where one was traced

    def records(self) -> FrameRecords:
        """The same by name, which outlives the objects."""
        records = tuple(
            Record(
                **vars(sighting)
                | {key: (obj := getattr(sighting, key)) and obj.name_full for key in ("object", "instancer", "blocker")}
            )
            for sighting in self.sightings
        )
        return FrameRecords(self.frame, self.observer, self.size, records, self.warnings)


@dataclass(frozen=True, eq=False)
class Look:
    """A report, and what is needed to draw it: where each target is, and what was in the way."""

    report: Report
    view: View
    aims: Array
    obstacles: Array
    surfaces: Snapshot


def look(query: Query, cells: float | None = None, surfaces: Snapshot | None = None) -> Work[Look]:
    """`cells` caps the number of rays, for a rough answer."""
    view = query.view()
    traces_picture = isinstance(view, Camera) and query.test == "surface"
    if isinstance(view, Camera) and traces_picture and query.exact:
        limits.check(
            math.prod(view.size), limits.PICTURE_PIXELS, "pixels to trace", "lower the resolution, or turn off exact"
        )
    surfaces = surfaces or snapshot()
    frame, observer = current_scene().frame_current, query.observer.name
    is_target = query.others(surfaces, query.targets) & surfaces.shows
    obstacles = query.others(surfaces, query.obstacles) & surfaces.blocks
    chosen = np.flatnonzero(is_target)
    bodiless, left_out = _without_surface(query, [surfaces.entries[at] for at in chosen.tolist()])
    places = np.array([world_matrix(obj)[:3, 3] for obj in bodiless]).reshape(-1, 3)

    if query.test == "origin":
        aims = surfaces.origins[chosen]
        found = survey_points(view, surfaces.caster, aims, obstacles, chosen)
    else:
        aims = surfaces.geometry.middles[chosen]
        found = yield from survey_surfaces(view, surfaces.caster, is_target, obstacles, cells or _cells(query, view))
    extra = survey_points(view, surfaces.caster, places, obstacles, np.full(len(places), -1))

    sightings = (
        *_sightings(view, surfaces, [surfaces.entries[at] for at in chosen.tolist()], surfaces.origins[chosen], found),
        *_sightings(view, surfaces, [Entry(obj, None, ()) for obj in bodiless], places, extra),
    )
    warnings = surfaces.warnings + (
        (f"Targets with no surface that renders were left out: {some_of(left_out)}",) if left_out else ()
    )
    size = view.size if isinstance(view, Camera) and traces_picture else None
    report = Report(sightings, tuple(one for one in sightings if one.visible), warnings, observer, frame, size)
    return Look(report, view, np.concatenate([aims, places]), obstacles, surfaces)


def _cells(query: Query, view: View) -> float:
    if isinstance(view, Camera):
        return math.inf if query.exact else PICTURE_CELLS
    return _EXACT_CONE_CELLS if query.exact else CONE_CELLS


def _without_surface(query: Query, found: list[Entry]) -> tuple[list[Object], list[str]]:
    """Of the targets that were asked for: the empties and lights, and the names of those that do not render."""
    if query.targets is None:
        return [], []
    accounted = {query.observer, *(entry.object for entry in found), *(entry.instancer for entry in found)}
    rest = [obj for obj in query.targets if obj not in accounted]
    is_body = {obj: obj.type in SURFACE_TYPES or obj.instance_type != "NONE" for obj in rest}
    return [obj for obj in rest if not is_body[obj]], [obj.name for obj in rest if is_body[obj]]


def _sightings(view: View, surfaces: Snapshot, entries: list[Entry], origins: Array, found: Survey) -> list[Sighting]:
    numbers = (found.reasons, found.blockers, length(origins - view.eye), np.degrees(view.angle_to(origins)))
    columns = [column.tolist() for column in (*numbers, found.fractions, found.pixels, found.cropped)]
    return [
        Sighting(
            entry.object,
            entry.instancer,
            REASONS[reason] == "visible",
            REASONS[reason],
            surfaces.entries[blocker].object if blocker >= 0 else None,
            distance,
            angle,
            fraction,
            pixels,
            box,
            cropped,
            entry.name,
        )
        for entry, box, reason, blocker, distance, angle, fraction, pixels, cropped in zip(
            entries, found.boxes, *columns
        )
    ]


def sight_lines(seen: Look, most: int) -> tuple[Array, Array]:
    """Segments to the nearest seen targets, and toward the nearest blocked ones as far as what blocks them."""
    sightings, view = seen.report.sightings, seen.view
    order = np.argsort([sighting.distance for sighting in sightings]).tolist()
    shown = [at for at in order if sightings[at].visible][:most]
    hidden = [at for at in order if sightings[at].reason == "blocked"][:most]
    ends = seen.aims[hidden]
    reaches = length(ends - view.eye)
    directions = (ends - view.eye) / np.maximum(reaches, 1e-300)[:, None]
    eyes = np.broadcast_to(view.eye, ends.shape)
    stops = seen.surfaces.caster.nearest(eyes, directions, reaches, seen.obstacles)[1]
    ends = view.eye + directions * np.minimum(stops, reaches)[:, None]
    return np.stack(np.broadcast_arrays(view.eye, seen.aims[shown]), axis=1), np.stack([eyes, ends], axis=1)
