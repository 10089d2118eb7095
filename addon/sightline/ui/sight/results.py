"""The latest answers, kept by name and outside the file, so that nothing here can dangle or be saved."""

import contextlib
from dataclasses import dataclass

from bpy.types import Camera, Collection, Depsgraph, Object, Scene

from ...api.view_areas import ViewAreaRequest, run_view_area
from ...api.visibility import VisibilityRequest, run_visibility
from ...core.jobs.errors import SightlineError
from ...core.jobs.work import Work
from ...core.visibility.records import FrameRecords
from ...core.visibility.view_area import ViewArea
from ...scene import settings
from ...scene.handlers import Handlers
from ...scene.objects import current_scene
from ...scene.sight.timeline import Timeline
from ...scene.surfaces.snapshot import Snapshot
from ..operating import redraw
from . import rows
from .sight_lines import SightLines, sight_lines


@dataclass(frozen=True, eq=False)
class Answer:
    records: FrameRecords
    seen_count: int
    lines: SightLines
    is_rough: bool


@dataclass
class Results:
    answer: Answer | None = None
    area: ViewArea | None = None
    timeline: Timeline | None = None
    problem: str = ""
    is_stale: bool = False
    scene_uid: int = 0


latest = Results()


def current() -> Results:
    """Nothing, in another scene than the one that was checked."""
    return latest if latest.scene_uid == current_scene().session_uid else Results()


def clear(*_: object) -> None:
    vars(latest).update(vars(Results()))  # in place, since other modules hold `latest`


def check_and_show(request: VisibilityRequest) -> Work[None]:
    """The sightings, and the view area if the observer's settings ask for it."""
    latest.area = None
    if settings.observer(request.viewpoint.observer).show_area:
        show_area(request)
    yield from show_sightings(request)


def show_sightings(request: VisibilityRequest, surfaces: Snapshot | None = None) -> Work[None]:
    _belong_to_current_scene()
    observation = yield from run_visibility(request, surfaces)
    report = observation.report
    latest.answer = Answer(
        records=report.records(),
        seen_count=len(report.visible),
        lines=sight_lines(observation),
        is_rough=request.max_rays is not None,
    )
    latest.problem = ""
    latest.is_stale = False
    rows.resize(rows.state().rows, len(report.sightings))
    redraw()


def show_area(request: VisibilityRequest, surfaces: Snapshot | None = None) -> None:
    _belong_to_current_scene()
    latest.area = None
    area_request = ViewAreaRequest(observer=request.observer, cone=request.cone, obstacles=request.obstacles)
    with contextlib.suppress(SightlineError):  # a view with no heading still has targets to report
        latest.area = run_view_area(area_request, surfaces)


def show_timeline(timeline: Timeline) -> None:
    _belong_to_current_scene()
    latest.timeline = timeline
    rows.resize(rows.state().frame_rows, len(timeline.seen) + len(timeline.never_seen))


def show_problem(problem: str) -> None:
    clear()
    _belong_to_current_scene()
    latest.problem = problem


def _belong_to_current_scene() -> None:
    if latest.scene_uid != current_scene().session_uid:
        clear()
        latest.scene_uid = current_scene().session_uid


def _mark_stale(_scene: Scene, depsgraph: Depsgraph) -> None:
    if latest.answer is None or latest.is_stale or depsgraph.mode == "RENDER":
        return
    latest.is_stale = any(isinstance(update.id, Object | Camera | Collection) for update in depsgraph.updates)


_handlers = Handlers(depsgraph_update_post=_mark_stale, frame_change_post=_mark_stale, load_pre=clear)


def register() -> None:
    _handlers.install()


def unregister() -> None:
    _handlers.remove()
    clear()
