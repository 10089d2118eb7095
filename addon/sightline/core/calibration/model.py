"""The unknowns of a solve, and how far each mark lies from where they put it.

Picture coordinates here run from the photo's center, in half diagonals. The camera's position is held as
the place in the picture of a pivot among the marks, and the magnification there. A change of focal length
then leaves the marks nearly where they were, so long lenses converge as fast as short ones.

Everything works on a batch of states, which makes a whole Jacobian one evaluation.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..camera import distortion
from ..camera.lenses import Perspective
from ..camera.model import Camera
from ..numerics.arrays import Array, cross_2d, homogeneous, length, unit
from .marks import Marks, Optics

# ZOOM, FOCAL, WIDTH and HEIGHT are logarithms. A1 and A2 are k1 and k2 with the radius in half diagonals.
U, V, ZOOM, FOCAL, CX, CY, A1, A2, WIDTH, HEIGHT = range(10)
# A step also turns the camera about its own three axes, and about the world's Z.
PITCH, PAN, ROLL, YAW = range(10, 14)
STEPS = 14
ALONG_HORIZON = -1
_FOCAL_RANGE = (math.log(0.02), math.log(500))
_SKEW = np.cross(np.eye(3)[:, None], np.eye(3)[None]).transpose(0, 2, 1).reshape(3, 9)


def rotations(vectors: Array) -> Array:
    """Rodrigues' formula."""
    angle = np.maximum(length(vectors), 1e-300)[..., None, None]
    skew = (vectors @ _SKEW).reshape(*vectors.shape[:-1], 3, 3) / angle
    return np.asarray(np.eye(3) + np.sin(angle) * skew + (1 - np.cos(angle)) * (skew @ skew))


class States(NamedTuple):
    rotations: Array  # world to view space
    values: Array

    def one(self, index: int) -> "States":
        return States(self.rotations[index : index + 1], self.values[index : index + 1])

    def stepped(self, steps: Array) -> "States":
        turned = rotations(steps[:, PITCH:YAW]) @ self.rotations
        if steps[:, YAW].any():
            turned = turned @ rotations(steps[:, YAW:] * (0, 0, 1))
        values = self.values + steps[:, :PITCH]
        values[:, FOCAL] = np.minimum(np.maximum(values[:, FOCAL], _FOCAL_RANGE[0]), _FOCAL_RANGE[1])
        return States(turned, values)


class Prior(NamedTuple):
    unknown: int
    mean: float
    sigma: float


