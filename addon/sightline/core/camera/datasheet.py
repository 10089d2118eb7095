"""A camera as its datasheet gives it, and the Blender lens that sees the same."""

import math
import re
import reprlib
from dataclasses import dataclass
from enum import StrEnum, auto
from numbers import Real
from typing import Any

import numpy as np

from ..jobs import inputs, limits
from ..jobs.errors import SightlineError

_DEFAULT_SENSOR_MM = 36.0  # Blender's
_LEAST_MM = 1.0  # Blender allows no shorter lens, and no smaller sensor
_NARROWEST_DEG = 0.1
_CEILING_TILT = math.radians(45)  # a square 360° picture that looks down more steeply is a ceiling fisheye's

_NUMBER = r"(\d+(?:\.\d*)?|\.\d+)"
_INCHES = r"""(?:"|''|″|”|“|-?\s*inch|in\.?|-?\s*type)"""
_MAKE = r"(?:\s+(?:progressive|scan|cmos|ccd|rgb|sensor))*"
_TYPE = re.compile(rf"(?:type\s*)?{_NUMBER}\s*(?:/\s*{_NUMBER}\s*{_INCHES}?|{_INCHES}){_MAKE}")
_MILLIMETERS = re.compile(rf"{_NUMBER}\s*(?:mm)?(?:\s*[x×*]\s*{_NUMBER}\s*(?:mm)?)?")
_SENSOR_FORMS = 'a width in mm, a width and a height such as "5.6 x 3.2", or a type such as \'1/2.8"\''


class Projection(StrEnum):
    PERSPECTIVE = auto()
    PANORAMA = auto()
    FISHEYE = auto()


@dataclass(frozen=True)
class Sensor:
    """A type gives only the diagonal, and a width alone gives no short side."""

    long_mm: float = math.inf
    short_mm: float = math.inf
    diagonal_mm: float = math.inf

    def used_mm(self, resolution: tuple[int, int]) -> float:
        """The long side of the largest picture of that shape that fits on it."""
        aspect = min(resolution) / max(resolution)
        return min(self.long_mm, self.short_mm / aspect, self.diagonal_mm / math.hypot(1, aspect))


@dataclass(frozen=True, kw_only=True)
class Optics:
    """The settings of Blender's camera. Angles are in radians."""

    projection: Projection
    resolution: tuple[int, int]
    tilt: float  # down from level
    sensor_mm: float = _DEFAULT_SENSOR_MM  # along the picture's long side
    focal_mm: float = 50.0
    angle: float = 0.0  # across a panorama or a fisheye
    latitudes: tuple[float, float] = (0.0, 0.0)


def checked_resolution(value: Any, label: str) -> tuple[int, int]:
    sides = inputs.numbers(value, (2,), label, "two numbers (width, height)")
    width, height = (inputs.counting(side, f"Each side of {label.lower()}") for side in sides)
    limits.check(width * height, limits.CAMERA_PIXELS, "pixels", "give the camera's width and height")
    return width, height


def checked_angle(value: Any, label: str) -> float:
    degrees = inputs.number(value, label)
    if not _NARROWEST_DEG <= degrees <= 360:
        raise SightlineError(f"{label} must be from {_NARROWEST_DEG} to 360 degrees, not {degrees:g}")
    return degrees


def checked_sensor(value: Any, label: str) -> Sensor:
    if isinstance(value, Sensor):
        return value
    if not isinstance(value, str):
        return _sensor_of(inputs.numbers(value, () if isinstance(value, Real) else (2,), label, _SENSOR_FORMS), label)
    text = " ".join(value.split()).lower().replace(",", ".")  # the patterns are slow on a long run of spaces
    if found := _TYPE.fullmatch(text):
        inches = inputs.positive(found[1], label) / inputs.positive(found[2] or 1, label)
        # A type names the video tube that had such a picture. Its inch is 16 mm of diagonal, and 18 under half an inch.
        return Sensor(diagonal_mm=max(16 * inches, min(18 * inches, 8)))
    if found := _MILLIMETERS.fullmatch(text):
        return _sensor_of([float(side) for side in found.groups() if side], label)
    raise SightlineError(f"{label} must be {_SENSOR_FORMS}, not {reprlib.repr(value)}")


def _sensor_of(sides_mm: Any, label: str) -> Sensor:
    sides = sorted((inputs.positive(side, label) for side in np.ravel(sides_mm)), reverse=True)
    if sides[0] < _LEAST_MM:
        raise SightlineError(f"{label} is only {sides[0]:.3g} mm wide: give a type as text, such as '1/2.8\"'")
    return Sensor(*sides)


@dataclass(frozen=True, kw_only=True)
class Datasheet:
    resolution: tuple[int, int]
    fov_deg: float | None = None  # across the resolution's width
    focal_mm: float | None = None
    sensor: Sensor | None = None
    corridor: bool = False  # the camera is turned on its side, so that its picture is upright

    def __post_init__(self) -> None:
        if (self.fov_deg is None) == (self.focal_mm is None):
            raise SightlineError("Give either the horizontal angle or the focal length, and only one of them")
        if self.focal_mm is not None and self.sensor is None:
            raise SightlineError(f"A focal length needs its sensor: give {_SENSOR_FORMS}")
        if self.corridor and (self.fov_deg or 0) >= 180:
            raise SightlineError("A camera of 180° or more has no corridor mode: turn that off")

    def optics(self, tilt: float) -> Optics:
        """For a camera whose target lies that far down."""
        if self.fov_deg is None or self.fov_deg < 180:
            return self._perspective(tilt)
        width, height = self.resolution
        if width == height and self.fov_deg < 360:
            return self._fisheye(math.radians(self.fov_deg), tilt)
        if width == height and tilt >= _CEILING_TILT:
            return self._fisheye(math.pi, math.pi / 2)
        return self._panorama(math.radians(self.fov_deg), tilt)

    def _perspective(self, tilt: float) -> Optics:
        width, height = self.resolution
        sensor_mm = self.sensor.used_mm(self.resolution) if self.sensor else _DEFAULT_SENSOR_MM
        across_mm = sensor_mm * width / max(width, height)
        focal_mm = self.focal_mm or across_mm / 2 / math.tan(math.radians(self.fov_deg or 0) / 2)
        scale = max(_LEAST_MM / min(focal_mm, sensor_mm), 1)
        return Optics(
            projection=Projection.PERSPECTIVE,
            resolution=(min(width, height), max(width, height)) if self.corridor else self.resolution,
            tilt=tilt,
            sensor_mm=sensor_mm * scale,
            focal_mm=focal_mm * scale,
        )

    def _fisheye(self, angle: float, tilt: float) -> Optics:
        return Optics(projection=Projection.FISHEYE, resolution=self.resolution, tilt=tilt, angle=angle)

    def _panorama(self, angle: float, tilt: float) -> Optics:
        """Its pixels are square. One that goes all around hangs level, and has its strip where the target is."""
        width, height = self.resolution
        half = min(angle * height / width, math.pi) / 2
        is_ring = self.fov_deg == 360 and half < math.pi / 2
        middle = float(np.clip(-tilt, half - math.pi / 2, math.pi / 2 - half)) if is_ring else 0.0
        return Optics(
            projection=Projection.PANORAMA,
            resolution=self.resolution,
            tilt=0.0 if is_ring else tilt,
            angle=angle,
            latitudes=(middle - half, middle + half),
        )
