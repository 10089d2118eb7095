"""Counts how much of each target's silhouette shows, and what occludes the rest.

The obstacles go into one depth buffer. A silhouette shows where the buffer holds its own target, and is occluded by
what the buffer holds elsewhere. Depths are compared again only where that may be wrong: for a target that is no
obstacle, and for one that touches its occluder, and so may have the same surface.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ..jobs.threads import in_threads
from ..jobs.work import Work, between
from ..numerics.arrays import Array, length, sums_by_key
from ..rays.box_tree import BOX_SLACK
from ..rays.casting import NO_INSTANCE
from ..rays.geometry import Geometry
from ..rays.layers import Layer
from ..rays.pixel_runs import Hits, IndexRuns, Runs, kept_hits
from .depth_buffer import DepthBuffer
from .ray_grids import Batch, RayGrid
from .targets import Targets

# Hits are needed again where depths are compared. Past this many (of 40 bytes at most) they are traced again instead.
_MOST_KEPT_HITS = 3_000_000
# Depths that differ by less than this share are one surface, as far as float32 can tell.
SAME_DEPTH = 4e-6
# Where two surfaces cross, some rays tie too. A shared surface has at least this many, and this share of what shows.
_LEAST_TIED_RAYS = 4
_LEAST_TIED_SHARE = 0.05
_LARGEST_HEAP_BLOCK = 31_000_000  # bytes: just under the most that glibc raises its threshold to
_LONG_HIT = 6  # pixels: a shorter one is quicker to compare than to cut
_TRACING_SHARE = 0.8  # of the time, for the progress bar


class Traced(NamedTuple):
    """What shows on one grid. The runs are owned by leaders."""

    grid: RayGrid
    buffer: DepthBuffer
    nearest: Array  # its instances
    shown: Runs
    hits_in_front: list[Hits]  # of the instances that are no obstacles, and so not in the buffer


class _Drawing(NamedTuple):
    buffer: DepthBuffer
    nearest: Array  # its instances
    nearest_runs: IndexRuns
    farthest: Array  # the greatest depth in each of those runs
    silhouettes: Runs  # owned by instances
    hits: list[Callable[[], list[Hits]]]  # each gives those of one batch

    def passing(self, hits: Hits) -> Iterator[Hits]:
        """Those that are no farther than the buffer. An obstacle's own place in it is left out."""
        for fragments in self._within_reach_of_others(hits).fragments():
            limits = self.buffer.depths.take(fragments.places)
            passes = fragments.depths <= limits + SAME_DEPTH * np.abs(limits)
            passes &= self.nearest.take(fragments.places) != fragments.spread(fragments.hits.owners)
            if passes.any():
                yield kept_hits(fragments, passes)

    def _within_reach_of_others(self, hits: Hits) -> Hits:
        """The parts that lie under another instance, and not wholly behind it. Of long hits, that leaves little."""
        if hits.counts.sum() <= _LONG_HIT * len(hits.counts):
            return hits
        pieces, others = self.nearest_runs.cut(hits.runs._replace(owners=np.arange(len(hits.owners))))
        whole = hits.take(pieces.owners)
        first_depths = whole.depths + whole.slopes * (pieces.starts - whole.starts)
        parts = whole._replace(starts=pieces.starts, counts=pieces.counts, depths=first_depths)
        limits = self.farthest.take(self.nearest_runs.run_at.take(parts.starts))
        may_pass = np.minimum(parts.depths, parts.last_depths) <= limits + SAME_DEPTH * np.abs(limits)
        return parts.where(may_pass & (others != parts.owners))


