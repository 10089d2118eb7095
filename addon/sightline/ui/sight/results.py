"""The latest answers, kept by name and outside the file, so that nothing here can dangle or be saved."""

import contextlib
from dataclasses import dataclass, fields, replace

from bpy.types import Camera, Collection, Depsgraph, Material, Object, Scene

from ...api.observing import ObserverRequest
from ...api.view_areas import ViewAreaRequest, run_view_area
from ...api.visibility import VisibilityRequest, run_visibility
from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Code, Notice
from ...core.jobs.work import Work
from ...core.visibility.records import FrameRecords
from ...core.visibility.view_area import ViewArea
from ...formats.datasets.frames import ExportedDataset
from ...scene import settings
from ...scene.cameras import render_size
from ...scene.handlers import Handlers
from ...scene.objects import current_scene, view_layer
from ...scene.sight.guards import Watch
from ...scene.sight.timeline import Timeline
from ...scene.surfaces.cache import snapshot
from ...scene.surfaces.rendered import viewport_will_do
from ...scene.surfaces.snapshot import Snapshot
from ..operating import redraw
from . import rows
from .masks import MaskPicture
from .sight_lines import SightLines, sight_lines

STALE = Notice("The scene has changed since: check again", Code.OUT_OF_DATE)


@dataclass(frozen=True, eq=False)
class Answer:
    records: FrameRecords
    seen_count: int
    lines: SightLines
    masks: MaskPicture | None
    is_rough: bool
    is_preview: bool = False  # of the viewport, where a render may differ


@dataclass
class Results:
    answer: Answer | None = None
    area: ViewArea | None = None
    timeline: Timeline | None = None
    watch: Watch | None = None
    dataset: ExportedDataset | None = None
    problem: str = ""
    is_stale: bool = False
    timeline_is_stale: bool = False
    watch_is_stale: bool = False
    render_setup: tuple[object, ...] = ()
    scene_uid: int = 0


latest = Results()


def current() -> Results:
    """Nothing, in another scene than the one that was checked."""
    return latest if latest.scene_uid == current_scene().session_uid else Results()


def clear(*_: object) -> None:
    vars(latest).update(vars(Results()))  # in place, since other modules hold `latest`


def check_and_show(request: VisibilityRequest, surfaces: Snapshot | None = None) -> Work[None]:
    """The sightings, and the view area if the observer's settings ask for it."""
    latest.area = None
    if settings.observer(request.viewpoint.observer).show_area:
        show_area(request, surfaces)
    yield from show_sightings(request, surfaces)


def preview(request: VisibilityRequest) -> Work[None]:
    """From the viewport, since asking a render after every change would hold up the interface."""
    is_preview = not viewport_will_do([request.viewpoint.observer])
    yield from check_and_show(request, snapshot())
    assert latest.answer is not None
    latest.answer = replace(latest.answer, is_preview=is_preview)


def show_sightings(request: VisibilityRequest, surfaces: Snapshot | None = None) -> Work[None]:
    _belong_to_current_scene()
    observation = yield from run_visibility(replace(request, keep_images=request.viewpoint.cone is None), surfaces)
    report = observation.report
    latest.answer = Answer(
        records=report.records(),
        seen_count=len(report.visible),
        lines=sight_lines(observation),
        masks=MaskPicture.of(observation),
        is_rough=request.max_rays is not None,
    )
    latest.problem = ""
    latest.is_stale = False
    latest.render_setup = _render_setup()
    rows.resize(rows.state().rows, len(report.sightings))
    redraw()


def show_area(request: VisibilityRequest, surfaces: Snapshot | None = None) -> None:
    _belong_to_current_scene()
    latest.area = None
    area_request = ViewAreaRequest(**{field.name: getattr(request, field.name) for field in fields(ObserverRequest)})
    with contextlib.suppress(SightlineError):  # a view with no heading still has targets to report
        latest.area = run_view_area(area_request, surfaces)


def show_timeline(timeline: Timeline) -> None:
    _belong_to_current_scene()
    view_layer().update()  # or the return to the first frame would be heard as a change
    latest.timeline = timeline
    latest.timeline_is_stale = False
    latest.render_setup = _render_setup()
    rows.resize(rows.state().frame_rows, len(timeline.seen) + len(timeline.never_seen))


def show_watch(watch: Watch) -> None:
    _belong_to_current_scene()
    latest.watch = watch
    latest.watch_is_stale = False
    latest.render_setup = _render_setup()
    rows.resize(rows.state().guard_rows, len(watch.seen_by))


def show_dataset(exported: ExportedDataset) -> None:
    _belong_to_current_scene()
    latest.dataset = exported


def show_problem(problem: str) -> None:
    clear()
    _belong_to_current_scene()
    latest.problem = problem


def _belong_to_current_scene() -> None:
    if latest.scene_uid != current_scene().session_uid:
        clear()
        latest.scene_uid = current_scene().session_uid


def _render_setup() -> tuple[object, ...]:
    """What an answer depends on among the scene's own settings, whose updates also come for a selection."""
    scene = current_scene()
    render = scene.render
    region = (render.border_min_x, render.border_min_y, render.border_max_x, render.border_max_y)
    return (
        render_size(),
        render.pixel_aspect_x / render.pixel_aspect_y,
        render.use_border and (render.use_crop_to_border, region),
        render.use_simplify and render.simplify_subdivision_render,
        scene.background_set and scene.background_set.session_uid,
        view_layer().name,
    )


def _has_changed_objects(depsgraph: Depsgraph) -> bool:
    return any(isinstance(update.id, Object | Camera | Collection | Material) for update in depsgraph.updates)


def _on_frame(_scene: Scene, depsgraph: Depsgraph) -> None:
    is_fresh = (latest.answer and not latest.is_stale) or (latest.watch and not latest.watch_is_stale)
    if is_fresh and depsgraph.mode != "RENDER" and _has_changed_objects(depsgraph):
        latest.is_stale = latest.answer is not None
        latest.watch_is_stale = latest.watch is not None


def _on_edit(_scene: Scene, depsgraph: Depsgraph) -> None:
    if not (latest.answer or latest.timeline or latest.watch) or depsgraph.mode == "RENDER":
        return
    is_beyond_viewport = not len(depsgraph.updates)
    if is_beyond_viewport or _has_changed_objects(depsgraph) or latest.render_setup != _render_setup():
        _mark_stale()


def _mark_stale(*_: object) -> None:
    latest.is_stale = latest.answer is not None
    latest.timeline_is_stale = latest.timeline is not None
    latest.watch_is_stale = latest.watch is not None


_handlers = Handlers(
    depsgraph_update_post=_on_edit,
    frame_change_post=_on_frame,
    undo_post=_mark_stale,
    redo_post=_mark_stale,
    load_pre=clear,
)


def register() -> None:
    _handlers.install()


def unregister() -> None:
    _handlers.remove()
    clear()
