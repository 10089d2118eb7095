"""What every drawn plan shares: its words for figures, its scale bar, and badges that keep clear of each other."""

import math
from collections.abc import Sequence

import numpy as np

from ..numerics.arrays import Array, length
from .result import Contribution, Coverage
from .storeys import hangs_over
from .zones import Zone

SPOT_LETTERS = "ABCDE"
_STEPS_PER_BADGE = 4  # of the places that are tried for one


def area_text(coverage: Coverage, area: float) -> str:
    # Rounded first, so that 3.375 reads the same whether it is a count of cells or a share of all.
    square_meters = round(area * coverage.metres_per_unit**2, 9)
    if square_meters >= 100:
        return f"{square_meters:,.0f} m²"
    return f"{square_meters:.3g} m²"


def share_text(share: float) -> str:
    """Rounded down, so that only all of it reads 100%."""
    return f"{math.floor(share * 1000 + 1e-9) / 1000:.1%}"


def cameras_text(count: int) -> str:
    return f"{count} camera" if count == 1 else f"{count} cameras"


def height_text(coverage: Coverage) -> str:
    """Of what is watched."""
    if not coverage.height:
        return "on the floor"
    return f"{coverage.height * coverage.metres_per_unit:.3g} m above the floor"


def zone_result(zone: Zone) -> str:
    if not zone.area:
        return "No floor"
    return "Pass" if zone.passes else "Fail"


def zones_passing(zones: Sequence[Zone]) -> str:
    """Such as "2 of 3", of those that hold floor. Empty if none does."""
    judged = [zone.passes for zone in zones if zone.area]
    return f"{sum(judged)} of {len(judged)}" if judged else ""


def scale_bar_meters(longest: float) -> float:
    """The longest that fits of 1, 2 or 5 times a power of ten."""
    decade = 10.0 ** math.floor(math.log10(longest))
    return max(factor * decade for factor in (1, 2, 5) if factor * decade <= longest * (1 + 1e-6))


def numbered_cameras(coverage: Coverage) -> dict[int, Contribution]:
    """Without those that see none of this floor and hang over another storey. The rest keep their numbers."""
    cameras = dict(enumerate(coverage.cameras, start=1))
    planning = coverage.planning
    if planning is None or (planning.levels is None and len(coverage.storeys) == planning.areas.shape[1]):
        return cameras
    return {
        number: each
        for number, each in cameras.items()
        if each.area or hangs_over(coverage.storeys, each.location[2], coverage.metres_per_unit)
    }


def place_badges(wishes: Array, radius: float, size: Array, keep_clear: Array) -> Array:
    """The middles of squares within a page of `size`, each as near to its wish as the ones before it allow.

    None covers a point of `keep_clear`, while there is room elsewhere.
    """
    step = 2 * radius / _STEPS_PER_BADGE
    x, y = np.meshgrid(*(np.arange(radius, side - radius + 1e-9, step) for side in size))
    places = np.column_stack([x.ravel(), y.ravel()])
    costs = np.zeros(len(places))
    for point in keep_clear:
        costs[np.abs(places - point).max(axis=1) < 1.3 * radius] = length(np.asarray(size, dtype=float))
    middles = np.empty((len(wishes), 2))
    for index, wish in enumerate(wishes):
        middles[index] = places[(length(places - wish) + costs).argmin()]
        costs[np.abs(places - middles[index]).max(axis=1) < 2 * radius + step / 2] = np.inf
    return middles


def badge_radius(count: int, largest: float, size: Array) -> float:
    """Smaller only where so many would not fit."""
    return min(largest, math.sqrt(size[0] * size[1] / max(count, 1)) / 5)
