"""Which places the scene's maps show: by `tie_ground`, or by BlenderGIS.

A tie is stored in its ground's own coordinates, so it follows a map that is moved, turned or scaled.
"""

import json
import re
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Mesh, Object, Scene

from ..core.jobs.errors import SightlineError
from ..core.jobs.notices import Code, Notice
from ..core.maps.frame import MapFrame, ground_distance_text
from ..core.maps.projections import Projection, ProjectionKind, near_longitude
from ..core.maps.tying import tie_map
from ..core.numerics.arrays import Array, length
from ..core.rays.plane import Plane
from . import settings, site
from .objects import ancestors, as_array, check_editable, current_scene, if_in_scene, meters_per_unit, world_matrix

_EPSG_CODE = re.compile(r"(?i)(?:epsg:|\+init=epsg:)?(\d{4,6})")
_WEB_MERCATOR_CODES = (3857, 3785, 900913)
# On WGS 84; and on ETRS89, NAD83 and GDA, whose ellipsoid differs from it by a tenth of a millimeter.
# By hemisphere: the code that zones count from, and the first and the last zone.
_UTM_CODES = {
    1: ((32600, 1, 60), (25800, 28, 38), (26900, 1, 23)),
    -1: ((32700, 1, 60), (28300, 48, 58), (7800, 46, 59)),
}
_UTM_STRING = re.compile(r"(?=.*\+proj=utm\b)(?=.*(?:WGS84|GRS80|NAD83))(?!.*\+units=(?!m\b)).*\+zone=(\d+)")
_BLENDER_GIS_REACH = 2_000_000  # meters from its origin; it does not say how large its map is
_SAME_VERTEX = 1e-4  # as a share of the map's size
_PAST_EDGE = 0.05  # likewise, for a known place at its edge
_EXACT_METERS = 0.001  # a smaller error is rounding
_EXACT_SHARE = 1e-6  # of the map's size; likewise, of float32
_UPRIGHT = 0.1  # the z of a plane's normal, below which it stands up


@dataclass(frozen=True)
class Georeference:
    """Errors are in the scene's units, and two places show none."""

    ground: Object | None
    projection: str
    error: float | None  # the root of the mean square
    errors: tuple[float, ...]  # for each place
    north_deg: float  # counterclockwise from the ground's Y
    warnings: tuple[Notice, ...]


class Map(NamedTuple):
    frame: MapFrame
    object: Object | None


class _Stored(NamedTuple):
    kind: str
    zone: int
    affine: list[list[float]]  # from (east, north, 1) to the ground's own x and y
    middle: list[float]  # of the known places
    is_whole: bool  # whether they lie on its surface, which is otherwise only a part of the map
    vertices: list[list[float]]  # the index, x and y of two of its mesh's, which tell when that is transformed
    corners: list[list[float]] | None = None  # the places that were given for its lower left and upper right


class TiedBy(NamedTuple):
    """What would georeference a map as it was."""

    kind: ProjectionKind
    corners: Array | None  # south-west and north-east


def tie_ground(ground: Object | None, places: Array, points: Array, kind: ProjectionKind) -> Georeference:
    """`points` are in the world. Those off the ground's plane, as on a terrain, count as the points under them."""
    scene = current_scene()
    check_editable(scene)
    check_editable(ground or scene)
    matrix, plane = _matrix_and_plane(ground)
    on_plane = plane.local(points)
    spread = np.ptp(on_plane, axis=0)
    if ground is not None and abs(plane.normal[2]) < _UPRIGHT and spread[2] > _UPRIGHT * length(spread):
        raise SightlineError(
            f'The XY plane of "{ground.name}" stands up, and the places are off it: apply its rotation'
        )
    tie, warnings = tie_map(places, on_plane[:, :2], kind)

    to_local = np.linalg.inv(plane.frame[:3, :2].T @ matrix[:3, :2])
    local_points = on_plane[:, :2] @ to_local.T
    stored = _Stored(
        kind=tie.projection.kind,
        zone=tie.projection.zone,
        affine=(to_local @ tie.affine).tolist(),
        middle=tie.places.mean(axis=0).tolist(),
        is_whole=_covers(local_bounds(ground), local_points),
        vertices=_telling_vertices(ground),
        corners=_places_at_corners(local_bounds(ground), places, local_points),
    )
    setattr(ground or scene, settings.MAP, json.dumps(stored._asdict()))
    settings.scene().latest_map = ground
    names = [] if ground is None else [ground.name]
    return Georeference(
        ground=ground,
        projection=kind.value,
        error=tie.rms_error if len(places) > 2 else None,
        errors=tuple(tie.errors.tolist()),
        north_deg=tie.north_deg,
        warnings=tuple(warning.about(*names) for warning in warnings),
    )


