"""What a photo's file says about it, before its pixels are decoded."""

import contextlib
import io
import logging
import math
import struct
from dataclasses import dataclass
from typing import Any

import exifread

from ..core.calibration.search import FILM_DIAGONAL_MM
from ..core.jobs import limits
from ..core.jobs.errors import SightlineError

_MM_PER_RESOLUTION_UNIT = {2: 25.4, 3: 10.0, 4: 1.0, 5: 0.001}
_SENSOR_WIDTHS_MM = (4.0, 60.0)
_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}

# A photo without EXIF is ordinary, and exifread would log a warning for each.
logging.getLogger("exifread").setLevel(logging.ERROR)


@dataclass(frozen=True)
class Exif:
    orientation: int = 1
    equivalent_mm: float = 0.0
    focal_mm: float = 0.0
    pixels_per_mm: float = 0.0
    long_side: float = 0.0

    def focal_px(self, size: tuple[int, int]) -> float | None:
        long_side = max(size)
        if self.equivalent_mm:
            # A 16:9 picture is cut from a squarer sensor, whose diagonal the figure refers to.
            return self.equivalent_mm * max(math.hypot(*size), 1.2 * long_side) / FILM_DIAGONAL_MM
        # A resized photo often keeps its camera's focal-plane resolution, which then implies an absurd sensor.
        sensor_mm = (self.long_side or long_side) / self.pixels_per_mm if self.pixels_per_mm else 0
        if self.focal_mm and _SENSOR_WIDTHS_MM[0] <= sensor_mm <= _SENSOR_WIDTHS_MM[1]:
            return self.focal_mm / sensor_mm * long_side
        return None


def inspect_photo(data: bytes, name: str) -> Exif:
    """Also refuses a file that is cut short, which Blender would pad with gray, or that claims too many pixels."""
    tags: dict[str, Any] = {}
    with contextlib.suppress(Exception):  # exifread raises all sorts on damaged tags, which are only a hint
        tags = exifread.process_file(io.BytesIO(data), details=False, extract_thumbnail=False)

    def number(key: str) -> float:
        try:
            return max(float(tags[key].values[0]), 0.0)
        except (KeyError, IndexError, TypeError, ValueError, ZeroDivisionError):
            return 0.0

    try:
        size = _declared_size(data)
    except (struct.error, IndexError, EOFError):
        raise SightlineError(f'The photo "{name}" is cut short or damaged: copy or save it again') from None
    is_tiff = data[:2] in (b"II", b"MM")
    check_size(size or ((number("Image ImageWidth"), number("Image ImageLength")) if is_tiff else (0, 0)), name)
    orientation, unit = int(number("Image Orientation")), int(number("EXIF FocalPlaneResolutionUnit"))
    return Exif(
        orientation if 1 <= orientation <= 8 else 1,
        number("EXIF FocalLengthIn35mmFilm"),
        number("EXIF FocalLength"),
        number("EXIF FocalPlaneXResolution") / _MM_PER_RESOLUTION_UNIT.get(unit, 25.4),
        max(number("EXIF ExifImageWidth"), number("EXIF ExifImageLength")),
    )


def check_size(size: tuple[float, ...], name: str) -> None:
    limits.check(abs(math.prod(size)), limits.PHOTO_PIXELS, f'pixels in "{name}"', "scale the photo down")


def _declared_size(data: bytes) -> tuple[int, ...] | None:
    if data.startswith(b"\x89PNG"):
        size = struct.unpack_from(">II", data, 16)
        if b"IEND" not in data and math.prod(size) <= limits.PHOTO_PIXELS:
            raise EOFError
        return size
    if data.startswith(b"BM"):
        return struct.unpack_from("<ii", data, 18)
    return _jpeg_size(data) if data.startswith(b"\xff\xd8") else None


def _jpeg_size(data: bytes) -> tuple[int, ...] | None:
    at = 2
    while data[at + 1] not in _JPEG_FRAMES:
        if data[at] != 0xFF:
            return None  # stray bytes between segments, which decoders forgive
        at += 1 if data[at + 1] == 0xFF else 2 + struct.unpack_from(">H", data, at + 2)[0]
    size = struct.unpack_from(">HH", data, at + 5)
    if data.find(b"\xff\xd9", at) < 0 and math.prod(size) <= limits.PHOTO_PIXELS:
        raise EOFError
    return size
