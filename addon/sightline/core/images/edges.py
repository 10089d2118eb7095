"""Traces one long edge in a picture to a fraction of a pixel, from two rough clicks at its ends.

The edge is first found whole, by a Hough vote for the gently bowed curve along which the most places show one, so
that things lying across it cannot lead the trace astray. Then, at stations along that curve, the peak of a
derivative of Gaussian across it is interpolated by a parabola, and the curve is refitted robustly.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..numerics.arrays import Array, length, unit
from .sampling import sample

# More stations average out more noise, and each is a row for the solver.
_STATIONS = 160
# Neighboring stations share their errors: a whole side is worth about this many independent ones.
_INDEPENDENT_STATIONS = 12
_VOTING_STATIONS = 50
# The share of stations that must lie on the edge. Lower finds edges that are more hidden, and more that are texture.
_LEAST_SUPPORT = 0.3
# A change of brightness per blur radius: about one step of an 8-bit picture.
_FAINTEST = 0.004
_CLICK_SIGMA_PX = 1.5
# The blur is 1 px up to this diagonal, and grows with larger photos, whose edges are as much softer.
_SHARP_DIAGONAL_PX = 2500
# How far from the clicks to look. Farther forgives worse clicks, and meets more of the wrong edges.
_REACH_SHARE = 0.012  # of the diagonal
_LEAST_REACH_PX = 10.0
# The greatest sag, as a share of the length, of an edge that spans the picture.
_BOW_WITH_DISTORTION = 0.12
_BOW_WITHOUT = 0.02
# A bowed curve can bend to take in the outline of something lying there, so a straight one may have less support.
_STRAIGHT_ALLOWANCE = 0.85


@dataclass(frozen=True, eq=False)
class Edge:
    """Pixels along an edge, and the error to expect of each. One that was not found has just its two clicks."""

    pixels: Array
    sigma: float
    is_traced: bool = True

    @property
    def along(self) -> Array:
        """Each pixel's place along the edge, from their mean, as a share of its length."""
        along = self.pixels @ (self.pixels[-1] - self.pixels[0])
        return np.asarray((along - along.mean()) / np.ptp(along))

    @property
    def scatter(self) -> float:
        """Of one pixel by itself. `sigma` is more, since neighbors share their errors."""
        return self.sigma / math.sqrt(max(len(self.pixels) / _INDEPENDENT_STATIONS, 1))


class _Trace(NamedTuple):
    support: float  # the share of the stations that lie closely on it
    edge: Edge | None


_NOT_FOUND = _Trace(0.0, None)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Strip:
    """The picture along the clicks. A curve is a polynomial in `along` that gives offsets across the strip."""

    picture: Array
    stations: Array
    along: Array  # -1 to 1 over the stations
    tangent: Array
    blur: float
    reach: float

    @property
    def normal(self) -> Array:
        return np.array([-self.tangent[1], self.tangent[0]])

    def gradients(self, curve: Array, *, spacing: float, count: int, taps: int) -> Array:
        """How fast the color changes across the curve, at `count` places `spacing` apart on either side of it.

        Each station averages `taps` samples along the curve, so that the pixels between stations count too.
        """
        kernel_reach = math.ceil(2.5 * self.blur / spacing)
        across = np.arange(-count - kernel_reach, count + kernel_reach + 1) * spacing
        gap = float(length(self.stations[1] - self.stations[0]))
        shifts = np.linspace(-1, 1, taps) * max(gap / 2 * (1 - 1 / taps), self.blur)
        offsets = np.polyval(curve, self.along[:, None] + shifts / gap * (self.along[1] - self.along[0]))
        centers = self.stations[:, None] + shifts[:, None] * self.tangent + offsets[..., None] * self.normal
        colors = sample(self.picture, centers[:, :, None] + across[:, None] * self.normal)[..., :3].mean(axis=1)
        places = np.arange(-kernel_reach, kernel_reach + 1) * spacing / self.blur
        kernel = places * np.exp(-(places**2) / 2)
        scale = kernel @ places * math.sqrt(3)  # so that a gray ramp of 1 per blur radius has length 1
        return np.asarray(sliding_window_view(colors, len(kernel), axis=1) @ kernel / scale)