def error_text(tied: Georeference) -> str | None:
    """None where the fit is exact, or shows no error."""
    size = 0 if tied.ground is None else max(tied.ground.dimensions[:])
    if tied.error is None or tied.error <= _EXACT_SHARE * size:
        return None
    meters = tied.error / _tied_frame(tied.ground).units_per_meter
    return None if meters < _EXACT_METERS else ground_distance_text(meters)


def tied_by(ground: Object) -> TiedBy | None:
    """Corners that were given outlast Apply and Set Origin. Others are known only for a map with north along its Y."""
    if not is_tied(ground):
        return None
    stored = _read_stored(ground)
    kind = ProjectionKind(stored.kind)
    if stored.corners is not None:
        return TiedBy(kind, np.array(stored.corners))
    north_x, north_y = np.array(stored.affine)[:, 1]
    is_upright = abs(north_x) < _SAME_VERTEX * north_y
    return TiedBy(kind, _tied_frame(ground).corners if is_upright else None)


def is_tied(data: Object | Scene) -> bool:
    return bool(getattr(data, settings.MAP))


def frame_of(ground: Object | None) -> MapFrame | None:
    """Its own georeference, or for no ground the scene's."""
    return _tied_frame(ground) if is_tied(ground or current_scene()) else None


def map_object(*preferred: Object | None) -> Object | None:
    """The first of these objects, or of their ancestors, that is tied; or else the one that was tied last."""
    lineages = [each for obj in preferred if obj is not None for each in (obj, *ancestors(obj))]
    latest = if_in_scene(settings.scene().latest_map)
    return next((obj for obj in (*lineages, latest) if obj is not None and is_tied(obj)), None)


def has_map() -> bool:
    return settings.scene().latest_map is not None or is_tied(current_scene()) or bool(current_scene().get("SRID"))


def find_map(*preferred: Object | None) -> Map | None:
    """The first of these objects, or of their ancestors, that is tied; or else the scene's map."""
    scene = current_scene()
    if obj := map_object(*preferred):
        return Map(_tied_frame(obj), obj)
    if is_tied(scene):
        return Map(_tied_frame(None), None)
    frame = _blender_gis_frame(scene)
    return None if frame is None else Map(frame, None)


def required_map(purpose: str, *preferred: Object | None) -> Map:
    """It also finds a map that was appended or linked. `purpose` starts the refusal."""
    scene = current_scene()
    if found := find_map(*preferred):
        return found
    tied = list(filter(is_tied, scene.objects))
    if len(tied) == 1:
        return Map(_tied_frame(tied[0]), tied[0])
    if tied:
        raise SightlineError(f'{purpose}, and "{tied[0].name}" and "{tied[1].name}" are both maps: make one the ground')
    if system := scene.get("SRID"):
        raise SightlineError(
            f"{purpose}, and BlenderGIS's system ({system}) is not Web Mercator or UTM, or has no origin: "
            "georeference the map, or give x and y in that system"
        )
    raise SightlineError(
        f"{purpose}, and the scene has no map to find them on: georeference one first (Markers > Map > Georeference)"
    )


def place_at(found: Map | None, world_point: Array) -> tuple[float, float] | None:
    """None where the point stands over no place on Earth."""
    if found is None:
        return None
    [(latitude, longitude)], _ = found.frame.places(world_point[None])
    return (float(latitude), float(longitude)) if np.isfinite(latitude + longitude) else None


def local_bounds(ground: Object | None) -> Array | None:
    """The lowest and the highest x and y of its surface, if it has one."""
    if ground is None or ground.type == "EMPTY":
        return None
    corners = as_array(ground.bound_box)[:, :2]
    bounds = np.array([corners.min(axis=0), corners.max(axis=0)])
    return bounds if (bounds[1] > bounds[0]).all() else None


def _matrix_and_plane(ground: Object | None) -> tuple[Array, Plane]:
    """Refuses a ground that is scaled to nothing."""
    if ground is None:
        return np.eye(4), Plane.level()
    matrix = world_matrix(ground)
    return matrix, Plane.of_matrix(matrix, ground.name)


def _covers(bounds: Array | None, points: Array) -> bool:
    if bounds is None:
        return False
    return bool((np.abs(points - bounds.mean(axis=0)) <= np.ptp(bounds, axis=0) * (0.5 + _PAST_EDGE)).all())


def _places_at_corners(bounds: Array | None, places: Array, points: Array) -> list[list[float]] | None:
    if bounds is None:
        return None
    distances = length(points - bounds[:, None])
    if distances.min(axis=1).max() > _SAME_VERTEX * length(np.ptp(bounds, axis=0)):
        return None
    corners: list[list[float]] = places[distances.argmin(axis=1)].tolist()
    return corners


