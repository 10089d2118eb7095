"""A small picture of what a camera sees: flat colors, simple shading and outlines, with no render."""

import numpy as np

from ..camera.model import Camera
from ..jobs.work import Work
from ..numerics.arrays import Array, length, pixel_centers, unit
from ..rays.casting import NO_INSTANCE
from .occluders import Occluders

_SKY = (0.86, 0.92, 0.97)
_OUTSIDE_LENS = (0.1, 0.1, 0.1)
_LIGHT = unit(np.array([0.3, 0.55, 0.78]))
_AMBIENT = 0.55
_OUTLINE_SHADE = 0.55
_CREASE = 0.85  # the cosine between two normals, under which there is an edge between them
_STEP = 0.02  # the same for a pixel that lies off its neighbor's plane by this share of its distance


def sketch(camera: Camera, occluders: Occluders, among: Array, colors: Array) -> Work[Array]:
    """RGBA of the camera's size. `colors` has a row of sRGB for each instance."""
    width, height = camera.size
    origins, directions = camera.rays(pixel_centers(width, range(height)).reshape(-1, 2))
    in_lens = np.flatnonzero(np.isfinite(directions).all(axis=1))
    geometry = occluders.caster.geometry
    farthest = (length(geometry.middles - camera.eye) + length(geometry.reaches)).max(initial=1) * 2
    near, far = camera.clip_along(directions[in_lens])
    far = np.maximum(np.minimum(far, farthest), 2 * near)
    hits = yield from occluders.first_hits(camera, origins[in_lens] + directions[in_lens] * far[:, None], among)

    instances = np.full(width * height, NO_INSTANCE)
    instances[in_lens] = hits.instances
    offsets = np.zeros((width * height, 3))
    distances = near + np.minimum(hits.shares, 1) * (far - near)
    offsets[in_lens] = origins[in_lens] - camera.eye + directions[in_lens] * distances[:, None]
    shades = _shades(offsets.reshape(height, width, 3), instances.reshape(height, width)).ravel()

    pixels = np.ones((width * height, 4), dtype=np.float32)
    pixels[:, :3] = _OUTSIDE_LENS
    pixels[in_lens, :3] = _SKY
    is_hit = instances != NO_INSTANCE
    pixels[is_hit, :3] = colors[instances[is_hit]] * shades[is_hit, None]
    return pixels.reshape(height, width, 4)


def _shades(offsets: Array, instances: Array) -> Array:
    normals = unit(np.cross(_tangents(offsets, axis=0), _tangents(offsets, axis=1)))
    normals *= -np.sign((normals * offsets).sum(axis=2, keepdims=True))
    is_edge = np.zeros(instances.shape, dtype=bool)
    for here, beside in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        off_plane = np.abs((normals[here] * (offsets[beside] - offsets[here])).sum(axis=2))
        is_edge[here] |= off_plane > _STEP * length(offsets[here])
        is_edge[here] |= (normals[here] * normals[beside]).sum(axis=2) < _CREASE
    lit = _brightness((normals * _LIGHT).sum(axis=2))
    lit_floor = _brightness(_LIGHT[2])
    return np.asarray(np.where(is_edge, _OUTLINE_SHADE, 1) * lit / lit_floor).clip(0, 1)


def _brightness(cosines: Array) -> Array:
    """Half-Lambert shading, which keeps the faces that look away from the light apart too."""
    return _AMBIENT + (1 - _AMBIENT) * (cosines + 1) / 2


def _tangents(offsets: Array, axis: int) -> Array:
    """Toward the nearer of a pixel's two neighbors, which is likelier to lie on the same face."""
    forward = np.roll(offsets, -1, axis=axis) - offsets
    backward = np.roll(forward, 1, axis=axis)
    return np.where((length(forward) < length(backward))[..., None], forward, backward)
