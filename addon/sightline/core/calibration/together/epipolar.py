"""Where one camera sees another's ray."""

import numpy as np

from ...camera.model import Camera
from ...camera.pinhole import camera_matrix
from ...numerics.arrays import Array


def epipolar_line(camera: Camera, other: Camera, pixel: Array) -> Array | None:
    """The two ends of its part within the picture, without distortion. None where none of the ray is in sight."""
    origin, direction = other.rays(pixel)
    lens = camera.perspective
    to_picture = camera_matrix(lens.focal[0], np.array(lens.center)) @ camera.view[:3, :3]
    # The ray's points are seen at (1 − t)·epipole + t·vanishing point, in homogeneous coordinates.
    ends = np.array([origin - camera.eye, direction]) @ to_picture.T
    width, height = camera.size
    at_start, at_end = ends @ np.array([(1, 0, 0), (-1, 0, width), (0, 1, 0), (0, -1, height)]).T
    if ((at_start <= 0) & (at_end <= 0)).any() or not np.isfinite(ends).all():
        return None
    crossings = at_start / np.where(at_start == at_end, 1, at_start - at_end)
    first = crossings[at_start < 0].max(initial=0)
    last = crossings[at_end < 0].min(initial=1)
    if first >= last:
        return None
    clipped = ends[0] + np.array([[first], [last]]) * (ends[1] - ends[0])
    return np.asarray(clipped[:, :2] / clipped[:, 2:])
