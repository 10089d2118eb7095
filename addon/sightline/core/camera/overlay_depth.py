"""The depth law of flat overlays, which makes geometry hide them as it would a model at the same anchor."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array
from ..rays.plane import Plane
from .lenses import Orthographic
from .model import Camera

# Times the camera's height above the ground. More holds nearer the horizon, and lets near markers grow larger there.
FARTHEST_REFERENCE = 10
# Four steps of a 24-bit depth buffer. A fixed share of P would reach through walls when the eye is near the ground.
_BIAS = -4 * 2 / 2**24


def reference_depth(camera: Camera, ground: Plane) -> float:
    """P: the view depth of the ground at the center of the picture, capped as the view nears the horizon."""
    origin, direction = camera.rays(np.divide(camera.size, 2))
    height = float((origin - ground.origin) @ ground.normal)
    step = direction / (direction @ camera.forward)  # for each unit of depth
    descent = float(-np.sign(height) * (step @ ground.normal))
    depth = abs(height) / max(descent, 1 / FARTHEST_REFERENCE)
    return max(depth, camera.near)


@dataclass(frozen=True)
class DepthLaw:
    """Clip coordinates w = W and z = a·W + b + c·W², for a point at depth W · `reference`.

    The depth buffer holds z / w, which is a + b / W under perspective and a + c·W otherwise. The two unknowns are
    fitted to OpenGL's own depth at W = 1 and W = 2, and a small bias lets an overlay win a tie with its ground.
    """

    reference: float
    a: float
    b: float
    c: float

    @classmethod
    def of(cls, camera: Camera, ground: Plane) -> "DepthLaw":
        reference = reference_depth(camera, ground)
        at_one = ndc_depth(camera, reference)
        at_two = ndc_depth(camera, 2 * reference)
        if isinstance(camera.lens, Orthographic):
            return cls(reference, a=2 * at_one - at_two + _BIAS, b=0.0, c=at_two - at_one)
        return cls(reference, a=2 * at_two - at_one + _BIAS, b=2 * (at_one - at_two), c=0.0)

    @property
    def near_limit(self) -> float:
        """The W below which an overlay is clipped: the first root of z = ±w."""
        roots = [root for limit in (-1, 1) for root in np.roots([self.c, self.a - limit, self.b])]
        first = min((float(root.real) for root in roots if root.imag == 0 and root.real > 0), default=0.0)
        # Where the bias leaves even the nearest depths inside the range, the first root is the far limit.
        is_near_limit = first > 0 and abs(self.ndc(np.array(first / 2))) > 1
        return first if is_near_limit else 0.0

    def ndc(self, w: Array) -> Array:
        return np.asarray(self.a + self.b / w + self.c * w)


def ndc_depth(camera: Camera, depth: float) -> float:
    """OpenGL's normalized device depth: -1 at the near clip, and 1 at the far."""
    if isinstance(camera.lens, Orthographic):
        return 2 * (depth - camera.near) / (camera.far - camera.near) - 1
    return 2 * (1 - camera.near / depth) / (1 - camera.near / camera.far) - 1


def uncrowded(boxes: Array, depths: Array) -> list[int]:
    """The labels to draw, given as (x0, y0, x1, y1): one that would overlap a nearer one gives way."""
    kept = []
    waiting = np.argsort(depths, kind="stable")
    while len(waiting):
        nearest, rest = waiting[0], waiting[1:]
        kept.append(int(nearest))
        starts_after = boxes[rest, :2] >= boxes[nearest, 2:]
        ends_before = boxes[rest, 2:] <= boxes[nearest, :2]
        waiting = rest[(starts_after | ends_before).any(axis=1)]
    return kept
