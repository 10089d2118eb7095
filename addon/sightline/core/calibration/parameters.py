"""The unknowns, in parameter blocks: a pose, a lens, a board's size, and points in space.

A block says which of its coordinates are free; the rest are held. Views share a block by using the same object.
The values live apart, in a `State`, with a leading axis so that a batch of states is evaluated at once.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import ClassVar, TypeAlias

import numpy as np

from ..camera.batch import CameraBatch
from ..camera.lenses import Perspective
from ..camera.model import Camera
from ..numerics import rotations
from ..numerics.arrays import Array, homogeneous


@dataclass(frozen=True, eq=False, kw_only=True)
class ParameterBlock:
    """Steps are scaled so that 1 is a large one along any coordinate, which lets one damping serve them all."""

    coordinates: ClassVar[int]
    free: tuple[int, ...] = ()

    def stepped(self, before: "State", after: "State", steps: Array) -> Array:
        """Its new values. `after` holds those of the blocks that were stepped ahead of it."""
        return np.asarray(before[self] + steps)


State: TypeAlias = dict[ParameterBlock, Array]


def select(states: State, which: list[int] | Array) -> State:
    return {block: values[which] for block, values in states.items()}


def stack(states: list[State]) -> State:
    return {block: np.concatenate([state[block] for state in states]) for block in states[0]}


class LensCoordinate(IntEnum):
    FOCAL = 0
    CENTER_X = 1
    CENTER_Y = 2
    K1 = 3
    K2 = 4


CENTER = slice(LensCoordinate.CENTER_X, LensCoordinate.K1)
DISTORTION = slice(LensCoordinate.K1, None)
# In half diagonals: 0.4 mm to 11 m on 35 mm film. It only keeps a solve that nothing constrains finite.
LEAST_FOCAL = 0.02
_LOG_FOCAL_RANGE = (math.log(LEAST_FOCAL), math.log(500))


@dataclass(frozen=True, eq=False, kw_only=True)
class Intrinsics(ParameterBlock):
    """A lens, in picture coordinates: from the photo's middle, in half diagonals.

    The focal length is held as its logarithm. k1 and k2 count in half diagonals too, and not in focal lengths as
    OpenCV's do, so that a change of focal length leaves the picture bent as it was.
    """

    coordinates: ClassVar[int] = len(LensCoordinate)
    size: tuple[int, int]
    known: Perspective | None = None  # a calibration, which may have terms that these lack

    @cached_property
    def half_diagonal(self) -> float:
        return math.hypot(*self.size) / 2

    @cached_property
    def _middle(self) -> Array:
        return np.divide(self.size, 2)

    def to_picture(self, pixels: Array) -> Array:
        return np.asarray((pixels - self._middle) / self.half_diagonal)

    def to_pixels(self, in_picture: Array) -> Array:
        return np.asarray(in_picture * self.half_diagonal + self._middle)

    def values(self, focal: Array, center: Array, distortion: tuple[float, float] = (0, 0)) -> Array:
        """From focal lengths and principal points in picture coordinates, and OpenCV's k1 and k2."""
        return np.column_stack([np.log(focal), center, distortion / focal[:, None] ** (2, 4)])

    def stepped(self, before: State, after: State, steps: Array) -> Array:
        values = super().stepped(before, after, steps)
        least, most = _LOG_FOCAL_RANGE
        values[:, 0] = np.minimum(np.maximum(values[:, 0], least), most)
        return values


class PoseCoordinate(IntEnum):
    PITCH = 0  # about the view's own axes
    PAN = 1
    ROLL = 2
    YAW = 3  # about the world's Z, which with ROLL keeps a level camera level
    X = 4  # where the pivot is in the picture
    Y = 5
    ZOOM = 6  # log(focal length / the pivot's depth)


_IN_PICTURE = slice(PoseCoordinate.X, PoseCoordinate.ZOOM)


