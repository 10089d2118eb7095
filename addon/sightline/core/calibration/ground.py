"""A photo's ground: the plane of its marks. A board lies in z = 0, and known points show where theirs is."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array, length, unit
from ..rays.plane import UP, Plane

# How far from a plane a point on it may lie, as shares of the points' extent: on a floor, and on a paved yard. More
# would take in curbs and steps.
_FLAT = 0.001
_NEARLY_FLAT = 0.005
_UNEVEN = 0.05  # a field, whose plane is only a guess
# By that tolerance, the points that must lie on a sloping plane while others do not. Fewer often do so by chance.
_BEYOND_CHANCE = {_FLAT: 5, _NEARLY_FLAT: 6}
_NARROWEST = 0.02  # of their length: points in a narrower strip leave the plane free to tilt
# Past this, a plane is more likely to run from the yard up to targets on a wall. A steeper bank needs On Ground.
_STEEPEST = math.radians(20)
_FEWEST_FOR_SLOPE = 6  # on a plane that is only a guess. Fewer lie on some sloping one by chance
_LEVEL = math.radians(1)  # as a floor that drains
# A scene's own z = 0 is its floor without a doubt if the points come this near it, as a share of their heights' range.
_NEAR_FLOOR = 0.25
_ON_MAP = 100  # extents from zero, past which the coordinates are taken for a map's
_TRIALS = 300  # triples. With half of the points on a plane, all of them miss it once in 10¹⁷ times


class MarkedGround(NamedTuple):
    plane: Plane
    is_guess: bool = False


def ground_of(points: Array, chosen: Array, *, is_on_map: bool) -> MarkedGround:
    """`chosen` says which of the known points the user put on the ground. On a map, z = 0 means nothing."""
    if not len(points):
        return MarkedGround(Plane.level())
    is_on_map = is_on_map or float(length(points[:, :2].mean(axis=0))) > _ON_MAP * _extent(points)
    if chosen.any():
        return MarkedGround(_fitted(points[chosen]) or _level(points[chosen]))
    if not is_on_map and _spans_plane(points[points[:, 2] == 0]):
        return MarkedGround(_level(points[points[:, 2] == 0]))
    if plane := _evident_plane(points):
        return MarkedGround(plane)

    heights = points[:, 2]
    lowest = float(heights.min())
    spread = float(np.ptp(heights))
    likely = next(filter(None, _likely_planes(points)), None)
    if not is_on_map and 0 < lowest <= spread:
        return MarkedGround(_level(points, 0), is_guess=likely is not None or lowest > _NEAR_FLOOR * spread)
    if likely is not None:
        return MarkedGround(likely, is_guess=True)
    if not is_on_map and lowest < 0 <= heights.max():
        return MarkedGround(_level(points, 0), is_guess=True)
    is_level = len(points) > 1 and spread <= _FLAT * _extent(points)
    return MarkedGround(_level(points, lowest), is_guess=not (is_level or lowest == 0))


def _evident_plane(points: Array) -> Plane | None:
    """One that the points rest on: level under three of them, or sloping under most."""
    is_lowest = points[:, 2] <= points[:, 2].min() + _FLAT * _extent(points)
    has_level = _spans_plane(points[is_lowest])
    for tolerance, needed in _BEYOND_CHANCE.items():
        is_on = _consensus(points, tolerance, may_lie_below=False)
        is_evident = is_on.sum() >= needed or is_on.all()
        holds_level = not has_level or is_on[is_lowest].all()
        if is_evident and holds_level and (plane := _fitted(points[is_on])):
            return plane
    return _level(points[is_lowest]) if has_level else None


def _likely_planes(points: Array) -> Iterator[Plane | None]:
    """The likeliest first."""
    for tolerance in (_FLAT, _NEARLY_FLAT):
        for may_lie_below in (False, True):
            yield _guessed(points[_consensus(points, tolerance, may_lie_below=may_lie_below)])
    yield _guessed(points[_consensus(points, _UNEVEN, may_lie_below=False, least_share=0.8)])


def _guessed(points: Array) -> Plane | None:
    """Their plane, if it is level or enough of them bear its slope out."""
    plane = _fitted(points)
    steepest = _STEEPEST if len(points) >= _FEWEST_FOR_SLOPE else _LEVEL
    return plane if plane is not None and plane.normal[2] > math.cos(steepest) else None


def _consensus(points: Array, tolerance: float, *, may_lie_below: bool, least_share: float = 0.5) -> Array:
    """Which points lie on the plane that holds the most, by RANSAC. None do unless that is four, and their share."""
    count = len(points)
    if count < 4:
        return np.zeros(count, dtype=bool)
    if math.comb(count, 3) <= _TRIALS:
        triples = np.array(list(itertools.combinations(range(count), 3)))
    else:
        triples = np.random.default_rng(0).integers(count, size=(_TRIALS, 3))
    first, second, third = points[triples.T]
    normals = unit(np.cross(second - first, third - first))
    normals *= np.sign(normals[:, 2:])
    heights = normals @ points.T - (normals * first).sum(axis=1, keepdims=True)
    allowed = tolerance * _extent(points)
    is_ground = normals[:, 2] > math.cos(_STEEPEST)
    if not may_lie_below:
        is_ground &= heights.min(axis=1) >= -allowed
    is_on = (np.abs(heights) <= allowed) & is_ground[:, None]
    best = is_on[is_on.sum(axis=1).argmax()]
    return np.asarray(best & (best.sum() >= max(4, least_share * count)))


def _fitted(points: Array) -> Plane | None:
    """z = a·x + b·y + c, by least squares. None where the points do not fix it."""
    if not _spans_plane(points):
        return None
    offsets = points - points[0]  # so that equal heights give a plane that is exactly level
    design = np.column_stack([offsets[:, :2], np.ones(len(points))])
    *slopes, rise = np.linalg.lstsq(design, offsets[:, 2], rcond=None)[0]
    origin = _origin_among(points)
    height = points[0, 2] + rise + (origin - points[0, :2]) @ slopes
    return Plane.through(np.append(origin, height), UP - np.append(slopes, 0))


def _level(points: Array, height: float | None = None) -> Plane:
    """By default at the points' own height."""
    if height is None:
        height = float(np.median(points[:, 2]))
    return Plane.through(np.append(_origin_among(points), height), UP)


def _origin_among(points: Array) -> Array:
    """x and y for the ground's own origin: zero if that is at hand, or else the points' middle."""
    middle = points[:, :2].mean(axis=0)
    return np.zeros(2) if length(middle) <= _extent(points) else middle


def _spans_plane(points: Array) -> bool:
    """Seen from above."""
    if len(points) < 3:
        return False
    long_side, short_side = np.linalg.svd(points[:, :2] - points[:, :2].mean(axis=0), compute_uv=False)
    return bool(short_side > _NARROWEST * long_side)


def _extent(points: Array) -> float:
    return float(length(np.ptp(points, axis=0)))
