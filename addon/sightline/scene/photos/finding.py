"""What can be found in a photo with no clicks."""

from ...core.calibration.automatic import FoundMarks, found_marks
from ...core.calibration.boards import Board, likely_boards
from ...core.calibration.lens_options import LensOptions
from ...core.images.edgels import find_edgels
from ...core.images.sampling import reduced
from ...core.images.segments import find_segments
from ...core.numerics.arrays import Array
from ..images import as_displayed
from .source import Photo

# About the long side that a photo is searched at. More takes longer, and finds the same long edges.
_SEARCHED_PX = 900


def _searched(photo: Photo) -> tuple[Array, int]:
    """A smaller picture, and how many times smaller it is."""
    factor = min(max(round(max(photo.size) / _SEARCHED_PX), 1), *photo.size)
    return as_displayed(reduced(photo.pixels(), factor), photo.check()), factor


def find_lines(photo: Photo, options: LensOptions) -> FoundMarks:
    picture, factor = _searched(photo)
    return found_marks(find_segments(find_edgels(picture)).scaled(factor), options, pixel_size=factor)


def find_boards(photo: Photo, focal_px: float | None = None) -> list[Board]:
    picture, factor = _searched(photo)
    focal_px = focal_px or photo.exif_focal_px
    return [board.scaled(factor) for board in likely_boards(picture, focal_px and focal_px / factor)]
