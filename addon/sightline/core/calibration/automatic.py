"""Marks with no clicks: the few of a photo's straight edges that best fix its camera, each with its axis."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..images.segments import Segments
from ..jobs.errors import SightlineError
from ..jobs.notices import Code, Notice
from ..numerics.arrays import Array, cross_2d, length, unit
from . import priors
from .directions import FocalBelief, VotingEdges, likely_frames, upright_frames
from .lens_options import LensOptions
from .marks import lines
from .marks.kind import Mark, MarkKind
from .parameters import Intrinsics
from .photo_marks import PhotoMarks
from .placement import placed
from .refinement import Fit, refine
from .single_photo import SinglePhoto
from .sketch import Guess, Sketch

DEFAULT_CAMERA_HEIGHT = 1.6  # a standing photographer's eye, in meters
_BY_HAND = "mark it by hand, with a rectangle's corners or with lines along the axes"
_TOO_FEW = f"The photo has too few straight edges to be matched by itself: {_BY_HAND}"
_ONE_DIRECTION = f"The photo's straight edges run in one direction only, which does not fix a camera: {_BY_HAND}"
_NOT_SQUARE = f"The photo's straight edges do not run in directions that are square to each other: {_BY_HAND}"
_FEW_AGREE = Notice(
    "Most of the photo's edges run in other directions than those that were found: "
    "check that the grid lies on the ground, and if not, delete the wrong lines and add your own",
    Code.LINES_UNCERTAIN,
)

_SHORTEST = 0.045  # in half diagonals. Shorter edges point almost anywhere
_MOST_EDGES = 300
# How far an end of an edge is expected to be off: by the noise, in pixels of the picture that it was found in, and
# by a turn in radians, since nothing is built quite straight.
_NOISE_PX = 0.15
_TURN = 0.0012
_TOLERANCE = 4  # times that, within which an edge counts as running along a direction
_FRAMES_REFINED = 3
# More marks average out more of their errors, and hide more of the photo.
_MOST_MARKS = 36
_BESIDE = 0.012  # in half diagonals
_FEWEST_ALONG = 2
# The logarithm of how unlikely it must be that chance lines so many edges up, over all the frames that are tried.
_BEYOND_CHANCE = 10
_CONVINCING = 45  # an axis with less may owe some of its edges to chance, and they then fit better than they should
# Clouds and a horizon line up beyond chance too, but leave most of the picture's edges over.
_MOST_UNALIGNED = 0.65
_OFTEN_UNALIGNED = 0.55
_FEW_EDGES = 20


class NoLinesError(SightlineError):
    """The photo itself is fine, and can be marked by hand."""


class FoundMarks(NamedTuple):
    marks: tuple[Mark, ...]
    warnings: tuple[Notice, ...]


class _Grouping(NamedTuple):
    """The edges that run along each axis of one camera, as a photo's marks."""

    camera: Guess
    score: float
    photo: SinglePhoto
    fit: Fit


def found_marks(segments: Segments, options: LensOptions, pixel_size: float) -> FoundMarks:
    """`pixel_size` is that of the picture that the segments were found in, in the photo's pixels."""
    lens = Intrinsics(size=options.size)
    segments = segments[segments.lengths > _SHORTEST * lens.half_diagonal][:_MOST_EDGES]
    if len(segments) < 2 * _FEWEST_ALONG:
        raise NoLinesError(_TOO_FEW)
    sigmas = np.hypot(_NOISE_PX * pixel_size, _TURN * segments.lengths)
    finder = _Finder(segments, sigmas, replace(options, solve_distortion=False), lens)
    grouping = finder.best_grouping()
    sigma_factors = finder.checked_sigma_factors(grouping)
    marks = tuple(replace(mark, sigma=mark.sigma * sigma_factors[mark.kind]) for mark in _most_telling(grouping))
    few_agree = finder.unaligned_share(grouping) > _OFTEN_UNALIGNED
    return FoundMarks(marks, (_FEW_AGREE,) if few_agree else ())


