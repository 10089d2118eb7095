"""The depth law of flat overlays, which makes geometry hide them as it would a model at the same anchor."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array
from ..rays.plane import Plane
from .lenses import Orthographic
from .model import Camera

FARTHEST_REFERENCE = 10  # times the camera's height above the ground
# Four steps of a 24-bit depth buffer. A fixed share of P would reach through walls when the eye is near the ground.
_BIAS = -4 * 2 / 2**24


def reference_depth(camera: Camera, ground: Plane) -> float:
    """P: the view depth of the ground at the center of the picture, capped as the view nears the horizon."""
    origin, direction = camera.rays(np.divide(camera.size, 2))
    height = float((origin - ground.origin) @ ground.normal)
    descent = -np.sign(height) * (direction @ ground.normal) / (direction @ camera.forward)
    return max(abs(height) / max(float(descent), 1 / FARTHEST_REFERENCE), camera.near)


@dataclass(frozen=True)
class DepthLaw:
    """Clip coordinates w = W and z = a·W + b + c·W², for a point at depth W · `reference`."""

    reference: float
    a: float
    b: float
    c: float

    @classmethod
    def of(cls, camera: Camera, ground: Plane) -> "DepthLaw":
        reference = reference_depth(camera, ground)
        one, two = ndc_depth(camera, reference), ndc_depth(camera, 2 * reference)
        if isinstance(camera.lens, Orthographic):
            return cls(reference, 2 * one - two + _BIAS, 0.0, two - one)
        return cls(reference, 2 * two - one + _BIAS, 2 * (one - two), 0.0)

    @property
    def near_limit(self) -> float:
        """The W below which an overlay is clipped."""
        roots = [root for limit in (-1, 1) for root in np.roots([self.c, self.a - limit, self.b])]
        first = min((float(root.real) for root in roots if root.imag == 0 and root.real > 0), default=0.0)
        # Where the bias leaves even the nearest depths inside the range, the first root is the far limit.
        return first if first and abs(self.ndc(np.array(first / 2))) > 1 else 0.0

    def ndc(self, w: Array) -> Array:
        return np.asarray(self.a + self.b / w + self.c * w)


def ndc_depth(camera: Camera, depth: float) -> float:
    if isinstance(camera.lens, Orthographic):
        return 2 * (depth - camera.near) / (camera.far - camera.near) - 1
    return 2 * (1 - camera.near / depth) / (1 - camera.near / camera.far) - 1


def uncrowded(boxes: Array, depths: Array) -> list[int]:
    """The labels to draw, given as (x0, y0, x1, y1): one that would overlap a nearer one gives way."""
    waiting, kept = np.argsort(depths, kind="stable"), []
    while len(waiting):
        kept.append(int(waiting[0]))
        box, rest = boxes[waiting[0]], boxes[waiting[1:]]
        waiting = waiting[1:][((rest[:, :2] >= box[2:]) | (rest[:, 2:] <= box[:2])).any(axis=1)]
    return kept
