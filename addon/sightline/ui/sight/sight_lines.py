"""The segments, each as (count, 2, 3), that picture an answer in the 3D View."""

from typing import NamedTuple

import numpy as np

from ...core.camera.model import Camera
from ...core.numerics.arrays import Array, length, unit
from ...core.visibility.cone import View
from ...core.visibility.records import Reason
from ...scene.sight.visibility import Observation
from ..drawing import path

_MOST_LINES = 200  # of each kind, the nearest first: more would hide the scene
_FRUSTUM_OVERSHOOT = 1.1
_EMPTY_FRUSTUM_DEPTH = 10.0


class SightLines(NamedTuple):
    seen: Array
    blocked: Array  # as far as what blocks them
    frustum: Array


def sight_lines(observation: Observation) -> SightLines:
    eye = observation.outlook.view.eye
    seen_ends = _nearest_aims(observation, Reason.VISIBLE)
    blocked_ends = _first_obstacles(observation, _nearest_aims(observation, Reason.BLOCKED))
    return SightLines(
        seen=from_point(eye, seen_ends),
        blocked=from_point(eye, blocked_ends),
        frustum=_frustum(observation.outlook.view, np.concatenate([seen_ends, blocked_ends])),
    )


def from_point(start: Array, ends: Array) -> Array:
    return np.stack([np.broadcast_to(start, ends.shape), ends], axis=1)


def _nearest_aims(observation: Observation, reason: Reason) -> Array:
    sightings = observation.report.sightings
    indices = [index for index, sighting in enumerate(sightings) if sighting.reason == reason]
    indices.sort(key=lambda index: sightings[index].distance)
    return observation.aims[indices[:_MOST_LINES]]


def _first_obstacles(observation: Observation, aims: Array) -> Array:
    eye = observation.outlook.view.eye
    reaches = length(aims - eye)
    directions = unit(aims - eye)
    origins = np.broadcast_to(eye, aims.shape)
    _, distances = observation.outlook.surfaces.caster.nearest(
        origins, directions, reaches, observation.outlook.obstacles
    )
    return np.asarray(eye + directions * np.minimum(distances, reaches)[:, None])


def _frustum(view: View, ends: Array) -> Array:
    """Drawn only as far as the lines' ends, since the clip range is usually much longer."""
    if not isinstance(view, Camera) or not view.is_linear:
        return np.empty((0, 2, 3))
    farthest = float(view.depth(ends).max(initial=0))
    depth = min(farthest * _FRUSTUM_OVERSHOOT or _EMPTY_FRUSTUM_DEPTH, view.far)
    origins, directions = view.rays(np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * view.size)
    corners = origins + directions * (depth / (directions @ view.forward))[:, None]
    return np.concatenate([np.stack([origins, corners], axis=1), path(corners, closed=True)])
