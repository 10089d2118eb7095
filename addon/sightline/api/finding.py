"""What a photo gives with no clicks: its camera, and the rectangles in it."""

from dataclasses import dataclass
from pathlib import Path

from bpy.types import Image

from ..core.calibration.automatic import DEFAULT_CAMERA_HEIGHT
from ..core.calibration.boards import Board
from ..core.calibration.photo_marks import PhotoMarks
from ..core.jobs import inputs
from ..core.jobs.requests import Checked
from ..formats.files import FilePath
from ..scene import lifetime
from ..scene.photos import finding, solving, source
from ..scene.photos.match import Match
from ..scene.photos.solution import Solution
from .matching import PhotoRequest, updated_solution


@dataclass(frozen=True, kw_only=True)
class MatchRequest(PhotoRequest):
    camera_height: Checked[float] = Checked(inputs.positive, "The camera's height", default=DEFAULT_CAMERA_HEIGHT)


def run_match(request: MatchRequest) -> Solution:
    with request.opened() as photo:
        options = request.lens_options(photo)
        found = finding.find_lines(photo, options)
        marks = PhotoMarks(found.marks, camera_height=request.camera_height)
        match = solving.solve_photo(
            photo, marks, options, snap=False, sensor_mm=request.sensor_mm, warnings=found.warnings
        )
    return updated_solution(match)


@lifetime.registered
def match_photo(
    photo: FilePath | Image,
    *,
    focal_px: float | None = None,
    camera_height: float = MatchRequest.camera_height,
    focal_mm: float | None = None,
    sensor: float | None = None,
    distortion: bool = False,
) -> Solution:
    """A new camera from the photo's straight edges, made the scene's. Z is up, and the ground is z = 0."""
    request = MatchRequest(
        photo=photo,
        focal_px=focal_px,
        camera_height=camera_height,
        focal_mm=focal_mm,
        sensor=sensor,
        distortion=distortion,
    )
    return run_match(request)


def _checked_photo(value: object, label: str) -> Path | Image | Match:
    return value if isinstance(value, Match) else source.checked_source(value, label)


@dataclass(frozen=True, kw_only=True)
class BoardsRequest:
    photo: Checked[Path | Image | Match] = Checked(_checked_photo, "The photo")


def run_find_boards(request: BoardsRequest) -> list[Board]:
    if isinstance(request.photo, Match):
        match = request.photo
        focal_px = match.solved_lens.focal[0] if match.record.is_solved else None
        return finding.find_boards(source.stored_photo(match), focal_px)
    with source.borrowed(request.photo) as photo:
        return finding.find_boards(photo)


@lifetime.registered
def find_boards(photo: FilePath | Image) -> list[Board]:
    """The rectangles that a photo shows, the likeliest first. It changes nothing."""
    return run_find_boards(BoardsRequest(photo=photo))
