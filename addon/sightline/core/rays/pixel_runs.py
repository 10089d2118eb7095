"""Sets of pixels as runs along rows, so that work follows outlines and not areas.

A pixel's *place* is row · width + column. No run goes past the end of its row.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array, chunks, ranges

# More at once spreads numpy's cost for each call; fewer keeps the working arrays in the processor's cache.
_FRAGMENTS_AT_ONCE = 150_000
_PLACE_BITS = 32  # an owner and a place sort as one number


class Runs(NamedTuple):
    """The pixels of several owners."""

    owners: Array
    starts: Array
    stops: Array

    @classmethod
    def joined(cls, parts: Sequence["Runs"]) -> "Runs":
        none = np.empty(0, dtype=np.int64)
        return cls(*(np.concatenate(field) for field in zip((none, none, none), *parts)))

    @property
    def counts(self) -> Array:
        return np.asarray(self.stops - self.starts)

    def where(self, mask: Array) -> "Runs":
        kept = np.flatnonzero(mask)
        return Runs(*(field.take(kept) for field in self))

    def pixels(self) -> tuple[Array, Array]:
        """The owner and the place of each."""
        return np.repeat(self.owners, self.counts), ranges(self.starts, self.counts)

    def union(self) -> "Runs":
        """Sorted, and with each of an owner's pixels only once."""
        starts = np.sort(self._keys(self.starts), kind="stable")
        stops = np.sort(self._keys(self.stops), kind="stable")
        is_apart = starts[1:] >= stops[:-1]
        return _of_keys(np.append(starts[:1], starts[1:][is_apart]), np.append(stops[:-1][is_apart], stops[-1:]))

    def toggled(self, other: "Runs") -> "Runs":
        """The pixels that an owner has in just one of the two. Neither may hold a pixel twice."""
        ends = [each._keys(places) for each in (self, other) for places in (each.starts, each.stops)]
        starts, stops = np.sort(np.concatenate(ends), kind="stable").reshape(-1, 2).T
        return _of_keys(starts, stops).where(stops > starts)

    def _keys(self, places: Array) -> Array:
        return np.asarray((self.owners.astype(np.int64) << _PLACE_BITS) + places)


def _of_keys(starts: Array, stops: Array) -> Runs:
    owners = starts >> _PLACE_BITS
    return Runs(owners, starts - (owners << _PLACE_BITS), stops - (owners << _PLACE_BITS))


class IndexRuns:
    """A picture of numbers, as the runs in which it is constant."""

    def __init__(self, picture: Array) -> None:
        begins = np.ones(picture.shape, dtype=bool)
        np.not_equal(picture[:, 1:], picture[:, :-1], out=begins[:, 1:])
        self.starts = np.flatnonzero(begins)
        self._values = picture.take(self.starts)
        self._bounds = np.append(self.starts, picture.size)
        self.run_at = np.repeat(np.arange(len(self.starts), dtype=np.int32), np.diff(self._bounds))

    def cut(self, runs: Runs) -> tuple[Runs, Array]:
        """Into pieces over which the picture has one value, and that value for each."""
        first = self.run_at.take(runs.starts)
        counts = self.run_at.take(runs.stops - 1) - first + 1
        whole = np.repeat(np.arange(len(first)), counts)
        under = np.arange(len(whole)) + (first - np.cumsum(counts) + counts).take(whole)
        starts = np.maximum(runs.starts.take(whole), self._bounds.take(under))
        stops = np.minimum(runs.stops.take(whole), self._bounds.take(under + 1))
        return Runs(runs.owners.take(whole), starts, stops), self._values.take(under)


class Fragments(NamedTuple):
    """Some hits, pixel by pixel."""

    hits: "Hits"
    places: Array
    depths: Array

    def spread(self, values: Array) -> Array:
        """From one value for each run to one for each pixel."""
        return values if len(values) == len(self.places) else np.repeat(values, self.hits.counts)


class Hits(NamedTuple):
    """Runs of rays that each meet one triangle, along which depth is linear. They may overlap."""

    owners: Array
    starts: Array
    counts: Array
    depths: Array  # at the first pixel
    slopes: Array  # the change of depth from one pixel to the next

    @classmethod
    def single(cls, owners: Array, places: Array, depths: Array) -> "Hits":
        return cls(owners, places, np.broadcast_to(1, len(places)), depths, np.broadcast_to(0.0, len(places)))

    @classmethod
    def joined(cls, parts: Sequence["Hits"]) -> "Hits":
        none = cls.single(np.empty(0, dtype=int), np.empty(0, dtype=int), np.empty(0))
        return cls(*(np.concatenate(field) for field in zip(none, *parts)))

    @property
    def runs(self) -> Runs:
        return Runs(self.owners, self.starts, self.starts + self.counts)

    @property
    def is_single(self) -> bool:
        """Whether `single` made it, whose counts are a read-only view of one number."""
        return not self.counts.flags.writeable

    @property
    def last_depths(self) -> Array:
        return self.depths if self.is_single else np.asarray(self.depths + self.slopes * (self.counts - 1))

    def take(self, which: Array | slice) -> "Hits":
        return Hits(*(field[which] for field in self))

    def where(self, mask: Array) -> "Hits":
        kept = np.flatnonzero(mask)
        return self if len(kept) == len(mask) else self.take(kept)

    def fragments(self) -> Iterator[Fragments]:
        if self.is_single or not len(self.counts):
            yield Fragments(self, self.starts, self.depths)
            return
        for part in chunks(self.counts, _FRAGMENTS_AT_ONCE):
            hits = self.take(part)
            firsts = np.cumsum(hits.counts) - hits.counts
            places = np.repeat(hits.starts - firsts, hits.counts)
            steps, float_steps = _steps(max(len(places), _FRAGMENTS_AT_ONCE))
            places += steps[: len(places)]
            depths = np.repeat(hits.slopes, hits.counts)
            depths *= float_steps[: len(places)]
            depths += np.repeat(hits.depths - hits.slopes * firsts, hits.counts)
            yield Fragments(hits, places, depths)


@lru_cache(maxsize=1)
def _steps(count: int) -> tuple[Array, Array]:
    return np.arange(count), np.arange(count, dtype=float)


def kept_hits(fragments: Fragments, is_kept: Array) -> Hits:
    """The runs that the kept pixels form."""
    hits = fragments.hits
    bounds = np.cumsum(hits.counts)
    goes_on = np.zeros(len(is_kept) + 1, dtype=bool)  # from the pixel before
    np.logical_and(is_kept[1:], is_kept[:-1], out=goes_on[1:-1])
    goes_on[bounds] = False
    firsts = np.flatnonzero(is_kept > goes_on[:-1])
    lasts = np.flatnonzero(is_kept > goes_on[1:])
    run = fragments.spread(np.arange(len(bounds))).take(firsts)
    return Hits(
        owners=hits.owners[run],
        starts=fragments.places[firsts],
        counts=lasts - firsts + 1,
        depths=fragments.depths[firsts],
        slopes=hits.slopes[run],
    )
