"""The camera model that every feature shares: pixel to ray, and point to pixel."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..numerics.arrays import Array, as_pixel, length, transform, unit
from .lenses import Lens, Orthographic, Perspective

# Blender's cameras look along -Z with Y up. This turns their axes into view space, and back.
FLIP = np.diag([1.0, -1.0, -1.0, 1.0])


@dataclass(frozen=True, eq=False)
class Camera:
    pose: Array  # view space (x right, y down, z forward) to world
    lens: Lens
    size: tuple[int, int]
    near: float = 1e-6
    far: float = math.inf

    @cached_property
    def view(self) -> Array:
        return np.linalg.inv(self.pose)

    @property
    def eye(self) -> Array:
        return self.pose[:3, 3]

    @property
    def forward(self) -> Array:
        return self.pose[:3, 2]

    @property
    def is_linear(self) -> bool:
        """Whether straight lines stay straight in the picture."""
        if isinstance(self.lens, Perspective):
            return self.lens.is_linear
        return isinstance(self.lens, Orthographic)

    @property
    def perspective(self) -> Perspective:
        """The lens, where it is known to be a perspective one."""
        assert isinstance(self.lens, Perspective)
        return self.lens

    def rays(self, pixels: Array) -> tuple[Array, Array]:
        """World origins and unit directions."""
        origins, directions = self.lens.rays(pixels)
        return transform(self.pose, origins), unit(directions @ self.pose[:3, :3].T)

    def project(self, points: Array) -> Array:
        """Pixels, which may lie off the picture; NaN behind the camera."""
        return self.lens.project(transform(self.view, points))

    def depth(self, points: Array) -> Array:
        """The distance that clipping applies to."""
        return self.lens.depth(transform(self.view, points))

    def density(self, points: Array) -> Array:
        """Pixels per unit of length at each point."""
        return self.lens.density(transform(self.view, points))

    def clip_along(self, directions: Array) -> tuple[Array, Array]:
        """How far along rays the clip range starts and ends."""
        rate = self.lens.depth(directions @ self.view[:3, :3].T)
        return self.near / rate, self.far / rate

    def in_view(self, points: Array) -> Array:
        pixels = self.project(points)
        return np.asarray(((pixels >= 0) & (pixels <= self.size)).all(axis=-1))

    def in_range(self, points: Array) -> Array:
        """A point behind the camera is in range: it is the angle that rules it out."""
        depth = self.depth(points)
        return np.asarray((depth <= self.far) & ((depth >= self.near) | (depth <= 0)))

    def angle_to(self, points: Array) -> Array:
        return angle_between(self.forward, points - self.eye)

    def sight_starts(self, points: Array) -> Array:
        """Where the line of sight to each point in view leaves the near clip."""
        share = self.near / self.depth(points)[..., None]
        if isinstance(self.lens, Orthographic):
            return np.asarray(points - self.forward * (self.near / share - self.near))
        return np.asarray(self.eye + share * (points - self.eye))

    def in_frame(self, frame: Array) -> "Camera":
        """The same camera in other coordinates. `frame` takes those to the world."""
        return replace(self, pose=np.linalg.inv(frame) @ self.pose)

    def resized(self, size: tuple[int, int]) -> "Camera":
        """The same view with another number of pixels."""
        scale = np.divide(size, self.size)
        focal = as_pixel(scale * self.lens.focal)
        center = as_pixel(scale * self.lens.center)
        return replace(self, lens=replace(self.lens, focal=focal, center=center), size=size)

    def cropped(self, corner: tuple[int, int], size: tuple[int, int]) -> "Camera":
        """A rectangle of the picture, from its top left corner."""
        center = as_pixel(np.subtract(self.lens.center, corner))
        return replace(self, lens=replace(self.lens, center=center), size=size)

    def within(self, pixels: float) -> "Camera":
        """The same view, made coarser if it has more than `pixels`."""
        shrink = math.sqrt(pixels / math.prod(self.size))
        if shrink >= 1:
            return self
        return self.resized((math.ceil(self.size[0] * shrink), math.ceil(self.size[1] * shrink)))


def angle_between(forward: Array, offsets: Array) -> Array:
    return np.asarray(np.arctan2(length(np.cross(offsets, forward)), np.einsum("...i,i->...", offsets, forward)))


def without_scale(matrix: Array) -> Array:
    pose = matrix.copy()
    pose[:3, :3] = unit(matrix[:3, :3].T).T
    return pose


def from_projection(view: Array, projection: Array, size: tuple[int, int]) -> Camera:
    """The camera behind a viewport's OpenGL matrices."""
    pose = np.linalg.inv(view) @ FLIP
    half = np.divide(size, 2)
    focal = as_pixel(projection.diagonal()[:2] * half)
    # The projection's third row gives clip z = slope · z + offset.
    slope, offset = projection[2, 2:]
    is_perspective = projection[3, 2] != 0
    if is_perspective:
        center = as_pixel((1 + projection[:2, 2] * (-1, 1)) * half)
        far = offset / (slope + 1) if slope < -1 else math.inf
        return Camera(pose, Perspective(focal, center), size, near=offset / (slope - 1), far=far)
    # An orthographic viewport has no eye and draws to both sides of its pivot: stand just behind it all.
    near = (offset + 1) / slope
    far = (offset - 1) / slope
    back = min(0.0, near - 1e-3 * (far - near))
    pose[:3, 3] += back * pose[:3, 2]
    center = as_pixel((1 + projection[:2, 3] * (1, -1)) * half)
    return Camera(pose, Orthographic(focal, center), size, near=near - back, far=far - back)