@dataclass(frozen=True, eq=False, kw_only=True)
class Pose(ParameterBlock):
    """Its value is [R | p]: the rotation from the world to view space, and where that puts the pivot.

    The pivot lies among the marks, and a step says how it moves in the picture. A turn, or a change of lens, then
    leaves the marks nearly where they were, so long and shifted lenses converge as fast as ordinary ones.
    """

    coordinates: ClassVar[int] = len(PoseCoordinate)
    pivot: Array
    lens: Intrinsics

    @staticmethod
    def values(rotation: Array, pivot_in_view: Array) -> Array:
        return np.concatenate([rotation, pivot_in_view[..., None]], axis=-1)

    def stepped(self, before: State, after: State, steps: Array) -> Array:
        """A pose with nothing free stays in the world. Otherwise, what is held stays in the picture."""
        values = before[self]
        if not self.free:
            return np.broadcast_to(values, (len(steps), 3, 4))
        rotation = rotations.from_vectors(steps[:, : PoseCoordinate.YAW]) @ values[..., :3]
        if PoseCoordinate.YAW in self.free:
            rotation = rotation @ rotations.from_vectors(steps[:, PoseCoordinate.YAW, None] * (0, 0, 1))

        old_lens = before[self.lens]
        new_lens = after[self.lens]
        old_focal = np.exp(old_lens[:, :1])
        new_focal = np.exp(new_lens[:, :1])
        depth = values[:, 2:, 3]
        in_picture = old_lens[:, CENTER] + values[:, :2, 3] * (old_focal / depth) + steps[:, _IN_PICTURE]
        zoomed = np.ones_like(new_focal)  # a held depth is the scene's scale, and stays
        if PoseCoordinate.ZOOM in self.free:
            zoomed = new_focal / old_focal / np.exp(steps[:, PoseCoordinate.ZOOM :])
        direction = homogeneous((in_picture - new_lens[:, CENTER]) / new_focal)
        return self.values(rotation, direction * (depth * zoomed))

    def cameras(self, state: State) -> CameraBatch:
        placement = state[self]
        terms = state[self.lens][:, None]
        focal = np.exp(terms[..., :1])
        distortion = terms[..., DISTORTION]
        return CameraBatch(
            rotation=placement[..., :3],
            pivot=self.pivot,
            pivot_in_view=placement[:, None, :, 3],
            focal=focal * self.lens.half_diagonal,
            center=self.lens.to_pixels(terms[..., CENTER]),
            distortion=distortion * focal ** (2, 4) if distortion.any() else None,
            known=self.lens.known,
        )

    def camera(self, state: State) -> Camera:
        """Of a single state."""
        return self.cameras(state).first(self.lens.size)


@dataclass(frozen=True, eq=False, kw_only=True)
class KeyPose(Pose):
    """Of a frame that others are compared with. Their residuals depend on two poses, which are so probed apart."""


class BoardSide(IntEnum):
    AB = 0
    BC = 1


@dataclass(frozen=True, eq=False, kw_only=True)
class BoardSize(ParameterBlock):
    """The logarithms of a board's sides."""

    coordinates: ClassVar[int] = len(BoardSide)


@dataclass(frozen=True, eq=False, kw_only=True)
class BoardShift(ParameterBlock):
    """Where a board's corner A lies from the origin, along each of the world's axes, in the board's own sides."""

    coordinates: ClassVar[int] = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class Heading(ParameterBlock):
    """How far the X and Y of a photo's lines are turned about Z from those of its board or its known points."""

    coordinates: ClassVar[int] = 1


@dataclass(frozen=True, eq=False, kw_only=True)
class Registration(ParameterBlock):
    """[R | t], from the coordinates that several photos share to those of some of their marks.

    A step turns about the marks' X, Y and Z through the pivot, and then moves along them.
    """

    coordinates: ClassVar[int] = 6
    ON_GROUND: ClassVar[tuple[int, ...]] = (2, 3, 4)  # the steps that keep level ground in its plane
    pivot: Array
    extent: float  # of the scene, which is the unit of a move

    def stepped(self, before: State, after: State, steps: Array) -> Array:
        values = before[self].copy()
        values[..., 3] -= self.pivot
        values = rotations.from_vectors(steps[:, :3]) @ values
        values[..., 3] += self.pivot + steps[:, 3:] * self.extent
        return np.asarray(values)


@dataclass(frozen=True, eq=False, kw_only=True)
class FreePoints(ParameterBlock):
    """Points that several photos show. They are one block, so that all of them are stepped and eliminated together."""

    coordinates: ClassVar[int] = 3
    count: int
    extent: float = 1.0  # of the scene, which is the unit of a step

    def stepped(self, before: State, after: State, steps: Array) -> Array:
        """`steps` has one row for each point, or one for them all."""
        return np.asarray(before[self] + steps * self.extent)


@dataclass(frozen=True, kw_only=True)
class Prior:
    """A Gaussian belief about some quantity of one view's camera parameters."""

    blocks: tuple[ParameterBlock, ...]
    quantity: Callable[[State], Array]
    mean: float
    sigma: float

    @classmethod
    def on(cls, block: Intrinsics | BoardSize, coordinate: int, mean: float, sigma: float) -> "Prior":
        return cls(blocks=(block,), quantity=lambda state: state[block][:, coordinate], mean=mean, sigma=sigma)

    def residuals(self, state: State) -> Array:
        return np.asarray((self.quantity(state)[:, None] - self.mean) / self.sigma)