def trace_edge(picture: Array, start: Array, end: Array, *, may_bow: bool) -> Edge:
    clicks = Edge(np.array([start, end]), _CLICK_SIGMA_PX, is_traced=False)
    strip = _strip(picture, start, end)
    if strip is None:
        return clicks
    span = float(length(strip.stations[-1] - strip.stations[0]))
    diagonal = math.hypot(*picture.shape[:2])
    bow = _BOW_WITH_DISTORTION if may_bow else _BOW_WITHOUT
    line, curve, background = _vote(strip, greatest_sag=span * min(span / diagonal, 1) * bow)
    found = _measure(strip, curve, background, terms=3)
    if not may_bow:
        straight = _measure(strip, line, background, terms=2)
        if straight.support > _STRAIGHT_ALLOWANCE * found.support:
            found = straight
    if found.edge is None or found.support < _LEAST_SUPPORT:
        return clicks
    return found.edge


def _strip(picture: Array, start: Array, end: Array) -> _Strip | None:
    """Clear of the corners and of the picture's border. None if too little of it is left."""
    size = np.array(picture.shape[1::-1])
    diagonal = math.hypot(*size)
    blur = max(1.0, diagonal / _SHARP_DIAGONAL_PX)
    line = start + np.linspace(0.015, 0.985, 2000)[:, None] * (end - start)
    line = line[((line > 3 * blur) & (line < size - 3 * blur)).all(axis=1)]
    if not len(line):
        return None
    span_in_blurs = float(length(line[-1] - line[0])) / blur
    if span_in_blurs < 16:
        return None
    count = int(min(_STATIONS, span_in_blurs))
    return _Strip(
        picture=picture,
        stations=np.linspace(line[0], line[-1], count),
        along=np.linspace(-1, 1, count),
        tangent=unit(end - start),
        blur=blur,
        reach=max(_LEAST_REACH_PX, _REACH_SHARE * diagonal),
    )


