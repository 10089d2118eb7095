"""Chooses the frames on which each label shows, so that none overlaps another and none flickers.

Labels are placed one by one in order of priority, as MapLibre does on each frame. The whole flight is known here, so
a label fades out before it meets a higher one, and does not come back for a glimpse. Only a label that both fades in
and fades out can flicker: one that starts or ends with its shot, or at the picture's edge, shows however briefly.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..jobs.work import Work
from ..numerics.arrays import Array

FADE_SECONDS = 0.3  # MapLibre's
# Shorter ones show more labels, and make them blink.
_LEAST_SHOWN_SECONDS = 1.0
_LEAST_GONE_SECONDS = 0.5
_LONGEST_GLIMPSE_SECONDS = 0.5  # a marker that is behind something for less keeps its label
_GAP_PIXELS = 2
_LABELS_PER_STEP = 20
_NEVER = 1e6  # frames away, for a fade that does not happen
# The labels that a user would miss, of those in the picture. More would be named on every crowded map.
_LEADING_SHARE = 0.2
_MOST_LEADING = 10


class Span(NamedTuple):
    """A label's opacity is the least of 1, (t - rises) / fade and (falls - t) / fade, from `first` to `last`."""

    label: int
    first: int
    last: int
    rises: float
    falls: float


class Showing(NamedTuple):
    spans: list[Span]
    missed: list[int]  # the labels of the highest priorities that are in the picture and never show, highest first


@dataclass(frozen=True, eq=False)
class Flight:
    """Frames count from zero. The functions take a label's number."""

    shots: list[range]  # the frames between cuts
    fps: float
    half_size: Array  # of the picture on each frame; boxes count from its center
    boxes: Callable[[int], Array]  # (left, top, right, bottom) on each frame; NaN where it is far out of the picture
    is_hidden: Callable[[int, Array], Array]  # on each of those frames, whether a surface hides its marker


class _Taken:
    """The boxes that are in use on each frame."""

    def __init__(self, frame_count: int) -> None:
        self._boxes = np.full((4, frame_count, 8), np.nan, dtype=np.float32)
        self._counts = np.zeros(frame_count, dtype=int)

    def overlap(self, frames: Array, boxes: Array) -> Array:
        left, top, right, bottom = self._boxes[:, frames, : self._counts[frames].max(initial=0)]
        low = (boxes[:, :2] - _GAP_PIXELS).T[..., None].astype(np.float32)
        high = (boxes[:, 2:] + _GAP_PIXELS).T[..., None].astype(np.float32)
        return np.asarray(((low[0] < right) & (high[0] > left) & (low[1] < bottom) & (high[1] > top)).any(axis=1))

    def add(self, frames: Array, boxes: Array) -> None:
        if self._counts[frames].max() == self._boxes.shape[2]:
            self._boxes = np.concatenate([self._boxes, np.full_like(self._boxes, np.nan)], axis=2)
        self._boxes[:, frames, self._counts[frames]] = boxes.T
        self._counts[frames] += 1


def declutter(priorities: Array, flight: Flight) -> Work[Showing]:
    """Of two labels with the same priority, the earlier stays."""
    taken = _Taken(flight.shots[-1].stop)
    spans: list[Span] = []
    pictured: list[int] = []
    for done, label in enumerate(np.argsort(-priorities, kind="stable").tolist()):
        boxes = flight.boxes(label)
        is_inside = ((boxes[:, :2] < flight.half_size) & (boxes[:, 2:] > -flight.half_size)).all(axis=1)
        if is_inside.any():
            pictured.append(label)
        is_free = np.isfinite(boxes).all(axis=1)
        frames = np.flatnonzero(is_free)
        is_free[frames] = ~taken.overlap(frames, boxes[frames])
        if is_free.any():
            is_free &= ~_is_hidden_for_long(label, is_free, flight)
        for span in _spans(label, is_free, is_inside, flight):
            frames = np.arange(span.first, span.last + 1)
            taken.add(frames, boxes[frames])
            spans.append(span)
        if done % _LABELS_PER_STEP == 0:
            yield done / len(priorities)
    shown = {span.label for span in spans}
    return Showing(spans, [label for label in _leading(pictured, priorities) if label not in shown])


def _leading(labels: list[int], priorities: Array) -> list[int]:
    """The first few of labels that are in order of priority, without those that only tie with the rest."""
    count = min(math.ceil(_LEADING_SHARE * len(labels)), _MOST_LEADING)
    if count == len(labels):
        return []
    return [label for label in labels[:count] if priorities[label] > priorities[labels[count]]]


def _is_hidden_for_long(label: int, is_free: Array, flight: Flight) -> Array:
    is_hidden = np.zeros_like(is_free)
    is_hidden[is_free] = flight.is_hidden(label, np.flatnonzero(is_free))
    for shot in flight.shots:
        for start, stop in _runs(is_hidden, shot):
            is_between_sightings = shot.start < start and stop < shot.stop and is_free[start - 1] and is_free[stop]
            if is_between_sightings and stop - start < _LONGEST_GLIMPSE_SECONDS * flight.fps:
                is_hidden[start:stop] = False
    return is_hidden


def _spans(label: int, is_free: Array, is_inside: Array, flight: Flight) -> Iterator[Span]:
    """At a cut, at the ends of the flight and outside the picture, a label is there or not with no fade."""
    for shot in flight.shots:
        earliest = shot.start
        for free_from, stop in _runs(is_free, shot):
            start = max(free_from, earliest)
            if not is_inside[start:stop].any():
                continue
            fades_in = start > shot.start and is_inside[start - 1]
            fades_out = stop < shot.stop and is_inside[stop]
            if fades_in and fades_out and stop - start < _LEAST_SHOWN_SECONDS * flight.fps:
                continue
            rises = start - 0.5 if fades_in else -_NEVER
            falls = stop - 0.5 if fades_out else _NEVER
            yield Span(label, start, stop - 1, rises, falls)
            if fades_out:
                earliest = stop + round(_LEAST_GONE_SECONDS * flight.fps)


def _runs(mask: Array, within: range) -> list[list[int]]:
    """The start and the stop of each run of true frames."""
    edges = np.flatnonzero(np.diff(mask[within.start : within.stop], prepend=False, append=False))
    runs: list[list[int]] = (edges + within.start).reshape(-1, 2).tolist()
    return runs
