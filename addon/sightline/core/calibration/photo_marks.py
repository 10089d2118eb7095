"""All the marks on one photo."""

import string
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from functools import cached_property
from typing import TypeAlias

import numpy as np

from ..images.edges import Edge
from ..jobs import limits
from ..jobs.errors import SightlineError
from ..numerics.arrays import Array
from ..rays.plane import Plane
from .ground import MarkedGround, ground_of
from .marks.corners import CORNER, unit_board
from .marks.heights import CameraHeightBlock
from .marks.kind import Evidence, Mark, MarkKind, ResidualBlock
from .marks.lines import Z_AXIS
from .marks.origin import ORIGIN, OriginBlock
from .marks.points import POINT

Sides: TypeAlias = tuple[float | None, float | None]
FEWEST_CHECKED_POINTS = 3


class BoardPlane(StrEnum):
    FLOOR = auto()
    WALL = auto()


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
    camera_height: float | None = None  # above the ground. It counts only for what no mark gives
    origin_row: float | None = None  # where the origin was, as a share of the picture's height, for it to stay near

    def checked(self) -> "PhotoMarks":
        if not self.marks:
            raise SightlineError("Nothing is marked: give a board's four corners, lines along the axes, or points")
        check_count(len(self.marks))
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
        if self.camera_height is None or not self.uses_camera_height:
            return self._of_marks
        return (*self._of_marks, CameraHeightBlock(self.camera_height, self.ground.plane, is_signed=self.is_on_wall))

    @cached_property
    def _of_marks(self) -> tuple[ResidualBlock, ...]:
        return tuple(block for block_type, marks in self._by_block.items() for block in block_type.blocks(marks))

    @cached_property
    def evidence(self) -> Evidence:
        # Beside a board, the origin says where the board lies, and nothing of the camera.
        telling = [block for block in self._of_marks if self.corners is None or not isinstance(block, OriginBlock)]
        parts = [Evidence(), *(block.evidence() for block in telling)]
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

    @cached_property
    def is_on_wall(self) -> bool:
        return any(mark.is_on_wall for mark in self.marks)

    @property
    def unit_board(self) -> Array:
        """It has no corners where no board is marked."""
        return np.empty((0, 3)) if self.corners is None else unit_board(self.corners, is_on_wall=self.is_on_wall)

    @cached_property
    def origin(self) -> Array | None:
        """Its pixel."""
        return next((mark.pixels[0] for mark in self.marks if mark.kind is ORIGIN), None)

    @cached_property
    def has_found_lines(self) -> bool:
        return any(mark.is_found for mark in self.marks)

    @property
    def has_detected_edges(self) -> bool:
        """Whether the picture itself gave some of the marks: found lines, or a board's snapped sides."""
        return self.has_found_lines or bool(self.edges)

    @property
    def has_own_heading(self) -> bool:
        """Found lines run along the room's walls, and a board or a model may stand at any angle to those."""
        places = self.evidence.points[:, :2]
        has_axes = self.corners is not None or bool((places != places[:1]).any())
        return has_axes and self.has_found_lines and bool((self.evidence.axes != Z_AXIS).any())

    def unchecked_points(self, outliers: frozenset[int]) -> frozenset[int]:
        """The ids of the known points, if those that are not `outliers` are too few to bear each other out.

        Found lines leave the heading, the place and the scale open, and any two points fit those exactly.
        """
        ids = frozenset(mark.id for mark in self.marks if mark.kind is POINT)
        is_unchecked = self.has_own_heading and self.corners is None and len(ids - outliers) < FEWEST_CHECKED_POINTS
        return ids if is_unchecked else frozenset()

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
    def marks_give_scale(self) -> bool:
        return self.places_give_scale or any(block.gives_scale for block in self._of_marks)

    @property
    def has_scale(self) -> bool:
        return self.camera_height is not None or self.marks_give_scale

    @property
    def height_gives_floor(self) -> bool:
        """A board of known size on a wall says how far the camera is above the board, but not above the floor."""
        return self.camera_height is not None and self.is_on_wall and self.origin is None and self.places_give_scale

    @property
    def uses_camera_height(self) -> bool:
        return self.camera_height is not None and (self.height_gives_floor or not self.marks_give_scale)

    @property
    def shows_height(self) -> bool:
        return self.is_on_wall or any(block.shows_height for block in self._of_marks)

    @cached_property
    def ground(self) -> MarkedGround:
        if self.corners is not None:
            is_guess = self.is_on_wall and self.origin is None and not self.height_gives_floor
            return MarkedGround(Plane.level(), is_guess)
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


def check_count(marks: int) -> None:
    limits.check(marks, limits.PHOTO_MARKS, "marks", "keep the longest lines, and a well-spread selection of points")
