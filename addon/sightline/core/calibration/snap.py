"""Fits the camera to a board's sides and to lines as traced in the photo, which hold far more than clicks do."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..images.edges import Edge, trace_edge
from ..jobs.notices import Code, Notice
from ..numerics.arrays import Array
from .lens_options import LensOptions
from .photo_marks import PhotoMarks
from .solve import Calibration, calibrate

_MOST_LINES = 24  # each takes about as long to trace as a solve does
_SHORTEST_LINE = 0.1  # of the photo's diagonal. A shorter one hardly bows
_BEND = 0.0003  # of its length, by which a built edge is not straight
_CURVE_TERMS = 5  # k2 bends a line by its fourth power
_NO_EDGES = Notice(
    "Snap found no edge near the board's sides, so the clicks were kept: click closer to the corners", Code.NO_EDGE
)


def trace_sides(picture: Array, corners: Array, *, is_distorted: bool) -> list[Edge]:
    """AB, BC, CD and DA."""
    following = np.roll(corners, -1, axis=0)
    return [trace_edge(picture, start, end, may_bow=is_distorted) for start, end in zip(corners, following)]


def with_traced_lines(picture: Array, marks: PhotoMarks, *, is_distorted: bool) -> PhotoMarks:
    """The longest lines, each moved onto its edge and with its bow. Those that show no edge stay as they are."""
    diagonal = math.hypot(*picture.shape[:2])
    lengths = {mark: math.dist(*mark.pixels) for mark in marks.marks if mark.kind.axis is not None}
    traced = {}
    for mark in sorted(lengths, key=lambda mark: -lengths[mark])[:_MOST_LINES]:
        edge = trace_edge(picture, *mark.pixels, may_bow=is_distorted)
        if edge.is_traced and lengths[mark] > _SHORTEST_LINE * diagonal:
            start, bow, end = _three_points(edge)
            sigma = mark.sigma if mark.is_found else math.hypot(edge.scatter, _BEND * lengths[mark])
            traced[mark] = replace(mark, pixels=np.array([start, end]), bow=bow, sigma=sigma)
    return replace(marks, marks=tuple(traced.get(mark, mark) for mark in marks.marks))


def _three_points(edge: Edge) -> Array:
    """Near its start, its middle and its end, on a curve that averages out the noise of its pixels."""
    along = edge.along
    curve = np.linalg.lstsq(np.vander(along, _CURVE_TERMS), edge.pixels, rcond=None)[0]
    return np.asarray(np.vander(np.quantile(along, (0.05, 0.5, 0.95)), _CURVE_TERMS) @ curve)


def calibrate_to_edges(marks: PhotoMarks, options: LensOptions, edges: Sequence[Edge]) -> Calibration:
    if marks.corners is not None and any(edge.is_traced for edge in edges):
        return calibrate(marks.with_board(marks.corners, edges), options)
    calibration = calibrate(marks, options)
    return replace(calibration, warnings=(_NO_EDGES, *calibration.warnings))
