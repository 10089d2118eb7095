"""The straight edges of a picture.

Chains of edgels are cut where they bend (Douglas and Peucker), a line is fitted to each piece, and pieces that
continue each other are joined, since one long edge fixes a direction far better than its parts do.
"""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array, cross_2d, length, ranges, unit
from .edgels import Edgels, chains

# In pixels. A chain that strays farther from its chord is cut: more takes in curves, and less breaks up noisy edges.
_STRAIGHT = 1.0
_FEWEST_EDGELS = 9
_ROUNDED = 1  # edgels at each end of a piece, which the blur has bent toward whatever comes next
_MOST_JOINED = 700  # of the longest pieces; the work grows with its square
# Two pieces are one edge if a line passes this near the ends of both, over a gap of at most this share of them.
_IN_LINE = 0.45
_WIDEST_GAP = 0.6
_PARALLEL = 0.08  # radians
_ROUNDS = 5  # each can halve the number of an edge's pieces


@dataclass(frozen=True, eq=False)
class Segments:
    """The longest first."""

    ends: Array  # (count, 2, 2)
    support: Array  # how much of each one's length was seen

    def __len__(self) -> int:
        return len(self.ends)

    def __getitem__(self, which: slice | Array) -> "Segments":
        return Segments(self.ends[which], self.support[which])

    @property
    def lengths(self) -> Array:
        return length(self.ends[:, 1] - self.ends[:, 0])

    def scaled(self, factor: float) -> "Segments":
        return Segments(self.ends * factor, self.support * factor)


def find_segments(edgels: Edgels) -> Segments:
    order, chain = chains(edgels)
    pixels = edgels.pixels[order]
    starts = np.flatnonzero(np.diff(chain, prepend=-1))
    starts, counts = _straight_pieces(pixels, starts, np.diff(starts, append=len(chain)))
    if not len(starts):
        return Segments(np.empty((0, 2, 2)), np.empty(0))
    fitted = counts - 2 * _ROUNDED
    moments = np.add.reduceat(_moments(pixels[ranges(starts + _ROUNDED, fitted)]), np.cumsum(fitted) - fitted)
    ends = _onto_line(moments, pixels[np.column_stack([starts, starts + counts - 1])])
    support = length(ends[:, 1] - ends[:, 0])
    longest = np.argsort(-support)[:_MOST_JOINED]
    return _joined(Segments(ends, support)[longest], moments[longest])


def _straight_pieces(pixels: Array, starts: Array, counts: Array) -> tuple[Array, Array]:
    """Runs of the pixels, as their starts and counts."""
    straight = [np.empty((2, 0), dtype=int)]
    while (is_long := counts >= _FEWEST_EDGELS).any():
        starts = starts[is_long]
        counts = counts[is_long]
        firsts = np.cumsum(counts) - counts
        members = ranges(starts, counts)
        piece = np.repeat(np.arange(len(starts)), counts)
        chords = unit(pixels[starts + counts - 1] - pixels[starts])
        strays = np.abs(cross_2d(chords[piece], pixels[members] - pixels[starts][piece]))
        farthest = np.maximum.reduceat(strays, firsts)
        cuts = np.maximum.reduceat(np.where(strays == farthest[piece], members, 0), firsts)
        is_bent = farthest > _STRAIGHT
        straight.append(np.array([starts, counts])[:, ~is_bent])
        stops = (starts + counts)[is_bent]
        starts = np.concatenate([starts[is_bent], cuts[is_bent] + 1])
        counts = np.concatenate([cuts[is_bent], stops]) - starts
    starts, counts = np.concatenate(straight, axis=1)
    return starts, counts


def _moments(pixels: Array) -> Array:
    """1, x, y, x², xy and y². Their sums over any pixels give the line through those."""
    x, y = pixels.T
    return np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])


def _line(moments: Array) -> tuple[Array, Array]:
    """By total least squares: a point on it, and its direction."""
    _, x, y, xx, xy, yy = (moments / moments[:, :1]).T
    angle = np.arctan2(2 * (xy - x * y), (xx - x * x) - (yy - y * y)) / 2
    return np.column_stack([x, y]), np.column_stack([np.cos(angle), np.sin(angle)])


def _onto_line(moments: Array, pixels: Array) -> Array:
    """The stretch of each line that some pixels span, as its two ends."""
    middle, direction = _line(moments)
    along = ((pixels - middle[:, None]) * direction[:, None]).sum(axis=-1)
    extremes = np.column_stack([along.min(axis=1), along.max(axis=1)])
    return np.asarray(middle[:, None] + extremes[..., None] * direction[:, None])


def _joined(pieces: Segments, moments: Array) -> Segments:
    for _ in range(_ROUNDS):
        first, second = _continuations(pieces, moments)
        if not len(first):
            break
        moments[first] += moments[second]
        pieces.support[first] += pieces.support[second]
        pieces.ends[first] = _onto_line(moments[first], np.hstack([pieces.ends[first], pieces.ends[second]]))
        kept = np.delete(np.arange(len(pieces)), second)
        pieces = pieces[kept]
        moments = moments[kept]
    return pieces[np.argsort(-pieces.support)]


def _continuations(pieces: Segments, moments: Array) -> tuple[Array, Array]:
    """Pairs of pieces that are parts of one edge. No piece is in two pairs, and the nearest go first."""
    middle, direction = _line(moments)
    first, second = _nearly_parallel(direction)
    is_near = np.abs(cross_2d(direction[first], middle[second] - middle[first])) < 8 * _IN_LINE
    first = first[is_near]
    second = second[is_near]

    ends = np.hstack([pieces.ends[first], pieces.ends[second]])
    joint_middle, joint_direction = _line(moments[first] + moments[second])
    strays = np.abs(cross_2d(joint_direction[:, None], ends - joint_middle[:, None])).max(axis=1)
    lengths = pieces.lengths
    gaps = length(middle[first] - middle[second]) - (lengths[first] + lengths[second]) / 2
    widest = _WIDEST_GAP * (pieces.support[first] + pieces.support[second])
    fitting = np.flatnonzero((strays < _IN_LINE) & (gaps < widest))

    taken: set[int] = set()
    pairs = []
    for pair in np.column_stack([first, second])[fitting[np.argsort(gaps[fitting])]].tolist():
        if taken.isdisjoint(pair):
            taken.update(pair)
            pairs.append(pair)
    first, second = np.array(pairs, dtype=int).reshape(-1, 2).T
    return first, second


def _nearly_parallel(directions: Array) -> tuple[Array, Array]:
    """Pairs of indices, found by sorting, which spares comparing each with all."""
    angles = np.arctan2(directions[:, 1], directions[:, 0]) % np.pi
    order = np.argsort(angles)
    around = np.concatenate([angles[order], angles[order] + np.pi])
    following = np.arange(len(order)) + 1
    counts = np.searchsorted(around, angles[order] + _PARALLEL) - following
    return np.repeat(order, counts), order[ranges(following, counts) % len(order)]
