"""The built-in shapes. Each is one unit in size, has its anchor at the origin and faces -Y."""

import itertools
import math
from collections.abc import Sequence

import bmesh
import numpy as np
from bmesh.types import BMesh

from ...core.markers.style import HEAD_HEIGHT, Shape
from ...core.numerics.arrays import Array

# Material slots.
_COLORED = 0
_WHITE = 1
# More steps look rounder when large, and cost more in every query that meets a marker.
_STEPS_AROUND = 24
_POINTS_ALONG_ARC = 11


def build_shape(built: BMesh, shape: Shape) -> None:
    builders = {Shape.PIN: _pin, Shape.FLAG: _flag, Shape.DISC: _disc, Shape.OVERLAY: _ring}
    builders[shape](built)
    bmesh.ops.remove_doubles(built, verts=list(built.verts), dist=1e-6)  # seams and poles
    bmesh.ops.recalc_face_normals(built, faces=list(built.faces))


def add_grid(built: BMesh, points: Array, *, material: int, smooth: bool = True) -> None:
    """Quads between the points of a (rows, columns, 3) array."""
    rows = [[built.verts.new(point) for point in row] for row in points.tolist()]
    for row, next_row in itertools.pairwise(rows):
        for column in range(len(row) - 1):
            face = built.faces.new((row[column], row[column + 1], next_row[column + 1], next_row[column]))
            face.material_index = material
            face.smooth = smooth


def _revolved(profile: Sequence[Sequence[float]] | Array) -> Array:
    """The grid that a profile of (radius, height) sweeps about Z."""
    angles = np.linspace(0, math.tau, _STEPS_AROUND + 1)
    radii, heights = np.array(profile, dtype=float).T[..., None]
    return np.stack(np.broadcast_arrays(radii * np.cos(angles), radii * np.sin(angles), heights), axis=-1)


def _arc(radius: float, from_latitude: float = -math.pi / 2) -> Array:
    """The profile of a sphere, up to its top."""
    latitudes = np.linspace(from_latitude, math.pi / 2, _POINTS_ALONG_ARC)
    return np.asarray(radius * np.column_stack([np.cos(latitudes), np.sin(latitudes)]))


def _pin(built: BMesh) -> None:
    """A cone that is tangent to a round head, flattened so that a white ball in the head shows on both sides."""
    head_radius = 0.32
    tangent_latitude = -math.asin(head_radius / HEAD_HEIGHT)
    head = _arc(head_radius, tangent_latitude) + np.array([0, HEAD_HEIGHT])
    add_grid(built, _revolved([(0, 0), *head]) * (1, 0.55, 1), material=_COLORED)
    ball = _revolved(_arc(1))[..., (0, 2, 1)]  # with a pole in front, so that its outline is round
    add_grid(built, ball * (0.2, 0.205, 0.2) + (0, 0, HEAD_HEIGHT), material=_WHITE)


def _flag(built: BMesh) -> None:
    pole = _revolved([(0, 0), (0.028, 0.04), (0.028, 0.93)])
    knob = _revolved(_arc(0.05)) + np.array([0, 0, 0.95])
    add_grid(built, pole, material=_WHITE)
    add_grid(built, knob, material=_WHITE)
    along, across = np.meshgrid(np.linspace(0, 1, 13), (-1, 1), indexing="ij")
    x = 0.02 + 0.66 * along
    y = 0.07 * along * np.sin(7 * along)  # a wave that grows toward the tip
    z = HEAD_HEIGHT + 0.22 * across * (1 - along)
    add_grid(built, np.stack([x, y, z], axis=-1), material=_COLORED)


def _disc(built: BMesh) -> None:
    z_to_front = np.array([(1, 0, 0), (0, 0, 1), (0, -1, 0)])
    face = _revolved([(0.4, 0.04), (0, 0.04)])
    rim = _revolved([(0, 0.005), (0.5, 0.005), (0.5, 0.04), (0.4, 0.04)])
    add_grid(built, face @ z_to_front, material=_COLORED, smooth=False)
    add_grid(built, rim @ z_to_front, material=_WHITE, smooth=False)


def _ring(built: BMesh) -> None:
    """Edges alone: something to click on that never renders."""
    angles = np.linspace(0, math.tau, _STEPS_AROUND, endpoint=False)
    ring = [built.verts.new((0.08 * math.cos(angle), 0, 0.08 * math.sin(angle))) for angle in angles]
    for ends in itertools.pairwise([*ring, ring[0]]):
        built.edges.new(ends)
