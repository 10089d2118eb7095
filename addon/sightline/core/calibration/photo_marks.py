"""All the marks on one photo, and the form in which scripts give them."""

import string
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from typing import Any, TypeAlias

import numpy as np

from ..images.edges import Edge
from ..jobs import inputs, limits
from ..jobs.errors import SightlineError
from ..numerics.arrays import Array
from ..rays.plane import Plane
from .ground import MarkedGround, ground_of
from .marks.corners import CORNER
from .marks.kind import Evidence, Mark, MarkKind, ResidualBlock
from .marks.lengths import LENGTH
from .marks.lines import AXES, LINES
from .marks.points import POINT

Sides: TypeAlias = tuple[float | None, float | None]
_ZERO = np.zeros(3)


def mark_name(kind: MarkKind, number: int) -> str:
    return kind.name.format(number=number, letter=string.ascii_uppercase[(number - 1) % 26])


def mark_names(kinds: Iterable[MarkKind]) -> list[str]:
    """Marks are numbered within their kind, in the order that the list shows."""
    counts: Counter[MarkKind] = Counter()
    names = []
    for kind in kinds:
        counts[kind] += 1
        names.append(mark_name(kind, counts[kind]))
    return names


@dataclass(frozen=True, eq=False)
class PhotoMarks:
    marks: tuple[Mark, ...] = ()
    board_size: Sides = (None, None)
    facing: Array | None = None  # a rotation to stay near, where lines leave the axes' directions open
    is_on_map: bool = False  # their places count from a site origin, so z = 0 need not be the ground

    def checked(self) -> "PhotoMarks":
        if not self.marks:
            raise SightlineError("Nothing is marked: give a board's four corners, lines along the axes, or points")
        _check_count(len(self.marks))
        for block_type, marks in self._by_block.items():
            block_type(marks).check([self.names[mark.id] for mark in marks])
        return self

    @cached_property
    def names(self) -> dict[int, str]:
        """By id."""
        numbered = mark_names(mark.kind for mark in self.marks)
        return {mark.id: mark.name or name for mark, name in zip(self.marks, numbered)}

    @cached_property
    def blocks(self) -> tuple[ResidualBlock, ...]:
        return tuple(block for block_type, marks in self._by_block.items() for block in block_type.blocks(marks))

    @cached_property
    def evidence(self) -> Evidence:
        parts = [Evidence(), *(block.evidence() for block in self.blocks)]
        return Evidence(
            pixels=np.concatenate([part.pixels for part in parts]),
            points=np.concatenate([part.points for part in parts]),
            segments=np.concatenate([part.segments for part in parts]),
            axes=np.concatenate([part.axes for part in parts]),
        )

    @cached_property
    def corners(self) -> Array | None:
        pixels = [mark.pixels[0] for mark in self.marks if mark.kind is CORNER]
        return np.array(pixels) if pixels else None

    @property
    def edges(self) -> list[Edge]:
        """Along AB, BC, CD and DA; none without snap."""
        return [mark.edge for mark in self.marks if mark.edge is not None]

    @property
    def places_give_scale(self) -> bool:
        """Whether a side is known, or two different places are. Corner A is the origin."""
        places = self.evidence.points
        if self.corners is not None:
            return any(self.board_size) or bool(places.any())
        return bool((places != places[:1]).any())

    @property
    def has_scale(self) -> bool:
        return self.places_give_scale or any(block.gives_scale for block in self.blocks)

    @property
    def shows_height(self) -> bool:
        return any(block.shows_height for block in self.blocks)

    @cached_property
    def ground(self) -> MarkedGround:
        if self.corners is not None:
            return MarkedGround(Plane.level())
        points = [mark for mark in self.marks if mark.kind is POINT]
        places = np.array([mark.place for mark in points]).reshape(-1, 3)
        return ground_of(places, np.array([mark.is_on_ground for mark in points]), is_on_map=self.is_on_map)

    def grounded(self) -> "PhotoMarks":
        """The same marks, each of which knows their ground."""
        return replace(self, marks=tuple(replace(mark, ground=self.ground.plane) for mark in self.marks))

    def with_board(self, corners: Array, edges: Sequence[Edge | None] = (None,) * 4) -> "PhotoMarks":
        """The same marks with the board's corners moved, and with or without its traced sides."""
        old = [mark for mark in self.marks if mark.kind is CORNER]
        new = {mark: replace(mark, pixels=pixel[None], edge=edge) for mark, pixel, edge in zip(old, corners, edges)}
        return replace(self, marks=tuple(new.get(mark, mark) for mark in self.marks))

    @cached_property
    def _by_block(self) -> dict[type[ResidualBlock], list[Mark]]:
        grouped = defaultdict(list)
        for mark in self.marks:
            grouped[mark.kind.block].append(mark)
        return grouped


