"""The nearest instance along each ray of a grid."""

import threading

import numpy as np

from ..numerics.arrays import Array
from ..rays.pixel_runs import Hits


class DepthBuffer:
    """The last bits of each float64 depth hold its instance plus one, so that one minimum keeps both."""

    def __init__(self, shape: tuple[int, ...], instance_count: int) -> None:
        self.depths = np.full(shape, np.inf)
        self._mask = 2 ** instance_count.bit_length() - 1
        self._lock = threading.Lock()

    def draw(self, hits: Hits) -> None:
        """The hits' owners are instances. Several threads may draw at once, in any order."""
        for fragments in hits.fragments():
            keys = fragments.depths.view(np.int64) & ~self._mask
            keys |= fragments.spread(fragments.hits.owners + 1)
            with self._lock:
                np.minimum.at(self.depths.reshape(-1), fragments.places, keys.view(np.float64))

    def instances(self) -> Array:
        """NO_INSTANCE where there is none."""
        numbers = self.depths.view(np.int64).astype(np.int32)
        numbers &= self._mask
        numbers -= 1
        return numbers
