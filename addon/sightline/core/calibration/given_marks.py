"""A photo's marks in the form in which scripts give them."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from ..jobs import inputs
from ..jobs.errors import SightlineError
from ..numerics.arrays import Array
from .marks.corners import CORNER
from .marks.heights import HEIGHT
from .marks.kind import Mark
from .marks.lengths import LENGTH
from .marks.lines import AXES, LINES, Z_AXIS
from .marks.origin import ORIGIN
from .marks.points import POINT
from .photo_marks import BoardPlane, PhotoMarks, Sides, check_count, mark_name

_ZERO = np.zeros(3)


def checked_marks(
    corners: Any = None,
    size: Any = None,
    *,
    lines: Any = None,
    points: Any = None,
    origin: Any = None,
    known_length: Any = None,
    board: Any = BoardPlane.FLOOR,
    known_height: Any = None,
    camera_height: Any = None,
    point_names: Sequence[str] = (),
    site_origin: Array = _ZERO,
) -> PhotoMarks:
    """From the arguments of `api.solve_camera`. Ids count from 1, and places from `site_origin`.

    `point_names` are those of the first points.
    """
    given: list[dict[str, Any]] = []
    is_on_wall = inputs.choice(board, list(BoardPlane), "The board") == BoardPlane.WALL
    if is_on_wall and corners is None:
        raise SightlineError("A wall was given without a board: give the four corners of a rectangle on it")
    if corners is not None:
        pixels = inputs.numbers(corners, (4, 2), "The corners", "four pixels (x, y) in order around the board")
        given += [{"kind": CORNER, "pixels": pixel[None], "is_on_wall": is_on_wall} for pixel in pixels]
    sides = checked_sides(size)
    if corners is None and any(sides):
        raise SightlineError("A size was given without a board: give its four corners too")
    if lines is not None:
        given += _given_lines(lines, len(given))
    pairs = [] if points is None else inputs.items(points, "The points")
    if origin is not None and is_on_wall:
        given.append({"kind": ORIGIN, "pixels": inputs.pixel(origin, "The origin")[None]})
    elif origin is not None:
        if corners is not None:
            raise SightlineError("The board's corner A is the origin: give the corners or an origin, not both")
        pairs.append((inputs.pixel(origin, "The origin"), site_origin))
    check_count(len(given) + len(pairs))
    given += _given_points(pairs, point_names, site_origin)
    if given and known_length is not None:
        given.append(_given_length(known_length))
    if given and known_height is not None:
        given.append(_given_height(known_height))
    marks = tuple(Mark(id=number, **values) for number, values in enumerate(given, start=1))
    height = None if camera_height is None else inputs.positive(camera_height, "The camera's height")
    return PhotoMarks(marks, sides, is_on_map=bool(site_origin.any()), camera_height=height).checked()


def checked_sides(size: Any, label: str = "The board's size") -> Sides:
    if size is None:
        return None, None
    first, second = inputs.pair(size, label, "two lengths (AB, BC), with None for an unknown one")
    along_ab = None if first is None else inputs.positive(first, f"{label} along AB")
    along_bc = None if second is None else inputs.positive(second, f"{label} along BC")
    return along_ab, along_bc


def _given_lines(lines: Any, other_marks: int) -> list[dict[str, Any]]:
    if not isinstance(lines, Mapping):
        raise SightlineError('The lines must be listed by axis, as {"x": [(pixel, pixel), ...], "y": [...]}')
    given: list[dict[str, Any]] = []
    for key, listed in lines.items():
        kind = LINES[inputs.choice(str(key).lower(), AXES, "The axis of a line")]
        segments = inputs.items(listed, f"The {key} lines")
        check_count(other_marks + len(given) + len(segments))
        for number, segment in enumerate(segments, start=1):
            pixels = inputs.numbers(segment, (2, 2), mark_name(kind, number), "two pixels (x, y)")
            given.append({"kind": kind, "pixels": pixels})
    return given


def _given_points(pairs: list[Any], names: Sequence[str], site_origin: Array) -> list[dict[str, Any]]:
    given = []
    for number, (pair, name) in enumerate(zip_longest(pairs, names, fillvalue=""), start=1):
        pixel, place = inputs.pair(pair, f"Point {number}", "a pixel and its place, as ((x, y), (x, y, z))")
        pixel = inputs.pixel(pixel, f"The pixel of point {number}")
        place = inputs.point(place, f"The place of point {number}")
        given.append({"kind": POINT, "pixels": pixel[None], "place": place - site_origin, "name": name})
    return given


def _given_length(value: Any) -> dict[str, Any]:
    """A length along Z is a height."""
    parts = inputs.items(value, "The known length")
    if len(parts) not in (3, 4):
        raise SightlineError("The known length must be two pixels on the ground and a length: (a, b, length)")
    along = None
    if len(parts) == 4:
        along = AXES.index(inputs.choice(str(parts[3]).lower(), AXES, "The axis of the known length"))
    if along == Z_AXIS:
        return _given_height(parts[:3])
    pixels = inputs.numbers(parts[:2], (2, 2), "The ends of the known length", "two pixels (x, y)")
    return {"kind": LENGTH, "pixels": pixels, "length": inputs.positive(parts[2], "The known length"), "along": along}


def _given_height(value: Any) -> dict[str, Any]:
    parts = inputs.items(value, "The known height")
    if len(parts) != 3:
        raise SightlineError("The known height must be two pixels and a length: (foot, top, height)")
    pixels = inputs.numbers(parts[:2], (2, 2), "The foot and the top of the known height", "two pixels (x, y)")
    return {"kind": HEIGHT, "pixels": pixels, "length": inputs.positive(parts[2], "The known height")}
