"""Counts how much of each target's silhouette shows, and what hides the rest."""

from collections import defaultdict

import numpy as np

from ..jobs.work import Work
from ..numerics.arrays import Array
from ..rays.rasterizer import Patch
from .sheets import Box, Sheet

# Patches are needed twice. Past this many cells they are traced again instead of kept.
_KEPT_CELLS = 60_000_000


class Tally:
    def __init__(self, is_target: Array, is_obstacle: Array) -> None:
        self._is_target, self._is_obstacle = is_target.tolist(), is_obstacle.tolist()
        self.silhouette, self.shown = np.zeros((2, len(is_target)))
        self.too_far = np.zeros(len(is_target), dtype=bool)
        self.boxes: dict[int, Box] = {}
        self.hidden_by: defaultdict[int, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))

    def add(self, sheet: Sheet) -> Work[None]:
        nearest = np.array(sheet.limits, dtype=np.float32)
        owners = np.full(nearest.shape, -1, dtype=np.int32)
        kept: dict[int, list[Patch]] = {}
        cells, count = 0, len(sheet.batches)
        for index, batch in enumerate(sheet.batches):
            patches = batch()
            for instance, where, keys in patches:
                cells += keys.size
                if self._is_obstacle[instance]:
                    nearer = keys < nearest[where]
                    np.copyto(nearest[where], keys, where=nearer)
                    np.copyto(owners[where], instance, where=nearer)
            if cells < _KEPT_CELLS:
                kept[index] = patches
            yield 0.7 * (index + 1) / count
        for index, batch in enumerate(sheet.batches):
            for patch in kept.pop(index) if index in kept else batch():
                if self._is_target[patch.instance]:
                    self._count(sheet, patch, nearest, owners)
            yield 0.7 + 0.3 * (index + 1) / count

    def _count(self, sheet: Sheet, patch: Patch, nearest: Array, owners: Array) -> None:
        instance, where, keys = patch
        limits = sheet.limits[where]
        covered = keys < limits
        whole = sheet.amount(where, covered)
        if not whole:
            self.too_far[instance] |= ((keys < np.inf) & (limits > -np.inf)).any()
            return
        seen = owners[where] == instance if self._is_obstacle[instance] else covered & (keys <= nearest[where])
        shown = sheet.amount(where, seen)
        self.silhouette[instance] += whole
        if shown:
            self.shown[instance] += shown
            self._widen(instance, sheet.box(where, seen))
        if shown < whole:
            hidden = covered & ~seen if shown else covered
            weights = None if isinstance(sheet.weights, float) else sheet.weights[where][hidden]
            self._blame(instance, owners[where][hidden], weights, whole - shown)

    def _widen(self, instance: int, box: Box | None) -> None:
        if box is not None:
            old = self.boxes.get(instance, box)
            self.boxes[instance] = (min(old[0], box[0]), min(old[1], box[1]), max(old[2], box[2]), max(old[3], box[3]))

    def _blame(self, instance: int, owners: Array, weights: Array | None, amount: float) -> None:
        if len(owners):
            shares = np.bincount(owners, weights)
            main = int(shares.argmax())
            self.hidden_by[instance][main] += shares[main] * (amount / len(owners) if weights is None else 1)