class Occlusion:
    """Sums over the grids of one view, for each leader. Amounts are in the grids' weights."""

    def __init__(self, geometry: Geometry, targets: Targets, is_obstacle: Array) -> None:
        count = len(geometry)
        self._geometry = geometry
        self._targets = targets
        self._is_obstacle = is_obstacle
        self._leader_of = np.append(targets.leader_of, NO_INSTANCE)  # which thus leads itself too
        self._hidden_amounts: list[tuple[Array, Array]] = []  # by the pair of a target and an occluder's leader
        self.silhouette = np.zeros(count)  # what would show if nothing were in the way
        self.shown = np.zeros(count)
        self.boxes = np.tile([np.inf, np.inf, -np.inf, -np.inf], (count, 1))  # around what shows
        self.silhouette_boxes = self.boxes.copy()
        # For each instance.
        self.is_beyond_range = np.zeros(count, dtype=bool)  # some of it is in view, but too far
        self.is_occluder = np.zeros(count, dtype=bool)
        self.sharing: set[int] = set()  # the instances that show the same surface as another

    def main_occluders(self) -> Array:
        """For each leader, the leader of what hides most of it."""
        count = len(self.shown)
        main = np.full(count, NO_INSTANCE)
        if self._hidden_amounts:
            pairs, amounts = sums_by_key(*(np.concatenate(field) for field in zip(*self._hidden_amounts)))
            targets, occluders = np.divmod(pairs, count)
            most = np.zeros(count)
            np.maximum.at(most, targets, amounts)
            is_most = amounts == most[targets]
            np.maximum.at(main, targets[is_most], occluders[is_most])
        return main

    def add(self, grid: RayGrid) -> Work[Traced]:
        _keep_freed_memory()
        drawing = yield from between(0, _TRACING_SHARE, self._draw(grid))
        silhouettes = self._of_targets(drawing.silhouettes)
        pieces, occluders = drawing.nearest_runs.cut(silhouettes)
        is_shown = (self._leader_of.take(occluders) == pieces.owners) | (occluders == NO_INSTANCE)
        shown = pieces.where(is_shown)
        hidden = pieces.where(~is_shown)
        occluders = occluders[~is_shown]

        is_in_doubt = self._may_tie(shown, hidden, occluders).take(self._targets.leader_of) | ~self._is_obstacle
        is_in_doubt &= self._targets.is_part
        passing: list[Hits] = []
        for index, batch_hits in enumerate(drawing.hits if is_in_doubt.any() else ()):
            in_doubt = Hits.joined([each.where(is_in_doubt.take(each.owners)) for each in batch_hits()])
            passing += drawing.passing(in_doubt)
            yield _TRACING_SHARE + (1 - _TRACING_SHARE) * (index + 1) / len(drawing.hits)
        also_shown = self._also_shown(passing, shown, drawing.nearest_runs)
        if len(also_shown.owners):
            shown = Runs.joined([shown, also_shown])
            hidden, occluders = drawing.nearest_runs.cut(hidden.toggled(also_shown))

        self._count(grid, silhouettes, shown)
        self._note_occluders(grid, hidden, occluders)
        hits_in_front = [hits.where(~self._is_obstacle.take(hits.owners)) for hits in passing]
        return Traced(grid, buffer=drawing.buffer, nearest=drawing.nearest, shown=shown, hits_in_front=hits_in_front)

    def _draw(self, grid: RayGrid) -> Work[_Drawing]:
        buffer = DepthBuffer(grid.shape, len(self.shown))
        kept_counts: list[int] = []

        def draw(batch: Batch) -> tuple[Runs, Callable[[], list[Hits]]]:
            layer = self._in_range(grid, batch())
            hits = layer.hits_of_instances()
            for each in hits:
                buffer.draw(each.where(self._is_obstacle.take(each.owners)))
                kept_counts.append(len(each.owners))
            again = hits.copy if sum(kept_counts) < _MOST_KEPT_HITS else partial(self._hits_of, grid, batch)
            return layer.silhouettes(grid.shape[1]), again

        drawn = yield from in_threads(draw, grid.batches)
        nearest = buffer.instances()
        runs = IndexRuns(nearest)
        return _Drawing(
            buffer=buffer,
            nearest=nearest,
            nearest_runs=runs,
            farthest=np.maximum.reduceat(buffer.depths.reshape(-1), runs.starts),
            silhouettes=Runs.joined([outlines for outlines, _ in drawn]),
            hits=[again for _, again in drawn],
        )

    def _hits_of(self, grid: RayGrid, batch: Batch) -> list[Hits]:
        return self._in_range(grid, batch()).hits_of_instances()

    def _in_range(self, grid: RayGrid, layer: Layer) -> Layer:
        kept = []
        for hits in layer.hits:
            is_near = np.maximum(hits.depths, hits.last_depths) < grid.nearest_far_depth
            kept.append(hits.where(is_near))
            for fragments in () if is_near.all() else hits.where(~is_near).fragments():
                is_in_range = fragments.depths < grid.far_depths_at(fragments.places)
                kept.append(kept_hits(fragments, is_in_range))
                beyond = kept_hits(fragments, ~is_in_range).runs
                self.is_beyond_range[layer.instances[beyond.owners[grid.amounts(beyond) > 0]]] = True
        return layer._replace(hits=kept)

    def _of_targets(self, by_instance: Runs) -> Runs:
        runs = by_instance.where(self._targets.is_part.take(by_instance.owners))
        return self._by_leader(runs) if self._targets.has_groups else runs

    def _by_leader(self, runs: Runs) -> Runs:
        return runs._replace(owners=self._leader_of.take(runs.owners)).union()

    def _may_tie(self, shown: Runs, hidden: Runs, occluders: Array) -> Array:
        """For each leader, whether enough of it is hidden by what its box touches."""
        geometry = self._geometry
        count = len(geometry)
        pairs, rays = sums_by_key(hidden.owners * count + occluders, hidden.counts)
        targets, others = np.divmod(pairs, count)
        reaches = geometry.reaches + BOX_SLACK * length(geometry.reaches)[:, None]
        low, high = self._targets.bounds(geometry.middles - reaches, geometry.middles + reaches)
        touches = ((low[targets] <= high[others]) & (low[others] <= high[targets])).all(axis=1)
        return self._is_shared(np.bincount(targets, rays * touches, minlength=count), shown)

    def _is_shared(self, tied_rays: Array, shown: Runs) -> Array:
        in_front = tied_rays + np.bincount(shown.owners, shown.counts, minlength=len(tied_rays))
        return np.asarray(tied_rays >= np.maximum(_LEAST_TIED_RAYS, _LEAST_TIED_SHARE * in_front))

    def _also_shown(self, passing: list[Hits], shown: Runs, nearest: IndexRuns) -> Runs:
        """Of the passing hits, the pixels that were taken for hidden, without stray ties."""
        runs = Runs.joined([hits.runs for hits in passing])
        if not len(runs.owners):
            return runs
        pieces, others = nearest.cut(runs)
        was_hidden = (others != NO_INSTANCE) & (self._leader_of[others] != self._leader_of[pieces.owners])
        is_tie = was_hidden & self._is_obstacle[pieces.owners]
        ties = self._by_leader(pieces.where(is_tie))
        is_shared = self._is_shared(np.bincount(ties.owners, ties.counts, minlength=len(self.shown)), shown)
        is_stray = is_tie & ~is_shared[self._leader_of[pieces.owners]]
        self._note_sharing(pieces.where(is_tie & ~is_stray), others[is_tie & ~is_stray])
        return self._by_leader(pieces.where(was_hidden & ~is_stray))

    def _note_sharing(self, ties: Runs, others: Array) -> None:
        """Each instance, and the one that it ties with most."""
        pairs, rays = sums_by_key(ties.owners * len(self.shown) + others, ties.counts)
        partners = dict(divmod(pair, len(self.shown)) for pair in pairs[np.argsort(rays)].tolist())
        self.sharing.update(partners, partners.values())

    def _count(self, grid: RayGrid, silhouettes: Runs, shown: Runs) -> None:
        self.silhouette += np.bincount(silhouettes.owners, grid.amounts(silhouettes), minlength=len(self.shown))
        self.shown += np.bincount(shown.owners, grid.amounts(shown), minlength=len(self.shown))
        grid.widen(self.silhouette_boxes, silhouettes)
        grid.widen(self.boxes, shown)

    def _note_occluders(self, grid: RayGrid, hidden: Runs, occluders: Array) -> None:
        count = len(self.shown)
        pairs, amounts = sums_by_key(hidden.owners * count + occluders, grid.amounts(hidden))
        targets, occluders = np.divmod(pairs[amounts > 0], count)
        self.is_occluder[occluders] = True
        self._hidden_amounts.append((targets * count + self._leader_of[occluders], amounts[amounts > 0]))


@cache
def _keep_freed_memory() -> None:
    """Once glibc has freed a block this large, it reuses a query's memory. Faulting it in anew takes a sixth longer."""
    np.empty(_LARGEST_HEAP_BLOCK, dtype=np.uint8)
