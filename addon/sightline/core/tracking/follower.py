"""Finds the board in one frame after another: where its motion leads, or else anywhere."""

import numpy as np

from ..numerics.arrays import Array, length
from .alignment import Alignment, align, mapped
from .patches import Template
from .pyramid import Pyramid
from .searching import Searcher

_SUSPECT = 0.8  # of the last frame's inliers. With fewer, the whole frame is searched for a better place
_JERK = 3  # samples from where its motion led
_WELL_SEEN = 0.7  # of its patches. The homography of a smaller part says little of the whole
_TURNS = np.radians([0, -15, 15, -30, 30, -45, 45])
_TURNS_A_FRAME = 3


class Follower:
    def __init__(self, template: Template, homography: Array) -> None:
        self._template = template
        self._searcher = Searcher(template)
        self._last = homography  # where the board was last seen
        self._last_whole = homography
        self._motion = np.eye(3)  # from the frame before that
        self._before: Alignment | None = None
        self._lost_for = 0

    def find(self, frame: Pyramid) -> Alignment | None:
        found = self._near(frame) or self._anywhere(frame)
        self._motion = np.eye(3)
        self._before = found
        if found is None:
            self._lost_for += 1
            return None
        if not self._lost_for:
            among_inliers = found.patches.centers[found.votes > 0].mean(axis=0)
            moved = mapped(found.homography, among_inliers) - mapped(self._last, among_inliers)
            self._motion[:2, 2] = np.nan_to_num(moved)
        self._last = found.homography / np.linalg.norm(found.homography[2])
        if found.share > _WELL_SEEN:
            self._last_whole = self._last
        self._lost_for = 0
        return found

    def _near(self, frame: Pyramid) -> Alignment | None:
        if self._lost_for:
            return None
        guess = self._motion @ self._last
        found = align(self._template, frame, guess, self._before)
        if found is None:
            return None
        if self._before is None:
            return self._searcher.best_repeat(frame, found)[0]
        centers = found.patches.centers[found.votes > 0]
        surprise = length(mapped(guess, centers) - mapped(found.homography, centers)).max()
        is_steady = surprise < _JERK * found.patches.spacing
        if not is_steady or found.agreement < self._before.agreement - 0.1:
            found, _ = self._searcher.best_repeat(frame, found)
        if found.share < _SUSPECT * self._before.share:
            other = self._searcher.search(frame, self._last)
            if other is not None and other.agreement > found.agreement:
                return other
        return found

    def _anywhere(self, frame: Pyramid) -> Alignment | None:
        """As it last looked. While it stays lost, each frame tries other turns of it too, and of the key frame's."""
        likes = [self._last]
        for number in range(max(self._lost_for - 1, 0) * _TURNS_A_FRAME, self._lost_for * _TURNS_A_FRAME):
            lap, index = divmod(number, len(_TURNS))
            unturned = np.eye(3) if lap % 2 else self._last_whole
            likes.append(unturned @ self._searcher.turned(_TURNS[index]))
        return next(filter(None, (self._searcher.search(frame, like) for like in likes)), None)
