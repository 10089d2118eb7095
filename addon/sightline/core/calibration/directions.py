"""Finds the three perpendicular directions that most of a picture's straight edges run along (a Manhattan frame).

Seeded RANSAC: two edges give a vanishing point, and two more give a second one with the focal length, or one more
does where the focal length is guessed. Segments are in picture coordinates, counted from the principal point.
"""

from typing import NamedTuple

import numpy as np

from ..numerics import rotations
from ..numerics.arrays import Array, homogeneous, length, unit
from .minimal_solvers import focal_from_perpendiculars

_SEED = 0
# With a tenth of the edges along each of two directions, three edges fit once in 300 samples.
_SAMPLES = 3000
# All samples are scored on the longest few edges, and the best of them on all.
_FIRST_EDGES = 60
_SECOND_ROUND = 150
_APART = 0.04  # radians, between frames that are worth refining each
# Edges come in rows that vote alike, so what is known of the lens must count for several of them.
_BELIEF_VOTES = 20
# How a camera is held, in radians: upright, and more often looking down than up.
_ROLL_SIGMA = 0.05
_USUAL_PITCH = -0.2
_PITCH_SIGMA = 0.55


class FocalBelief(NamedTuple):
    """Of its logarithm. A sigma of zero holds it."""

    mean: float
    sigma: float

    def surprise(self, focal: Array) -> Array:
        """In votes. It levels off, as EXIF can be plainly wrong."""
        return np.asarray(_BELIEF_VOTES * np.log1p(((np.log(focal) - self.mean) / max(self.sigma, 1e-6)) ** 2 / 4))


class VotingEdges(NamedTuple):
    """Edges, each with how far an end may lie from a direction that it runs along, and what its vote is worth."""

    segments: Array
    tolerances: Array
    votes: Array

    def errors(self, rotation: Array, focal: Array) -> Array:
        """(frames, axes, edges), in tolerances: how far an end is from the line through the middle and the axis."""
        scales = np.column_stack([focal, focal, np.ones_like(focal)])[..., None]
        vanishing = (rotation * scales).transpose(0, 2, 1).reshape(-1, 3).astype(np.float32)
        ends = homogeneous(self.segments)
        lines = np.cross(ends[:, 0], ends[:, 1]) / (2 * self.tolerances[:, None])
        x, y = self.segments.mean(axis=1).T.astype(np.float32)
        across = vanishing[:, :1] - x * vanishing[:, 2:]
        down = vanishing[:, 1:2] - y * vanishing[:, 2:]
        errors = np.abs(vanishing @ lines.T.astype(np.float32)) / np.sqrt(across * across + down * down + 1e-20)
        return np.asarray(errors.reshape(len(rotation), 3, -1))

    def scores(self, rotation: Array, focal: Array) -> Array:
        least = self.errors(rotation, focal).min(axis=1)
        return np.asarray(np.maximum(1 - least * least, 0) @ self.votes)

    def first(self, count: int) -> "VotingEdges":
        return VotingEdges(*(values[:count] for values in self))


def likely_frames(edges: VotingEdges, belief: FocalBelief, most: int) -> tuple[Array, Array]:
    """Rotations from the world to view space, with their focal lengths: the best first, and all different."""
    rotation, focal = _sampled_frames(edges, belief)
    for judges in (edges.first(_FIRST_EDGES), edges):
        best = np.argsort(belief.surprise(focal) - judges.scores(rotation, focal))[:_SECOND_ROUND]
        rotation = rotation[best]
        focal = focal[best]
    rotation = upright_frames(rotation)
    chosen = rotations.distinct(rotation, _APART, most)
    return rotation[chosen], focal[chosen]


def _sampled_frames(edges: VotingEdges, belief: FocalBelief) -> tuple[Array, Array]:
    generator = np.random.default_rng(_SEED)
    ends = homogeneous(edges.segments)
    lines = np.cross(ends[:, 0], ends[:, 1])
    chances = length(edges.segments[:, 1] - edges.segments[:, 0])
    first, second, third, fourth = lines[generator.choice(len(lines), (4, _SAMPLES), p=chances / chances.sum())]
    vanishing = np.cross(first, second)
    focal = np.exp(generator.normal(belief.mean, belief.sigma, _SAMPLES))
    if belief.sigma:
        solved = focal_from_perpendiculars(vanishing, np.cross(third, fourth))
        is_solved = np.isfinite(solved) & (np.arange(_SAMPLES) % 2 == 0)
        focal = np.where(is_solved, solved, focal)
    scales = np.column_stack([focal, focal, np.ones(_SAMPLES)])
    x_axis = unit(vanishing / scales)
    y_axis = unit(np.cross(x_axis, third * scales))
    rotation = np.stack([x_axis, y_axis, np.cross(x_axis, y_axis)], axis=-1)
    is_rotation = length(rotation[..., 2]) > 0.5  # a sample may hold one edge twice
    return rotation[is_rotation], focal[is_rotation]


def upright_frames(rotation: Array) -> Array:
    """The same directions, named so that Z is the likeliest to be up, and X runs most nearly to the right."""
    directions = rotation.transpose(0, 2, 1)
    either_way = np.concatenate([directions, -directions], axis=1)
    right, down, forward = np.moveaxis(either_way, -1, 0)
    # A camera that looks straight down has no roll, so the right's rise stands in for it.
    oddness = 4 * np.log1p((right / _ROLL_SIGMA) ** 2 / 4)
    oddness += ((np.arctan2(forward, -down) - _USUAL_PITCH) / _PITCH_SIGMA) ** 2
    frames = np.arange(len(rotation))
    up = either_way[frames, oddness.argmin(axis=1)]
    is_level = np.abs(either_way @ up[..., None])[..., 0] < 0.5
    x_axis = either_way[frames, np.where(is_level, right, -2).argmax(axis=1)]
    return np.stack([x_axis, np.cross(up, x_axis), up], axis=-1)
