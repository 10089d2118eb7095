"""How many of the wanted points every aim shows, kept up to date as the wanted points change.

A row is one mount with one tilt. Each point shows for a run of a row's pans, so it adds one where that run starts and
takes one away where it stops. The running sum of those differences is what each pan shows.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ...numerics.arrays import Array
from .aims import Aim, Aiming, Bearings


class Choices:
    def __init__(
        self,
        rows: Sequence[tuple[int, int]],
        pans: int,
        *,
        aiming: Aiming,
        bearings: Mapping[int, Bearings],
        points: int,
    ) -> None:
        """Each row is a mount and a tilt."""
        self.rows = rows
        self._pans = pans
        self._size = len(rows) * (pans + 1)
        self._aiming = aiming
        self._bearings = bearings
        runs = [self._runs(tilt) for tilt in sorted({tilt for _, tilt in rows})]
        owners, starts, stops = (np.concatenate(each) for each in zip(*runs))
        order = np.argsort(owners.astype(np.min_scalar_type(points)), kind="stable")
        counts = np.bincount(owners, minlength=points)
        ends = np.column_stack([starts.take(order), stops.take(order) + self._size]).astype(np.intp).ravel()
        self._ends_of_point = np.split(ends, 2 * np.cumsum(counts)[:-1])
        self.can_show = counts > 0
        self._is_wanted = np.zeros(points, dtype=bool)
        self._differences = np.zeros(self._size, dtype=int)

    def gains(self, is_wanted: Array) -> Array:
        """By row and pan."""
        self._count(np.flatnonzero(is_wanted & ~self._is_wanted), np.add)
        self._count(np.flatnonzero(self._is_wanted & ~is_wanted), np.subtract)
        self._is_wanted = is_wanted.copy()
        return self._differences.cumsum().reshape(len(self.rows), -1)[:, :-1]

    def best_aim(self, row: int, gains: Array) -> Aim:
        """Of the pans that show the most, the middle one."""
        is_best = gains[row] == gains[row].max()
        first_other = int(is_best.argmin())
        best = np.flatnonzero(np.roll(is_best, -first_other))
        best = best[best - best[0] == np.arange(len(best))]
        pan = (int(best[len(best) // 2]) + first_other) % self._pans
        return Aim(*self.rows[row], pan * math.tau / self._pans)

    def shown(self, aim: Aim) -> Array:
        return self._aiming.shown(self._bearings[aim.mount], aim.tilt, aim.pan)

    def _count(self, points: Array, operation: np.ufunc) -> None:
        if len(points):
            ends = np.concatenate([self._ends_of_point[point] for point in points.tolist()])
            starts, stops = np.bincount(ends, minlength=2 * self._size).reshape(2, -1)
            operation(self._differences, starts - stops, out=self._differences)

    def _runs(self, tilt: int) -> tuple[Array, Array, Array]:
        """Their points, and where they start and stop among all rows' pans."""
        rows = [row for row, (_, its_tilt) in enumerate(self.rows) if its_tilt == tilt]
        parts = [self._bearings[self.rows[row][0]] for row in rows]
        bearings = Bearings(*(np.concatenate(field) for field in zip(*parts)))
        inner, outer = self._aiming.arcs(bearings, tilt)
        split = np.flatnonzero((inner > 0) & (outer >= inner))
        whole = np.flatnonzero((inner == 0) & (outer >= 0))
        entries = np.concatenate([whole, split, split])
        azimuths = bearings.azimuths.take(entries)
        per_radian = self._pans / math.tau
        starts = np.ceil((azimuths + np.concatenate([-outer[whole], -outer[split], inner[split]])) * per_radian)
        lasts = np.floor((azimuths + np.concatenate([outer[whole], -inner[split], outer[split]])) * per_radian)
        lengths = np.minimum(lasts - starts + 1, self._pans).astype(np.int32)
        starts = starts.astype(np.int32) % self._pans
        stops = starts + lengths

        kept = np.flatnonzero(lengths > 0)
        past_north = np.flatnonzero(stops > self._pans)
        entries = entries.take(np.append(kept, past_north))
        firsts = np.repeat(np.array(rows) * (self._pans + 1), [len(part.points) for part in parts]).take(entries)
        return (
            bearings.points.take(entries),
            firsts + np.append(starts.take(kept), np.zeros_like(past_north)),
            firsts + np.append(np.minimum(stops.take(kept), self._pans), stops.take(past_north) - self._pans),
        )
