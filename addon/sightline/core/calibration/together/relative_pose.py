"""How a second camera is turned against a first, and in which direction it stands, from the rays of their ties.

Two rays a and R·b meet only if they lie in one plane with the baseline t: t · (a × R·b) = 0.
"""

import math
from typing import NamedTuple

import numpy as np

from ...numerics import rotations
from ...numerics.arrays import Array, length, unit
from ..minimal_solvers import null_space

_HEADINGS = 120
_SAMPLES = 24  # of two ties for each heading, or ten times as many of eight
_MOST_TIES = 32
_TOLERANCE = math.radians(2.5)  # single photos are tilted by a degree or so, and their lenses are off
_APART = math.radians(12)
_MOST_CANDIDATES = 3
_NEARLY_AS_GOOD = 1.0  # in cost, where a tie that does not fit costs 1
_QUARTER_TURN = np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]])


class RelativePose(NamedTuple):
    rotation: Array  # takes the second's rays to the first's coordinates
    direction: Array  # of the second eye, from the first


class _Scored(NamedTuple):
    turns: Array
    directions: Array
    costs: Array


def relative_poses(first: Array, second: Array) -> list[RelativePose]:
    """The likeliest first, from three or more pairs of rays. Most photos agree on up, which leaves one angle to try."""
    generator = np.random.default_rng(0)
    some = generator.permutation(len(first))[:_MOST_TIES]
    first = first[some]
    second = second[some]
    turns, directions, costs = _scored(first, second, *_level_hypotheses(first, second, generator))
    if len(first) >= 8 and costs.min() > len(first) / 8:
        tilted = _scored(first, second, *_eight_point_hypotheses(first, second, generator))
        if tilted.costs.min() < costs.min() - _NEARLY_AS_GOOD:
            turns, directions, costs = tilted
    order = costs.argsort()
    order = order[costs[order] < costs.min() + _NEARLY_AS_GOOD]
    chosen = order[rotations.distinct(turns[order], _APART, _MOST_CANDIDATES)]
    return [RelativePose(turns[index], directions[index]) for index in chosen]


def depths(first: Array, second: Array, baseline: Array) -> tuple[Array, Array]:
    """How far along each of two rays they pass nearest each other."""
    cosines = (first * second).sum(axis=-1)
    along_first = (first * baseline).sum(axis=-1)
    along_second = (second * baseline).sum(axis=-1)
    squared_sines = np.maximum(1 - cosines**2, 1e-12)
    first_depths = (along_first - cosines * along_second) / squared_sines
    second_depths = (cosines * along_first - along_second) / squared_sines
    return first_depths, second_depths


def _level_hypotheses(first: Array, second: Array, generator: np.random.Generator) -> tuple[Array, Array]:
    """Each heading, with the baselines that pairs of ties give."""
    turns = rotations.from_vectors(np.linspace(0, math.tau, _HEADINGS, endpoint=False)[:, None] * (0, 0, 1))
    normals: Array = np.cross(first, second @ turns.transpose(0, 2, 1))
    one, other = generator.random((_SAMPLES, len(first))).argsort(axis=1)[:, :2].T
    return turns, unit(np.cross(normals[:, one], normals[:, other]))


def _eight_point_hypotheses(first: Array, second: Array, generator: np.random.Generator) -> tuple[Array, Array]:
    """The essential matrices of samples, each as two rotations (Hartley and Zisserman, chapter 9)."""
    samples = generator.random((10 * _SAMPLES, len(first))).argsort(axis=1)[:, :8]
    products = (first[:, :, None] * second[:, None]).reshape(-1, 9)
    left, _, right = np.linalg.svd(null_space(products[samples], 1).reshape(-1, 3, 3))
    turns = np.concatenate([left @ _QUARTER_TURN @ right, left @ _QUARTER_TURN.T @ right])
    return turns * np.linalg.det(turns)[:, None, None], np.tile(left[..., 2], (2, 1))[:, None]


def _scored(first: Array, second: Array, turns: Array, directions: Array) -> _Scored:
    """Each rotation with the best of its (rotations, tries, 3) baselines, and its cost."""
    turned = second @ turns.transpose(0, 2, 1)
    along_first = directions @ first.T
    along_second = directions @ turned.transpose(0, 2, 1)
    squared_residuals = (directions @ np.cross(first, turned).transpose(0, 2, 1)) ** 2
    costs = np.minimum(squared_residuals / np.maximum(2 - along_first**2 - along_second**2, 1e-9) / _TOLERANCE**2, 1)
    cosines = (first * turned).sum(axis=-1)[:, None]
    first_sign = np.sign(along_first - cosines * along_second)
    second_sign = np.sign(cosines * along_first - along_second)
    # A baseline is known but for its sign. The ties must lie in front of both cameras.
    totals = [np.where((first_sign == sign) & (second_sign == sign), costs, 1).sum(axis=-1) for sign in (1, -1)]
    joined = np.concatenate(totals, axis=1) + np.tile(length(directions) < 0.5, 2) * len(first)
    best = joined.argmin(axis=1)
    index = np.arange(len(turns))
    either_way = np.concatenate([directions, -directions], axis=1)
    return _Scored(turns, either_way[index, best], joined[index, best])
