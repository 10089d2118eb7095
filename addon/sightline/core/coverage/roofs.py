"""Tells a roof from a storey, where the floor's mesh holds the whole building."""

from collections.abc import Sequence

import numpy as np

from ..numerics.arrays import Array, length
from ..rays.casting import RayCaster
from ..rays.nearby import AXIS_DIRECTIONS
from ..rays.plane import UP
from .adjacency import connected_components, neighbors
from .cells import Cells
from .open_floor import STANDING_METERS
from .storeys import storey_numbers

_STEP_METERS = 1.5  # a parapet is one piece with its roof, and the floor under them is not
_BESIDE_METERS = 1.0  # a camera or a wall this far beyond a piece's edge still belongs to it
_SKY_METERS = 1000.0
_TRIED_CELLS = 16  # of each piece, to tell whether it is open to the sky
_LEVEL_DIRECTIONS = AXIS_DIRECTIONS[[0, 1, 3, 4]]


def open_decks(cells: Cells, caster: RayCaster, among: Array, meters: float) -> list[Array]:
    """The cells of each piece of the top storey that lies mostly over other floor, with no ceiling and no walls."""
    depths = cells.indices[:, 2]
    if not depths.any():
        return []
    storeys = storey_numbers(cells, meters)
    if storeys.max() == 1:
        return []
    is_top_storey = storeys == storeys.max()
    is_over_floor = np.append(depths[1:] > 0, False)
    heights = cells.centres[:, 2]
    under_top = heights[1:][(is_top_storey & is_over_floor)[:-1]]
    if not len(under_top):
        return []
    is_overhead = heights > np.median(under_top) + STANDING_METERS / meters
    # A pitched roof reaches below where its storey starts, so a piece is followed down to its eaves.
    outer = np.flatnonzero(is_top_storey | ((depths == 0) & is_overhead))
    pairs = neighbors(cells.indices[outer], heights[outer], _STEP_METERS / meters)
    pieces = connected_components(len(outer), *pairs)
    order = np.argsort(pieces, kind="stable")
    decks = [
        piece
        for piece in np.split(outer[order], np.flatnonzero(np.diff(pieces[order])) + 1)
        if is_top_storey[piece].mean() > 0.5 and is_over_floor[piece].mean() > 0.5
    ]
    if not decks:
        return []
    is_open = _are_open([cells.centres[deck] for deck in decks], caster, among, cells.size, meters)
    return [deck for deck, is_in_the_open in zip(decks, is_open) if is_in_the_open]


def is_watched(centers: Array, eyes: Sequence[Array], size: float, meters: float) -> bool:
    """Whether an eye is on or over the piece with those cells."""
    for eye in eyes:
        if eye[2] > centers[:, 2].min():
            gaps = length(centers[:, :2] - eye[:2])
            nearest = gaps.argmin()
            if gaps[nearest] <= size + _BESIDE_METERS / meters and eye[2] > centers[nearest, 2]:
                return True
    return False


def _are_open(decks: Sequence[Array], caster: RayCaster, among: Array, size: float, meters: float) -> Array:
    """A model's top storey often has no ceiling, so walls on most sides at head height make a room too."""
    shares = (np.arange(_TRIED_CELLS) * 0.618 + 0.3) % 1  # by the golden ratio, which no row's length keeps step with
    feet = np.array([centers[(shares * len(centers)).astype(int)] for centers in decks])
    lows = np.array([centers.min(axis=0) for centers in decks])[:, None]
    highs = np.array([centers.max(axis=0) for centers in decks])[:, None]
    # Level rays end at the piece's edge, since a taller neighbor is no wall of it.
    to_edges = np.concatenate([(highs - feet)[..., :2], (feet - lows)[..., :2]], axis=2)
    reaches = to_edges + size + _BESIDE_METERS / meters

    def meets(starts: Array, direction: Array, limits: Array) -> Array:
        starts = starts.reshape(-1, 3)
        _, distances = caster.nearest(starts, np.broadcast_to(direction, starts.shape), limits.ravel(), among)
        return np.asarray(np.isfinite(distances).reshape(limits.shape))

    heads = feet + UP * STANDING_METERS / meters
    has_ceiling = meets(heads, UP, np.full(feet.shape[:2], _SKY_METERS / meters))
    walls = np.sum([meets(heads, way, reaches[..., index]) for index, way in enumerate(_LEVEL_DIRECTIONS)], axis=0)
    return np.asarray((has_ceiling | (walls > 2)).mean(axis=1) < 0.5)
