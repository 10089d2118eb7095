"""What a kind of mark is made of: a `MarkKind` that describes it to users, and a `ResidualBlock` for the solver."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from ...camera.batch import CameraBatch
from ...images.edges import Edge
from ...numerics.arrays import Array, cross_2d, length, unit
from ...rays.plane import Plane

SHORTEST_PX = 1.0  # between two ends. Nearer ones are in one place
_LEVEL_GROUND = Plane.level()
_TANGENT_STEP = 1e-3  # in normalized coordinates: short beside a lens's bending, and far above rounding


@dataclass(frozen=True, eq=False, kw_only=True)
class MarkKind:
    identifier: str  # for scripts
    number: int  # what a .blend stores: never changed, and never used again
    label: str
    description: str
    menu_text: str
    icon: str
    prompts: tuple[str, ...]  # one for each click
    ends: Literal[1, 2]  # the pixels of one mark; more prompts than that make several marks, which go together
    name: str  # as messages call one; {number} and {letter} count the marks of its kind
    block: "type[ResidualBlock]"
    typed: Literal["place", "length"] | None = None  # the value that the user types for it
    is_single: bool = False  # a new one takes the place of the old
    axis: int | None = None  # of the world, that it runs along


@dataclass(frozen=True, eq=False, kw_only=True)
class Mark:
    kind: MarkKind
    id: int  # unique in its photo
    pixels: Array  # (ends, 2)
    place: Array = field(default_factory=lambda: np.zeros(3))
    length: float = 1.0
    edge: Edge | None = None  # traced from this mark to the next of its kind
    name: str = ""  # in place of its kind's numbered one
    is_on_ground: bool = False  # by the user's word
    ground: Plane = _LEVEL_GROUND  # of its photo
    is_on_wall: bool = False  # for a board's corner
    along: int | None = None  # the axis that a length is taken along
    is_found: bool = False  # in the photo, with no click
    sigma: float = 1.0  # the error to expect of a line's end, which is less than a click's where it was traced
    bow: Array | None = None  # a pixel halfway along a line, where it was traced


class Estimate(NamedTuple):
    """A batch of values for all that one photo's marks can depend on."""

    cameras: CameraBatch
    board_sides: Array  # (batch, 2)
    points: Array  # (batch, free points, 3)
    board_shift: Array = np.zeros((1, 3))  # of corner A from the origin, in the board's sides
    line_axes: Array = np.eye(3)[None]  # as columns: the directions that X, Y and Z lines run along
    registration: Array = np.eye(3, 4)[None]  # from the coordinates of `points` to the marks'
    key_cameras: CameraBatch | None = None  # of the frame that this one was tracked from


@dataclass(frozen=True, eq=False, kw_only=True)
class Evidence:
    """What the closed-form starts can use of some marks. A kind that gives none counts only in the refinement."""

    pixels: Array = field(default_factory=lambda: np.empty((0, 2)))
    points: Array = field(default_factory=lambda: np.empty((0, 3)))  # what each of `pixels` shows
    segments: Array = field(default_factory=lambda: np.empty((0, 2, 2)))
    axes: Array = field(default_factory=lambda: np.empty(0, dtype=int))  # that each of `segments` runs along


class ResidualBlock:
    """The residuals of all of a photo's marks of one kind. A subclass must give `residuals`, and no derivatives."""

    rows_per_mark: ClassVar[int] = 1
    may_be_outlier: ClassVar[bool] = False
    has_pixel_error: ClassVar[bool] = True  # that is shown, and counts in the fit's RMS
    gives_scale: ClassVar[bool] = False  # besides any known places in its evidence

    def __init__(self, marks: Sequence[Mark]) -> None:
        self.marks = marks
        self.pixels = np.array([mark.pixels for mark in marks])

    @classmethod
    def blocks(cls, marks: Sequence[Mark]) -> "list[ResidualBlock]":
        return [cls(marks)]

    def check(self, names: Sequence[str]) -> None:
        """Raise a SightlineError if the marks make no sense by themselves."""

    def residuals(self, estimate: Estimate) -> Array:
        """(batch, rows), scaled so that 1 px of error in each click gives them a standard deviation of 1.

        `self.pixels` is (marks, ends, 2). `estimate.cameras` takes points as (count, 3) and pixels as (count, 2), and
        answers with the batch's axis in front: see `project`, `directions` and `eyes` in `core.camera.batch`.
        """
        raise NotImplementedError

    def reprojection_residuals(self, cameras: CameraBatch, points: Array) -> Array:
        """Those of a kind whose marks each show one point: x and y of where it is projected, less its pixel."""
        projected = cameras.project(points)
        return np.asarray((projected - self.pixels[:, 0]).reshape(len(projected), -1))

    def scale_residuals(self, ratios: Array) -> Array:
        """Those of a kind with a known length: log(measured / known), times its pixels over √2 for two clicks."""
        return np.asarray(np.log(np.maximum(ratios, 1e-300)) * self.lengths_px / math.sqrt(2))

    @property
    def lengths_px(self) -> Array:
        """Of marks with two ends."""
        return length(self.pixels[:, 1] - self.pixels[:, 0])

    def evidence(self) -> Evidence:
        return Evidence()

    @property
    def shows_height(self) -> bool:
        """Whether it says anything of what lies off the ground."""
        return False

    @cached_property
    def weights(self) -> Array:
        """One over each row's expected error."""
        return np.ones(len(self.marks) * self.rows_per_mark)

    @property
    def free_points(self) -> Array:
        """The free point that each row depends on, or -1."""
        return np.full(len(self.weights), -1)

    def errors_px(self, residuals: Array) -> Array:
        """How far each mark lies from where the camera puts it."""
        return length(residuals.reshape(-1, self.rows_per_mark))

    def disagreement(self, index: int, error_px: float) -> str:
        """An outlier's error, as its warning gives it."""
        return f"{error_px:.1f} px"

    def check_solved(self, estimate: Estimate) -> None:
        """Raise a SightlineError if the marks make no sense under the camera that was found."""


def distances_to_lines(cameras: CameraBatch, pixels: Array, starts: Array, directions: Array) -> Array:
    """Signed distances from pixels to lines that are straight in normalized coordinates.

    They are measured in the photo, with its distortion, since that is where a click's error lies.
    """
    along = ((cameras.to_normalized(pixels) - starts) * directions).sum(axis=-1, keepdims=True)
    feet = starts + along * directions
    foot_pixels = cameras.to_pixels(feet)
    if cameras.is_distorted:
        directions = unit(cameras.to_pixels(feet + _TANGENT_STEP * directions) - foot_pixels)
    return cross_2d(directions, pixels - foot_pixels)
