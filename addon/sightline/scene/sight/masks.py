"""Which target each pixel of a camera's picture shows."""

from dataclasses import dataclass

import numpy as np

from ...core.jobs.notices import Notice
from ...core.numerics.arrays import Array
from ...core.rays.pixel_runs import Runs
from .visibility import Observation, Sighting


@dataclass(frozen=True, eq=False)
class Masks:
    """The images have their top row first."""

    index: Array  # 0 is no target, and n is `sightings[n - 1]`
    depth: Array  # of the nearest surface, along the camera's axis; infinite where there is none
    sightings: tuple[Sighting, ...]
    warnings: tuple[Notice, ...]


def masks_of(observation: Observation, *, with_clear_targets: bool) -> Masks:
    """Of one that kept its images. A target that is clear all over may have the pixels that show no other."""
    outlook = observation.outlook
    assert observation.verdicts.images is not None and outlook.picture_size is not None
    index = observation.verdicts.images.index(outlook.is_clear)
    depth = observation.verdicts.images.depth(outlook.is_clear)
    left, top = outlook.corner
    margins = (
        (top, outlook.picture_size[1] - top - index.shape[0]),
        (left, outlook.picture_size[0] - left - index.shape[1]),
    )
    if np.any(margins):  # around the Render Region
        index = np.pad(index, margins)
        depth = np.pad(depth, margins, constant_values=np.inf)
    is_clear = outlook.is_clear[observation.chosen.targets.leaders]
    if with_clear_targets and is_clear.any():
        runs = mask_runs(observation)
        owners, places = runs.where(is_clear[runs.owners]).pixels()
        is_free = index.take(places) == 0
        index.put(places[is_free], owners[is_free] + 1)
    return Masks(index, depth, observation.report.sightings, observation.report.warnings)


def mask_runs(observation: Observation) -> Runs:
    """In the saved picture, and owned by their sightings' places."""
    images = observation.verdicts.images
    outlook = observation.outlook
    assert images is not None and outlook.picture_size is not None
    owners, starts, stops = images.masks()
    left, top = outlook.corner
    width = outlook.picture_size[0]
    shifts = starts // images.width * (width - images.width) + top * width + left
    return Runs(owners, starts + shifts, stops + shifts)
