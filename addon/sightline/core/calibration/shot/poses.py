"""Many frames' poses at once, once the lens and the places of the board's patches are known.

Each starts from its homography, H ~ K·[r₁ r₂ t] (Zhang, 2000), and is refined by Gauss-Newton. A small or distant
board looks nearly the same when tilted the other way, so that pose is fitted too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...camera.pinhole import camera_matrix
from ...numerics import rotations
from ...numerics.arrays import Array, length, unit
from ...tracking.alignment import Sighting
from ..parameters import Pose, PoseCoordinate, State
from ..refinement import robust_cost, robust_weights

FREE_POSE = tuple(coordinate for coordinate in PoseCoordinate if coordinate != PoseCoordinate.YAW)
_ROBUST_PX = 0.5
_MOST_STEPS = 12
_SETTLED_PX = 0.01
_PROBE = 1e-6
_DAMPING = 1e-9
_PLAINLY_WORSE_PX = 4  # RMS, of a start that is not worth refining


@dataclass(frozen=True, eq=False)
class Sightings:
    """Those of several frames, as one whose arrays have the frames' axis in front."""

    stacked: Sighting
    places: Array  # of the patches, on the board

    def some(self, frames: Array) -> "Sightings":
        return Sightings(Sighting(*(field[frames] for field in self.stacked)), self.places[frames])

    def residuals(self, pose: Pose, state: State) -> Array:
        across = self.stacked.across(pose.cameras(state).project(self.places))
        return np.asarray(across * np.sqrt(self.stacked.weights)[..., None]).reshape(len(across), -1)

    def rms_px(self, residuals: Array) -> Array:
        return np.asarray(length(residuals) / np.sqrt(self.stacked.weights.sum(axis=1)))


class FittedPoses(NamedTuple):
    """Two for each frame, the better first."""

    values: Array  # (frames, 2, 3, 4), of a `Pose`
    costs: Array  # (frames, 2)
    sightings: Sightings  # that they were fitted to

    @property
    def best(self) -> Array:
        return self.values[:, 0]


def stack_sightings(sightings: Sequence[Sighting]) -> Sighting:
    """Those with fewer patches are padded with some that have no weight."""
    counts = np.array([len(one.pixels) for one in sightings])
    columns = np.arange(counts.max())
    index = (np.cumsum(counts) - counts)[:, None] + np.minimum(columns, counts[:, None] - 1)
    padded = Sighting(*(np.concatenate(field)[index] for field in zip(*sightings)))
    return padded._replace(weights=padded.weights * (columns < counts[:, None]))


def fitted_poses(
    key: Pose, state: State, homographies: Array, sightings: Sightings, *, is_on_wall: bool
) -> FittedPoses:
    starts = _starts(key, state, homographies, sightings, is_on_wall=is_on_wall)
    errors = np.array([sightings.rms_px(sightings.residuals(key, state | {key: start})) for start in starts])
    costs = np.full(errors.shape, np.inf)
    for tilt, is_hopeful in enumerate(errors < errors.min(axis=0) + _PLAINLY_WORSE_PX):
        if is_hopeful.any():
            hopeful = (tilt, is_hopeful)
            starts[hopeful], costs[hopeful] = _refined(key, state, starts[hopeful], sightings.some(is_hopeful))
    order = costs.argsort(axis=0)
    frames = np.arange(len(homographies))
    return FittedPoses(starts[order, frames].swapaxes(0, 1), costs[order, frames].T, sightings)


def _starts(key: Pose, state: State, homographies: Array, sightings: Sightings, *, is_on_wall: bool) -> Array:
    cameras = key.cameras(state)
    lens = camera_matrix(float(cameras.focal[0, 0, 0]), cameras.center[0, 0])
    along_plane = np.eye(3)[[0, 2 if is_on_wall else 1]]
    axes = np.vstack([along_plane, np.cross(*along_plane)])
    # About the middle of the patches in view, where the homography is surest.
    weights = sightings.stacked.weights[..., None]
    middles = (sightings.places * weights).sum(axis=1) / weights.sum(axis=1)
    to_frame = np.linalg.inv(lens) @ homographies @ lens
    first, second = (to_frame @ cameras.rotation[0] @ along_plane.T).transpose(2, 0, 1)
    in_key = (middles - key.pivot) @ cameras.rotation[0].T + cameras.pivot_in_view[0]
    in_view = (to_frame @ in_key[..., None])[..., 0] / np.sqrt(length(first) * length(second))[:, None]

    halfway = rotations.from_two_directions(unit(first) + unit(second), unit(second) - unit(first))
    turned = halfway.transpose(0, 2, 1) @ rotations.from_vectors(np.array([0, 0, -np.pi / 4]))
    both = np.array([turned, rotations.tilted_other_way(turned, unit(in_view))]) @ axes
    return Pose.values(both, in_view + (both @ (key.pivot - middles)[..., None])[..., 0])


def jacobians(pose: Pose, state: State, sightings: Sightings) -> tuple[Array, Array]:
    """Each frame's residuals, and their derivatives as (frames, unknowns, rows)."""
    residuals = sightings.residuals(pose, state)
    probes = np.eye(len(FREE_POSE)) * _PROBE
    probed = np.stack([sightings.residuals(pose, stepped(pose, state, probe[None])) for probe in probes], axis=1)
    return residuals, (probed - residuals[:, None]) / _PROBE


def stepped(pose: Pose, state: State, steps: Array) -> State:
    whole = np.zeros((len(steps), Pose.coordinates))
    whole[:, FREE_POSE] = steps
    return state | {pose: pose.stepped(state, state, whole)}


def _refined(pose: Pose, state: State, values: Array, sightings: Sightings) -> tuple[Array, Array]:
    unsettled = np.arange(len(values))
    for _ in range(_MOST_STEPS):
        now = state | {pose: values[unsettled]}
        some = sightings.some(unsettled)
        residuals, jacobian = jacobians(pose, now, some)
        steps = np.zeros((len(unsettled), len(FREE_POSE), 1))
        for _ in range(2):  # reweighting is far cheaper than a Jacobian
            left = residuals + (steps * jacobian).sum(axis=1)
            weighted = jacobian * robust_weights(left, _ROBUST_PX)[:, None]
            steps = -damped_inverses(weighted @ jacobian.transpose(0, 2, 1)) @ (weighted @ residuals[..., None])
        values[unsettled] = stepped(pose, now, np.clip(steps[..., 0], -0.3, 0.3))[pose]
        # The model is linear far beyond a step of a few times the tolerance.
        unsettled = unsettled[some.rms_px((steps * jacobian).sum(axis=1)) > 5 * _SETTLED_PX]
        if not len(unsettled):
            break
    return values, robust_cost(sightings.residuals(pose, state | {pose: values}), _ROBUST_PX)


def damped_inverses(information: Array) -> Array:
    ridges = _DAMPING * np.einsum("fii->f", information) + 1e-30
    return np.linalg.inv(information + ridges[:, None, None] * np.eye(information.shape[-1]))
