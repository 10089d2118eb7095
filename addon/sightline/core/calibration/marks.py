"""What the user marked on a photo and knows about its lens, checked."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from ..camera.lenses import Perspective
from ..jobs import inputs, limits
from ..jobs.errors import SightlineError
from ..numerics.arrays import Array, Pixel, as_pixel, cross_2d, length, unit

AXES = ("x", "y", "z")
CORNERS = "ABCD"
LENSES = ("centered", "level", "free")
Sides: TypeAlias = tuple[float | None, float | None]


@dataclass(frozen=True, eq=False)
class Edge:
    """Pixels along one side of the board, and the error to expect of each."""

    pixels: Array
    sigma: float
    is_traced: bool = True


@dataclass(frozen=True, eq=False)
class Marks:
    corners: Array | None = None
    size: Sides = (None, None)
    lines: Array = field(default_factory=lambda: np.empty((0, 2, 2)))
    axes: Array = field(default_factory=lambda: np.empty(0, dtype=int))  # of each line
    pixels: Array = field(default_factory=lambda: np.empty((0, 2)))
    points: Array = field(default_factory=lambda: np.empty((0, 3)))  # what each of `pixels` shows
    span: tuple[Array, float] | None = None  # two pixels on the ground, and the length between them
    edges: tuple[Edge, ...] = ()  # AB, BC, CD and DA; they take the place of the corners
    facing: Array | None = None  # a rotation to stay near, where lines leave the axes' directions open

    @property
    def unit_board(self) -> Array:
        """The corners of a 1 × 1 board, with D on the side that puts the camera above it."""
        if self.corners is None:
            return np.empty((0, 3))
        a, b, _, d = self.corners
        side = 1.0 if cross_2d(b - a, d - a) < 0 else -1.0
        return np.array([(0, 0, 0), (1, 0, 0), (1, side, 0), (0, side, 0)])

    @property
    def has_scale(self) -> bool:
        places = np.concatenate([self.unit_board[:1], self.points])
        return any(self.size) or self.span is not None or bool((places != places[:1]).any())

    @property
    def has_heights(self) -> bool:
        return bool((self.axes == 2).any() or (self.points[:, 2] != 0).any())

    def line_name(self, index: int) -> str:
        axis = self.axes[index]
        return f"{AXES[axis].upper()} line {np.count_nonzero(self.axes[: index + 1] == axis)}"


@dataclass(frozen=True)
class Optics:
    """The photo's size in pixels, and what is known or to be solved about its lens."""

    size: tuple[int, int]
    lens: str = "centered"
    focal_px: float | None = None
    distortion: bool = False
    exif_focal_px: float | None = None
    known: Perspective | None = None
    principal_point: Pixel | None = None

    def __post_init__(self) -> None:
        inputs.choice(self.lens, LENSES, "The lens")
        if self.focal_px is not None:
            object.__setattr__(self, "focal_px", inputs.positive(self.focal_px, "The focal length"))
        if self.principal_point is not None:
            center = inputs.pixel(self.principal_point, "The principal point")
            object.__setattr__(self, "principal_point", as_pixel(center))
        if self.known is not None and (self.focal_px or self.principal_point):
            raise SightlineError("A known lens has its own focal length and principal point: give it alone")

    @property
    def is_bent(self) -> bool:
        return self.distortion if self.known is None else any(self.known.distortion)

    @property
    def fixed_focal(self) -> float | None:
        return self.focal_px if self.known is None else self.known.focal[0]

    @property
    def fixed_center(self) -> Pixel | None:
        return self.principal_point if self.known is None else self.known.center