class _Finder:
    def __init__(self, segments: Segments, sigmas: Array, options: LensOptions, lens: Intrinsics) -> None:
        self._segments = segments
        self._sigmas = sigmas
        self._options = options
        tolerances = _TOLERANCE * sigmas / math.sqrt(2)
        # An edge in a random direction runs along a given one this often, so its vote is the surprise that it does.
        self._chances = np.minimum(4 / math.pi * tolerances / segments.lengths, 1)
        self._edges = VotingEdges(
            segments=lens.to_picture(segments.ends),
            tolerances=tolerances / lens.half_diagonal,
            votes=-np.log(self._chances),
        )
        if options.held_focal is None:
            self._belief = FocalBelief(priors.expected_focal(options), priors.focal_sigma(options))
        else:
            self._belief = FocalBelief(math.log(options.held_focal / lens.half_diagonal), 0)

    def best_grouping(self) -> _Grouping:
        rotation, focal = likely_frames(self._edges, self._belief, _FRAMES_REFINED)
        if not len(rotation):
            raise NoLinesError(_ONE_DIRECTION)
        guesses = [Guess(*frame, center=np.zeros(2)) for frame in zip(rotation, focal)]
        best = max((self._refined(guess, slack=2) for guess in guesses), key=lambda grouping: grouping.score)
        for _ in range(2):
            upright = upright_frames(best.camera.rotation[None])[0]
            best = self._refined(best.camera._replace(rotation=upright), slack=1)
        return best

    def _errors(self, guess: Guess) -> Array:
        edges = self._edges._replace(segments=self._edges.segments - guess.center)
        return np.asarray(edges.errors(guess.rotation[None], np.array([guess.focal]))[0])

    def _refined(self, guess: Guess, slack: float) -> _Grouping:
        """To the edges that run along one axis. One that lies on the horizon runs along two, and is left out."""
        errors = self._errors(guess)
        nearest, next_nearest, _ = np.sort(errors, axis=0)
        used = np.flatnonzero((nearest < slack) & (next_nearest > 2 * slack))
        if not len(used):
            raise NoLinesError(_ONE_DIRECTION)
        axes = errors.argmin(axis=0)
        marks = tuple(
            Mark(
                kind=lines.KINDS[axes[edge]],
                id=edge,
                pixels=self._segments.ends[edge],
                is_found=True,
                sigma=self._sigmas[edge],
            )
            for edge in used.tolist()
        )
        photo = SinglePhoto.of(PhotoMarks(marks), self._options)
        leaning_on = [*priors.lens_priors(photo), *priors.focal_priors(photo, self._belief.sigma)]
        start = placed(photo, Sketch.of(photo), [guess])
        fit = refine(photo.problem.with_priors(*leaning_on), start, robust=True, tolerance=3e-3)
        log_focal, *center = fit.state[photo.view.lens][0, :3]
        refined = Guess(fit.state[photo.view.pose][0, :, :3], math.exp(log_focal), np.array(center))
        votes = np.maximum(1 - self._errors(refined).min(axis=0) ** 2, 0) @ self._edges.votes
        score = float(votes - self._belief.surprise(np.array(refined.focal)))
        return _Grouping(refined, score, photo, fit)

    def unaligned_share(self, grouping: _Grouping) -> float:
        support = self._segments.support
        return float(1 - support[[mark.id for mark in grouping.photo.marks.marks]].sum() / support.sum())

    def checked_sigma_factors(self, grouping: _Grouping) -> dict[MarkKind, float]:
        """How many times less to trust each axis's lines. Two axes must each hold more edges than chance gives."""
        along = {kind: [mark.id for mark in grouping.photo.marks.marks if mark.kind is kind] for kind in lines.KINDS}
        kinds = sorted(along, key=lambda kind: -self._edges.votes[along[kind]].sum())
        left = np.arange(len(self._segments))
        surprises = []
        for kind in kinds:
            surprises.append(self._surprise(along[kind], among=left))
            left = np.setdiff1d(left, along[kind])
        is_unaligned = self.unaligned_share(grouping) > _MOST_UNALIGNED
        if sum(surprises) < 2 * _BEYOND_CHANCE or is_unaligned:
            raise NoLinesError(_NOT_SQUARE if is_unaligned and len(self._segments) > _FEW_EDGES else _TOO_FEW)
        if len(along[kinds[1]]) < _FEWEST_ALONG or sum(surprises[1:]) < _BEYOND_CHANCE:
            raise NoLinesError(_ONE_DIRECTION)
        return {kind: max(_CONVINCING / (surprise + _BEYOND_CHANCE / 2), 1) for kind, surprise in zip(kinds, surprises)}

    def _surprise(self, edges: list[int], among: Array) -> float:
        """−log of the chance that as many line up, by Poisson's law, among the longest edges, as many as suits best."""
        expected = np.cumsum(self._chances[among])
        counts = np.cumsum(np.isin(among, edges))
        surprises = counts * np.log(np.maximum(counts / expected, 1)) - np.maximum(counts - expected, 0)
        return float(surprises.max(initial=0))


def _most_telling(grouping: _Grouping) -> tuple[Mark, ...]:
    """Greedily, the marks that add most to what the others say of the camera (a D-optimal design)."""
    marks = grouping.photo.marks.marks
    jacobian = grouping.fit.parts[0].jacobian
    rows = jacobian[: len(marks)]
    of_priors = jacobian[len(marks) :]
    trust = 1 / (1 + grouping.fit.residuals[: len(marks)] ** 2)
    information = of_priors.T @ of_priors + np.eye(rows.shape[1])
    ends = np.array([mark.pixels for mark in marks])
    beside = _BESIDE * grouping.photo.view.lens.half_diagonal
    chosen: list[Mark] = []
    while len(chosen) < _MOST_MARKS and trust.any():
        gains = trust * (rows @ np.linalg.inv(information) * rows).sum(axis=1)
        best = int(np.where(trust > 0, gains, -1).argmax())
        chosen.append(marks[best])
        information += np.outer(rows[best], rows[best])
        trust[_lie_beside(ends, ends[best], beside)] = 0
    chosen.sort(key=lambda mark: (mark.kind.number, mark.id))
    return tuple(replace(mark, id=number) for number, mark in enumerate(chosen, start=1))


def _lie_beside(segments: Array, other: Array, within: float) -> Array:
    """As the two sides of a stripe do, which err alike, and whose handles could not be told apart."""
    start, end = other
    offsets = segments - start
    is_in_line = np.abs(cross_2d(unit(end - start), offsets)).max(axis=1) < within
    shares = offsets.mean(axis=1) @ (end - start) / length(end - start) ** 2
    return np.asarray(is_in_line & (shares > 0) & (shares < 1))
