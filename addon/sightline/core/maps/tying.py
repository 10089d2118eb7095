"""Fits a projection to the known places of a map.

A map's point is `affine · (east, north, 1)`. Mercator and UTM keep angles, so their affine only turns, scales and
shifts. An equirectangular map may have any aspect too, as that depends on the parallel that it is true along.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..jobs.errors import SightlineError
from ..jobs.notices import Code, Notice
from ..numerics.arrays import Array, homogeneous, length
from .frame import ground_distance_text
from .projections import Projection, ProjectionKind

# An error past this share of the places' spread is warned of. Careful clicks on a picture of a map stay below it.
_POOR_FIT = 0.002
_UPRIGHT_DEGREES = 0.1  # north is along the map's Y
_LOCAL_DEGREES = 10  # places within this much longitude are taken to be near each other, however the map is turned
# The places must spread this share of their length each way to show a map's aspect. Less magnifies their errors.
_LEAST_BREADTH = 0.02
# Past these, the aspect that two places give is more likely to come from a map that is turned.
_ASPECTS = (0.1, 2.5)
# A picture that was cropped by eye is this far from its true aspect. More takes stretched maps for swapped corners.
_ROUGH_ASPECT = 0.1


@dataclass(frozen=True, eq=False)
class Tie:
    projection: Projection
    affine: Array  # 2 × 3
    places: Array  # with their longitudes counted as the map does
    errors: Array  # for each place, in the map's units
    assumption: str = ""  # what the places did not show

    @property
    def rms_error(self) -> float:
        return float(np.sqrt(np.mean(self.errors**2)))

    @property
    def rms_meters(self) -> float:
        """The error on the ground."""
        stretch = self.projection.stretch(self.places[:, 0].mean())
        return self.rms_error / (float(length(self.affine[:, 1])) * stretch)

    @property
    def north_deg(self) -> float:
        """How far north is turned from the map's Y, counterclockwise."""
        x, y = self.affine[:, 1]
        return math.degrees(math.atan2(-x, y))


def tie_map(places: Array, points: Array, kind: ProjectionKind) -> tuple[Tie, tuple[Notice, ...]]:
    """`points` are (x, y) on the map, in axes that are square and alike in scale."""
    if not np.ptp(points, axis=0).any():
        raise SightlineError("The known places all have the same point on the map: choose places far apart")
    if not np.ptp(places, axis=0).any():
        raise SightlineError("The known places all have the same latitude and longitude: choose places far apart")
    tie = _best_tie(places, points, kind)
    if tie is None:
        name = "UTM" if kind is ProjectionKind.UTM else kind.title()
        raise SightlineError(
            f"A known place lies where the {name} projection does not reach: choose another place, or equirectangular"
        )
    return tie, _warnings(tie, places, points)


def _warnings(tie: Tie, places: Array, points: Array) -> tuple[Notice, ...]:
    if _are_corners(places):
        return _corner_warnings(tie, places, points)
    kind = tie.projection.kind
    swapped = _best_tie(places[:, ::-1], points, kind) if np.abs(places).max() <= 90 else None
    is_upright_if_swapped = swapped and not swapped.assumption and abs(swapped.north_deg) < _UPRIGHT_DEGREES
    if len(places) == 2 and is_upright_if_swapped and abs(tie.north_deg) > _UPRIGHT_DEGREES:
        text = (
            f"North is turned {tie.north_deg:.0f}° from the map's Y, and would not be with latitude and longitude "
            "swapped: give the latitude first, or add a third place"
        )
        return (Notice(text, Code.SWAPPED_AXES),)
    allowed = _POOR_FIT * length(np.ptp(points, axis=0))
    if tie.rms_error <= allowed:
        return (Notice(tie.assumption, Code.ASPECT_ASSUMED),) if tie.assumption else ()

    others = {"latitude and longitude swapped": swapped}
    others |= {f"the {other} projection": _best_tie(places, points, other) for other in ProjectionKind}
    mend = f"check place {tie.errors.argmax() + 1}, which is off the most"
    for name, other in others.items():
        if other and other.rms_error <= allowed:
            may_be_stretch = other.projection.kind is ProjectionKind.EQUIRECTANGULAR and other is not swapped
            mend = f"they fit with {name}" + (", unless the map is only stretched" if may_be_stretch else "")
            break
    return (_poor_fit(tie, mend),)


def _poor_fit(tie: Tie, mend: str) -> Notice:
    text = f"The known places miss their points on the map by {ground_distance_text(tie.rms_meters)}: {mend}"
    return Notice(text, Code.POOR_FIT)


def _are_corners(places: Array) -> bool:
    """Whether they are the four that two latitudes and two longitudes give."""
    has_two_each = all(len(np.unique(angles)) == 2 for angles in places.T)
    return has_two_each and len(places) == len(np.unique(places, axis=0)) == 4


def _corner_warnings(tie: Tie, places: Array, points: Array) -> tuple[Notice, ...]:
    """Any corners fit an equirectangular map that is stretched to suit them, so only its aspect tells anything."""
    if not _has_usual_aspect(places, points) and _has_usual_aspect(_swapped_corners(places), points):
        text = (
            "The corners suit the map's shape only with latitude and longitude swapped: "
            "give the latitude first, unless the map is stretched"
        )
        return (Notice(text, Code.SWAPPED_AXES),)
    allowed = _POOR_FIT * length(np.ptp(points, axis=0))
    if tie.rms_error <= allowed:
        return (Notice(tie.assumption, Code.ASPECT_ASSUMED),) if tie.assumption else ()
    stretched = _best_tie(places, points, ProjectionKind.EQUIRECTANGULAR)
    if stretched is not None and stretched.rms_error <= allowed:
        mend = (
            "check the corners (latitude first) and the map's proportions, "
            "or choose equirectangular if its degrees are evenly spaced"
        )
    else:
        mend = f"check that each has its latitude first, and check place {tie.errors.argmax() + 1}"
    return (_poor_fit(tie, mend),)


