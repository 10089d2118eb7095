"""From guesses to the distinct minima that they lead to."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..jobs.errors import SightlineError
from ..numerics import rotations
from ..numerics.arrays import Array
from ..rays.plane import Plane
from .lens_options import LensModel
from .marks.corners import CORNER
from .outliers import Suspects
from .parameters import LensCoordinate, Prior, State, select, stack
from .placement import placed
from .ransac import consensus_guesses
from .refinement import Fit, refine, robust_cost
from .single_photo import SinglePhoto
from .sketch import Guess, Sketch
from .starts import at_every_heading, closed_form_guesses, level_guesses

TOO_FEW = (
    "The marks do not fix the camera: give a board's four corners, or four points that are not in a line, "
    "or two lines along one axis and at least one along another"
)
# How many starts are refined, each turned this far from the rest. More find odd minima, and each costs a refinement.
_STARTS_WITH_BOARD = 4
_STARTS_WITHOUT = 8
_STARTS_APART = 0.15  # radians
_MINIMA_APART = 0.05
_ROUGH_TOLERANCE = 1e-5
# A minimum that costs this much more than the best can become no rival, whatever priors are then taken away.
_HOPELESS = 40
_FAR_FROM_RIVAL = 25 * _HOPELESS  # most of a solve would go into following such starts down
_MOST_MINIMA = 3
_FEWEST_SUSPECTS = 5  # with fewer, a robust loss would find a wrong mark in any misfit


class Minima(NamedTuple):
    fits: list[Fit]  # the best first
    starts: State  # all that were considered
    is_robust: bool


def find_minima(photo: SinglePhoto, priors: list[Prior]) -> Minima:
    problem = photo.problem.with_priors(*priors)
    candidates = _candidates(photo, priors)
    costs = robust_cost(problem.residuals(candidates)) + _awkwardness(photo, candidates)
    candidates = select(candidates, np.argsort(costs))
    chosen = rotations.distinct(rotation_of(photo, candidates), _STARTS_APART, _start_count(photo))

    robust = len(Suspects.of(photo.view).ids) - len(photo.view.outliers) >= _FEWEST_SUSPECTS
    fits = []
    give_up_above = math.inf
    for index in chosen:
        start = select(candidates, [index])
        fits.append(refine(problem, start, robust=robust, tolerance=_ROUGH_TOLERANCE, give_up_above=give_up_above))
        # With a whole board, a start lies near its minimum. Once the marks are explained, it can only be a rival.
        if all(photo.marks.board_size) and fits[-1].cost < _HOPELESS:
            give_up_above = _FAR_FROM_RIVAL
    fits.sort(key=lambda fit: rank(photo, fit, robust=robust))
    turns = np.concatenate([rotation_of(photo, fit.state) for fit in fits])
    best, *others = (fits[index] for index in rotations.distinct(turns, _MINIMA_APART, _MOST_MINIMA))
    limit = robust_cost(best.residuals) + _HOPELESS
    return Minima([best, *(fit for fit in others if robust_cost(fit.residuals) < limit)], candidates, robust)


def _start_count(photo: SinglePhoto) -> int:
    if photo.marks.has_found_lines and all(mark.kind.axis is not None for mark in photo.marks.marks):
        return 1  # they were chosen for agreeing, and the other starts would only reverse their axes
    return _STARTS_WITHOUT if photo.view.board is None else _STARTS_WITH_BOARD


def rank(photo: SinglePhoto, fit: Fit, *, robust: bool = False) -> float:
    """The cost and, where several fit alike, a little more for an awkward orientation."""
    cost = float(robust_cost(fit.residuals)) if robust else fit.cost
    if photo.place_count >= 3:
        return cost
    return cost + float(_awkwardness(photo, fit.state)[0]) * (1 + 0.01 * cost)


def rotation_of(photo: SinglePhoto, state: State) -> Array:
    return state[photo.view.pose][..., :3]


def _candidates(photo: SinglePhoto, priors: list[Prior]) -> State:
    marks = photo.marks
    if marks.corners is not None and marks.edges:
        # Hundreds of rows along the edges are dear to search with, and the clicked corners find the same valleys.
        clicked = find_minima(photo.with_marks(marks.with_board(marks.corners)), priors)
        return stack([fit.state for fit in clicked.fits])
    sketch = Sketch.of(photo)
    guesses = closed_form_guesses(sketch, marks.board_size)
    guesses += consensus_guesses(sketch, photo.solves(LensCoordinate.CENTER_X))
    if photo.view.heading is not None and marks.corners is None:
        guesses = at_every_heading(guesses)
    is_level = photo.options.model == LensModel.LEVEL
    if is_level:
        guesses = level_guesses(sketch, marks.board_size, guesses)
    if guesses and marks.corners is not None and marks.origin is not None:
        _check_origin(photo, guesses)
    if guesses:
        candidates = placed(photo, sketch, guesses)
        if len(candidates[photo.view.pose]):
            return candidates
    if is_level and marks.corners is not None:
        raise SightlineError("The board is seen face on, which no level camera can do: use the centered lens")
    raise SightlineError(TOO_FEW)


def _check_origin(photo: SinglePhoto, guesses: list[Guess]) -> None:
    """Under the guess that suits the corners best. Otherwise a worse one would be bent to reach the origin."""
    corners = replace(photo.marks, marks=tuple(mark for mark in photo.marks.marks if mark.kind is CORNER))
    board = SinglePhoto.of(replace(corners, camera_height=None), photo.options)
    states = placed(board, Sketch.of(board), guesses)
    if not len(states[board.view.pose]):
        return
    best = select(states, [int(robust_cost(board.problem.residuals(states)).argmin())])
    camera = board.view.pose.camera(best)
    plane = Plane.of_points(corners.unit_board[:3])
    assert photo.marks.origin is not None
    if np.isnan(plane.meet(*camera.rays(photo.marks.origin))).any():
        where = "where the wall meets the floor" if corners.is_on_wall else "on the ground, below the horizon"
        raise SightlineError(f"The origin cannot lie in the board's plane: put it {where}")


def _awkwardness(photo: SinglePhoto, states: State) -> Array:
    """Lines fit equally well with an axis reversed: prefer the last solve's axes, or else Z up and X to the right.

    It is well under the cost of one click's error, so that it only breaks ties.
    """
    rotation = rotation_of(photo, states)
    if photo.marks.facing is not None:
        return np.asarray(0.1 * (3 - (rotation * photo.marks.facing).sum(axis=(1, 2))))
    z_is_down = rotation[:, 1, 2] + 0.3 * rotation[:, 2, 2] > 0
    x_is_left = rotation[:, 0, 0] < 0
    return np.asarray(0.2 * z_is_down + 0.1 * x_is_left)
