"""Seeded photos through exact or slightly imperfect lenses, marked in each usual way, with things to measure."""

import math
from dataclasses import dataclass, field

import numpy as np

from .views import View, looking, random_view

SIZE = (4000, 3000)
CENTER_SIGMA_PX = 20
K1_SIGMA = 0.015
EXIF_SIGMA = 0.04


@dataclass
class Trial:
    view: View
    marks: dict  # as `api.solve_camera` takes them
    spans: dict  # by whether it is vertical: the two clicks, and the true length
    options: dict = field(default_factory=dict)
    exif_focal_px: float | None = None


def table_from_its_end(rng):
    """0.9 × 1.7 m, by someone who stands about in line with it, with a phone."""
    while True:
        eye = (0.45 + rng.normal(0, 0.25), -rng.uniform(0.7, 1.3), rng.uniform(0.6, 1.0))
        aim = (0.45 + rng.normal(0, 0.05), rng.uniform(0.4, 0.8), 0)
        view = looking(eye, aim, 27, rng.normal(0, 0.02), SIZE, board=(0.9, 1.7))
        if ((view.corners > 50) & (view.corners < np.subtract(SIZE, 50))).all():
            return view


def _any_view(rng):
    return random_view(rng, size=SIZE)


def _clicked(view, points, rng):
    pixels = view.project(points)
    return pixels + rng.normal(size=pixels.shape)


def _board(view, rng):
    return {"corners": _clicked(view, view.corners_3d, rng), "size": view.board}


def _one_side(view, rng):
    return _board(view, rng) | {"size": (view.board[0], None)}


def _points(count, height):
    def marks(view, rng):
        places = rng.uniform(0, (*view.board, height), (count, 3))
        return {"points": list(zip(_clicked(view, places, rng), places))}

    return marks


def _lines(view, rng):
    lines = {}
    for axis, reach in zip("xyz", np.diag((2, 1.2, 0.6))):
        starts = rng.uniform(0, np.subtract((*view.board, 0.6), reach), (3, 3))
        lines[axis] = _clicked(view, np.stack([starts, starts + reach], axis=1), rng)
    origin, *ends = _clicked(view, [(0, 0, 0), (0.2, 0.2, 0), (2.6, 1.2, 0)], rng)
    return {"lines": lines, "origin": origin, "known_length": (*ends, 2.6)}


def _board_and_uprights(view, rng):
    uprights = np.stack([view.corners_3d, view.corners_3d + np.array([0, 0, 0.6])], axis=1)
    return _board(view, rng) | {"lines": {"z": _clicked(view, uprights, rng)}}


# Each has its view, its marks, its options, and whether the photo has EXIF.
SETUPS = {
    "board": (_any_view, _board, {}, False),
    "board, one side known": (_any_view, _one_side, {}, False),
    "table from its end": (table_from_its_end, _board, {}, False),
    "table from its end, one side known": (table_from_its_end, _one_side, {}, False),
    "table from its end, one side known, EXIF": (table_from_its_end, _one_side, {}, True),
    "6 points on the ground": (_any_view, _points(6, 0), {}, False),
    "20 points in space": (_any_view, _points(20, 0.8), {}, False),
    "20 points in space, distortion": (_any_view, _points(20, 0.8), {"distortion": True}, False),
    "9 lines and a length": (_any_view, _lines, {}, False),
    "board and 4 uprights, free lens": (_any_view, _board_and_uprights, {"lens": "free"}, False),
}


def trial(setup, seed, is_imperfect):
    """Every click is 1 px off."""
    rng = np.random.default_rng(seed)
    make_view, make_marks, options, has_exif = SETUPS[setup]
    view = make_view(rng)
    if is_imperfect:
        center = np.divide(SIZE, 2) + rng.normal(0, CENTER_SIGMA_PX, 2)
        view = view.but(center=tuple(center), distortion=(rng.normal(0, K1_SIGMA), 0))
    foot, other = rng.uniform(0, (*view.board, 0), (2, 3))
    top = foot + np.array([0, 0, rng.uniform(0.2, 0.5) * min(view.board)])
    spans = {
        vertical: (_clicked(view, [foot, end], rng), math.dist(foot, end))
        for vertical, end in ((False, other), (True, top))
    }
    exif = view.focal * math.exp(rng.normal(0, EXIF_SIGMA)) if has_exif else None
    return Trial(view, make_marks(view, rng), spans, options, exif)
