"""Lengths and heights read off a picture, with error bars."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..camera.lenses import Perspective
from ..camera.model import Camera
from ..jobs.errors import SightlineError
from ..numerics.arrays import Array, length, unit
from ..rays.plane import Plane
from .model import rotations

CLICK_SIGMA_PX = 1.0
_PROBE = 1e-3  # of a standard deviation


@dataclass(frozen=True)
class Measurement:
    """A length and its standard deviation, in Blender units. The 95% error bar is 1.96 · sigma."""

    value: float
    sigma: float

    @property
    def error_bar(self) -> float:
        return 1.96 * self.sigma


def measure(camera: Camera, ground: Plane, ends: Array, vertical: bool, covariance: Array | None) -> Measurement:
    """`covariance` is the solve's, with the eye measured along the ground's own axes."""
    value = _length(camera, ground, ends, vertical)
    if math.isnan(value):
        which = "The foot is" if vertical else "An end is"
        raise SightlineError(f"{which} above the horizon, or the top cannot stand on it: click on the ground")
    probes = [(camera, ends + step.reshape(2, 2)) for step in np.eye(4) * CLICK_SIGMA_PX * _PROBE]
    if covariance is not None:
        # Scaled to correlations first, as pixels and radians differ by many orders of magnitude.
        scales = np.sqrt(np.maximum(covariance.diagonal(), 1e-300))
        sizes, directions = np.linalg.eigh(covariance / np.outer(scales, scales))
        steps = directions.T * scales * np.sqrt(np.maximum(sizes, 0))[:, None] * _PROBE
        probes += [(_nudged(camera, ground, step), ends) for step in steps]
    changes = [(_length(nudged, ground, moved, vertical) - value) / _PROBE for nudged, moved in probes]
    return Measurement(value, float(np.nan_to_num(math.hypot(*changes), nan=math.inf)))


def ends_in_world(camera: Camera, ground: Plane, ends: Array, vertical: bool) -> Array:
    origins, directions = camera.rays(ends)
    points = ground.meet(origins, directions)
    if vertical:
        points[1] = points[0] + ground.normal * _height(camera, points[0], ground.normal, origins[1], directions[1])
    return points


def _length(camera: Camera, ground: Plane, ends: Array, vertical: bool) -> float:
    first, second = ends_in_world(camera, ground, ends, vertical)
    return float(length(second - first))


def _height(camera: Camera, foot: Array, up: Array, origin: Array, direction: Array) -> float:
    """Where the ray to the top passes the upright on the foot, once moved sideways onto it in the picture."""
    sight = camera.rays(camera.project(foot))[1]
    sideways = unit(np.cross(sight, up))
    across = np.cross(sideways, direction)
    rate = up @ across
    height = float((origin - foot) @ across / rate) if abs(rate) > 1e-9 else math.nan
    return height if (foot + height * up - origin) @ direction > 0 else math.nan


def _nudged(camera: Camera, ground: Plane, step: Array) -> Camera:
    lens = camera.lens
    assert isinstance(lens, Perspective)
    pose = camera.pose.copy()
    pose[:3, :3] = pose[:3, :3] @ rotations(step[:3]).T
    pose[:3, 3] += ground.frame[:3, :3] @ step[3:6]
    return replace(camera, pose=pose, lens=Perspective.of_terms((lens.terms + step[6:]).tolist()))
