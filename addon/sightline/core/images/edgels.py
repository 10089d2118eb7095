"""Edgels: the places, to a fraction of a pixel, where a picture's color changes fastest. And the chains that they form.

They are Canny's maxima, each interpolated along a row or a column (Devernay, 1995).
"""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array, length

# Brightness, and two differences of color. Those count less, as files keep them at half the resolution.
_CHANNELS = np.array([(0.3, 0.5, 0.2), (0.35, -0.35, 0), (0.15, 0.15, -0.3)], dtype=np.float32)
# The change per pixel that an edge must have: just over one step of an 8-bit picture, and above most of the noise.
_FAINTEST = 0.005
_TIMES_NOISE = 2.5
_QUIET_PERCENTILE = 25  # this much of any picture is taken to be plain
_BORDER = 4  # pixels, in which scans and resampled photos have edges of their own
_LEAST_AGREEMENT = 0.85  # the cosine between the normals of neighbors in a chain: 32°
_NEIGHBORS = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y])


@dataclass(frozen=True, eq=False)
class Edgels:
    pixels: Array
    normals: Array  # of length 1, toward the brighter side
    index: Array  # for each pixel of the picture, its edgel or -1


def find_edgels(picture: Array) -> Edgels:
    height, width = picture.shape[:2]
    across, down, strength = _gradients(picture)
    noise = np.percentile(strength[::3, ::3], _QUIET_PERCENTILE)
    is_strong = np.zeros((height, width), dtype=bool)
    inner = np.s_[_BORDER:-_BORDER, _BORDER:-_BORDER]
    is_strong[inner] = strength[inner] > max(_FAINTEST, _TIMES_NOISE * noise)

    places = np.flatnonzero(is_strong)
    steps = np.where(np.abs(across.flat[places]) > np.abs(down.flat[places]), 1, width)
    before, here, after = (strength.ravel()[places + side * steps] for side in (-1, 0, 1))
    peaks = np.flatnonzero((here > before) & (here >= after))
    places, steps, before, here, after = (values[peaks] for values in (places, steps, before, here, after))
    vertex = (after - before) / (2 * ((here - before) + (here - after)))
    pixels = np.column_stack([places % width + vertex * (steps == 1), places // width + vertex * (steps != 1)]) + 0.5
    index = np.full((height, width), -1, dtype=np.int32)
    index.flat[places] = np.arange(len(places))
    return Edgels(pixels, np.column_stack([across.flat[places], down.flat[places]]) / here[:, None], index)


def _gradients(picture: Array) -> tuple[Array, Array, Array]:
    """Across, down and their length, each of the channel that changes most there."""
    height, width = picture.shape[:2]
    channels = (_CHANNELS @ picture[..., :3].reshape(-1, 3).T).reshape(3, height, width)
    best = np.zeros((3, height, width), dtype=np.float32)
    for channel in channels:
        smooth = np.pad(channel, 3, mode="edge")
        for _ in range(4):  # a binomial filter, which is a Gaussian of 1 px
            smooth = smooth[1:] + smooth[:-1]
            smooth = smooth[:, 1:] + smooth[:, :-1]
        across = smooth[1:-1, 2:] - smooth[1:-1, :-2]
        down = smooth[2:, 1:-1] - smooth[:-2, 1:-1]
        squared = across * across + down * down
        is_stronger = squared > best[2]
        for kept, found in zip(best, (across, down, squared)):
            np.copyto(kept, found, where=is_stronger)
    np.sqrt(best[2], out=best[2])
    best /= 2 * 4**4
    return best[0], best[1], best[2]


def chains(edgels: Edgels) -> tuple[Array, Array]:
    """The edgels in order along their chains, and the chain that each of those belongs to."""
    following = _nearest_along(edgels, 1)
    preceding = _nearest_along(edgels, -1)
    own = np.arange(len(following))
    following = np.where(preceding[following] == own, following, own)
    ends, steps, lowest = _followed(following)
    # A ring has no end, so it is opened at one edgel.
    rings = np.flatnonzero(following[ends] != ends)
    opened = np.searchsorted(rings, np.where(lowest == own, own, following)[rings])
    ring_ends, steps[rings], _ = _followed(opened)
    ends[rings] = rings[ring_ends]
    order = np.argsort(ends * len(own) + steps)
    return order, ends[order]


def _nearest_along(edgels: Edgels, side: int) -> Array:
    """Each edgel's neighbor to one side along its edge, or itself where the edge ends."""
    x, y = edgels.pixels.T.astype(np.float32)
    normal_x, normal_y = edgels.normals.T
    places = np.flatnonzero(edgels.index >= 0)
    nearest = np.arange(len(places))
    least = np.full(len(places), np.inf, dtype=np.float32)
    for offset in _NEIGHBORS @ (1, edgels.index.shape[1]):
        others = edgels.index.ravel()[places + offset]
        own = np.flatnonzero(others >= 0)
        others = others[own]
        steps = np.column_stack([x[others] - x[own], y[others] - y[own]])
        distances = length(steps)
        advance = side * (steps[:, 0] * normal_y[own] - steps[:, 1] * normal_x[own])
        agreement = normal_x[own] * normal_x[others] + normal_y[own] * normal_y[others]
        is_better = (advance > distances / 2) & (agreement > _LEAST_AGREEMENT) & (distances < least[own])
        nearest[own[is_better]] = others[is_better]
        least[own[is_better]] = distances[is_better]
    return nearest


def _followed(following: Array) -> tuple[Array, Array, Array]:
    """By pointer jumping: where each chain ends, in how many steps, and the lowest edgel on the way."""
    lowest = np.arange(len(following))
    steps = (following != lowest).astype(int)
    for _ in range(13):  # 8,192 steps, which is more than the way around a picture that is searched
        steps = steps + steps[following]
        lowest = np.minimum(lowest, lowest[following])
        following = following[following]
    return following, steps, lowest
