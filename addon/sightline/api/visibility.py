"""What a camera or a cone sees, on one frame or over many."""

import reprlib
from collections.abc import Iterable

from bpy.types import Object

from ..core.jobs import inputs
from ..core.jobs.errors import SightlineError
from ..core.jobs.work import finish
from ..core.visibility.cone import Cone
from ..formats import visibility_report
from ..formats.files import FilePath
from ..scene import lifetime, objects
from ..scene.objects import Objects, file_path
from ..scene.sight import timeline
from ..scene.sight.observers import Query, checked_query
from ..scene.sight.timeline import Timeline
from ..scene.sight.visibility import Report, look


@lifetime.registered
def visible(
    observer: Object,
    *,
    cone: Cone | None = None,
    targets: Objects | None = None,
    obstacles: Objects | None = None,
    test: str = "surface",
    exact: bool = False,
) -> Report:
    """What a camera, or any object with a cone, sees of each target, and why not where it does not."""
    return finish(look(checked_query(observer, cone, targets, obstacles, test, exact))).report


@lifetime.registered
def visible_frames(
    observer: Object | None = None,
    frames: Iterable[int] | None = None,
    *,
    cone: Cone | None = None,
    targets: Objects | None = None,
    obstacles: Objects | None = None,
    test: str = "surface",
    exact: bool = False,
) -> Timeline:
    """`visible` on each frame; by default the scene's range, through the camera that its markers choose."""
    scene = objects.current_scene()
    query = checked_query(observer or scene.camera, cone, targets, obstacles, test, exact)

    def query_now() -> Query:
        return checked_query(observer or scene.camera, cone, query.targets, query.obstacles, test, exact)

    return finish(timeline.watch(query_now, timeline.checked_frames(frames)))


@lifetime.registered
def export_visibility(result: Report | Timeline, path: FilePath, *, format: str | None = None) -> None:
    """As "json", "csv" or "coco"; by default, as the name ends (.json, .csv, .coco.json)."""
    if not isinstance(result, Report | Timeline):
        raise SightlineError(f"Give what visible or visible_frames returned, not {reprlib.repr(result)}")
    chosen = format and inputs.choice(format, visibility_report.FORMATS, "The format")
    kind = visibility_report.format_of(file_path(path), chosen)
    frames = result.frames if isinstance(result, Timeline) else [result.records()]
    visibility_report.write_report(file_path(path), frames, kind)
