"""Fits the camera to a board's sides as traced in the photo, which hold far more than four clicks do."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..images.edges import Edge, trace_edge
from ..jobs.notices import Code, Notice
from ..numerics.arrays import Array
from .lens_options import LensOptions
from .photo_marks import PhotoMarks
from .solve import Calibration, calibrate

_NO_EDGES = Notice(
    "Snap found no edge near the board's sides, so the clicks were kept: click closer to the corners", Code.NO_EDGE
)


def trace_sides(picture: Array, corners: Array, *, is_distorted: bool) -> list[Edge]:
    """AB, BC, CD and DA."""
    following = np.roll(corners, -1, axis=0)
    return [trace_edge(picture, start, end, may_bow=is_distorted) for start, end in zip(corners, following)]


def calibrate_to_edges(marks: PhotoMarks, options: LensOptions, edges: Sequence[Edge]) -> Calibration:
    if marks.corners is not None and any(edge.is_traced for edge in edges):
        return calibrate(marks.with_board(marks.corners, edges), options)
    calibration = calibrate(marks, options)
    return replace(calibration, warnings=(_NO_EDGES, *calibration.warnings))
