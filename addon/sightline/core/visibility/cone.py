"""View cones: what a guard or a sensor takes in."""

import math
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..camera.model import Camera, angle_between
from ..jobs import inputs
from ..jobs.errors import SightlineError
from ..numerics.arrays import Array, length, unit
from ..rays.plane import UP

AXES = {"X": (1, 0, 0), "Y": (0, 1, 0), "Z": (0, 0, 1), "-X": (-1, 0, 0), "-Y": (0, -1, 0), "-Z": (0, 0, -1)}
# In radians, and as a share of the radius. It keeps a target that was placed exactly on the edge, in float32, inside.
_EDGE_SLACK = 1e-6
# So that an eye that rests on a surface is not blinded by it, a sight line skips this share of its length, and a
# grid of rays this many units. Neither skips a wall.
_START_BEYOND_EYE = 1e-4


@dataclass(frozen=True)
class Cone:
    """A full angle of 0 to 360° and a radius. A flat cone ignores height.

    Cameras and lights look along -Z. Any other observer looks along `axis`, or else along the axis in
    its settings, which starts as "Y". Its eye is `eye_height` above its origin, or else as high as its settings say.
    """

    angle_deg: float
    radius: float
    flat: bool = False
    axis: str | None = None
    eye_height: float | None = None

    def __post_init__(self) -> None:
        angle = inputs.number(self.angle_deg, "The cone's angle")
        if not 0 <= angle <= 360:
            raise SightlineError(f"The cone's angle must be from 0 to 360 degrees, not {angle:g}")
        object.__setattr__(self, "angle_deg", angle)
        object.__setattr__(self, "radius", inputs.positive(self.radius, "The cone's radius"))
        if self.axis is not None:
            inputs.choice(self.axis, AXES, "The cone's axis")
        if self.eye_height is not None:
            object.__setattr__(self, "eye_height", inputs.number(self.eye_height, "The eye height"))


@dataclass(frozen=True, eq=False)
class PlacedCone:
    """A cone in the world. It answers the same questions about points as a camera does."""

    pose: Array  # view space (x right, y down, z forward) to world
    half_angle: float
    radius: float
    flat: bool
    clearance: float = math.inf  # to the nearest wall, where one is within `blind_reach`

    @classmethod
    def place(cls, cone: Cone, eye: Array, forward: Array) -> "PlacedCone":
        if not is_vertical(forward):
            heading = unit(forward * (1, 1, 0))
        elif cone.flat and cone.angle_deg < 360:
            raise SightlineError(
                "The observer looks straight up or down, so it has no heading: "
                "turn it, choose another forward axis, or use 360°"
            )
        else:
            heading = np.array([0.0, 1.0, 0.0])  # any would do
        forward = heading if cone.flat else unit(forward)
        right = np.cross(heading, UP)
        down = np.cross(forward, right)
        pose = np.eye(4)
        pose[:3] = np.column_stack([right, down, forward, eye])
        return cls(pose, half_angle=math.radians(cone.angle_deg) / 2, radius=cone.radius, flat=cone.flat)

    @property
    def eye(self) -> Array:
        return self.pose[:3, 3]

    @property
    def forward(self) -> Array:
        return self.pose[:3, 2]

    @property
    def near(self) -> float:
        return min(_START_BEYOND_EYE, self.clearance / 4)

    @property
    def blind_reach(self) -> float:
        """The most that a ray would skip."""
        return _START_BEYOND_EYE * max(self.radius, 2)

    def counted(self, offsets: Array) -> Array:
        """The part of each offset that counts toward range and angle."""
        return offsets * (1, 1, 0) if self.flat else offsets

    def angle_to(self, points: Array) -> Array:
        return angle_between(self.forward, self.counted(points - self.eye))

    def in_view(self, points: Array) -> Array:
        return self.angle_to(points) <= self.half_angle + _EDGE_SLACK

    def in_range(self, points: Array) -> Array:
        return length(self.counted(points - self.eye)) <= self.radius * (1 + _EDGE_SLACK)

    def sight_starts(self, points: Array) -> Array:
        offsets = points - self.eye
        skipped = np.minimum(_START_BEYOND_EYE * length(offsets), self.clearance / 4)
        return np.asarray(self.eye + skipped[..., None] * unit(offsets))

    def rim(self, angles: Array) -> Array:
        """Points at the radius, turned by `angles` to the right of forward."""
        right = self.pose[:3, 0]
        directions = np.outer(np.sin(angles), right) + np.outer(np.cos(angles), self.forward)
        return np.asarray(self.eye + self.radius * directions)


View: TypeAlias = Camera | PlacedCone  # what an observer looks through


def is_vertical(direction: Array) -> bool:
    return bool(length(direction[:2]) < 1e-6)
