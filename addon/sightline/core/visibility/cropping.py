"""What the edges of a view cut off."""

import numpy as np

from ..camera.model import Camera
from ..numerics.arrays import Array, transform
from ..rays.geometry import Geometry
from ..rays.projection import picture_matrix
from .cone import View


def reach_outside(view: View, geometry: Geometry, among: Array) -> Array:
    """For each instance under the mask, whether a face's corner lies outside the view. Most are told by their boxes."""
    instances = np.flatnonzero(among)
    is_outside = np.zeros(len(geometry), dtype=bool)
    if isinstance(view, Camera) and view.is_linear:
        x, y, w, z = picture_matrix(view)
        width, height = view.size
        sides = np.array([x + w / 2, (width - 0.5) * w - x, y + w / 2, (height - 0.5) * w - y, z])  # positive inside
        own_sides = sides @ geometry.matrices[instances]
        box_gaps = own_sides[..., 3] - np.einsum("nsi,ni->ns", np.abs(own_sides[..., :3]), geometry.halves[instances])
        for index in np.flatnonzero((box_gaps < 0).any(axis=1)).tolist():
            heights = own_sides[index, :, :3] @ geometry.shape(instances[index]).surface_vertices.T
            is_outside[instances[index]] = (heights.min(axis=1) + own_sides[index, :, 3] < 0).any()
    else:
        for instance in instances[~view.in_view(geometry.box_corners(instances)).all(axis=1)].tolist():
            corners = transform(geometry.matrices[instance], geometry.shape(instance).surface_vertices)
            is_outside[instance] = not view.in_view(corners).all()
    return is_outside


def uncropped_box(camera: Camera, geometry: Geometry, instance: int) -> Array:
    """Around all its triangles beyond the near clip, as if the picture had no edges. Inside out if there are none."""
    shape = geometry.shape(instance)
    points = transform(geometry.matrices[instance], shape.surface_vertices)
    is_beyond = camera.depth(points) >= camera.near
    if not is_beyond.all():
        vertices = geometry.vertices(instance)
        beyond = camera.depth(vertices) - camera.near
        starts = shape.triangles.ravel()
        ends = np.roll(shape.triangles, 1, axis=1).ravel()
        crosses = (beyond[starts] < 0) != (beyond[ends] < 0)
        starts = starts[crosses]
        ends = ends[crosses]
        shares = beyond[starts] / (beyond[starts] - beyond[ends])
        at_near_clip = vertices[starts] + shares[:, None] * (vertices[ends] - vertices[starts])
        points = np.concatenate([points[is_beyond], at_near_clip])
    pixels = camera.project(points)
    return np.append(np.fmin.reduce(pixels, initial=np.inf), np.fmax.reduce(pixels, initial=-np.inf))