def _swapped_corners(places: Array) -> Array:
    """As if the south-west and the north-east one had been typed the other way around."""
    is_high = places > places.min(axis=0)
    return np.where(is_high, places.max(axis=0)[::-1], places.min(axis=0)[::-1])


def _has_usual_aspect(corners: Array, points: Array) -> bool:
    """Whether they roughly give the map's shape: in Mercator, or with degrees that are square or true in its middle."""
    if np.abs(corners[:, 0]).max() > 90:
        return False
    middle = math.radians(corners[:, 0].mean())
    degrees = corners[:, ::-1]
    layouts = (Projection(ProjectionKind.MERCATOR).forward(corners), degrees, degrees * (math.cos(middle), 1))
    is_high = corners > corners.min(axis=0)
    height, width = (length(points[side].mean(axis=0) - points[~side].mean(axis=0)) for side in is_high.T)
    spans = (np.ptp(layout, axis=0) for layout in layouts)
    return any(math.isclose(east * height, north * width, rel_tol=_ROUGH_ASPECT) for east, north in spans)


def _best_tie(places: Array, points: Array, kind: ProjectionKind) -> Tie | None:
    """Of the ways to count the longitudes that fit alike, the one whose north is nearest to the map's Y."""
    ties = [_tie(counted, points, kind) for counted in _countings(places)]
    found = [tie for tie in ties if tie is not None]
    if not found:
        return None
    enough = min(tie.rms_error for tie in found) + _POOR_FIT * length(np.ptp(points, axis=0))
    return min((tie for tie in found if tie.rms_error <= enough), key=lambda tie: round(abs(tie.north_deg)))


def _countings(places: Array) -> list[Array]:
    """170° and -170° are neighbors on a map of the Pacific, and far apart on one of the world."""
    longitudes = places[:, 1]
    from_each = [np.where(longitudes < west, longitudes + 360, longitudes) for west in np.unique(longitudes)]
    from_each.sort(key=np.ptp)
    if np.ptp(from_each[0]) < _LOCAL_DEGREES:
        from_each = from_each[:1]
    return [np.column_stack([places[:, 0], counted]) for counted in (*from_each, longitudes)]


def _tie(places: Array, points: Array, kind: ProjectionKind) -> Tie | None:
    projection = Projection.around(kind, places.mean(axis=0))
    projected = projection.forward(places)
    sources = projected - projected.mean(axis=0)
    targets = points - points.mean(axis=0)
    if not np.isfinite(sources).all() or length(sources).max() < 1e-6:
        return None
    assumption = ""
    if kind is ProjectionKind.EQUIRECTANGULAR:
        linear, assumption = _with_aspect(sources, targets, float(places[:, 0].mean()))
    else:
        linear = _similarity(sources, targets)
    affine = np.column_stack([linear, points.mean(axis=0) - linear @ projected.mean(axis=0)])
    residuals = homogeneous(projected) @ affine.T - points
    return Tie(projection, affine, places, errors=length(residuals), assumption=assumption)


def _similarity(sources: Array, targets: Array) -> Array:
    """As complex numbers about their middles, target = factor · source in the least squares."""
    source = sources @ (1, 1j)
    factor = np.vdot(source, targets @ (1, 1j)) / np.vdot(source, source)
    return np.array([(factor.real, -factor.imag), (factor.imag, factor.real)])


def _with_aspect(sources: Array, targets: Array, latitude: float) -> tuple[Array, str]:
    """The linear part, and what had to be assumed for it."""
    square = _similarity(sources, targets)
    longest, narrowest = np.linalg.svd(sources, compute_uv=False)
    if narrowest > _LEAST_BREADTH * longest:
        turned = _turned_and_stretched(sources, targets)
        is_unmirrored = np.linalg.det(turned) > 0
        return (turned if is_unmirrored else square), ""

    mend = "add a known place off the line of the others"
    extents = np.ptp(sources, axis=0)
    if extents.min() > _LEAST_BREADTH * extents.max():
        scales = (sources * targets).sum(axis=0) / (sources**2).sum(axis=0)
        if scales.min() > 0 and _ASPECTS[0] < scales[0] / scales[1] < _ASPECTS[1]:
            usual = (1, math.cos(math.radians(latitude)))
            is_usual = np.isclose(scales[0] / scales[1], usual, rtol=0.01).any()
            return np.diag(scales), "" if is_usual else f"North was taken to lie along the map's Y: {mend}"
    return square, f"A degree of longitude was taken to be as long as one of latitude: {mend}"


def _turned_and_stretched(sources: Array, targets: Array) -> Array:
    """For a unit east u, the best scales explain (a·u)² / Σe² + (b·u)² / Σn², which an eigenvector maximizes."""
    spreads = (sources**2).sum(axis=0)
    with_east, with_north = sources.T @ targets
    turned_back = np.array([with_north[1], -with_north[0]])
    explained = np.outer(with_east, with_east) / spreads[0] + np.outer(turned_back, turned_back) / spreads[1]
    east = np.linalg.eigh(explained)[1][:, -1]
    north = np.array([-east[1], east[0]])
    return np.asarray(np.column_stack([east * (with_east @ east), north * (with_north @ north)]) / spreads)
