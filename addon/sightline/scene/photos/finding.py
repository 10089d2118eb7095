"""What can be found in a photo with no clicks."""

from typing import NamedTuple

from ...core.calibration.automatic import found_marks
from ...core.calibration.boards import Board, likely_boards
from ...core.calibration.lens_options import LensOptions
from ...core.calibration.marks.kind import Mark
from ...core.images.edgels import Edgels, find_edgels
from ...core.images.sampling import reduced
from ...core.images.segments import Segments, find_segments
from ...core.numerics.arrays import Array
from ..images import as_displayed
from .source import Photo

# About the long side that a photo is searched at. More takes longer, and finds the same long edges.
_SEARCHED_PX = 900


class _Outlines(NamedTuple):
    picture: Array
    factor: int  # by which that is smaller than the photo
    edgels: Edgels
    segments: Segments


def _outlines(photo: Photo, pixels: Array) -> _Outlines:
    factor = min(max(round(max(photo.size) / _SEARCHED_PX), 1), *photo.size)
    picture = as_displayed(reduced(pixels, factor), photo.check())
    edgels = find_edgels(picture)
    return _Outlines(picture, factor, edgels, find_segments(edgels))


def find_lines(photo: Photo, options: LensOptions) -> tuple[Mark, ...]:
    found = _outlines(photo, photo.pixels())
    return found_marks(found.segments.scaled(found.factor), options, pixel_size=found.factor)


def find_boards(photo: Photo, focal_px: float | None = None) -> list[Board]:
    found = _outlines(photo, photo.pixels())
    focal_px = focal_px or photo.exif_focal_px
    boards = likely_boards(found.picture, found.edgels, found.segments, focal_px and focal_px / found.factor)
    return [board.scaled(found.factor) for board in boards]
