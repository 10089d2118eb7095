"""How far a camera reaches on level ground, at each of several densities."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ..camera.model import Camera
from ..numerics.arrays import Array, length
from ..rays.casting import RayCaster
from .schedule import pan_and_tilt, picture_rays

_HEADINGS = 121
_RADII = np.append(0, np.geomspace(1e-3, 1, 96))  # as shares of the farthest reach
_HALVINGS = 8  # of the step between two of those


class Footprint(NamedTuple):
    """Along each heading, the ground is in the picture from `near`, and has a density as far as its row of `far`."""

    center: Array  # on the ground, under the eye
    headings: Array  # level unit vectors
    near: Array
    far: Array

    def within_walls(self, eye: Array, caster: RayCaster, among: Array) -> "Footprint":
        """As far as level lines from the eye go."""
        _, gaps = caster.nearest(np.broadcast_to(eye, self.headings.shape), self.headings, self.far.max(axis=0), among)
        return self._replace(near=np.minimum(self.near, gaps), far=np.minimum(self.far, gaps))

    def rim(self, radii: Array) -> Array:
        return np.asarray(self.center + self.headings * radii[:, None])

    @property
    def is_all_around(self) -> bool:
        return bool(np.allclose(self.headings[0], self.headings[-1]))


def band_distances(camera: Camera, densities: Sequence[float]) -> Array:
    """Along its axis, as a datasheet gives them. Densities are in pixels for each unit of length."""
    return np.asarray(np.minimum(camera.density(camera.eye + camera.forward) / np.array(densities), camera.far))


def footprint(camera: Camera, level: float, densities: Sequence[float]) -> Footprint:
    """On the ground at the height `level`. The densities rise, and are in pixels for each unit of length."""
    rays = picture_rays(camera)
    reach = min(float((camera.density(camera.eye + rays)).max()) / densities[0], 2 * camera.far) * 1.05
    center = np.append(camera.eye[:2], level)
    headings = _headings(camera, rays)

    def meets(radii: Array, density: float) -> Array:
        points = center + headings * radii[..., None]
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(camera.in_view(points) & camera.in_range(points) & (camera.density(points) >= density))

    radii = _RADII * reach
    tried = np.repeat(radii[:, None], len(headings), axis=1)
    near = _filled(_last_true(partial(meets, density=densities[0]), tried[::-1]))
    far = np.array([_last_true(partial(meets, density=density), tried) for density in densities])
    return Footprint(center, headings, near, np.fmax(far, near))


def _headings(camera: Camera, rays: Array) -> Array:
    """Spread over those in which the picture has ground."""
    pan, _ = pan_and_tilt(camera)
    downward = rays[rays[:, 2] < 0.1] if (rays[:, 2] < 0.1).any() else rays
    turns = (np.arctan2(downward[:, 0], downward[:, 1]) - pan + math.pi) % math.tau - math.pi
    is_all_around = np.ptp(turns) > 1.75 * math.pi or length(downward[:, :2]).min() < 1e-3
    first, last = (-math.pi, math.pi) if is_all_around else (turns.min(), turns.max())
    angles = pan + np.linspace(first, last, _HEADINGS)
    return np.column_stack([np.sin(angles), np.cos(angles), np.zeros(_HEADINGS)])


def _last_true(test: Callable[[Array], Array], tried: Array) -> Array:
    """For each column, by bisection from the last row that passes. NaN where none does."""
    passes = test(tried)
    last = len(tried) - 1 - passes[::-1].argmax(axis=0)
    inside = tried[last, 0]
    outside = tried[np.minimum(last + 1, len(tried) - 1), 0]
    for _ in range(_HALVINGS):
        middle = (inside + outside) / 2
        is_inside = test(middle)
        inside = np.where(is_inside, middle, inside)
        outside = np.where(is_inside, outside, middle)
    return np.where(passes.any(axis=0), inside, np.nan)


def _filled(radii: Array) -> Array:
    """A heading with no ground takes its neighbors' radius, so that the outline closes there."""
    known = np.flatnonzero(np.isfinite(radii))
    return np.interp(np.arange(len(radii)), known, radii[known]) if len(known) else np.zeros(len(radii))