def _read_stored(ground: Object | None) -> _Stored:
    return _Stored(**json.loads(getattr(ground or current_scene(), settings.MAP)))


def _tied_frame(ground: Object | None) -> MapFrame:
    stored = _read_stored(ground)
    matrix, _ = _matrix_and_plane(ground)
    to_local = np.array(stored.affine)
    affine = matrix[:3, :2] @ to_local
    affine[:, 2] += matrix[:3, 3]
    frame = _frame(Projection(ProjectionKind(stored.kind), stored.zone), affine, np.array(stored.middle))
    frame = replace(frame, is_mirrored=bool(np.cross(affine[:, 0], affine[:, 1]) @ matrix[:3, 2] < 0))
    if ground is not None and _has_been_transformed(ground, stored.vertices):
        text = f'The mesh of "{ground.name}" was changed, as by Apply or Set Origin: georeference it again'
        frame = replace(frame, warnings=(Notice(text, Code.OUT_OF_DATE, [ground.name]),))
    bounds = local_bounds(ground) if stored.is_whole else None
    return frame if bounds is None else _with_outline(frame, to_local, bounds)


def _with_outline(frame: MapFrame, to_local: Array, bounds: Array) -> MapFrame:
    center = bounds.mean(axis=0)
    outline = (to_local - np.outer(center, (0, 0, 1))) / (np.ptp(bounds, axis=0) / 2)[:, None]
    projected = np.linalg.solve(to_local[:, :2], (np.vstack([center, bounds]) - to_local[:, 2]).T).T
    places = frame.projection.inverse(projected)
    middle = places[0] if np.isfinite(places[0]).all() else frame.middle
    corners = np.column_stack([places[1:, 0], near_longitude(places[1:, 1], 0)])
    has_corners = np.isfinite(corners).all() and not frame.warnings
    return replace(frame, outline=outline, middle=middle, corners=corners if has_corners else None)


def _frame(projection: Projection, affine: Array, middle: Array) -> MapFrame:
    sea_level = -float(site.origin()[2])
    return MapFrame(projection, affine, middle, outline=None, meters_per_unit=meters_per_unit(), sea_level=sea_level)


def _telling_vertices(ground: Object | None) -> list[list[float]]:
    if ground is None or not isinstance(ground.data, Mesh) or not ground.data.vertices:
        return []
    vertices = ground.data.vertices
    return [[index, *vertices[index].co[:2]] for index in (0, len(vertices) - 1)]


def _has_been_transformed(ground: Object, before: list[list[float]]) -> bool:
    """Subdividing and sculpting heights leave a vertex its index, and its x and y."""
    if not before or not isinstance(ground.data, Mesh):
        return False
    vertices = ground.data.vertices
    size = float(np.abs(np.array(before)[:, 1:]).max())
    return not all(
        index < len(vertices) and np.allclose(vertices[int(index)].co[:2], place, rtol=0, atol=_SAME_VERTEX * size)
        for index, *place in before
    )


def _blender_gis_frame(scene: Any) -> MapFrame | None:
    """It stores the projected coordinates of the world's origin, and how many meters make a unit."""
    projection = _projection_named(str(scene.get("SRID", "")).strip())
    numbers = (scene.get("crs x"), scene.get("crs y"), scene.get("scale", 1))
    if projection is None or not all(isinstance(number, int | float) for number in numbers) or not numbers[2] > 0:
        return None
    east, north, scale = numbers
    [middle] = projection.inverse(np.array([(east, north)], dtype=float))
    from_origin = np.array([(1, 0, -east), (0, 1, -north)])
    frame = _frame(projection, np.vstack([from_origin / scale, np.zeros(3)]), middle)
    return replace(frame, outline=from_origin / (_BLENDER_GIS_REACH * scale))


def _projection_named(system: str) -> Projection | None:
    if written := _UTM_STRING.match(system):
        hemisphere = -1 if "+south" in system else 1
        return Projection(ProjectionKind.UTM, hemisphere * int(written[1]))
    coded = _EPSG_CODE.fullmatch(system)
    return None if coded is None else _projection_of(int(coded[1]))


def _projection_of(code: int) -> Projection | None:
    if code in _WEB_MERCATOR_CODES:
        return Projection(ProjectionKind.MERCATOR)
    for hemisphere, families in _UTM_CODES.items():
        for base, first, last in families:
            if first <= code - base <= last:
                return Projection(ProjectionKind.UTM, hemisphere * (code - base))
    return None
