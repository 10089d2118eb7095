"""Which clicks of which ties disagree with the rest, once a robust fit has mostly ignored them."""

import itertools
from collections import defaultdict

import numpy as np

from ...numerics.arrays import Array, length
from .bundle import Bundle, Click
from .member import Part
from .triangulation import nearest_points

# A click is wrong if it is this many times the median error off, and at least this many pixels.
_TIMES_USUAL = 7
_LEAST_PX = 2.5
_MOST_PAIRS = 28


def wrong_clicks(bundle: Bundle) -> dict[Click, float]:
    """With how far each is off. Of a tie in two photos, both are wrong, since nothing tells which."""
    errors = bundle.errors_px
    if not errors:
        return {}
    allowed = max(_TIMES_USUAL * float(np.median(np.minimum(list(errors.values()), 1e6))), _LEAST_PX)
    showing: defaultdict[int, list[tuple[Part, int]]] = defaultdict(list)
    for part, points in zip(bundle.parts, bundle.points):
        for tie, point in points.items():
            showing[point].append((part, tie))

    wrong: dict[Click, float] = {}
    for clicks in showing.values():
        if all(errors[Click(part.member, tie)] < allowed for part, tie in clicks):
            continue
        parts = [part for part, _ in clicks]
        _, tie = clicks[0]
        distances = _errors_under_best_pair(parts, tie, allowed)
        is_wrong = distances >= allowed
        if np.count_nonzero(~is_wrong) < 2 or len(clicks) == 2:
            is_wrong[:] = True
            distances[:] = distances.sum()
        for index in np.flatnonzero(is_wrong):
            wrong[Click(parts[index].member, tie)] = float(distances[index])
    return wrong


def _errors_under_best_pair(parts: list[Part], tie: int, allowed: float) -> Array:
    """Each click's reprojection error, with the tie where the two rays meet that the others agree with most."""
    pairs = np.array(list(itertools.islice(itertools.combinations(range(len(parts)), 2), _MOST_PAIRS * len(parts))))
    eyes = np.array([part.camera.eye for part in parts])
    directions = np.concatenate([part.rays([tie]) for part in parts])
    places, _ = nearest_points(eyes[pairs.ravel()], directions[pairs.ravel()], np.arange(len(pairs)).repeat(2))
    errors = np.array([length(part.camera.project(places) - part.member.ties[tie]) for part in parts]).T
    errors = np.nan_to_num(errors, nan=np.inf, posinf=np.inf)
    return np.array(errors[(np.minimum(errors, allowed) ** 2).sum(axis=1).argmin()])
