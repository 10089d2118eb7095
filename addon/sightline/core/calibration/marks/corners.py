"""A board's corners or, once they are traced, its sides. AB runs along +X, from the origin unless that is marked.

A board on the ground lies in z = 0. One on a wall stands in y = 0, and BC rises.
"""

import itertools
import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...images.edges import Edge
from ...jobs.errors import SightlineError
from ...numerics.arrays import Array, cross_2d, polygon_sides, unit
from .kind import Estimate, Mark, MarkKind, ResidualBlock, distances_to_lines

CORNER_LETTERS = "ABCD"
_SAME_PIXEL = 0.5
_LEAST_TURN = 1e-3  # the sine of the angle at a corner


def unit_board(corners: Array, *, is_on_wall: bool) -> Array:
    """The corners of a 1 × 1 board. On the ground, D is on the side that puts the camera above it."""
    if is_on_wall:
        return np.array([(0.0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)])
    (ax, ay), (bx, by), _, (dx, dy) = corners.tolist()
    is_counterclockwise = (bx - ax) * (dy - ay) < (by - ay) * (dx - ax)
    side = 1.0 if is_counterclockwise else -1.0
    return np.array([(0, 0, 0), (1, 0, 0), (1, side, 0), (0, side, 0)])


def scaled_board(corners: Array, sides: Array) -> Array:
    """A unit board's corners for each of a batch of sides."""
    return np.asarray(corners * sides[:, None, (0, 1, 1)])


def placed_board(corners: Array, estimate: Estimate) -> Array:
    return scaled_board(corners + estimate.board_shift[:, None], estimate.board_sides)


class CornerBlock(ResidualBlock):
    """The reprojection error of each corner."""

    rows_per_mark = 2

    @classmethod
    def blocks(cls, marks: Sequence[Mark]) -> list[ResidualBlock]:
        edges = [mark.edge for mark in marks if mark.edge is not None]
        if not edges:
            return [cls(marks)]
        board = cls(marks).board
        return [EdgeBlock(edge, board[[side, (side + 1) % 4]]) for side, edge in enumerate(edges)]

    @cached_property
    def board(self) -> Array:
        return unit_board(self.pixels[:, 0], is_on_wall=self.marks[0].is_on_wall)

    def residuals(self, estimate: Estimate) -> Array:
        return self.reprojection_residuals(estimate.cameras, placed_board(self.board, estimate))

    def check(self, names: Sequence[str]) -> None:
        if len(self.marks) != len(CORNER_LETTERS):
            raise SightlineError(f"The board has {len(self.marks)} corners: mark its four corners again")
        corners = self.pixels[:, 0]
        for (first, one), (second, other) in itertools.combinations(zip(CORNER_LETTERS, corners.tolist()), 2):
            if math.dist(one, other) < _SAME_PIXEL:
                raise SightlineError(f"Corner {second} repeats corner {first}: mark four different corners")
        sides = unit(polygon_sides(corners))
        turns = cross_2d(sides[[3, 0, 1, 2]], sides)
        if np.abs(turns).min() < _LEAST_TURN:
            middle = int(np.abs(turns).argmin())
            letters = ", ".join(CORNER_LETTERS[(middle + step) % 4] for step in (-1, 0, 1))
            raise SightlineError(f"Corners {letters} lie in a line (collinear): mark the board's own four corners")
        against = np.flatnonzero(turns * np.sign(turns).sum() <= 0)  # the corners that turn unlike most
        if len(against) == 1:
            dent = CORNER_LETTERS[against[0]]
            raise SightlineError(f"Corner {dent} lies inside the other three: a rectangle always looks convex")
        if len(against):
            raise SightlineError("The board's sides are crossed: give the corners in order around the board")


class EdgeBlock(ResidualBlock):
    """The distance of each traced pixel from one side of the board. It stands for two corners, and has no marks."""

    def __init__(self, edge: Edge, ends: Array) -> None:
        super().__init__(())
        self.edge = edge
        self.ends = ends  # on the unit board

    @cached_property
    def weights(self) -> Array:
        return np.full(len(self.edge.pixels), 1 / self.edge.sigma)

    def residuals(self, estimate: Estimate) -> Array:
        ends = estimate.cameras.normalized(placed_board(self.ends, estimate))
        start = ends[:, :1]
        return distances_to_lines(estimate.cameras, self.edge.pixels, start, unit(ends[:, 1:] - start))


CORNER = MarkKind(
    identifier="CORNER",
    number=0,
    label="Board Corners",
    description="The four corners of any rectangle on the ground or on a wall, in order",
    menu_text="Mark Board Corners",
    icon="MESH_PLANE",
    prompts=tuple(f"Click corner {letter}, going around a rectangle on the ground" for letter in CORNER_LETTERS),
    ends=1,
    name="Corner {letter}",
    block=CornerBlock,
    is_single=True,
)
KINDS = (CORNER,)
