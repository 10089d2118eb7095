"""A linear camera as a matrix, and the windows of its picture that instances may cover.

A buffer's depths grow with distance and are linear across the picture: -1/z under perspective, and z in an
orthographic view.
"""

import numpy as np

from ..camera.lenses import Orthographic
from ..camera.model import Camera
from ..numerics.arrays import Array
from .geometry import BOX_EDGES

# In pixels. It keeps a center that lies on the outline of a box, and costs a row of empty pixels now and then.
_OUTLINE_SLACK = 1e-3


def buffer_depth(camera: Camera, z: Array | float) -> Array:
    """What a depth buffer holds for a distance along the camera's axis."""
    if isinstance(camera.lens, Orthographic):
        return np.asarray(z)
    return np.asarray(-1 / np.maximum(z, 1e-30))


def axis_distances(camera: Camera, depths: Array) -> Array:
    """The inverse of `buffer_depth`. Infinity stays."""
    if isinstance(camera.lens, Orthographic):
        return depths
    return np.divide(-1, depths, out=np.full_like(depths, np.inf), where=depths < 0)


def picture_matrix(camera: Camera) -> Array:
    """The camera model as a matrix: from the world to (x·w, y·w, w, z), with pixel centers at whole x and y."""
    focal_x, focal_y = camera.lens.focal
    center_x, center_y = camera.lens.center
    lens = np.zeros((4, 4))
    lens[0, 0] = focal_x
    lens[1, 1] = focal_y
    lens[3, 2] = 1
    # w is 1 in an orthographic view, and z under perspective.
    w_column = 3 if isinstance(camera.lens, Orthographic) else 2
    lens[:3, w_column] = (center_x - 0.5, center_y - 0.5, 1)
    return np.asarray(lens @ camera.view)


def picture_boxes(corners: Array, camera: Camera) -> tuple[Array, Array]:
    """The pixels that the part of each box beyond the near clip may cover, as first and one past last."""
    is_beyond = np.asfortranarray(corners[..., 3]) >= camera.near  # numpy is slow along a short last axis
    low, high = _bounds(corners, is_beyond)

    # A box that the near clip cuts also reaches to the points where its edges cross it.
    cut = np.flatnonzero(is_beyond.any(axis=1) & ~is_beyond.all(axis=1))
    starts = corners[cut][:, BOX_EDGES[:, 0]]
    ends = corners[cut][:, BOX_EDGES[:, 1]]
    crosses = (starts[..., 3] < camera.near) != (ends[..., 3] < camera.near)
    share = (camera.near - starts[..., 3]) / np.where(crosses, ends[..., 3] - starts[..., 3], 1)
    cut_low, cut_high = _bounds(starts + share[..., None] * (ends - starts), crosses)
    low[cut] = np.minimum(low[cut], cut_low)
    high[cut] = np.maximum(high[cut], cut_high)

    first = np.clip(np.ceil(low - _OUTLINE_SLACK), 0, camera.size)
    past_last = np.clip(np.ceil(high + _OUTLINE_SLACK), 0, camera.size)
    return first.astype(int), past_last.astype(int)


def _bounds(points: Array, counts: Array) -> tuple[Array, Array]:
    """The box in the picture around each row of homogeneous points, of those that count."""
    x, y, w, _ = np.ascontiguousarray(points.T)
    pixels = np.stack([x, y]) / np.maximum(w, 1e-30)
    low = np.where(counts.T, pixels, np.inf).min(axis=1)
    high = np.where(counts.T, pixels, -np.inf).max(axis=1)
    return low.T, high.T
