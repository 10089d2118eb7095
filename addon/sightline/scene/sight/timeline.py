"""Visibility over a range of frames."""

import itertools
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...core.jobs import limits
from ...core.jobs.errors import SightlineError
from ...core.jobs.work import Work, step
from ...core.visibility.records import FrameRecords, frames_seen
from ..objects import current_scene
from .observers import Query
from .visibility import look

_LAST_FRAME = 1_048_574  # Blender's own limit


@dataclass(frozen=True)
class Timeline:
    """Targets go by name here, since instances come and go from frame to frame."""

    frames: tuple[FrameRecords, ...]
    seen: dict[str, list[int]]  # for each target that is ever seen, the frames
    never_seen: tuple[str, ...]
    warnings: tuple[str, ...]


def checked_frames(frames: Any) -> list[int]:
    scene = current_scene()
    if frames is None:
        frames = range(scene.frame_start, scene.frame_end + 1, scene.frame_step)
    try:
        listed = [operator.index(frame) for frame in itertools.islice(frames, limits.FRAMES + 1)]
    except TypeError:
        raise SightlineError("The frames must be whole numbers, such as range(1, 251)") from None
    if len(listed) > limits.FRAMES:
        raise SightlineError(f"The frame range is past the limit of {limits.FRAMES:,} frames: shorten it")
    if not listed:
        raise SightlineError("The frame range is empty: put the first frame before the last")
    if max(map(abs, listed)) > _LAST_FRAME:
        raise SightlineError(f"Frames must lie within ±{_LAST_FRAME:,}")
    return listed


def watch(query_now: Callable[[], Query], frames: list[int]) -> Work[Timeline]:
    """`query_now` is asked on each frame, after the timeline's markers have switched the scene's camera."""
    scene = current_scene()
    frame, subframe, camera = scene.frame_current, scene.frame_subframe, scene.camera
    found: list[FrameRecords] = []
    total = 0
    try:
        for index, number in enumerate(frames):
            scene.frame_set(number)
            found.append((yield from step(look(query_now()), index, len(frames))).report.records())
            total += len(found[-1].records)
            expected = total / len(found) * len(frames)
            limits.check(expected, limits.SIGHTINGS, "sightings", "use fewer frames or a target collection")
            yield (index + 1) / len(frames)
    finally:
        scene.frame_set(frame, subframe=subframe)
        if scene.camera != camera:
            scene.camera = camera
    seen = frames_seen(found)
    return Timeline(
        tuple(found),
        {name: numbers for name, numbers in seen.items() if numbers},
        tuple(name for name, numbers in seen.items() if not numbers),
        tuple(dict.fromkeys(warning for one in found for warning in one.warnings)),
    )
