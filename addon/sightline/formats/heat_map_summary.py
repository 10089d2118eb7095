"""The JSON that a heat map's mesh carries: all of a coverage result that is not in its faces, and its legend."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from ..core.coverage.bands import Band
from ..core.coverage.blind_spots import BlindSpot
from ..core.coverage.result import Contribution, Coverage
from ..core.jobs.errors import SightlineError
from ..core.jobs.notices import Code, Notice
from ..core.numerics.arrays import Point

VERSION = 2


@dataclass(frozen=True, kw_only=True)
class Summary:
    """The fields' names are the stored keys."""

    anchor: Point  # the world's point at the mesh's origin
    lift: float  # how far the faces float above the floor
    cell: float
    area: float
    covered_area: float
    height: float
    metres_per_unit: float
    warnings: tuple[Notice, ...]
    cameras: tuple[Contribution, ...]
    blind_spots: tuple[BlindSpot, ...]

    @classmethod
    def of(cls, coverage: Coverage, *, anchor: Point, lift: float) -> Self:
        return cls(
            anchor=anchor,
            lift=lift,
            cell=coverage.cell,
            area=coverage.area,
            covered_area=coverage.covered_area,
            height=coverage.height,
            metres_per_unit=coverage.metres_per_unit,
            # A script may have put plain text among them.
            warnings=tuple(text if isinstance(text, Notice) else Notice(text) for text in coverage.warnings),
            cameras=coverage.cameras,
            blind_spots=coverage.blind_spots,
        )

    def to_json(self) -> str:
        stored = {"version": VERSION, **vars(self)}
        stored["warnings"] = [warning.as_json() for warning in self.warnings]
        stored["cameras"] = [vars(camera) for camera in self.cameras]
        stored["blind_spots"] = [vars(spot) for spot in self.blind_spots]
        return json.dumps(stored)

    @classmethod
    def from_json(cls, text: str, map_name: str) -> Self:
        if is_newer(text):
            raise SightlineError(
                f'The coverage map "{map_name}" was made by a newer Sightline: update Sightline, or run Map Coverage'
            )
        stored = json.loads(text)
        read_warning = _notice_from_version_1 if stored.pop("version") == 1 else Notice.from_json
        stored["anchor"] = tuple(stored["anchor"])
        stored["warnings"] = tuple(map(read_warning, stored["warnings"]))
        stored["cameras"] = tuple(Contribution(**_with_tuples(camera)) for camera in stored["cameras"])
        stored["blind_spots"] = tuple(BlindSpot(**_with_tuples(spot)) for spot in stored["blind_spots"])
        return cls(**stored)


def is_newer(summary_text: str) -> bool:
    return bool(json.loads(summary_text)["version"] > VERSION)


def legend_to_json(legend: Iterable[Band]) -> str:
    return json.dumps([vars(band) for band in legend])


def legend_from_json(text: str) -> tuple[Band, ...]:
    return tuple(Band(**_with_tuples(band)) for band in json.loads(text))


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    """JSON has turned points and colors into lists."""
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}


# Version 1 stored only a warning's text, as "cause: A, B and 3 more". These are its words, whatever ours become.
_VERSION_1_CAUSES = {
    "Disabled in viewports": Code.DISABLED_IN_VIEWPORTS,
    "Hidden in the viewport": Code.HIDDEN_INSTANCES,
    "Set differently for render": Code.DIFFERS_IN_RENDER,
    "are not surfaces": Code.NOT_A_SURFACE,
}


def _notice_from_version_1(text: str) -> Notice:
    """Of its objects, only those that the text names can be recovered."""
    cause, _, names = text.partition(": ")
    for words, code in _VERSION_1_CAUSES.items():
        if words in cause:
            return Notice(text, code, re.sub(r" and \d+ more$", "", names).split(", "))
    return Notice(text)
