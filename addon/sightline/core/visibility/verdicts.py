"""What the two tests of visibility give."""

from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from ..numerics.arrays import Array
from .label_images import LabelImages
from .records import Reason


class VisibilityTest(StrEnum):
    SURFACE = auto()
    ORIGIN = auto()


DEFAULT_TEST = VisibilityTest.SURFACE


@dataclass(frozen=True, eq=False)
class Verdicts:
    """One entry for each target."""

    reasons: Array  # the values of Reason
    blockers: Array  # instances, or NO_INSTANCE
    fractions: Array
    pixels: Array
    boxes: Array  # around what shows; not finite where nothing does
    silhouette_boxes: Array
    cropped: Array
    occluders: Array  # all the instances that hide some of a target
    sharing: set[int]  # the instances that show the same surface as another
    images: LabelImages | None = None


def first_that_holds(conditions: dict[Reason, Array], otherwise: Reason) -> Array:
    """As Python strings, since an array of text would cut short a longer reason that is written into it later."""
    choices = np.array([reason.value for reason in (*conditions, otherwise)], dtype=object)
    chosen = np.select(list(conditions.values()), list(range(len(conditions))), default=len(conditions))
    return np.asarray(choices[chosen])
