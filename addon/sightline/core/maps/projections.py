"""Places as (east, north) in a projection's meters, and back. Longitudes are taken as given, also past ±180°."""

from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from ..numerics.arrays import Array

EQUATOR_RADIUS = 6_378_137.0
_FLATTENING = 1 / 298.257223563
_ECCENTRICITY = np.sqrt(_FLATTENING * (2 - _FLATTENING))

# Krüger's series for the transverse Mercator, to the fourth order: Karney 2011, eq. 14, 35 and 36.
_N = _FLATTENING / (2 - _FLATTENING)
_POWERS = _N ** np.arange(1, 5)
_RECTIFYING_RADIUS = EQUATOR_RADIUS / (1 + _N) * (1 + _N**2 / 4 + _N**4 / 64)
_ALPHA = [
    (1 / 2, -2 / 3, 5 / 16, 41 / 180),
    (0, 13 / 48, -3 / 5, 557 / 1440),
    (0, 0, 61 / 240, -103 / 140),
    (0, 0, 0, 49561 / 161280),
] @ _POWERS
_BETA = [
    (1 / 2, -2 / 3, 37 / 96, -1 / 360),
    (0, 1 / 48, 1 / 15, -437 / 1440),
    (0, 0, 17 / 480, -37 / 840),
    (0, 0, 0, 4397 / 161280),
] @ _POWERS
_UTM_RADIUS = 0.9996 * _RECTIFYING_RADIUS
_FALSE_EASTING = 500_000
_FALSE_NORTHING = 10_000_000  # south of the equator
_WIDEST_UTM_DEGREES = 45  # from the zone's meridian; farther out, the series is off by millimeters and then fails
_MERCATOR_POLE_DEGREES = 89.9  # the poles themselves lie at infinity
_LATITUDE_ROUNDS = 6  # each gains two digits


class ProjectionKind(StrEnum):
    MERCATOR = auto()  # of a sphere, as on web maps
    EQUIRECTANGULAR = auto()
    UTM = auto()


@dataclass(frozen=True)
class Projection:
    kind: ProjectionKind
    zone: int = 0  # of UTM; negative south of the equator

    @classmethod
    def around(cls, kind: ProjectionKind, place: Array) -> "Projection":
        if kind is not ProjectionKind.UTM:
            return cls(kind)
        latitude, longitude = place
        zone = int((longitude + 180) % 360 // 6) + 1
        return cls(kind, zone if latitude >= 0 else -zone)

    @property
    def name(self) -> str:
        if self.kind is ProjectionKind.UTM:
            return f"UTM {abs(self.zone)}{'N' if self.zone > 0 else 'S'}"
        return self.kind.title()

    def forward(self, places: Array) -> Array:
        """NaN for a place that the projection cannot show."""
        latitudes, longitudes = places.T
        if self.kind is ProjectionKind.UTM:
            return _to_utm(latitudes, near_longitude(longitudes - self._meridian, 0)) + self._false_origin
        north = np.radians(latitudes)
        if self.kind is ProjectionKind.MERCATOR:
            north = np.where(np.abs(latitudes) <= _MERCATOR_POLE_DEGREES, np.arcsinh(np.tan(north)), np.nan)
        return np.asarray(EQUATOR_RADIUS * np.column_stack([np.radians(longitudes), north]))

    def inverse(self, projected: Array) -> Array:
        """NaN for a point that shows no place."""
        if self.kind is ProjectionKind.UTM:
            return np.asarray(_from_utm(projected - self._false_origin) + np.array([0, self._meridian]))
        east, north = projected.T / EQUATOR_RADIUS
        if self.kind is ProjectionKind.MERCATOR:
            north = 2 * np.arctan(np.tanh(north / 2))
        latitudes = np.degrees(north)
        is_on_earth = np.abs(latitudes) < 90 + 1e-4  # which leaves room for float32 at a map's edge
        return np.column_stack([np.where(is_on_earth, latitudes.clip(-90, 90), np.nan), np.degrees(east)])

    def stretch(self, latitude: float) -> float:
        """Its meters for each true one, going north."""
        return float(1 / np.cos(np.radians(latitude))) if self.kind is ProjectionKind.MERCATOR else 1.0

    @property
    def _meridian(self) -> float:
        return 6 * abs(self.zone) - 183

    @property
    def _false_origin(self) -> Array:
        return np.array([_FALSE_EASTING, 0 if self.zone > 0 else _FALSE_NORTHING])


def near_longitude(longitudes: Array, middle: float) -> Array:
    """The same meridians, counted within 180° of `middle`. One that is that near already stays, as at a map's edge."""
    is_near = np.abs(longitudes - middle) <= 180 + 1e-4
    return np.where(is_near, longitudes, longitudes - 360 * np.round((longitudes - middle) / 360))


def _series(angles: Array, coefficients: Array) -> Array:
    return np.asarray(np.sin(2 * np.outer(angles, np.arange(1, 5))) @ coefficients)


def _flattening_term(latitudes: Array) -> Array:
    """What the ellipsoid takes off the sphere's isometric latitude."""
    return np.asarray(_ECCENTRICITY * np.arctanh(_ECCENTRICITY * np.sin(latitudes)))


def _to_utm(latitudes: Array, from_meridian: Array) -> Array:
    """North and east are the real and imaginary parts of one angle, which makes the series one of sines."""
    latitudes = np.radians(latitudes)
    across = np.radians(from_meridian.clip(-_WIDEST_UTM_DEGREES, _WIDEST_UTM_DEGREES))
    conformal = np.sinh(np.arcsinh(np.tan(latitudes)) - _flattening_term(latitudes))  # its tangent
    north = np.arctan2(conformal, np.cos(across))
    east = np.arcsinh(np.sin(across) / np.hypot(conformal, np.cos(across)))
    angles = north + 1j * east
    angles += _series(angles, _ALPHA)
    projected = _UTM_RADIUS * np.column_stack([angles.imag, angles.real])
    return np.where(np.abs(from_meridian[:, None]) <= _WIDEST_UTM_DEGREES, projected, np.nan)


def _from_utm(projected: Array) -> Array:
    east, north = projected.T / _UTM_RADIUS
    angles = north + 1j * east.clip(-1, 1)
    angles -= _series(angles, _BETA)
    across = np.arctan2(np.sinh(angles.imag), np.cos(angles.real))
    isometric = np.arcsinh(np.sin(angles.real) / np.hypot(np.sinh(angles.imag), np.cos(angles.real)))
    latitudes = np.zeros(len(projected))
    for _ in range(_LATITUDE_ROUNDS):
        latitudes = np.arctan(np.sinh(isometric + _flattening_term(latitudes)))
    return np.where(np.abs(east[:, None]) <= 1, np.degrees(np.column_stack([latitudes, across])), np.nan)
