"""Many markers as columns."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import IntFlag, auto

import numpy as np

from ..numerics.arrays import Array
from .style import Shape

# A set stores each point's shape as its index here.
SHAPES = (Shape.PIN, Shape.FLAG, Shape.DISC, Shape.OVERLAY, Shape.MODEL)


class Given(IntFlag):
    """What was given for markers one by one, and so is written back on export. Files store these numbers."""

    PLACE = auto()  # latitude and longitude
    COLOR = auto()
    SIZE = auto()
    SHAPE = auto()
    PRIORITY = auto()


@dataclass(frozen=True, eq=False)
class MarkerPoints:
    """Each array has one entry for each marker."""

    locations: Array  # in the world
    labels: Array  # of str objects
    sizes: Array
    colors: Array  # linear RGB
    shapes: Array  # indices into SHAPES
    priorities: Array  # of two labels that overlap, the higher stays
    keeps_height: Array  # it was given one, so it is not dropped onto surfaces

    @classmethod
    def alike(cls, locations: Array, *, size: float, color: Sequence[float], shape: Shape) -> "MarkerPoints":
        count = len(locations)
        return cls(
            locations=locations,
            labels=np.full(count, "", dtype=object),
            sizes=np.full(count, size, dtype=float),
            colors=np.tile(np.array(color, dtype=float), (count, 1)),
            shapes=np.full(count, SHAPES.index(shape)),
            priorities=np.zeros(count),
            keeps_height=np.zeros(count, dtype=bool),
        )

    @classmethod
    def joined(cls, parts: Sequence["MarkerPoints"]) -> "MarkerPoints":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def __len__(self) -> int:
        return len(self.locations)

    def taken(self, which: Array) -> "MarkerPoints":
        return replace(self, **{field.name: getattr(self, field.name)[which] for field in fields(self)})

    @property
    def differences(self) -> Given:
        """What is not the same for all."""
        columns = {
            Given.COLOR: self.colors,
            Given.SIZE: self.sizes,
            Given.SHAPE: self.shapes,
            Given.PRIORITY: self.priorities,
        }
        return Given(sum(given for given, values in columns.items() if (values != values[:1]).any()))


def as_labels(texts: Sequence[str]) -> Array:
    return np.array(texts, dtype=object)


def point_name(set_name: str, label: str, index: int) -> str:
    """What reports call a point of a set."""
    return f"{set_name} / {' '.join(label.split()) or 'Marker'} #{index}"
