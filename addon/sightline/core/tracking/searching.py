"""Looks farther for a board that has jumped, has come back into view, or may have slipped along its own pattern.

The directions of the board's gradients are correlated with the frame's, which ignores brightness and bears occlusion
(Fitch and others, Orientation Correlation, 2002).
"""

import math
from functools import cached_property

import numpy as np

from ..numerics import rotations
from ..numerics.arrays import Array, pixel_centers, translation
from .alignment import Alignment, align, mapped
from .patches import Template, area, depth_inside
from .pyramid import Pyramid

_SPAN = 40  # of the board in the level that is searched. More tells it better from other things, and takes longer
_MOST_PIXELS = 150_000  # of that level
_TRIED_PEAKS = 2
_FAINT_GRADIENT = 0.01  # counts for half
_FLAT_SPAN = 128  # of the board seen from above, in which repeats are sought
_REPEATS = 0.45  # of its likeness to itself
_MOST_REPEATS = 8
_MOST_SLIPS = 12
_PLAIN_LEAD = 0.05  # in `agreement`, over the next repeat


class Searcher:
    def __init__(self, template: Template) -> None:
        self._template = template

    def search(self, frame: Pyramid, like: Array) -> Alignment | None:
        """For the board as the homography `like` shows it, but anywhere."""
        found = [align(self._template, frame, guess) for guess in self._guesses(frame, like)]
        convincing = [one for one in found if one is not None and one.convinces]
        if not convincing:
            return None
        best, is_plain = self.best_repeat(frame, max(convincing, key=lambda one: one.agreement))
        return best if is_plain else None

    def best_repeat(self, frame: Pyramid, found: Alignment) -> tuple[Alignment, bool]:
        """A checkerboard nearly fits a square or two from the truth. Also says whether the best stands out."""
        for _ in range(_MOST_SLIPS):
            slipped = [align(self._template, frame, found.homography @ repeat, found) for repeat in self._repeats]
            rival = max(filter(None, slipped), key=lambda one: one.agreement, default=None)
            if rival is None or rival.agreement < found.agreement + _PLAIN_LEAD / 2:
                return found, rival is None or rival.agreement < found.agreement - _PLAIN_LEAD
            found = rival
        return found, False

    def turned(self, angle: float) -> Array:
        """What walking around the board does to the key frame."""
        return self._on_board(rotations.from_vectors(np.array([0, 0, angle])))

    def _on_board(self, change: Array) -> Array:
        return np.asarray(self._template.from_board @ change @ np.linalg.inv(self._template.from_board))

    @cached_property
    def _repeats(self) -> list[Array]:
        """The shortest moves along the board that leave it looking much the same."""
        half = self._template.half_sides
        width, height = np.ceil(half * _FLAT_SPAN).astype(int).tolist()
        places = pixel_centers(width, range(height)) * 2 / _FLAT_SPAN - half
        board = _directions(self._drawn(mapped(self._template.from_board, places), _FLAT_SPAN))
        likeness = _correlation(board, board)
        is_alike = likeness > _REPEATS * likeness.max()
        for axes in ((0,), (1,), (0, 1)):
            for step in (-1, 1):
                is_alike &= likeness >= np.roll(likeness, step, axes)
        moves = np.argwhere(is_alike)[:, ::-1] - (width - 1, height - 1)
        moves = sorted((move for move in moves.tolist() if math.hypot(*move) > 2), key=lambda move: math.hypot(*move))
        shifts = np.multiply(moves[:_MOST_REPEATS], 2 / _FLAT_SPAN)
        return [self._on_board(translation(shift)) for shift in shifts]

    def _drawn(self, key_pixels: Array, span: float) -> Array:
        """The key frame at a grid of its undistorted pixels, which has the board `span` across."""
        template = self._template
        level = min(max(round(math.log2(template.span / span)), 0), template.picture.top)
        values, _ = template.picture.sample(level, template.lens.distort(key_pixels).reshape(-1, 2).T)
        return values.reshape(key_pixels.shape[:2])

    def _guesses(self, frame: Pyramid, like: Array) -> list[Array]:
        corners = mapped(like, self._template.straight_corners)
        if not np.isfinite(corners).all() or np.ptp(corners, axis=0).max() > 2 * max(frame.size):
            return []
        span = max(math.sqrt(area(corners)), 1)
        least_level = math.log2(math.prod(frame.size) / _MOST_PIXELS) / 2
        level = min(max(round(math.log2(span / _SPAN)), math.ceil(least_level), 0), frame.top)
        spacing = 2**level

        low = corners.min(axis=0) - 2 * spacing
        width, height = (np.ptp(corners, axis=0) / spacing).astype(int) + 4
        pixels = pixel_centers(width, range(height)) * spacing + low
        board = _directions(self._drawn(mapped(np.linalg.inv(like), pixels), span / spacing))
        scores = _correlation(_directions(frame.level(level)), board * (depth_inside(corners, pixels) > -spacing))
        guesses = []
        for _ in range(_TRIED_PEAKS):
            row, column = np.unravel_index(scores.argmax(), scores.shape)
            scores[max(row - 2, 0) : row + 3, max(column - 2, 0) : column + 3] = 0
            guesses.append(translation(np.array([column - width + 1, row - height + 1]) * spacing - low) @ like)
        return guesses


def _directions(picture: Array) -> Array:
    down, across = np.gradient(picture)
    gradients = across + 1j * down
    return np.asarray(gradients / (np.abs(gradients) + _FAINT_GRADIENT))


def _correlation(picture: Array, sought: Array) -> Array:
    """For each place of the last pixel of `sought`."""
    shape = np.add(picture.shape, sought.shape)
    padded = (-(-shape // 16) * 16).tolist()  # lengths with small factors transform faster
    return np.fft.ifft2(np.fft.fft2(picture, padded) * np.fft.fft2(sought[::-1, ::-1].conj(), padded)).real
