"""Guesses that wrong marks cannot spoil: RANSAC over the minimal solvers.

The samples are seeded, so the same marks always give the same camera.
"""

import itertools

import numpy as np

from ..camera.batch import CameraBatch
from ..numerics import rotations
from ..numerics.arrays import Array, length
from . import minimal_solvers
from .marks.lines import line_residuals
from .minimal_solvers import Hypotheses
from .parameters import LEAST_FOCAL
from .refinement import robust_weights
from .sketch import AXIS_SIGNS, Guess, Sketch

_SEED = 0
# With half the marks wrong, one of this many samples of five is clean 99.8% of the time. All are solved in one
# batch, which is quicker in numpy than stopping early.
_SAMPLES = 200
# Hypotheses are scored on at most this many marks, which bounds the memory and ranks them as well as more would.
_MOST_SCORED = 100
# A mark this far from a hypothesis counts as half wrong. A minimal sample's own noise puts good marks about so far.
_INLIER_PX = 6.0
# The few best hypotheses go on, and the best of each of a few other orientations, so that a rival is found too.
_KEPT = 6
_APART = 0.15  # radians
_FEWEST_LINES = 5  # with fewer, no line can be told to be wrong


def consensus_guesses(sketch: Sketch, solves_center: bool) -> list[Guess]:
    generator = np.random.default_rng(_SEED)
    guesses = []
    with np.errstate(all="ignore"):  # degenerate samples give NaN, which scores last
        if len(sketch.points) >= 3:
            guesses += _from_points(sketch, solves_center, generator)
        if sketch.line_count and len(sketch.segments) >= _FEWEST_LINES:
            guesses += _from_lines(sketch, generator)
    return guesses


def _from_points(sketch: Sketch, solves_center: bool, generator: np.random.Generator) -> list[Guess]:
    seen = sketch.seen - sketch.center
    points = sketch.points - np.median(sketch.points, axis=0)
    points /= np.median(length(points)) or 1.0

    def sample(size: int) -> tuple[Array, Array]:
        chosen = _samples(generator, len(points), size)
        return seen[chosen], points[chosen]

    found = [minimal_solvers.p3p(*sample(3), generator.choice(sketch.focals, _SAMPLES))]
    if len(points) >= 5 and sketch.held_focal is None:
        found.append(minimal_solvers.p5pf(*sample(5)))
    if len(points) >= 6 and solves_center:
        found.append(minimal_solvers.from_projection_matrix(*sample(6)))
    hypotheses = Hypotheses(*map(np.concatenate, zip(*found)))

    def errors_px(which: Array, marks: Array) -> Array:
        cameras = CameraBatch(
            rotation=hypotheses.rotation[which],
            pivot=np.zeros(3),
            pivot_in_view=hypotheses.translation[which, None],
            focal=hypotheses.focal[which, None, None],
            center=hypotheses.shift[which, None],
        )
        return length(cameras.project(points[marks]) - seen[marks]) * sketch.pixels_per_unit

    usable = np.flatnonzero((hypotheses.focal > LEAST_FOCAL) & (hypotheses.translation[:, 2] > 0))
    costs = _cost(errors_px(usable, _scored(generator, len(points))))
    best = usable[_best(hypotheses.rotation[usable], costs)]
    weights = robust_weights(errors_px(best, np.arange(len(points))))
    return [
        Guess(hypotheses.rotation[index], hypotheses.focal[index], sketch.center + hypotheses.shift[index], trusted)
        for index, trusted in zip(best, weights)
    ]


def _from_lines(sketch: Sketch, generator: np.random.Generator) -> list[Guess]:
    lines = [sketch.lines_along(axis) for axis in range(3)]
    found = [
        _line_hypotheses(sketch, lines, first, second, generator)
        for first, second in itertools.permutations(range(3), 2)
        if len(lines[first]) >= 2 and len(lines[second]) >= 1
    ]
    if not found:
        return []
    rotation, focal = map(np.concatenate, zip(*found))
    cameras = CameraBatch(
        rotation=rotation,
        pivot=np.zeros(3),
        pivot_in_view=np.zeros((1, 1, 3)),
        focal=focal[:, None, None],
        center=sketch.center[None, None],
    )
    scored = _scored(generator, len(sketch.segments))
    residuals = line_residuals(cameras, sketch.segments[scored], sketch.axes[scored])
    best = _best(rotation, _cost(residuals * sketch.pixels_per_unit))
    return [Guess(rotation[index] * signs, focal[index], sketch.center) for index in best for signs in AXIS_SIGNS]


def _line_hypotheses(
    sketch: Sketch, lines: list[Array], first: int, second: int, generator: np.random.Generator
) -> tuple[Array, Array]:
    """Rotations and focal lengths, from two lines along one axis and one or two along another."""
    along_first = lines[first][_samples(generator, len(lines[first]), 2)]
    along_second = lines[second][_samples(generator, len(lines[second]), 2)]
    focal = generator.choice(sketch.focals, _SAMPLES)
    if sketch.held_focal is None and len(lines[second]) >= 2:
        vanishing = [np.cross(pair[:, 0], pair[:, 1]) for pair in (along_first, along_second)]
        solved = minimal_solvers.focal_from_perpendiculars(*vanishing)
        focal = np.where(np.isnan(solved), focal, solved)
    to_normals = np.column_stack([focal, focal, np.ones(_SAMPLES)])[:, None]  # Kᵀ
    rotation = minimal_solvers.rotation_from_lines(along_first * to_normals, along_second * to_normals, first, second)
    return rotation, focal


def _samples(generator: np.random.Generator, count: int, size: int) -> Array:
    """Rows of different indices below `count`."""
    return np.asarray(generator.random((_SAMPLES, count)).argsort(axis=1)[:, :size])


def _scored(generator: np.random.Generator, count: int) -> Array:
    return np.asarray(generator.permutation(count)[:_MOST_SCORED])


def _cost(errors_px: Array) -> Array:
    """Geman and McClure's loss, a smooth count of the outliers. However wrong a mark is, it costs at most 1."""
    return np.asarray((1 - 1 / (1 + (errors_px / _INLIER_PX) ** 2)).sum(axis=-1))


def _best(rotation: Array, costs: Array) -> Array:
    is_rotation = np.abs(np.linalg.det(np.nan_to_num(rotation)) - 1) < 1e-6
    valid = np.flatnonzero(np.isfinite(costs) & is_rotation)
    ranked = valid[np.argsort(costs[valid])]
    places = {*range(min(_KEPT, len(ranked))), *rotations.distinct(rotation[ranked], _APART, _KEPT)}
    return np.asarray(ranked[sorted(places)])
