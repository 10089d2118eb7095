"""What a camera or a cone sees, on one frame or over many."""

import itertools
import operator
import reprlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bpy.types import Object

from ..core.jobs import inputs, limits
from ..core.jobs.errors import SightlineError
from ..core.jobs.requests import Checked, flag, one_of, optional
from ..core.jobs.work import Work, finish
from ..core.visibility.cone import Cone
from ..core.visibility.records import FrameRecords
from ..core.visibility.verdicts import DEFAULT_TEST, VisibilityTest
from ..formats.files import FilePath
from ..formats.visibility_report import ReportFormat, format_of, write_report
from ..scene import lifetime, settings
from ..scene.objects import Objects, current_scene, file_path
from ..scene.sight.timeline import Timeline, watch
from ..scene.sight.visibility import Observation, Report, observe
from ..scene.surfaces.snapshot import Snapshot
from .observing import ObserverRequest, object_tuple

_LAST_FRAME = 1_048_574  # Blender's own limit


@dataclass(frozen=True, kw_only=True)
class VisibilityRequest(ObserverRequest):
    targets: Checked[tuple[Object, ...] | None] = optional(object_tuple, "The targets")
    test: Checked[VisibilityTest] = Checked(one_of(VisibilityTest), "The test", default=DEFAULT_TEST)
    exact: Checked[bool] = flag()
    group: Checked[bool] = flag()
    keep_images: Checked[bool] = flag()  # for masks
    max_rays: Checked[float | None] = optional(inputs.positive, "The number of rays")  # for a rough answer

    @classmethod
    def _stored_fields(cls, observer: Object) -> dict[str, Any]:
        stored = settings.observer(observer)
        own = {
            "targets": stored.targets,
            "test": VisibilityTest[stored.test],
            "exact": stored.exact,
            "group": stored.group,
        }
        return super()._stored_fields(observer) | own


def run_visibility(request: VisibilityRequest, surfaces: Snapshot | None = None) -> Work[Observation]:
    """As a render has it. A caller that makes do with the viewport, or has read the scene, passes its `surfaces`."""
    return observe(
        request.viewpoint,
        surfaces,
        targets=None if request.targets is None else dict.fromkeys(request.targets, True),
        test=request.test,
        exact=request.exact,
        max_rays=request.max_rays,
        group=request.group,
        keep_images=request.keep_images,
    )


@lifetime.registered
def visible(
    observer: Object,
    *,
    cone: Cone | None = None,
    targets: Objects | None = None,
    obstacles: Objects | None = None,
    test: str = VisibilityRequest.test,
    exact: bool = VisibilityRequest.exact,
    see_through: bool = False,
    group: bool = False,
    ignore: Objects | None = None,
) -> Report:
    """What a camera, or any object with a cone, sees of each target, and why not where it does not."""
    request = VisibilityRequest(
        observer=observer,
        cone=cone,
        targets=targets,
        obstacles=obstacles,
        test=test,
        exact=exact,
        see_through=see_through,
        group=group,
        ignore=ignore,
    )
    return finish(run_visibility(request)).report


def checked_frames(frames: Any, label: str) -> tuple[int, ...]:
    """None means the scene's range."""
    if frames is None:
        scene = current_scene()
        frames = range(scene.frame_start, scene.frame_end + 1, scene.frame_step)
    try:
        listed = tuple(map(operator.index, itertools.islice(frames, limits.FRAMES + 1)))
    except TypeError:
        raise SightlineError(f"{label} must be whole numbers, such as range(1, 251)") from None
    if len(listed) > limits.FRAMES:
        raise SightlineError(f"The frame range is past the limit of {limits.FRAMES:,} frames: shorten it")
    check_reachable(listed)
    return listed


def check_reachable(frames: Sequence[int]) -> None:
    """Whether there are any, and the timeline can go to each."""
    if not frames:
        raise SightlineError("The frame range is empty: put the first frame before the last")
    if max(map(abs, frames)) > _LAST_FRAME:
        raise SightlineError(f"Frames must lie within ±{_LAST_FRAME:,}")


@dataclass(frozen=True, kw_only=True)
class FramesRequest:
    # Called on each frame, since the timeline's markers may switch the camera, and a cone may be animated.
    on_each_frame: Callable[[], VisibilityRequest]
    frames: Checked[tuple[int, ...]] = Checked(checked_frames, "The frames", default=None)


def run_frames(request: FramesRequest) -> Work[Timeline]:
    return watch(request.frames, observe=lambda: run_visibility(request.on_each_frame()))


@lifetime.registered
def visible_frames(
    observer: Object | None = None,
    frames: Iterable[int] | None = None,
    *,
    cone: Cone | None = None,
    targets: Objects | None = None,
    obstacles: Objects | None = None,
    test: str = VisibilityRequest.test,
    exact: bool = VisibilityRequest.exact,
    see_through: bool = False,
    group: bool = False,
    ignore: Objects | None = None,
) -> Timeline:
    """`visible` on each frame; by default the scene's range, through the camera that its markers choose."""
    scene = current_scene()
    first = VisibilityRequest(
        observer=observer or scene.camera,
        cone=cone,
        targets=targets,
        obstacles=obstacles,
        test=test,
        exact=exact,
        see_through=see_through,
        group=group,
        ignore=ignore,
    )
    request = FramesRequest(frames=frames, on_each_frame=lambda: replace(first, observer=observer or scene.camera))
    return finish(run_frames(request))


def _checked_result(result: Any, _label: str) -> FrameRecords | Timeline:
    if isinstance(result, Report):
        return result.records()
    if not isinstance(result, FrameRecords | Timeline):
        raise SightlineError(f"Give what visible or visible_frames returned, not {reprlib.repr(result)}")
    return result


@dataclass(frozen=True, kw_only=True)
class VisibilityExportRequest:
    result: Checked[FrameRecords | Timeline] = Checked(_checked_result, "The result")
    path: Checked[Path] = Checked(file_path, "The path")
    format: Checked[ReportFormat | None] = optional(one_of(ReportFormat), "The format")
    bom: Checked[bool] = flag()


def run_visibility_export(request: VisibilityExportRequest) -> None:
    result = request.result
    frames = result.frames if isinstance(result, Timeline) else [result]
    write_report(request.path, frames, format_of(request.path, request.format), bom=request.bom)


@lifetime.registered
def export_visibility(
    result: Report | Timeline, path: FilePath, *, format: str | None = None, bom: bool = False
) -> None:
    """As "json", "csv" or "coco"; by default, as the name ends (.json, .csv, .coco.json). `bom` is for Excel."""
    run_visibility_export(VisibilityExportRequest(result=result, path=path, format=format or None, bom=bom))
