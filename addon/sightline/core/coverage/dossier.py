"""All that a client's report shows, gathered from a map and its scene. Places are in site coordinates."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ..numerics.arrays import Array
from .bands import Banding
from .blind_spots import BlindSpot
from .page import SPOT_LETTERS, cameras_text, share_text
from .result import Coverage

_SLIVER_SQUARE_METERS = 0.25  # nobody hides in less


class Wedge(NamedTuple):
    """In plan, how far a camera has the required density along each of its headings."""

    headings: Array
    rim: Array
    is_all_around: bool


@dataclass(frozen=True, eq=False)
class Sheet:
    """The plan of one storey."""

    heading: str
    coverage: Coverage
    walls: Array  # segments in plan
    wedges: Mapping[int, Wedge]  # by the cameras' numbers

    @property
    def spots(self) -> dict[str, BlindSpot]:
        least = _SLIVER_SQUARE_METERS / self.coverage.metres_per_unit**2
        largest = [spot for spot in self.coverage.open_blind_spots[: len(SPOT_LETTERS)] if spot.area >= least]
        return dict(zip(SPOT_LETTERS, largest))


@dataclass(frozen=True, eq=False, kw_only=True)
class Dossier:
    title: str
    date: datetime.date
    coverage: Coverage
    banding: Banding
    sheets: tuple[Sheet, ...]
    pictures: Mapping[int, bytes]  # PNG files, by the cameras' numbers

    def zone_tag(self, name: str) -> str:
        return f"Z{[zone.name for zone in self.coverage.zones].index(name) + 1}"


def sheet_heading(part: Coverage) -> str:
    """Of one storey's part of a map."""
    storey = part.storeys[0]
    level = f"{storey.elevation * part.metres_per_unit:z.2f} m"
    if part.planning and part.planning.areas.shape[1] > 1:
        return f"Storey {storey.number}, at {level}"
    return f"Plan at {level}" if part.planning and part.planning.levels else "Plan"


def verdict(coverage: Coverage) -> str:
    return (
        f"{share_text(coverage.share_at_density)} of the open floor at {coverage.required_density:g} px/m or more; "
        f"{share_text(coverage.share_at_count)} seen by at least {cameras_text(coverage.required_count)}"
    )
