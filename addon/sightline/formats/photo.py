"""What a photo's file says about it, before its pixels are decoded."""

import contextlib
import io
import logging
import math
import re
import struct
from dataclasses import dataclass
from typing import Any

import exifread

from ..core.calibration.lens_options import FILM_DIAGONAL_MM
from ..core.jobs import limits
from ..core.jobs.errors import SightlineError
from .picture_headers import declared_sides, has_its_end

# How files of each format start.
_TIFF = (b"II", b"MM")
_WEBP = re.compile(rb"RIFF.{4}WEBP", re.DOTALL)
_HEIF = re.compile(rb".{4}ftyp", re.DOTALL)  # AVIF is one
_RIFF_CHUNK = struct.Struct("<4sI")  # its name, and the bytes that follow

_MM_PER_INCH = 25.4
_MM_PER_RESOLUTION_UNIT = {2: _MM_PER_INCH, 3: 10.0, 4: 1.0, 5: 0.001}  # by EXIF's number for the unit
# From phones to medium format. A wider range trusts more photos, and more that were resized.
_NARROWEST_SENSOR_MM = 4.0
_WIDEST_SENSOR_MM = 60.0
_SENSOR_DIAGONAL_PER_WIDTH = 1.2  # of a 3:2 sensor, the widest that is usual
_MOST_READS = 300_000  # a camera's tags take a few thousand

# A photo without EXIF is ordinary, and exifread would log a warning for each.
logging.getLogger("exifread").setLevel(logging.ERROR)


@dataclass(frozen=True)
class Exif:
    """A length that the file does not give is zero."""

    orientation: int = 1
    equivalent_mm: float = 0.0  # the focal length on 35 mm film
    focal_mm: float = 0.0
    pixels_per_mm: float = 0.0  # on the sensor
    long_side: float = 0.0  # in pixels, as the camera took it

    def focal_px(self, size: tuple[int, int]) -> float | None:
        """From the 35 mm equivalent, which scales with the diagonal; or else from the sensor's width."""
        long_side = max(size)
        if self.equivalent_mm:
            # A 16:9 picture is cut from a squarer sensor, whose diagonal the figure refers to.
            diagonal = max(math.hypot(*size), _SENSOR_DIAGONAL_PER_WIDTH * long_side)
            return self.equivalent_mm * diagonal / FILM_DIAGONAL_MM
        if not self.focal_mm or not self.pixels_per_mm:
            return None
        # A resized photo often keeps its camera's focal-plane resolution, which then implies an absurd sensor.
        sensor_mm = (self.long_side or long_side) / self.pixels_per_mm
        if _NARROWEST_SENSOR_MM <= sensor_mm <= _WIDEST_SENSOR_MM:
            return self.focal_mm / sensor_mm * long_side
        return None


class _RationedStream(io.BytesIO):
    """exifread goes round in circles on some damaged files, such as an AVIF with a box of no size."""

    reads = 0

    def read(self, size: int | None = -1, /) -> bytes:
        self.reads += 1
        if self.reads > _MOST_READS:
            raise EOFError
        return super().read(size)


class _Tags:
    def __init__(self, data: bytes) -> None:
        self._tags: dict[str, Any] = {}
        with contextlib.suppress(Exception):  # exifread raises all sorts on damaged tags, which are only a hint
            self._tags = exifread.process_file(_RationedStream(data), details=False, extract_thumbnail=False)

    def number(self, key: str) -> float:
        """Zero where it is missing, damaged or negative."""
        try:
            value = float(self._tags[key].values[0])
        except (KeyError, IndexError, TypeError, ValueError, ZeroDivisionError):
            return 0.0
        return value if 0 < value < math.inf else 0.0


def inspect_photo(data: bytes, name: str) -> Exif:
    """Also refuses a file that is cut short, which Blender would pad with gray, or that claims too many pixels."""
    tags = _Tags(_webp_exif(data) if _WEBP.match(data) else data)
    try:
        size = _declared_size(data, tags)
    except (struct.error, IndexError):
        raise _cut_short(name) from None
    if size is not None:
        check_size(size, name)
        if not has_its_end(data):
            raise _cut_short(name)

    # HEIF has its own record of a turn, which the decoder applies. Its EXIF only repeats that.
    orientation = 1 if _HEIF.match(data) else int(tags.number("Image Orientation"))
    mm_per_unit = _MM_PER_RESOLUTION_UNIT.get(int(tags.number("EXIF FocalPlaneResolutionUnit")), _MM_PER_INCH)
    return Exif(
        orientation=orientation if 1 <= orientation <= 8 else 1,
        equivalent_mm=tags.number("EXIF FocalLengthIn35mmFilm"),
        focal_mm=tags.number("EXIF FocalLength"),
        pixels_per_mm=tags.number("EXIF FocalPlaneXResolution") / mm_per_unit,
        long_side=max(tags.number("EXIF ExifImageWidth"), tags.number("EXIF ExifImageLength")),
    )


def check_size(size: tuple[float, ...], name: str) -> None:
    pixels = abs(math.prod(size))  # a BMP's height is negative where its rows run down
    limits.check(pixels, limits.PHOTO_PIXELS, f'pixels in "{name}"', "scale it down")


def _cut_short(name: str) -> SightlineError:
    return SightlineError(f'The photo "{name}" is cut short or damaged: copy or save it again')


def _declared_size(data: bytes, tags: _Tags) -> tuple[float, ...] | None:
    if data.startswith(_TIFF):
        return tags.number("Image ImageWidth"), tags.number("Image ImageLength")
    return declared_sides(data)


def _webp_exif(data: bytes) -> bytes:
    """As a TIFF. exifread expects JPEG's prefix here, which most writers leave out."""
    start = len(b"RIFF....WEBP")
    while start + _RIFF_CHUNK.size <= len(data):
        name, length = _RIFF_CHUNK.unpack_from(data, start)
        start += _RIFF_CHUNK.size
        if name == b"EXIF":
            return data[start : start + length].removeprefix(b"Exif\0\0")
        start += length + length % 2
    return b""
