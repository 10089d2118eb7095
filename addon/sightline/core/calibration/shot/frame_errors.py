"""How far any frame's camera may be from the true one, given how far the key frame's may be.

Tracking ties the two pictures of the board's plane together. So an error in the key camera moves the board's points
in that plane, and this frame's camera must then move to see them where it does.
"""

import numpy as np

from ...camera.batch import EYE, LENS_TERMS, CameraBatch
from ...camera.model import Camera
from ...numerics.arrays import Array, length
from ...rays.plane import Plane
from ..measure import principal_axes

_PROBE = 1e-4  # of a standard deviation, or of a radian
_POSE = slice(0, EYE.stop)


def frame_covariance(key: Camera, covariance: Array, pose: Array, board: Array, *, error_px: float) -> Array:
    """`covariance` is the key camera's. `error_px` is how well the board's four corners were tracked."""
    camera = Camera(pose, key.lens, key.size)
    plane = Plane.through(board[0], np.cross(board[1] - board[0], board[3] - board[0]))
    # Points halfway in, since a corner that is off the picture may lie where the lens's model ends.
    points = (board + board.mean(axis=0)) / 2
    pixels = CameraBatch.around(camera, np.zeros((1, LENS_TERMS.stop))).project_in_front(points)

    causes = principal_axes(covariance) * _PROBE
    keys = CameraBatch.around(key, causes)
    moved = plane.meet(keys.eyes, keys.directions(key.project(points)))
    changes = causes.copy()
    changes[:, _POSE] = 0
    residuals = (CameraBatch.around(camera, changes).project_in_front(moved) - pixels).reshape(len(causes), -1)

    steps = _PROBE * np.repeat([1, float(length(camera.eye - points[0]))], 3)
    probes = np.eye(EYE.stop, LENS_TERMS.stop) * steps[:, None]
    rates = (CameraBatch.around(camera, probes).project_in_front(points) - pixels).reshape(EYE.stop, -1) / steps[
        :, None
    ]
    gain = np.linalg.pinv(np.nan_to_num(rates))
    changes[:, _POSE] = -residuals @ gain
    errors = np.vstack([changes / _PROBE, np.pad(gain * error_px, ((0, 0), (0, LENS_TERMS.stop - EYE.stop)))])
    return np.asarray(errors.T @ errors)
