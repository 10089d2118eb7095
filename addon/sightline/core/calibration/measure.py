"""Lengths and heights read off a picture, with error bars."""

import math
from dataclasses import dataclass

import numpy as np

from ..camera.batch import CameraBatch
from ..camera.model import Camera
from ..jobs.errors import SightlineError
from ..jobs.notices import Notice
from ..numerics.arrays import Array, length, unit
from ..rays.plane import Plane

CLICK_SIGMA_PX = 1.0
ERROR_BAR_SIGMAS = 1.96  # which hold the truth 95% of the time
_PROBE = 1e-3  # of a standard deviation: small enough to be linear, and far above rounding


@dataclass(frozen=True)
class Measurement:
    """A length and its standard deviation, in Blender units. The 95% error bar is 1.96 · sigma."""

    value: float
    sigma: float
    warnings: tuple[Notice, ...] = ()

    @property
    def error_bar(self) -> float:
        return ERROR_BAR_SIGMAS * self.sigma


def measure(
    camera: Camera,
    ground: Plane,
    ends: Array,
    *,
    vertical: bool,
    covariance: Array | None = None,
    up: Array | None = None,
) -> Measurement:
    """σ² = J·C·Jᵀ, over the two clicks and over the camera's terms, whose `covariance` a solve gives.

    Heights run along the unit vector `up`, or else square to the ground.
    """
    upright = ground.normal if up is None else up

    def lengths(origins: Array, directions: Array) -> Array:
        if vertical:
            return np.abs(upright_tops(ground, upright, origins, directions)[1])
        points = ground.meet(origins, directions)
        return length(points[..., 1, :] - points[..., 0, :])

    rays = camera.rays(ends)
    if np.isnan(rays[1]).any():
        raise SightlineError("An end lies outside the lens's field: click nearer the picture's middle")
    value = float(lengths(*rays))
    if math.isnan(value):
        which = "The foot is" if vertical else "An end is"
        raise SightlineError(f"{which} above the horizon, or the top cannot stand on it: click on the ground")
    moved_clicks = ends + np.eye(4).reshape(4, 2, 2) * CLICK_SIGMA_PX * _PROBE
    probed = lengths(*camera.rays(moved_clicks)).tolist()
    if covariance is not None:
        cameras = CameraBatch.around(camera, principal_axes(covariance) * _PROBE)
        directions = cameras.directions(ends)
        probed += lengths(np.broadcast_to(cameras.eyes, directions.shape), directions).tolist()
    sigma = math.hypot(*((other - value) / _PROBE for other in probed))
    # A probe that crosses the horizon means that the length could be anything.
    return Measurement(value, math.inf if math.isnan(sigma) else sigma)


def principal_axes(covariance: Array) -> Array:
    """Rows that are each one standard deviation long, and independent of each other."""
    # Scaled to correlations first, as pixels and radians differ by many orders of magnitude.
    scales = np.sqrt(np.maximum(covariance.diagonal(), 1e-300))
    variances, directions = np.linalg.eigh(covariance / np.outer(scales, scales))
    return np.asarray(directions.T * scales * np.sqrt(np.maximum(variances, 0))[:, None])


def upright_tops(ground: Plane, up: Array, origins: Array, directions: Array) -> tuple[Array, Array]:
    """The top and the height of an upright, for pairs of rays to its foot and its top along the last axis but one.

    The height is NaN where there is nothing to measure.
    """
    foot = ground.meet(origins, directions)[..., 0, :]
    # The top's ray passes beside the upright on the foot, by the click's error. Moved sideways in the picture, it
    # sweeps a plane, which the upright meets at the top.
    origin = origins[..., 1, :]
    direction = directions[..., 1, :]
    sideways = unit(np.cross(directions[..., 0, :], up))
    swept_normal = np.cross(sideways, direction)
    rate = swept_normal @ up
    height = ((origin - foot) * swept_normal).sum(axis=-1) / np.where(np.abs(rate) > 1e-9, rate, np.nan)
    top = foot + height[..., None] * up
    is_in_front = ((top - origin) * direction).sum(axis=-1) > 0
    return top, np.where(is_in_front, height, np.nan)
