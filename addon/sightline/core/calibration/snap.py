"""Traces the board's sides in the photo, starting from roughly clicked corners.

Each side is first found whole, as the gently bowed curve along which the most places show an edge, so that
things lying across it cannot lead the trace astray. It is then measured to a fraction of a pixel.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..images.sampling import sample
from ..numerics.arrays import Array, length, unit
from .marks import Edge, Marks, Optics
from .solve import Calibration, calibrate

_STATIONS = 160
_LEAST_SUPPORT = 0.3
_FAINTEST = 0.004  # change of brightness per blur radius
_CLICK_SIGMA = 1.5
# Neighboring stations share their errors: a whole side is worth about this many independent ones.
_INDEPENDENT = 12
NO_EDGES = "Snap found no edge near the board's sides, so the clicks were kept: click closer to the corners"


def trace_sides(picture: Array, corners: Array, is_bent: bool) -> tuple[Edge, ...]:
    return tuple(_trace(picture, start, end, is_bent) for start, end in zip(corners, np.roll(corners, -1, axis=0)))


def calibrate_to_edges(marks: Marks, optics: Optics, edges: tuple[Edge, ...]) -> Calibration:
    if any(edge.is_traced for edge in edges):
        return calibrate(replace(marks, edges=edges), optics)
    calibration = calibrate(marks, optics)
    return replace(calibration, warnings=(NO_EDGES, *calibration.warnings))


@dataclass(frozen=True, eq=False)
class _Strip:
    """The photo along one side. A curve is a polynomial in `along` that gives offsets across the side."""

    picture: Array
    stations: Array
    along: Array  # -1 to 1 over the stations
    tangent: Array
    blur: float
    reach: float  # how far from the clicks an edge may lie

    @property
    def normal(self) -> Array:
        return np.array([-self.tangent[1], self.tangent[0]])

    def gradients(self, curve: Array, spacing: float, count: int, taps: int) -> Array:
        """How fast the color changes across the curve, at `count` places `spacing` apart on either side of it."""
        half = math.ceil(2.5 * self.blur / spacing)
        across = np.arange(-count - half, count + half + 1) * spacing
        gap = float(length(self.stations[1] - self.stations[0]))
        shifts = np.linspace(-1, 1, taps) * max(gap / 2 * (1 - 1 / taps), self.blur)
        offsets = np.polyval(curve, self.along[:, None] + shifts / gap * (self.along[1] - self.along[0]))
        centers = self.stations[:, None] + shifts[:, None] * self.tangent + offsets[..., None] * self.normal
        colors = sample(self.picture, centers[:, :, None] + across[:, None] * self.normal)[..., :3].mean(axis=1)
        places = np.arange(-half, half + 1) * spacing / self.blur
        kernel = places * np.exp(-(places**2) / 2)
        return np.asarray(sliding_window_view(colors, len(kernel), axis=1) @ kernel / (kernel @ places * math.sqrt(3)))


def _trace(picture: Array, start: Array, end: Array, is_bent: bool) -> Edge:
    clicks = Edge(np.array([start, end]), _CLICK_SIGMA, is_traced=False)
    size = np.array(picture.shape[1::-1])
    diagonal = math.hypot(*size)
    blur = max(1.0, diagonal / 2500)
    line = start + np.linspace(0.015, 0.985, 2000)[:, None] * (end - start)
    line = line[((line > 3 * blur) & (line < size - 3 * blur)).all(axis=1)]
    span = float(length(line[-1] - line[0])) if len(line) else 0.0
    if span < 16 * blur:
        return clicks
    count = int(min(_STATIONS, span / blur))
    stations, reach = np.linspace(line[0], line[-1], count), max(10.0, 0.012 * diagonal)
    strip = _Strip(picture, stations, np.linspace(-1, 1, count), unit(end - start), blur, reach)

    bow = span * min(span / diagonal, 1) * (0.12 if is_bent else 0.02)
    straight, bowed, background = _likeliest_curves(strip, bow)
    support, edge = _measured(strip, bowed, background, terms=3)
    if not is_bent:
        # A free bow can bend to take in the outline of something lying there, so it must earn its place.
        straight_support, straight_edge = _measured(strip, straight, background, terms=2)
        support, edge = (straight_support, straight_edge) if straight_support > 0.85 * support else (support, edge)
    return edge if edge is not None and support >= _LEAST_SUPPORT else clicks


def _measured(strip: _Strip, curve: Array, background: float, terms: int) -> tuple[float, Edge | None]:
    """The edge near a curve, and the share of the stations that lie closely on it."""
    for window in (3.0, 1.5):
        offsets, strengths = _peaks(strip, curve, window)
        found = np.abs(strengths) > max(2 * background, _FAINTEST)
        if found.mean() < _LEAST_SUPPORT:
            return 0.0, None
        offsets = offsets - _bleed(strip, offsets, strengths * found, curve)
        curve, scatter, found = _robust_curve(strip, offsets, found, curve[-terms:])
    if abs(np.polyval(curve, (-1, 1)).mean()) > strip.reach + 2 * strip.blur:
        return 0.0, None  # it has slid over to the outline of something else
    on_curve = found & (np.abs(offsets - np.polyval(curve, strip.along)) < 0.4 * strip.blur)
    pixels = (strip.stations + offsets[:, None] * strip.normal)[found]
    sigma = max(scatter, 0.15 * strip.blur) * math.sqrt(max(len(pixels) / _INDEPENDENT, 1))
    return float(on_curve.mean()), Edge(pixels, sigma)


def _likeliest_curves(strip: _Strip, bow: float) -> tuple[Array, Array, float]:
    """Vote over both ends' offsets and the bow: the best line, the best curve, and the strength of mere texture."""
    step = strip.blur
    ends, bows = math.ceil(strip.reach / step), math.ceil(bow / step / 2)
    middle = ends + 2 * bows
    strengths = length(strip.gradients(np.zeros(1), step, middle + 1, taps=3))
    background = float(np.median(strengths))
    # Votes level off, so that a long faint edge beats a short bright one.
    is_peak = (strengths[:, 1:-1] >= strengths[:, :-2]) & (strengths[:, 1:-1] >= strengths[:, 2:])
    peaks = (strengths / (strengths + 4 * background + 4 * _FAINTEST))[:, 1:-1] * is_peak
    padded = np.pad(peaks, ((0, 0), (ends + 1, ends + 1)))
    votes = np.maximum(padded[:, 1:-1], 0.7 * np.maximum(padded[:, :-2], padded[:, 2:])).astype(np.float32)

    voters = np.arange(0, len(strip.along), max(len(strip.along) // 50, 1))
    along = strip.along[voters]
    tilts, sags, shifts = (np.arange(-ends, ends + 1), 2 * np.arange(-bows, bows + 1), np.arange(-ends, ends + 1))
    paths = np.rint(tilts[:, None, None] * along + sags[:, None] * (1 - along**2)).astype(int)
    totals = sliding_window_view(votes, len(shifts), axis=1)[voters, paths + middle].sum(axis=2)
    # Of two edges that are about as good, take the one nearer the clicks. The 1e-3 keeps that so with no votes.
    strays = (tilts[:, None, None] ** 2 + shifts**2) / ends**2 + 0.2 * (sags[:, None] / max(2 * bows, ends)) ** 2
    scores = (totals + 1e-3) / (1 + strays)

    def best(among: Array) -> Array:
        tilt, sag, shift = np.unravel_index(among.argmax(), among.shape)
        return np.asarray(np.array([-sags[sag], tilts[tilt], shifts[shift] + sags[sag]]) * step, dtype=float)

    return best(scores * (sags == 0)[:, None]), best(scores), background


def _peaks(strip: _Strip, curve: Array, window: float) -> tuple[Array, Array]:
    """The offset and signed strength of the strongest edge within `window` blurs of the curve, if any."""
    spacing, count = strip.blur / 2, round(2 * window) + 1
    gradients = strip.gradients(curve, spacing, count, taps=5)
    strengths = length(gradients)
    before, at, after = strengths[:, :-2], strengths[:, 1:-1], strengths[:, 2:]
    peaks = np.where((at >= before) & (at > after), at, 0)
    best = np.arange(len(at)), (peaks / (1 + (np.arange(1 - count, count) / count) ** 2)).argmax(axis=1)
    fraction = (after - before)[best] / np.maximum(2 * (2 * at - before - after)[best], 1e-12)
    offsets = np.polyval(curve, strip.along) + (best[1] + 1 - count + np.clip(fraction, -1, 1)) * spacing
    return offsets, np.copysign(peaks[best], gradients[:, 1:-1][best].sum(axis=1))


def _bleed(strip: _Strip, offsets: Array, strengths: Array, curve: Array) -> Array:
    """Light spreads into dark. Where the bright side keeps changing along an edge, that shows, and is taken out."""
    signs, misses = np.sign(strengths), offsets - np.polyval(curve, strip.along)
    changes = np.count_nonzero(np.diff(signs[signs != 0]))
    if changes < 3 or min(np.mean(signs > 0), np.mean(signs < 0)) < 0.15:
        return np.zeros_like(offsets)
    return np.asarray(signs * (np.median(misses[signs > 0]) - np.median(misses[signs < 0])) / 2)


def _robust_curve(strip: _Strip, offsets: Array, found: Array, curve: Array) -> tuple[Array, float, Array]:
    """Refit under Tukey's loss. Gives the curve, the scatter about it, and the stations that lie on it."""
    basis = np.vander(strip.along, len(curve))
    limit = 3 * strip.blur
    for _ in range(8):
        weights = found * np.maximum(1 - ((offsets - basis @ curve) / limit) ** 2, 0)
        curve = np.linalg.lstsq(basis * weights[:, None], offsets * weights, rcond=None)[0]
        misses = np.abs(offsets - basis @ curve)
        scatter = 1.48 * float(np.median(misses[found]))
        limit = min(max(4 * scatter, 0.7 * limit), limit)
    return curve, scatter, found & (misses < max(3 * scatter, 0.2 * strip.blur))
