"""A keyframed camera from footage of a board."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bpy.types import Object

from ..core.calibration.given_marks import checked_marks
from ..core.calibration.lens_options import LensOptions
from ..core.calibration.marks.corners import CORNER
from ..core.calibration.photo_marks import BoardPlane, PhotoMarks
from ..core.jobs import inputs
from ..core.jobs.errors import SightlineError
from ..core.jobs.requests import Checked, flag, optional
from ..core.jobs.work import Work, finish
from ..core.numerics.arrays import Array, Vector
from ..formats.files import FilePath
from ..formats.lens_file import read_lens
from ..scene import lifetime
from ..scene.footage import corrections, source, tracking
from ..scene.footage.tracking import Track
from ..scene.objects import file_path
from ..scene.photos.editing import begin_edit
from ..scene.photos.match import Match, checked_match
from .marking import AddMarkRequest, run_add_mark


def _checked_corners(value: Any, label: str) -> Array:
    return inputs.numbers(value, (4, 2), label, "four pixels")


def _checked_footage(value: Any, label: str) -> Match:
    match = checked_match(value, label)
    if not match.is_footage:
        raise SightlineError(
            f'The camera "{match.object.name}" has a photo, and no footage: use Track Board in Footage'
        )
    return match


@dataclass(frozen=True, kw_only=True)
class OpenFootageRequest:
    footage: Checked[Path] = Checked(file_path, "The footage")


def run_open_footage(request: OpenFootageRequest) -> Match:
    """An untracked camera with the footage behind it, ready to be marked."""
    file = source.find_footage(request.footage)
    return tracking.add_footage(file, tracking.size_of(file))


@dataclass(frozen=True, kw_only=True)
class TrackRequest:
    footage: Checked[Path] = Checked(file_path, "The footage")
    marks: PhotoMarks  # from `checked_marks`
    frame: Checked[int] = Checked(inputs.counting, "The frame", default=1)
    focal_px: Checked[float | None] = optional(inputs.positive, "The focal length")
    distortion: Checked[bool] = flag()
    known_lens: Checked[Path | None] = optional(file_path, "The known lens")

    def __post_init__(self) -> None:
        if self.known_lens is not None and self.focal_px is not None:
            raise SightlineError("A known lens has its own focal length: give it alone")


def run_track(request: TrackRequest) -> Work[Track]:
    file = source.find_footage(request.footage)
    if request.frame > file.count:
        raise SightlineError(f'"{request.footage.name}" has {file.count} frames, and so no frame {request.frame}')
    size = tracking.size_of(file)
    known = None if request.known_lens is None else read_lens(request.known_lens).for_photo(size)
    options = LensOptions(
        size=size,
        focal_px=request.focal_px,
        solve_distortion=request.distortion,
        known=None if known is None else known.lens,
    )
    warnings = () if known is None else known.warnings
    match = yield from tracking.track_file(file, request.marks, options, request.frame, warnings)
    return tracking.track_of(match)


@lifetime.registered
def track_board(
    footage: FilePath,
    corners: Sequence[Vector] | Array,
    size: Sequence[float | None] | None = None,
    *,
    frame: int = TrackRequest.frame,
    board: str = BoardPlane.FLOOR,
    focal_px: float | None = None,
    distortion: bool = False,
    known_lens: FilePath | None = None,
) -> Track:
    """A new keyframed camera that follows a board through footage, made the scene's.

    `footage` is a movie, or any file of a numbered sequence. Its first picture is frame 1, and `corners` are on
    `frame`. The scene takes the footage's size, length and frame rate.
    """
    request = TrackRequest(
        footage=footage,
        marks=checked_marks(corners, size, board=board),
        frame=frame,
        focal_px=focal_px,
        distortion=distortion,
        known_lens=known_lens,
    )
    return finish(run_track(request))


@dataclass(frozen=True, kw_only=True)
class TrackAgainRequest:
    camera: Checked[Match] = Checked(_checked_footage, "The camera")


def run_track_again(request: TrackAgainRequest) -> Work[Track]:
    yield from tracking.track_again(request.camera)
    return tracking.track_of(request.camera)


@dataclass(frozen=True, kw_only=True)
class CorrectTrackRequest:
    camera: Checked[Match] = Checked(_checked_footage, "The camera")
    frame: Checked[int] = Checked(inputs.counting, "The frame")
    corners: Checked[Array] = Checked(_checked_corners, "The corners")


def run_correct_track(request: CorrectTrackRequest) -> Work[Track]:
    """The corners are kept only if the board can be tracked from them."""
    match = request.camera
    begin_edit(match)
    with corrections.undone_on_failure(match):
        run_add_mark(AddMarkRequest(camera=match.on_frame(request.frame), kind=CORNER, clicks=request.corners))
        return (yield from run_track_again(TrackAgainRequest(camera=match)))


@lifetime.registered
def correct_track(camera: Object, corners: Sequence[Vector] | Array, *, frame: int) -> Track:
    """Give a tracked board's corners on one more frame, as where it was lost, and track on from there."""
    return finish(run_correct_track(CorrectTrackRequest(camera=camera, frame=frame, corners=corners)))


def run_remove_correction(request: TrackAgainRequest) -> None:
    begin_edit(request.camera)
    corrections.remove_correction(request.camera)
