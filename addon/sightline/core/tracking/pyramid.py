"""A gray picture at ever half the size, which is sampled quickly."""

import numpy as np

from ..numerics.arrays import Array

_SMALLEST_SIDE = 8
_BLACK = 0.05  # so that dark detail keeps some contrast


class Pyramid:
    """Level n has one pixel for each 2ⁿ × 2ⁿ of the picture. A level is made when it is first asked for."""

    def __init__(self, gray: Array) -> None:
        # A lens blurs light, and a codec blurs displayed values. Halfway between the two, neither moves an edge far.
        light = np.add(gray, _BLACK, dtype=np.float32, order="C")
        light *= np.sqrt(light)
        self._levels = [light]
        self.size = (gray.shape[1], gray.shape[0])
        self.top = max(int(np.log2(min(self.size) / _SMALLEST_SIDE)), 0)

    def level(self, number: int) -> Array:
        while len(self._levels) <= number:
            finer = self._levels[-1]
            height, width = (side - side % 2 for side in finer.shape)
            rows = finer[:height:2, :width] + finer[1:height:2, :width]
            self._levels.append((rows[:, ::2] + rows[:, 1::2]) * np.float32(0.25))
        return self._levels[number]

    def sample(self, number: int, places: Array) -> tuple[Array, Array]:
        """Bilinear values at (2, count) of the picture's pixels, and whether each lies within the level."""
        level = self.level(number)
        height, width = level.shape
        wanted = places * np.float32(0.5**number) - np.float32(0.5)
        last = np.array([[width], [height]], dtype=np.float32) - np.float32(1.01)
        within = np.fmin(np.fmax(wanted, 0), last)  # which also takes NaN to the border
        is_inside = within == wanted
        whole = np.floor(within)
        across, down = within - whole
        columns, rows = whole.astype(np.intp)
        index = rows * width + columns
        flat = level.reshape(-1)
        upper = flat.take(index)
        upper += (flat[1:].take(index) - upper) * across
        lower = flat[width:].take(index)
        lower += (flat[width + 1 :].take(index) - lower) * across
        return upper + (lower - upper) * down, is_inside[0] & is_inside[1]
