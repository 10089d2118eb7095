"""Whether two photos were marked on the same board, or in the same survey, so that they need no free registration."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...numerics import rotations
from ...numerics.arrays import Array, length, translation
from ...rays.plane import UP
from .bundle import Bundle
from .member import Part
from .resection import FEWEST_TIES, LOOSE_PX, MAY_FIT

_FITS_PX = 3.0
_MOST_STRAIN = 16  # in χ², of two photos' own marks, for their ties to fit
_SAME_SIDES = 0.12


def have_other_boards(part: Part, other: Part) -> bool:
    """As far as their given sizes tell."""
    first, second = (sorted(filter(None, one.member.alone.marks.board_size)) for one in (part, other))
    return len(first) == len(second) == 2 and not np.allclose(first, second, rtol=1e-3)


def same_marks(part: Part, other: Part) -> Iterator[tuple[float, Array]]:
    """Ways in which two photos may have been marked on the same things.

    Each is the scale that takes the part's marks to the other's size, and the matrix from the other's to the part's.
    """
    alone = part.member.alone
    others = other.member.alone
    if not (alone.photo.place_count and others.photo.place_count):
        return
    if part.member.has_scale and other.member.has_scale:
        yield 1.0, translation(other.member.home - part.member.home)
        know_all_sides = all(alone.marks.board_size + others.marks.board_size)
        if know_all_sides and alone.board is not None and others.board is not None:
            yield from ((1.0, matrix) for matrix in _relettered(others.board, alone.board))
    elif part.view.board is not None and other.view.board is not None:
        ratios = other.state[other.view.board][0] - part.state[part.view.board][0]
        if np.ptp(ratios) < _SAME_SIDES and not (part.member.has_scale and any(other.member.home)):
            yield math.exp(ratios.mean()), np.eye(4)


def _relettered(board: Array, onto: Array) -> Iterator[Array]:
    """The turns about Z that lay one board on another, as when a second photo's corner A is another corner."""
    for turn in rotations.from_vectors(np.arange(4)[:, None] * UP * np.pi / 2):
        matrix = translation(onto.mean(axis=0) - turn @ board.mean(axis=0))
        matrix[:3, :3] = turn
        gaps = length((board @ turn.T + matrix[:3, 3])[:, None] - onto).min(axis=1)
        if gaps.max() < 1e-6 * np.ptp(onto) and not np.allclose(matrix, np.eye(4)):
            yield matrix


def ties_agree(first: Part, second: Part) -> bool:
    """With the two as they are registered, once their cameras have given way as far as their own marks allow."""
    shared = first.member.ties.keys() & second.member.ties.keys()
    in_planes = shared & {*first.member.planes, *second.member.planes}
    # One tie may only happen to be clicked near a corner, and should not outvote the rest.
    is_lone = len(in_planes) == 1 and len(shared) > FEWEST_TIES
    is_lone &= in_planes.isdisjoint(first.member.ties_on_ground | second.member.ties_on_ground)
    parts = tuple(replace(part, planes={} if is_lone else part.member.planes) for part in (first, second))
    bundle = Bundle(parts, frames=(0, 0))

    def misfit(bundle: Bundle) -> float:
        """Of the better half, since some ties may be wrong."""
        kinds = [sorted(errors.values()) for errors in (bundle.errors_px, bundle.plane_errors())]
        return max(errors[(len(errors) - 1) * 3 // 5] for errors in kinds if errors)

    as_placed = misfit(bundle)
    if as_placed < _FITS_PX / 2:
        return True
    if as_placed > MAY_FIT * second.own_camera.lens.focal[0]:
        return False
    refined = bundle.robustly_refined(LOOSE_PX, tolerance=1e-2).robustly_refined(_FITS_PX, tolerance=1e-2)
    strain = sum(map(_own_cost, refined.parts)) - sum(map(_own_cost, bundle.parts))
    noise = max(1, *(part.member.alone.rms_px for part in bundle.parts))
    return misfit(refined) < _FITS_PX * noise and strain < _MOST_STRAIN * noise**2


def _own_cost(part: Part) -> float:
    return float(((part.view.residuals(part.state) * part.view.weights) ** 2).sum())
