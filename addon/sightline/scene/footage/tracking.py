"""Makes a camera for footage, and tracks its board."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import bpy
from bpy.types import Object

from ...core.calibration.lens_options import LensModel, LensOptions
from ...core.calibration.photo_marks import PhotoMarks
from ...core.calibration.shot.solve import Shot, solve_shot
from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Code, Notice
from ...core.jobs.work import Work
from ...core.tracking.following import Footage, Key
from ..cameras import camera_data
from ..objects import check_editable, current_scene
from ..photos import backdrop, redistortion
from ..photos.editing import begin_edit
from ..photos.marks import read_lens_options, read_marks, untyped_warnings, write_lens_options, write_marks
from ..photos.match import Match
from ..photos.placement import Placement
from ..photos.shots import show_in_composite
from ..photos.solution import focal_sigma_px
from ..photos.solving import add_match
from ..photos.source import Photo, stored_photo
from ..photos.storing import store_calibration
from ..settings.changes import silently
from . import corrections, frames, keyframing, playing, source


@dataclass(frozen=True)
class Track:
    """`frames` are those with a pose, and `errors_px` has one error for each, in their order."""

    camera: Object
    frames: tuple[int, ...]
    lost: tuple[int, ...]
    focal_px: float
    focal_sigma_px: float
    errors_px: tuple[float, ...]
    warnings: tuple[Notice, ...]
    size: tuple[float, float]
    distortion: tuple[float, float]


def track_of(match: Match) -> Track:
    errors = dict(enumerate(frames.errors_px(match.record).tolist(), start=1))
    tracked = {frame: error for frame, error in errors.items() if error >= 0}
    lens = match.solved_lens
    width, length = match.record.board
    warnings = (*match.warnings, *(match.ground_warnings if match.wall is not None else ()))
    return Track(
        camera=match.object,
        frames=tuple(tracked),
        lost=tuple(frames.lost_frames(match.record)),
        focal_px=lens.focal[0],
        focal_sigma_px=focal_sigma_px(match),
        errors_px=tuple(tracked.values()),
        warnings=tuple(warning for warning in warnings if warning.code is not Code.FRAME_LOST),
        size=(abs(width), abs(length)),
        distortion=lens.distortion,
    )


def size_of(file: source.FootageFile) -> tuple[int, int]:
    with source.reading(file) as reader:
        return reader.size


def add_footage(file: source.FootageFile, size: tuple[int, int]) -> Match:
    """An untracked camera with the footage behind it, made the scene's. The scene takes its length and its rate."""
    scene = current_scene()
    check_editable(scene)
    clip = bpy.data.movieclips.load(str(file.path))
    image = source.load_image(file)
    match = add_match(Photo(None, size), name=file.path.stem)
    record = match.record
    record.image = record.backdrop = image
    record.footage.count = file.count
    record.footage.offset = file.offset
    record.footage.clip = clip
    background = backdrop.new_background(match)
    background.source = "MOVIE_CLIP"
    background.clip = clip
    show_in_composite(scene, match)

    scene.frame_start = 1
    scene.frame_end = file.count
    if clip.fps and not file.is_sequence:
        scene.render.fps = math.ceil(clip.fps - 1e-3)
        scene.render.fps_base = scene.render.fps / clip.fps
    if not 1 <= scene.frame_current <= file.count:
        scene.frame_set(1)
    return match


def track_file(
    file: source.FootageFile, marks: PhotoMarks, options: LensOptions, frame: int, warnings: Sequence[Notice]
) -> Work[Match]:
    """A new match. Nothing is added unless the board can be tracked."""
    assert marks.corners is not None
    check_editable(current_scene())
    shot = yield from _solved(file, marks, options, [Key(frame, marks.corners)])
    match = add_footage(file, options.size)
    write_marks(match, marks)
    write_lens_options(match, options)
    match.record.footage.key_frame = frame
    current_scene().frame_current = frame
    _store(match, shot, warnings)
    return match


def track_again(match: Match) -> Work[None]:
    """From the stored marks and corrections. If it is refused or canceled, the camera stays as it was."""
    match.check_editable()
    check_editable(current_scene())
    record = match.record
    keys = corrections.keys(match)
    file = source.stored_file(stored_photo(match).check(), record.footage.count, record.footage.offset)
    options = replace(read_lens_options(match), model=LensModel.CENTERED)
    shot = yield from _solved(file, replace(read_marks(match), facing=None).checked(), options, keys)
    if record.catcher is not None:
        redistortion.check(shot.key.camera.perspective, match.size)
    begin_edit(match)
    _store(match, shot, untyped_warnings(match))


def _solved(file: source.FootageFile, marks: PhotoMarks, options: LensOptions, keys: Sequence[Key]) -> Work[Shot]:
    with source.reading(file) as reader:
        if reader.size != options.size:
            raise SightlineError(f'The footage "{file.path.name}" has changed size since it was marked: open it anew')
        return (yield from solve_shot(Footage(file.count, reader.size, reader.gray), marks, options, keys))


@silently()
def _store(match: Match, shot: Shot, warnings: Sequence[Notice]) -> None:
    scene = current_scene()
    record = match.record
    camera = match.object
    keyframing.store_frames(scene, camera, shot.poses, shot.errors_px)
    lost = frames.lost_frames_warnings(frames.lost_frames(record))
    store_calibration(match, Placement.unmoved(match), shot.key, (*lost, *warnings))
    record.footage.tracked_from = frames.digest(record)
    nearest = min(float(abs(pose[:3, 3] - shot.key.middle).max()) for pose in shot.poses.values())
    camera_data(camera).clip_start = min(camera_data(camera).clip_start, nearest / 10)
    playing.show_undistorted(camera, match.solved_lens)
    if record.catcher is not None:  # a movie has no undistorted copy, so its composite bends the render
        outdated = record.lens_map
        redistortion.set_redistortion(match, is_wanted=True)
        if scene.camera == camera:
            show_in_composite(scene, match)
        backdrop.discard_if_unused(outdated)
    scene.frame_set(scene.frame_current)