@dataclass(frozen=True, eq=False)
class Model:
    """Rows of misses come in this order: corners, points, lines, edges, the known length."""

    marks: Marks
    optics: Optics

    @cached_property
    def radius(self) -> float:
        return math.hypot(*self.optics.size) / 2

    def from_pixels(self, pixels: Array) -> Array:
        return np.asarray((pixels - np.divide(self.optics.size, 2)) / self.radius)

    def to_pixels(self, places: Array) -> Array:
        return np.asarray(places * self.radius + np.divide(self.optics.size, 2))

    @cached_property
    def board(self) -> Array:
        return self.marks.unit_board

    @cached_property
    def seen(self) -> Array:
        """Where the corners and the points were marked."""
        corners = np.empty((0, 2)) if self.marks.corners is None else self.marks.corners
        return self.from_pixels(np.concatenate([corners, self.marks.pixels]))

    @cached_property
    def free(self) -> list[int]:
        marks, optics = self.marks, self.optics
        free = [ROLL, YAW] if optics.lens == "level" else [PITCH, PAN, ROLL]
        if len(self.seen):
            free += [U, V]
        if marks.has_scale or len(self.board):
            free.append(ZOOM)
        if len(self.board):
            free += [WIDTH] if marks.size[0] is None and marks.has_scale else []
            free += [HEIGHT] if marks.size[1] is None else []
        if optics.fixed_focal is None:
            free.append(FOCAL)
        if optics.fixed_center is None and (optics.lens != "centered" or optics.distortion):
            free += [CX, CY]
        if optics.known is None and optics.distortion:
            free += [A1, A2]
        return free

    @cached_property
    def point_rows(self) -> Array:
        first = 0 if self.marks.edges else 2 * len(self.board)
        return first + np.arange(2 * len(self.marks.points)).reshape(-1, 2)

    @cached_property
    def line_rows(self) -> Array:
        first = 2 * (len(self.marks.points) + (0 if self.marks.edges else len(self.board)))
        return first + np.arange(len(self.marks.lines))

    @cached_property
    def edge_rows(self) -> list[Array]:
        counts = [len(edge.pixels) for edge in self.marks.edges]
        first = self.point_rows.size + self.line_rows.size
        return np.split(first + np.arange(sum(counts)), np.cumsum(counts))[:-1]

    @cached_property
    def weights(self) -> Array:
        """One over each row's expected error in pixels."""
        clicks = self.point_rows.size + self.line_rows.size + (0 if self.marks.edges else 2 * len(self.board))
        edges = [np.full(len(edge.pixels), 1 / edge.sigma) for edge in self.marks.edges]
        return np.concatenate([np.ones(clicks), *edges, np.ones(int(self.marks.span is not None))])

    def places(self, values: Array) -> Array:
        """The corners and the points in the world."""
        points = self.marks.points[None].repeat(len(values), axis=0)
        if not len(self.board):
            return points
        corners = self.board * np.exp(values[:, None, (WIDTH, HEIGHT, HEIGHT)])
        return np.concatenate([corners, points], axis=1) if points.size else np.asarray(corners)

    def pivots(self, places: Array) -> Array:
        return np.asarray(places.sum(axis=1, keepdims=True) / max(places.shape[1], 1))

    def eyes(self, states: States) -> Array:
        values = states.values
        to_pivot = np.column_stack([values[:, U:ZOOM] - values[:, CX:A1], np.exp(values[:, FOCAL])])
        to_pivot /= np.exp(values[:, ZOOM:FOCAL])
        return np.asarray((self.pivots(self.places(values)) - to_pivot[:, None] @ states.rotations)[:, 0])

    def lens_terms(self, values: Array) -> Array:
        """Focal length, principal point, k1 and k2, in the usual units."""
        focal = np.exp(values[:, FOCAL])
        terms = [focal * self.radius, self.to_pixels(values[:, CX:A1])]
        return np.column_stack([*terms, values[:, A1] * focal**2, values[:, A2] * focal**4])

    def camera(self, state: States) -> Camera:
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = state.rotations[0].T, self.eyes(state)[0]
        return Camera(pose, Perspective.of_terms(self.lens_terms(state.values)[0]), self.optics.size)

    def misses(self, states: States) -> Array:
        """Each row's miss in pixels."""
        turn, values = states
        lens = _Lenses(values)
        rows = []
        if len(self.seen):
            places = self.places(values)
            view = (places - self.pivots(places)) @ turn.transpose(0, 2, 1) * np.exp(values[:, None, ZOOM:FOCAL])
            depth = np.maximum(1 + view[..., 2:] / lens.focal, 1e-6)
            ideal = (view[..., :2] + values[:, None, U:ZOOM] - lens.center) / depth
            first = 4 if self.marks.edges else 0
            rows.append((lens.bent(ideal[:, first:]) - self.seen[first:]).reshape(len(values), -1))
        if len(self.marks.lines):
            rows.append(self._line_misses(turn, lens))
        for side, edge in enumerate(self.marks.edges):
            start, end = ideal[:, side, None], ideal[:, (side + 1) % 4, None]
            rows.append(lens.off_line(self.from_pixels(edge.pixels), start, unit(end - start)))
        if self.marks.span is not None:
            rows.append(self._span_miss(states, lens, *self.marks.span))
        return np.asarray(np.concatenate(rows, axis=1) * self.radius)

    def _line_misses(self, turn: Array, lens: "_Lenses") -> Array:
        """How far a line's ends must move, together, for it to aim at its axis' vanishing point."""
        first, second = self.from_pixels(self.marks.lines).transpose(1, 0, 2)
        middles = (lens.straightened(first) + lens.straightened(second)) / 2
        axes = turn.transpose(0, 2, 1)[:, self.marks.axes]
        aims = unit(axes[..., :2] - middles * axes[..., 2:] / lens.focal)
        return np.asarray((lens.off_line(second, middles, aims) - lens.off_line(first, middles, aims)) / 2**0.5)

    def _span_miss(self, states: States, lens: "_Lenses", pixels: Array, known: float) -> Array:
        ends = self.from_pixels(pixels)
        rays = homogeneous(lens.straightened(ends) / lens.focal) @ states.rotations
        drops = np.copysign(np.maximum(np.abs(rays[..., 2:]), 1e-12), rays[..., 2:])
        ground = rays / drops * self.eyes(states)[:, None, 2:]
        ratio = np.maximum(length(ground[:, 1:] - ground[:, :1]) / known, 1e-300)
        return np.asarray(np.log(ratio) * length(ends[1] - ends[0]) / math.sqrt(2))


def prior_misses(states: States, priors: tuple[Prior, ...]) -> list[Array]:
    """Each prior's miss in its own standard deviations, as a column."""
    columns = []
    for unknown, mean, sigma in priors:
        if unknown == ALONG_HORIZON:
            value = cross_2d(states.rotations[:, :2, 2], states.values[:, CX:A1])
        else:
            value = states.values[:, unknown]
        columns.append((value[:, None] - mean) / sigma)
    return columns


class _Lenses:
    """A batch of lenses. Ideal places are measured from the principal point."""

    def __init__(self, values: Array) -> None:
        self.focal, self.center = np.exp(values[:, None, FOCAL:CX]), values[:, None, CX:A1]
        self._terms = (values[:, A1:A2], values[:, A2:WIDTH]) if values[:, A1:WIDTH].any() else None

    def bent(self, ideal: Array) -> Array:
        if self._terms:
            ideal = ideal * distortion.stretch(length(ideal) ** 2, *self._terms, 1e6)[..., None]
        return np.asarray(ideal + self.center)

    def straightened(self, seen: Array) -> Array:
        offsets = seen - self.center
        if self._terms:
            offsets *= distortion.unstretch(length(offsets) ** 2, *self._terms, 1e6)[..., None]
        return np.asarray(offsets)

    def off_line(self, seen: Array, start: Array, direction: Array) -> Array:
        """The distance from marks to an ideal line, measured in the photo, where their error is."""
        along = ((self.straightened(seen) - start) * direction).sum(axis=-1, keepdims=True)
        return cross_2d(direction, seen - self.bent(start + along * direction))