def checked_marks(
    corners: Any = None,
    size: Any = None,
    *,
    lines: Any = None,
    points: Any = None,
    origin: Any = None,
    known_length: Any = None,
    point_names: Sequence[str] = (),
    site_origin: Array = _ZERO,
) -> PhotoMarks:
    """From the arguments of `api.solve_camera`. Ids count from 1, and places from `site_origin`.

    `point_names` are those of the first points.
    """
    given: list[dict[str, Any]] = []
    if corners is not None:
        pixels = inputs.numbers(corners, (4, 2), "The corners", "four pixels (x, y) in order around the board")
        given += [{"kind": CORNER, "pixels": pixel[None]} for pixel in pixels]
    sides = checked_sides(size)
    if corners is None and any(sides):
        raise SightlineError("A size was given without a board: give its four corners too")
    if lines is not None:
        given += _given_lines(lines, len(given))
    pairs = [] if points is None else inputs.items(points, "The points")
    if origin is not None:
        if corners is not None:
            raise SightlineError("The board's corner A is the origin: give the corners or an origin, not both")
        pairs.append((inputs.pixel(origin, "The origin"), site_origin))
    _check_count(len(given) + len(pairs))
    given += _given_points(pairs, point_names, site_origin)
    if given and known_length is not None:
        given.append(_given_length(known_length))
    marks = tuple(Mark(id=number, **values) for number, values in enumerate(given, start=1))
    return PhotoMarks(marks, sides, is_on_map=bool(site_origin.any())).checked()


def checked_sides(size: Any, label: str = "The board's size") -> Sides:
    if size is None:
        return None, None
    first, second = inputs.pair(size, label, "two lengths (AB, BC), with None for an unknown one")
    along_ab = None if first is None else inputs.positive(first, f"{label} along AB")
    along_bc = None if second is None else inputs.positive(second, f"{label} along BC")
    return along_ab, along_bc


def _check_count(marks: int) -> None:
    limits.check(marks, limits.PHOTO_MARKS, "marks", "keep the longest lines, and a well-spread selection of points")


def _given_lines(lines: Any, other_marks: int) -> list[dict[str, Any]]:
    if not isinstance(lines, Mapping):
        raise SightlineError('The lines must be listed by axis, as {"x": [(pixel, pixel), ...], "y": [...]}')
    given: list[dict[str, Any]] = []
    for key, listed in lines.items():
        kind = LINES[inputs.choice(str(key).lower(), AXES, "The axis of a line")]
        segments = inputs.items(listed, f"The {key} lines")
        _check_count(other_marks + len(given) + len(segments))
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
    parts = inputs.items(value, "The known length")
    if len(parts) != 3:
        raise SightlineError("The known length must be two pixels on the ground and a length: (a, b, length)")
    pixels = inputs.numbers(parts[:2], (2, 2), "The ends of the known length", "two pixels (x, y)")
    return {"kind": LENGTH, "pixels": pixels, "length": inputs.positive(parts[2], "The known length")}
