"""What tracking gave each frame, and whether that still holds."""

import os
import zlib
from collections.abc import Iterator
from typing import Any, cast

import numpy as np
from bpy.types import Object
from mathutils import Euler

from ...core.camera.model import FLIP, without_scale
from ...core.jobs.notices import Code, Notice, some_of
from ...core.numerics.arrays import Array, length, translation
from ...core.numerics.runs import run_text, runs_of
from .. import settings
from ..objects import as_array, source_path
from ..settings.photo import PhotoSettings

_UNMOVED_PX = 0.05


def pose_on(record: PhotoSettings, frame: int) -> Array:
    """Where there is none, the one that the keyframes hold."""
    tracked = record.footage.frames
    stored = tracked[min(max(frame, 1), len(tracked)) - 1]
    matrix = translation(as_array(stored.location))
    matrix[:3, :3] = as_array(Euler(stored.rotation).to_matrix())
    return np.asarray(matrix @ FLIP)


def error_on(record: PhotoSettings, frame: int) -> float | None:
    """None for a frame that is lost, or not in the footage."""
    tracked = record.footage.frames
    if not 1 <= frame <= len(tracked):
        return None
    error = tracked[frame - 1].error
    return error if error >= 0 else None


def errors_px(record: PhotoSettings) -> Array:
    """From frame 1 on, and negative for those that are lost."""
    errors = np.empty(len(record.footage.frames), dtype=np.float32)
    cast(Any, record.footage.frames).foreach_get("error", errors)
    return errors


def lost_frames(record: PhotoSettings) -> list[int]:
    return cast(list[int], (np.flatnonzero(errors_px(record) < 0) + 1).tolist())


def lost_frames_warnings(lost: list[int]) -> tuple[Notice, ...]:
    if not lost:
        return ()
    runs = some_of([run_text(run) for run in runs_of(lost)])
    where = f"frame {runs}" if len(lost) == 1 else f"frames {runs}"
    text = f"The board was lost on {where}, where the camera stands still: go there, and use Correct Corners"
    return (Notice(text, Code.LOST_FRAMES),)


def lost_warning(record: PhotoSettings, frame: int, name: str) -> Notice | None:
    if error_on(record, frame) is not None:
        return None
    text = f'"{name}" has no pose on frame {frame}, where its board was lost: go to another, or use Correct Corners'
    if not 1 <= frame <= record.footage.count:
        text = f'"{name}" has no footage on frame {frame}: go to a frame from 1 to {record.footage.count}'
    return Notice(text, Code.FRAME_LOST, [name])


def digest(record: PhotoSettings) -> str:
    """Of all that tracking is given. It reads only what later versions must keep too."""
    given = [
        [(mark.kind, mark.start[:], mark.end[:], mark.length, mark.along) for mark in record.marks],
        [(one.frame, as_array(one.corners).tolist()) for one in record.footage.corrections],
        (record.footage.key_frame, record.width, record.length, record.board_on, record.camera_height),
        (record.use_distortion, record.use_focal and record.focal, record.use_known_lens and record.known_lens[:]),
        record.use_principal_point and record.principal_point[:],
    ]
    return f"{zlib.crc32(repr(given).encode()):08x}"


def warnings_on(camera: Object, frame: int, *, has_other_lens: bool) -> Iterator[Notice]:
    """For the frame that the camera object stands on."""
    record = settings.photo(camera)
    name = camera.name_full
    yield from _size_warnings(record, name)
    if lost := lost_warning(record, frame, name):
        yield lost
    elif has_other_lens or _is_off_its_pose(camera, record, frame):
        changed = "lens" if has_other_lens else "place"
        text = f'"{name}" has left its footage, as its {changed} was changed by hand: use Track Again'
        yield Notice(text, Code.LEFT_MARKS, [name])
    if digest(record) != record.footage.tracked_from:
        text = f'The marks or the settings of "{name}" have changed since it was tracked: use Track Again'
        yield Notice(text, Code.OUT_OF_DATE, [name])


def _size_warnings(record: PhotoSettings, name: str) -> Iterator[Notice]:
    if record.image is None or not os.path.isfile(source_path(record.image)):  # noqa: PTH113 (which never raises)
        return
    width, height = record.image.size
    if width and (width, height) != record.size[:]:
        text = (
            f'The footage of "{name}" is {width} × {height}, but was tracked at {record.size[0]} × {record.size[1]}. '
            "It was replaced, or this Blender turns a phone's clip and the other did not: use Track Board anew"
        )
        yield Notice(text, Code.FOOTAGE_CHANGED, [name])


def _is_off_its_pose(camera: Object, record: PhotoSettings, frame: int) -> bool:
    pose = pose_on(record, frame)
    now = without_scale(as_array(camera.matrix_basis)) @ FLIP
    # Both are angles in radians, which the focal length turns into pixels.
    turn = np.abs(now - pose)[:3, :3].max()
    shift = length(now[:3, 3] - pose[:3, 3]) / length(pose[:3, 3])
    return bool((turn + shift) * record.solved_lens[0] > _UNMOVED_PX)