def checked_marks(
    corners: Any = None,
    size: Any = None,
    lines: Any = None,
    points: Any = None,
    origin: Any = None,
    known_length: Any = None,
) -> Marks:
    board = None if corners is None else _checked_corners(corners)
    sides = _checked_sides(size)
    if board is None and any(sides):
        raise SightlineError("A size was given without a board: give its four corners too")
    segments, axes = _checked_lines({} if lines is None else lines)
    pairs = [] if points is None else inputs.items(points, "The points")
    if origin is not None:
        if board is not None:
            raise SightlineError("The board's corner A is the origin: give the corners or an origin, not both")
        pairs.append((inputs.pixel(origin, "The origin"), (0, 0, 0)))
    if board is None and not len(segments) and not pairs:
        raise SightlineError("Nothing is marked: give a board's four corners, lines along the axes, or points")
    span = None if known_length is None else _checked_span(known_length)
    marks = Marks(board, sides, segments, axes, *_checked_pairs(pairs), span)
    for index in np.flatnonzero(length(segments[:, 1] - segments[:, 0]) < 1):
        raise SightlineError(f"{marks.line_name(index)} has both ends in one place: pull them apart")
    return marks


def _checked_corners(value: Any) -> Array:
    corners = inputs.numbers(value, (4, 2), "The corners", "four pixels (x, y) in order around the board")
    for (first, one), (second, other) in itertools.combinations(zip(CORNERS, corners.tolist()), 2):
        if math.dist(one, other) < 0.5:
            raise SightlineError(f"Corner {second} repeats corner {first}: mark four different corners")
    sides = unit(corners[[1, 2, 3, 0]] - corners)
    turns = cross_2d(sides[[3, 0, 1, 2]], sides)
    if np.abs(turns).min() < 1e-3:
        middle = int(np.abs(turns).argmin())
        names = ", ".join(CORNERS[(middle + step) % 4] for step in (-1, 0, 1))
        raise SightlineError(f"Corners {names} lie in a line (collinear): mark the board's own four corners")
    lefts = np.count_nonzero(turns > 0)
    if lefts == 2:
        raise SightlineError("The board's sides are crossed: give the corners in order around the board")
    if lefts in (1, 3):
        dent = CORNERS[int(np.argmax(turns > 0 if lefts == 1 else turns < 0))]
        raise SightlineError(f"Corner {dent} lies inside the other three: a rectangle always looks convex")
    return corners


def _checked_sides(size: Any) -> Sides:
    if size is None:
        return None, None
    first, second = inputs.pair(size, "The board's size", "two lengths (AB, BC), with None for an unknown one")
    return (
        None if first is None else inputs.positive(first, "The board's size along AB"),
        None if second is None else inputs.positive(second, "The board's size along BC"),
    )


def _checked_lines(lines: Any) -> tuple[Array, Array]:
    if not isinstance(lines, Mapping):
        raise SightlineError('The lines must be listed by axis, as {"x": [(pixel, pixel), ...], "y": [...]}')
    segments, axes = [], []
    for key, listed in lines.items():
        axis = AXES.index(inputs.choice(str(key).lower(), AXES, "The axis of a line"))
        listed = inputs.items(listed, f"The {key} lines")
        limits.check(len(listed), limits.PHOTO_MARKS, "lines", "keep the longest ones")
        for number, line in enumerate(listed, start=1):
            segments.append(inputs.numbers(line, (2, 2), f"{key.upper()} line {number}", "two pixels (x, y)"))
            axes.append(axis)
    return np.array(segments).reshape(-1, 2, 2), np.array(axes, dtype=int)


def _checked_pairs(pairs: list[Any]) -> tuple[Array, Array]:
    limits.check(len(pairs), limits.PHOTO_MARKS, "points", "keep a well-spread selection")
    pixels, points = [], []
    for number, pair in enumerate(pairs, start=1):
        pixel, point = inputs.pair(pair, f"Point {number}", "a pixel and its place, as ((x, y), (x, y, z))")
        pixels.append(inputs.pixel(pixel, f"The pixel of point {number}"))
        points.append(inputs.point(point, f"The place of point {number}"))
    return np.array(pixels).reshape(-1, 2), np.array(points).reshape(-1, 3)


def _checked_span(value: Any) -> tuple[Array, float]:
    parts = inputs.items(value, "The known length")
    if len(parts) != 3:
        raise SightlineError("The known length must be two pixels on the ground and a length: (a, b, length)")
    ends = inputs.numbers(parts[:2], (2, 2), "The ends of the known length", "two pixels (x, y)")
    if length(ends[1] - ends[0]) < 1:
        raise SightlineError("The known length has both ends in one place: pull them apart")
    return ends, inputs.positive(parts[2], "The known length")
