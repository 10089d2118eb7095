"""Visibility over a range of frames."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from bpy.types import Scene

from ...core.jobs import limits
from ...core.jobs.notices import Notice
from ...core.jobs.work import Work, step
from ...core.visibility.records import FrameRecords, seen_and_never_seen
from ..objects import current_scene
from ..rendering import check_not_rendering
from .visibility import Observation

_ACTION = "step through frames"


@dataclass(frozen=True)
class Timeline:
    """Targets go by name here, since instances come and go from frame to frame."""

    frames: tuple[FrameRecords, ...]
    seen: dict[str, list[int]]  # for each target that is ever seen, the frames
    never_seen: tuple[str, ...]
    warnings: tuple[Notice, ...]


def watch(frames: Sequence[int], observe: Callable[[], Work[Observation]]) -> Work[Timeline]:
    found: list[FrameRecords] = []
    sightings = 0

    def look() -> Work[None]:
        nonlocal sightings
        report = (yield from observe()).report
        found.append(report.records())
        sightings += len(report.sightings)
        expected = sightings / len(found) * len(frames)
        limits.check(expected, limits.SIGHTINGS, "sightings", "use fewer frames or a target collection")

    yield from on_each_frame(frames, look)
    seen, never_seen = seen_and_never_seen(found)
    return Timeline(frames=tuple(found), seen=seen, never_seen=never_seen, warnings=_distinct_warnings(found))


def on_each_frame(frames: Sequence[int], job: Callable[[], Work[object]]) -> Work[None]:
    """`job` is called after the timeline's markers have switched the scene's camera."""
    check_not_rendering(_ACTION)
    scene = current_scene()
    with _frame_restored(scene):
        for index, frame in enumerate(frames):
            check_not_rendering(_ACTION)  # one may have started during a pause
            camera = scene.camera
            scene.frame_set(frame)
            if scene.camera != camera:
                scene.frame_set(frame)  # Blender 4.2 cuts after it has evaluated, which leaves markers sized as before
            yield from step(job(), index, len(frames))
            yield (index + 1) / len(frames)


@contextmanager
def _frame_restored(scene: Scene) -> Iterator[None]:
    frame = scene.frame_current
    subframe = scene.frame_subframe
    camera = scene.camera
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)
        if scene.camera != camera:
            scene.camera = camera


def _distinct_warnings(frames: Sequence[FrameRecords]) -> tuple[Notice, ...]:
    """Two with the same text may still be about different objects, beyond those that it names."""
    objects_by_warning: dict[Notice, dict[str, None]] = {}
    for frame in frames:
        for warning in frame.warnings:
            objects_by_warning.setdefault(warning, {}).update(dict.fromkeys(warning.objects))
    return tuple(warning.about(*objects) for warning, objects in objects_by_warning.items())
