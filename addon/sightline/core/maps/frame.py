"""A map in the world: where it shows each place, and which place each point stands over."""

from dataclasses import dataclass

import numpy as np

from ..jobs.notices import Notice
from ..numerics.arrays import Array, homogeneous, length, unit
from ..rays.plane import UP
from .projections import Projection, near_longitude

# Between these scales a level map is taken to be the land itself. Mercator stretches it fourfold at 75°.
_LIFE_SIZE = (0.5, 6.0)
_EDGE = 1e-5  # of a map's size, by which rounding may put a place past its edge


@dataclass(frozen=True, eq=False)
class MapFrame:
    projection: Projection
    affine: Array  # 3 × 3: from (east, north, 1) to the world, on the map's plane
    middle: Array  # the place that the map is about
    outline: Array | None  # 2 × 3: from (east, north, 1) to coordinates that are within ±1 on the map
    meters_per_unit: float
    sea_level: float  # the world's z of an elevation of zero, on a life-size map
    is_mirrored: bool = False  # seen from above
    corners: Array | None = None  # the places at its lower left and upper right, if its surface is all of it
    warnings: tuple[Notice, ...] = ()

    @property
    def up(self) -> Array:
        return unit(np.cross(self.affine[:, 0], self.affine[:, 1]) * (-1 if self.is_mirrored else 1))

    @property
    def units_per_meter(self) -> float:
        """Of the land, going north from its middle."""
        return float(length(self.affine[:, 1])) * self.projection.stretch(self.middle[0])

    def points(self, places: Array, elevations: Array) -> Array:
        """Elevations are in meters, and NaN puts a place on the map's plane. NaN where it cannot be shown."""
        on_plane = homogeneous(self._projected(places)) @ self.affine.T
        zero, per_meter = self._heights()
        return np.asarray(on_plane + np.outer(np.nan_to_num(zero + per_meter * elevations), self.up))

    def places(self, points: Array) -> tuple[Array, Array]:
        """And their elevations. Longitudes are from -180° to 180°."""
        axes = np.column_stack([self.affine[:, :2], self.up])
        east, north, height = np.linalg.solve(axes, (points - self.affine[:, 2]).T)
        places = self.projection.inverse(np.column_stack([east, north]))
        places[:, 1] = near_longitude(places[:, 1], 0).clip(-180, 180)
        zero, per_meter = self._heights()
        return places, (height - zero) / per_meter

    def shows(self, places: Array) -> Array:
        """For each place, whether it is on the map."""
        projected = self._projected(places)
        if self.outline is None:
            return np.asarray(np.isfinite(projected).all(axis=1))
        return np.asarray((np.abs(homogeneous(projected) @ self.outline.T) <= 1 + _EDGE).all(axis=1))

    def _projected(self, places: Array) -> Array:
        latitudes, longitudes = places.T
        on_earth = np.where(np.abs(latitudes) <= 90, latitudes, np.nan)
        return self.projection.forward(np.column_stack([on_earth, near_longitude(longitudes, self.middle[1])]))

    def _heights(self) -> tuple[float, float]:
        """The height over the map's plane of an elevation of zero, and of each further meter."""
        per_meter = self.units_per_meter
        is_life_size = _LIFE_SIZE[0] <= per_meter * self.meters_per_unit <= _LIFE_SIZE[1]
        if is_life_size and np.allclose(self.up, UP, rtol=0, atol=1e-9):
            return self.sea_level - float(self.affine[2, 2]), 1 / self.meters_per_unit
        return 0.0, per_meter


def ground_distance_text(meters: float) -> str:
    """It says what it measures, as a map's own lengths are in meters too."""
    if meters >= 999.5:
        return f"{float(f'{meters / 1000:.3g}'):,g} km on the ground"
    return f"{meters:.3g} m on the ground"
