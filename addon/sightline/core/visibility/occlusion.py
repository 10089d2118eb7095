"""Counts how much of each target's silhouette shows, and what occludes the rest.

A first pass merges the obstacles' tiles into one depth buffer. A second compares each target's tile with it.
"""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np

from ..jobs.work import Work
from ..numerics.arrays import Array
from ..rays.casting import NO_INSTANCE
from ..rays.rasterizer import DepthTile
from .ray_grids import RayGrid
from .records import Box

# Both passes need the tiles. Past this many depths (of 4 bytes each) they are traced again instead of kept.
_MOST_KEPT_DEPTHS = 60_000_000
# Depths that differ by less than this share are one surface, as far as float32 can tell.
SAME_DEPTH = 4e-6
# Where two surfaces cross, some rays tie too. A shared surface has at least this many, and this share of what shows.
_LEAST_TIED_RAYS = 4
_LEAST_TIED_SHARE = 0.05
_LARGEST_HEAP_BLOCK = 31_000_000  # bytes: just under the most that glibc raises its threshold to
_FIRST_PASS_SHARE = 0.7  # of the time, for the progress bar


class DepthBuffer(NamedTuple):
    """The nearest obstacle along each ray of a grid."""

    depths: Array
    instances: Array

    @classmethod
    def cleared(cls, grid: RayGrid) -> "DepthBuffer":
        depths = np.array(grid.far_depths, dtype=np.float32)
        return cls(depths, np.full(depths.shape, NO_INSTANCE, dtype=np.int32))

    def draw(self, tile: DepthTile) -> None:
        depths = self.depths[tile.region]
        is_nearer = tile.depths < depths
        np.copyto(depths, tile.depths, where=is_nearer)
        np.copyto(self.instances[tile.region], tile.instance, where=is_nearer)


class Occlusion:
    """Sums over the grids of one view, for each instance. Amounts are in the grids' weights."""

    def __init__(self, is_target: Array, is_obstacle: Array) -> None:
        # Lists, as they are read one item at a time.
        self._is_target = is_target.tolist()
        self._is_obstacle = is_obstacle.tolist()
        self._occluders: defaultdict[int, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
        self.silhouette = np.zeros(len(is_target))  # what would show if nothing were in the way
        self.shown = np.zeros(len(is_target))
        self.is_beyond_range = np.zeros(len(is_target), dtype=bool)  # on some grid, in view but wholly too far
        self.boxes: dict[int, Box] = {}  # around what shows
        self.sharing: set[int] = set()  # the instances that show the same surface as another

    def main_occluder(self, instance: int) -> int:
        amounts = self._occluders.get(instance)
        if not amounts:
            return NO_INSTANCE
        return max(amounts, key=amounts.__getitem__)

    def add(self, grid: RayGrid) -> Work[None]:
        _keep_freed_memory()
        buffer = DepthBuffer.cleared(grid)
        kept: dict[int, list[DepthTile]] = {}
        traced_depths = 0
        for index, batch in enumerate(grid.batches):
            tiles = batch()
            for tile in tiles:
                traced_depths += tile.depths.size
                if self._is_obstacle[tile.instance]:
                    buffer.draw(tile)
            if traced_depths < _MOST_KEPT_DEPTHS:
                kept[index] = tiles
            yield _FIRST_PASS_SHARE * (index + 1) / len(grid.batches)

        # From here on, what ties with the nearest obstacle passes the depth test.
        for is_on_side, factor in ((buffer.depths > 0, 1 + SAME_DEPTH), (buffer.depths < 0, 1 - SAME_DEPTH)):
            np.multiply(buffer.depths, factor, out=buffer.depths, where=is_on_side)
        for index, batch in enumerate(grid.batches):
            tiles = kept.pop(index) if index in kept else batch()
            for tile in tiles:
                if self._is_target[tile.instance]:
                    self._count(grid, tile, buffer)
            yield _FIRST_PASS_SHARE + (1 - _FIRST_PASS_SHARE) * (index + 1) / len(grid.batches)

    def _count(self, grid: RayGrid, tile: DepthTile, buffer: DepthBuffer) -> None:
        instance, region, depths = tile
        far_depths = grid.far_depths[region]
        is_covered = depths < far_depths
        silhouette = grid.weight(region, is_covered)
        if not silhouette:
            self.is_beyond_range[instance] |= ((depths < np.inf) & (far_depths > -np.inf)).any()
            return
        self.silhouette[instance] += silhouette

        is_shown = is_covered & (depths <= buffer.depths[region])
        shown = grid.weight(region, is_shown)
        if shown and self._is_obstacle[instance]:
            is_shown = self._without_stray_ties(tile, buffer, is_shown)
            shown = grid.weight(region, is_shown)
        if shown:
            self.shown[instance] += shown
            self._widen_box(instance, grid.box(region, is_shown))
        if shown < silhouette:
            self._note_occluder(grid, tile, buffer, is_hidden=is_covered & ~is_shown if shown else is_covered)

    def _without_stray_ties(self, tile: DepthTile, buffer: DepthBuffer, is_in_front: Array) -> Array:
        nearest = buffer.instances[tile.region]
        is_nearest = np.asarray(nearest == tile.instance)
        in_front = np.count_nonzero(is_in_front)
        tied = in_front - np.count_nonzero(is_nearest)
        if tied < max(_LEAST_TIED_RAYS, _LEAST_TIED_SHARE * in_front):
            return is_nearest
        partner = np.bincount(nearest[is_in_front & ~is_nearest]).argmax()
        self.sharing.update((tile.instance, int(partner)))
        return is_in_front

    def _widen_box(self, instance: int, box: Box | None) -> None:
        if box is None:
            return
        left, top, right, bottom = self.boxes.get(instance, box)
        self.boxes[instance] = (min(left, box[0]), min(top, box[1]), max(right, box[2]), max(bottom, box[3]))

    def _note_occluder(self, grid: RayGrid, tile: DepthTile, buffer: DepthBuffer, is_hidden: Array) -> None:
        """Only the one that hides most on this grid."""
        occluders = buffer.instances[tile.region][is_hidden]
        if not len(occluders):
            return
        if isinstance(grid.weights, float):
            main, count = _commonest(occluders)
            amount = count * grid.weights
        else:
            amounts = np.bincount(occluders, grid.weights[tile.region][is_hidden])
            main = int(amounts.argmax())
            amount = amounts[main]
        self._occluders[tile.instance][main] += amount


def _commonest(instances: Array) -> tuple[int, int]:
    """And how often it occurs. Mostly one has a majority, which is quicker to confirm than to count them all."""
    guess = instances.item(len(instances) // 2)
    count = int(np.count_nonzero(instances == guess))
    if 2 * count > len(instances):
        return guess, count
    counts = np.bincount(instances)
    main = int(counts.argmax())
    return main, int(counts[main])


@cache
def _keep_freed_memory() -> None:
    """Once glibc has freed a block this large, it reuses a query's memory. Faulting it in anew takes a sixth longer."""
    np.empty(_LARGEST_HEAP_BLOCK, dtype=np.uint8)
