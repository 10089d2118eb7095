"""Which target each pixel of a picture shows, and how far away its surface is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array
from ..rays.pixel_runs import Runs
from ..rays.projection import axis_distances
from .depth_buffer import DepthBuffer
from .occlusion import Traced
from .targets import Targets


@dataclass(frozen=True, eq=False)
class LabelImages:
    """Of the grids that tile a picture from top to bottom, with one ray for each pixel."""

    bands: Sequence[Traced]
    targets: Targets

    @property
    def width(self) -> int:
        return self.bands[0].grid.shape[1]

    def masks(self) -> Runs:
        """Owned by each target's place among the leaders. A target that is no obstacle overlaps what is behind it."""
        parts = []
        offset = 0
        for band in self.bands:
            owners, starts, stops = band.shown
            parts.append(Runs(np.searchsorted(self.targets.leaders, owners), starts + offset, stops + offset))
            offset += band.buffer.depths.size
        return Runs.joined(parts)

    def index(self, is_clear: Array) -> Array:
        """The nearest target's place among the leaders, from 1. Clear instances are in neither this nor the depth."""
        numbers = np.zeros(len(is_clear) + 1, dtype=np.int32)  # the last is that of NO_INSTANCE
        parts = np.flatnonzero(self.targets.is_part)
        numbers[parts] = self.targets.numbers_of(parts) + 1
        nearest = [
            _with_targets(band, is_clear).instances() if band.hits_in_front else band.nearest for band in self.bands
        ]
        return numbers.take(np.concatenate(nearest))

    def depth(self, is_clear: Array) -> Array:
        """Along the camera's axis. A band that was cast has no other depths."""
        depths = [(band.grid.camera, _with_targets(band, is_clear).depths) for band in self.bands]
        return np.concatenate(
            [axis_distances(camera, each) if camera else each for camera, each in depths], dtype=np.float32
        )


def _with_targets(band: Traced, is_clear: Array) -> DepthBuffer:
    """Its buffer, into which the targets that are no obstacles now go too."""
    for hits in band.hits_in_front:
        band.buffer.draw(hits.where(~is_clear[hits.owners]))
    return band.buffer
