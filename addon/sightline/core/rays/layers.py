"""What a grid's rays meet of some instances, each taken alone."""

from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array
from .pixel_runs import Hits, Runs


class Layer(NamedTuple):
    """Each instance has a window of the grid that holds its hits. A hit's owner is the number of its window."""

    instances: Array
    low: Array  # each window's first column and row
    sizes: Array
    hits: list[Hits]

    def hits_of_instances(self) -> list[Hits]:
        return [hits._replace(owners=self.instances.take(hits.owners)) for hits in self.hits if len(hits.owners)]

    def silhouettes(self, width: int) -> Runs:
        """Owned by instances. Each hit adds one where it starts and takes one off where it stops, so that the
        running sum is zero just where nothing is hit."""
        strides = self.sizes[:, 0] + 1  # a spare column ends each row's last run
        areas = strides * self.sizes[:, 1]
        offsets = np.cumsum(areas) - areas
        # All windows lie end to end in one buffer. This is where each would hold the pixel (0, 0).
        origins = offsets - self.low[:, 1] * strides - self.low[:, 0]
        shrinks = width - strides
        steps = np.zeros(areas.sum(), dtype=np.int16)
        for hits in self.hits:
            starts = hits.starts + origins.take(hits.owners) - hits.starts // width * shrinks.take(hits.owners)
            np.add.at(steps, starts, np.int16(1))
            np.subtract.at(steps, starts + hits.counts, np.int16(1))

        changes = np.flatnonzero(steps != 0)
        is_hit = np.cumsum(steps.take(changes), dtype=np.int16) != 0
        starts, stops = changes[is_hit != np.append(False, is_hit[:-1])].reshape(-1, 2).T
        windows = np.repeat(np.arange(len(offsets)), np.diff(np.searchsorted(starts, offsets), append=len(starts)))
        rows = self.low[:, 1].take(windows) + (starts - offsets.take(windows)) // strides.take(windows)
        shifts = rows * shrinks.take(windows) - origins.take(windows)
        return Runs(self.instances.take(windows), starts + shifts, stops + shifts)
