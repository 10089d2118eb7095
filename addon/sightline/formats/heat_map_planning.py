"""The JSON that a heat map's mesh carries beside its summary: the cameras' schedule, and their areas by storey."""

import json
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.coverage.schedule import Installation
from ..core.numerics.arrays import Array


@dataclass(frozen=True, eq=False, kw_only=True)
class StoredPlanning:
    """The fields' names are the stored keys. The summary's version stands for this too."""

    installations: tuple[Installation, ...]
    areas: Array
    levels: tuple[float, float] | None  # that were mapped, in the world

    def to_json(self) -> str:
        installations = [vars(each) for each in self.installations]
        return json.dumps({"installations": installations, "areas": self.areas.tolist(), "levels": self.levels})

    @classmethod
    def from_json(cls, text: str) -> Self:
        stored = json.loads(text)
        return cls(
            installations=tuple(
                Installation(**{**each, "resolution": tuple(each["resolution"])}) for each in stored["installations"]
            ),
            areas=np.array(stored["areas"]),
            levels=stored["levels"] and tuple(stored["levels"]),
        )
