"""Many slightly different perspective cameras at once, which makes a whole Jacobian one evaluation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..numerics import rotations
from ..numerics.arrays import Array, homogeneous, unit
from . import pinhole
from .distortion import Radial
from .lenses import Perspective
from .model import Camera

# A camera's covariance is over these: a small turn about the view's axes, the eye, and then its lens's terms.
TURN = slice(0, 3)
EYE = slice(3, 6)
LENS_TERMS = slice(6, 11)
FOCAL_TERM = 6
CENTER_TERMS = slice(7, 9)
# A point behind a camera counts as this share of the pivot's depth in front, so that its error is huge but finite.
_LEAST_DEPTH = 1e-6


@dataclass(frozen=True, eq=False)
class CameraBatch:
    """Each array's first axis runs over the cameras, and its second broadcasts over points.

    Positions count from a pivot near the points in view, which keeps their digits far from the world's origin.
    """

    rotation: Array  # (cameras, 3, 3), world to view space
    pivot: Array  # (3,), in the world
    pivot_in_view: Array  # (cameras, 1, 3)
    focal: Array  # (cameras, 1, 1)
    center: Array  # (cameras, 1, 2)
    distortion: Array | None = None  # (cameras, 1, 2)
    known: Perspective | None = None  # a lens that all of them have, in place of those three

    @classmethod
    def around(cls, camera: Camera, changes: Array) -> "CameraBatch":
        """A perspective camera, changed by each row of terms. A lens with further terms is known, and stays."""
        lens = camera.perspective
        rotation = rotations.from_vectors(changes[:, TURN]) @ camera.view[:3, :3]
        terms = (np.array(lens.terms) + changes[:, LENS_TERMS])[:, None]
        return cls(
            rotation=rotation,
            pivot=camera.eye,
            pivot_in_view=-changes[:, None, EYE] @ rotation.transpose(0, 2, 1),
            focal=terms[..., :1],
            center=terms[..., 1:3],
            distortion=terms[..., 3:] if terms[..., 3:].any() else None,
            known=lens if any(lens.further_terms) else None,
        )

    def changes(self) -> Array:
        """Each camera's terms less the first's, to first order: the inverse of `around`."""
        turn = self.rotation @ self.rotation[0].T
        eye = -(self.pivot_in_view @ self.rotation)[:, 0]
        terms = np.column_stack([turn[:, (2, 0, 1), (1, 2, 0)], eye, self._lens_terms()])
        return np.asarray(terms - terms[0])

    def first(self, size: tuple[int, int]) -> Camera:
        lens = self.known or Perspective.of_terms(self._lens_terms()[0].tolist())
        return Camera(self.poses[0], lens, size)

    @property
    def poses(self) -> Array:
        """From view space to the world, as 4 × 4 matrices."""
        poses = np.zeros((len(self.rotation), 4, 4))
        poses[:, :3, :3] = self.rotation.transpose(0, 2, 1)
        poses[:, :3, 3] = self.eyes[:, 0]
        poses[:, 3, 3] = 1
        return poses

    @property
    def eyes(self) -> Array:
        return np.asarray(self.pivot - self.pivot_in_view @ self.rotation)

    @property
    def is_distorted(self) -> bool:
        return self.distortion is not None if self.known is None else self.known.is_distorted

    def to_view(self, points: Array) -> Array:
        return np.asarray((points - self.pivot) @ self.rotation.transpose(0, 2, 1) + self.pivot_in_view)

    def normalized(self, points: Array) -> Array:
        """(x/z, y/z) in view space."""
        in_view = self.to_view(points)
        depth = np.maximum(in_view[..., 2:], _LEAST_DEPTH * self.pivot_in_view[..., 2:])
        return np.asarray(in_view[..., :2] / depth)

    def to_pixels(self, normalized: Array) -> Array:
        if self.known is not None:
            return self._for_each(self.known.to_pixels(normalized))
        return pinhole.to_pixels(normalized, self.focal, self.center, self._radial)

    def to_normalized(self, pixels: Array) -> Array:
        if self.known is not None:
            return self._for_each(self.known.to_normalized(pixels))
        return pinhole.to_normalized(pixels, self.focal, self.center, self._radial)

    def project(self, points: Array) -> Array:
        return self.to_pixels(self.normalized(points))

    def project_in_front(self, points: Array) -> Array:
        """As `project`, for points that are known to be in front, whatever the pivot is."""
        in_view = self.to_view(points)
        return self.to_pixels(in_view[..., :2] / in_view[..., 2:])

    def directions(self, pixels: Array) -> Array:
        """The unit directions of pixels' rays, in the world."""
        return unit(homogeneous(self.to_normalized(pixels)) @ self.rotation)

    @cached_property
    def _radial(self) -> Radial | None:
        return None if self.distortion is None else Radial.of_two_terms(self.distortion)

    def _for_each(self, values: Array) -> Array:
        return np.broadcast_to(values, np.broadcast_shapes(values.shape, (len(self.rotation), 1, 1)))

    def _lens_terms(self) -> Array:
        distortion = np.zeros_like(self.center) if self.distortion is None else self.distortion
        return np.asarray(np.concatenate([self.focal, self.center, distortion], axis=-1)[:, 0])
