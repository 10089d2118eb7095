"""Which target each pixel of a picture shows, and how far away its surface is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array
from ..rays.pixel_runs import Runs
from ..rays.projection import axis_distances
from .occlusion import Traced
from .targets import Targets


@dataclass(frozen=True, eq=False)
class LabelImages:
    """Of the grids that tile a picture from top to bottom, with one ray for each pixel."""

    bands: Sequence[Traced]
    targets: Targets

    def masks(self) -> Runs:
        """Owned by each target's place among the leaders. A target that is no obstacle overlaps what is behind it."""
        parts = []
        offset = 0
        for band in self.bands:
            owners, starts, stops = band.shown
            parts.append(Runs(np.searchsorted(self.targets.leaders, owners), starts + offset, stops + offset))
            offset += band.buffer.depths.size
        return Runs.joined(parts)

    def index_and_depth(self, is_clear: Array) -> tuple[Array, Array]:
        """The nearest target's place among the leaders, from 1. Clear instances are in neither."""
        numbers = np.zeros(len(is_clear) + 1, dtype=np.int32)  # the last is that of NO_INSTANCE
        parts = np.flatnonzero(self.targets.is_part)
        numbers[parts] = np.searchsorted(self.targets.leaders, self.targets.leader_of[parts]) + 1
        indices = []
        depths = []
        for band in self.bands:
            for hits in band.hits_in_front:
                band.buffer.draw(hits.where(~is_clear[hits.owners]))
            indices.append(numbers[band.buffer.instances()])
            camera = band.grid.camera  # a band that was cast has no other depths than the camera's own
            distances = axis_distances(camera, band.buffer.depths) if camera else band.buffer.depths
            depths.append(distances.astype(np.float32))
        return np.concatenate(indices), np.concatenate(depths)