def _vote(strip: _Strip, greatest_sag: float) -> tuple[Array, Array, float]:
    """Over shift, tilt and sag, in steps of one blur: the best line, the best curve, and the strength of texture."""
    most_shift = math.ceil(strip.reach / strip.blur)
    most_sag = 2 * math.ceil(greatest_sag / strip.blur / 2)
    half_width = most_shift + most_sag
    strengths = length(strip.gradients(np.zeros(1), spacing=strip.blur, count=half_width + 1, taps=3))
    background = float(np.median(strengths))

    is_peak = (strengths[:, 1:-1] >= strengths[:, :-2]) & (strengths[:, 1:-1] >= strengths[:, 2:])
    # Votes level off, so that a long faint edge beats a short bright one.
    peaks = (strengths / (strengths + 4 * background + 4 * _FAINTEST))[:, 1:-1] * is_peak
    padded = np.pad(peaks, ((0, 0), (most_shift + 1, most_shift + 1)))
    # A curve that passes one step beside a peak gets most of its vote, since the steps are coarse.
    votes = np.maximum(padded[:, 1:-1], 0.7 * np.maximum(padded[:, :-2], padded[:, 2:])).astype(np.float32)

    voters = np.arange(0, len(strip.along), max(len(strip.along) // _VOTING_STATIONS, 1))
    along = strip.along[voters]
    tilts = shifts = np.arange(-most_shift, most_shift + 1)
    sags = np.arange(-most_sag, most_sag + 1, 2)
    paths = np.rint(tilts[:, None, None] * along + sags[:, None] * (1 - along**2)).astype(int)
    totals = sliding_window_view(votes, len(shifts), axis=1)[voters, paths + half_width].sum(axis=2)
    # Of two edges that are about as good, take the one nearer the clicks. The 1e-3 keeps that so with no votes.
    strays = (tilts[:, None, None] ** 2 + shifts**2) / most_shift**2
    strays = strays + 0.2 * (sags[:, None] / max(most_sag, most_shift)) ** 2
    scores = (totals + 1e-3) / (1 + strays)

    def best(among: Array) -> Array:
        tilt, sag, shift = np.unravel_index(among.argmax(), among.shape)
        return np.multiply([-sags[sag], tilts[tilt], shifts[shift] + sags[sag]], strip.blur)

    return best(scores * (sags == 0)[:, None]), best(scores), background


def _measure(strip: _Strip, curve: Array, background: float, *, terms: int) -> _Trace:
    """The edge near a curve, looked for widely and then closely."""
    for window in (3.0, 1.5):
        offsets, strengths = _peaks(strip, curve, window)
        is_found = np.abs(strengths) > max(2 * background, _FAINTEST)
        if is_found.mean() < _LEAST_SUPPORT:
            return _NOT_FOUND
        offsets = offsets - _irradiation(strip, offsets, strengths * is_found, curve)
        curve, scatter, is_found = _fit_curve(strip, offsets, is_found, curve[-terms:])
    if abs(np.polyval(curve, (-1, 1)).mean()) > strip.reach + 2 * strip.blur:
        return _NOT_FOUND  # it has slid over to the outline of something else
    is_close = is_found & (np.abs(offsets - np.polyval(curve, strip.along)) < 0.4 * strip.blur)
    pixels = (strip.stations + offsets[:, None] * strip.normal)[is_found]
    sigma = max(scatter, 0.15 * strip.blur) * math.sqrt(max(len(pixels) / _INDEPENDENT_STATIONS, 1))
    return _Trace(float(is_close.mean()), Edge(pixels, sigma))


def _peaks(strip: _Strip, curve: Array, window: float) -> tuple[Array, Array]:
    """At each station, the offset and signed strength of the strongest edge within `window` blurs of the curve."""
    spacing = strip.blur / 2
    count = round(2 * window) + 1
    gradients = strip.gradients(curve, spacing=spacing, count=count, taps=5)
    strengths = length(gradients)
    before = strengths[:, :-2]
    here = strengths[:, 1:-1]
    after = strengths[:, 2:]
    peaks = np.where((here >= before) & (here > after), here, 0)
    steps = np.arange(1 - count, count)
    chosen = (peaks / (1 + (steps / count) ** 2)).argmax(axis=1)  # nearer peaks win ties
    best = (np.arange(len(here)), chosen)
    vertex = (after - before)[best] / np.maximum(2 * (2 * here - before - after)[best], 1e-12)
    offsets = np.polyval(curve, strip.along) + (steps[chosen] + np.clip(vertex, -1, 1)) * spacing
    return offsets, np.copysign(peaks[best], gradients[:, 1:-1][best].sum(axis=1))


def _irradiation(strip: _Strip, offsets: Array, strengths: Array, curve: Array) -> Array:
    """Light spreads into dark. Where the bright side keeps changing, as on a chessboard, that shift can be measured."""
    signs = np.sign(strengths)
    residuals = offsets - np.polyval(curve, strip.along)
    changes = np.count_nonzero(np.diff(signs[signs != 0]))
    if changes < 3 or min(np.mean(signs > 0), np.mean(signs < 0)) < 0.15:
        return np.zeros_like(offsets)
    return np.asarray(signs * (np.median(residuals[signs > 0]) - np.median(residuals[signs < 0])) / 2)


def _fit_curve(strip: _Strip, offsets: Array, is_found: Array, curve: Array) -> tuple[Array, float, Array]:
    """Under Tukey's biweight, with a shrinking scale. Gives the curve, the scatter about it, and its inliers."""
    basis = np.vander(strip.along, len(curve))
    limit = 3 * strip.blur
    for _ in range(8):
        weights = is_found * np.maximum(1 - ((offsets - basis @ curve) / limit) ** 2, 0)
        curve = np.linalg.lstsq(basis * weights[:, None], offsets * weights, rcond=None)[0]
        distances = np.abs(offsets - basis @ curve)
        scatter = 1.48 * float(np.median(distances[is_found]))  # a standard deviation, from the median
        limit = min(max(4 * scatter, 0.7 * limit), limit)
    return curve, scatter, is_found & (distances < max(3 * scatter, 0.2 * strip.blur))
