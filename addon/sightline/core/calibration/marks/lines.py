"""Edges that run along one of the world's axes."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...camera.batch import CameraBatch
from ...jobs.errors import SightlineError
from ...numerics.arrays import Array, cross_2d, length, unit
from .kind import SHORTEST_PX, Estimate, Evidence, Mark, MarkKind, ResidualBlock, distances_to_lines

AXES = ("x", "y", "z")
Z_AXIS = AXES.index("z")
_WORLD_AXES = np.eye(3)


def line_residuals(cameras: CameraBatch, segments: Array, axes: Array, directions: Array = _WORLD_AXES) -> Array:
    """(d₂ − d₁) / √2, where d is an end's distance from the line through the middle and the axis' vanishing point."""
    first = segments[:, 0]
    second = segments[:, 1]
    in_view = (cameras.rotation @ directions).transpose(0, 2, 1)[:, axes]
    if not cameras.is_distorted:  # the same, in a fifth of the steps
        toward_vanishing = in_view[..., :2] - cameras.to_normalized((first + second) / 2) * in_view[..., 2:]
        return np.asarray(cross_2d(unit(toward_vanishing), second - first) / math.sqrt(2))
    middles = (cameras.to_normalized(first) + cameras.to_normalized(second)) / 2
    toward_vanishing = unit(in_view[..., :2] - middles * in_view[..., 2:])
    first_off = distances_to_lines(cameras, first, middles, toward_vanishing)
    second_off = distances_to_lines(cameras, second, middles, toward_vanishing)
    return np.asarray((second_off - first_off) / math.sqrt(2))


class LineBlock(ResidualBlock):
    may_be_outlier = True

    @classmethod
    def blocks(cls, marks: Sequence[Mark]) -> list[ResidualBlock]:
        straight = [mark for mark in marks if mark.bow is None]
        bowed = [mark for mark in marks if mark.bow is not None]
        return [block(some) for block, some in ((LineBlock, straight), (BowedLineBlock, bowed)) if some]

    @cached_property
    def weights(self) -> Array:
        return np.repeat([1 / mark.sigma for mark in self.marks], self.rows_per_mark)

    @cached_property
    def _axes(self) -> Array:
        return np.array([mark.kind.axis for mark in self.marks])

    def residuals(self, estimate: Estimate) -> Array:
        return line_residuals(estimate.cameras, self.pixels, self._axes, estimate.line_axes)

    def evidence(self) -> Evidence:
        return Evidence(segments=self.pixels, axes=self._axes)

    @property
    def shows_height(self) -> bool:
        return bool((self._axes == Z_AXIS).any())

    def errors_px(self, residuals: Array) -> Array:
        """How far each end lies from the line."""
        return np.asarray(np.abs(residuals) / math.sqrt(2))

    def disagreement(self, index: int, error_px: float) -> str:
        half_length = math.dist(*self.pixels[index]) / 2
        return f"{math.degrees(math.asin(min(error_px / half_length, 1))):.1f}°"

    def check(self, names: Sequence[str]) -> None:
        too_short = np.flatnonzero(self.lengths_px < SHORTEST_PX)
        if len(too_short):
            raise SightlineError(f"{names[too_short[0]]} has both ends in one place: pull them apart")


class BowedLineBlock(LineBlock):
    """Lines that were traced. A second row says that each is straight, but for the lens's distortion."""

    rows_per_mark = 2

    @cached_property
    def _bows(self) -> Array:
        return np.array([mark.bow for mark in self.marks])

    def residuals(self, estimate: Estimate) -> Array:
        cameras = estimate.cameras
        starts = cameras.to_normalized(self.pixels[:, 0])
        directions = unit(cameras.to_normalized(self.pixels[:, 1]) - starts)
        sags = distances_to_lines(cameras, self._bows, starts, directions)
        return np.stack([super().residuals(estimate), sags], axis=-1).reshape(len(sags), -1)

    def errors_px(self, residuals: Array) -> Array:
        return super().errors_px(length(residuals.reshape(-1, 2)))


def _line(letter: str, number: int, description: str) -> MarkKind:
    return MarkKind(
        identifier=letter,
        number=number,
        label=f"{letter} Line",
        description=description,
        menu_text=f"Add {letter} Line",
        icon="IPO_LINEAR",
        prompts=(
            f"Drag along an edge that runs along {letter}, or click its ends",
            f"Click the other end of an edge along {letter}",
        ),
        ends=2,
        name=f"{letter} line {{number}}",
        block=LineBlock,
        axis=AXES.index(letter.lower()),
    )


KINDS = (
    _line("X", 1, "An edge that runs along X, like the board's side AB"),
    _line("Y", 2, "An edge that runs along Y, like the board's side BC"),
    _line("Z", 3, "A vertical edge"),
)
LINES = dict(zip(AXES, KINDS))
