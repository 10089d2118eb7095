"""The latest answers, kept by name and outside the file, so that nothing here can dangle or be saved."""

import contextlib
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...core.camera.model import Camera
from ...core.jobs.errors import SightlineError
from ...core.jobs.work import Work
from ...core.numerics.arrays import Array
from ...core.visibility.records import FrameRecords
from ...core.visibility.sheets import View
from ...core.visibility.view_area import ViewArea
from ...scene import settings
from ...scene.handlers import Handlers
from ...scene.sight.area import area_seen
from ...scene.sight.observers import Query
from ...scene.sight.timeline import Timeline
from ...scene.sight.visibility import look, sight_lines
from ...scene.surfaces.snapshot import Snapshot
from ..operating import redraw

_MOST_LINES = 200


@dataclass(frozen=True, eq=False)
class Answer:
    records: FrameRecords
    seen_count: int
    seen_lines: Array
    blocked_lines: Array
    frustum: Array
    is_rough: bool


@dataclass
class Results:
    answer: Answer | None = None
    area: ViewArea | None = None
    timeline: Timeline | None = None
    problem: str = ""
    is_stale: bool = False
    scene: int = 0


latest = Results()


def look_and_show(query: Query, cells: float | None = None, surfaces: Snapshot | None = None) -> Work[None]:
    show_area(query, surfaces)
    seen = yield from look(query, cells, surfaces)
    lines = sight_lines(seen, _MOST_LINES)
    frustum = _frustum(seen.view, np.concatenate(lines)[:, 1])
    latest.answer = Answer(seen.report.records(), len(seen.report.visible), *lines, frustum, cells is not None)
    latest.problem, latest.is_stale = "", False
    _resize(_state().rows, len(seen.report.sightings))
    redraw()


def show_area(query: Query, surfaces: Snapshot | None = None, always: bool = False) -> None:
    if latest.scene != _scene_id():
        clear()
    latest.area, latest.scene = None, _scene_id()
    if always or settings.observer(query.observer).show_area:
        with contextlib.suppress(SightlineError):  # a view with no heading still has targets to report
            latest.area = area_seen(query, surfaces)


def show_timeline(timeline: Timeline) -> None:
    if latest.scene != _scene_id():
        clear()
    latest.timeline, latest.scene = timeline, _scene_id()
    _resize(_state().frame_rows, len(timeline.seen) + len(timeline.never_seen))


def show_problem(problem: str) -> None:
    clear()
    latest.problem, latest.scene = problem, _scene_id()


def current() -> Results:
    """Nothing, in another scene than the one that was checked."""
    return latest if latest.scene == _scene_id() else Results()


def clear(*_: Any) -> None:
    vars(latest).update(vars(Results()))


def _scene_id() -> int:
    context: Any = bpy.context
    return int(context.scene.session_uid)


def _state() -> Any:
    manager: Any = bpy.data.window_managers[0]
    return manager.sightline


def _resize(rows: Any, count: int) -> None:
    """A list needs an item for each row. They stay blank, and the row's number finds its record."""
    while len(rows) > count:
        rows.remove(len(rows) - 1)
    for _ in range(count - len(rows)):
        rows.add()


def _frustum(view: View, ends: Array) -> Array:
    """Drawn as far as the targets, since the clip range is usually much longer."""
    if not isinstance(view, Camera) or not view.is_linear:
        return np.empty((0, 2, 3))
    origins, directions = view.rays(np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * view.size)
    depth = min(float(view.depth(ends).max(initial=0)) * 1.1 or 10.0, view.far)
    corners = origins + directions * (depth / (directions @ view.forward))[:, None]
    return np.concatenate([np.stack([start, corners], axis=1) for start in (origins, np.roll(corners, 1, axis=0))])


def _mark_stale(_scene: Any, depsgraph: Any) -> None:
    if latest.answer is not None and depsgraph.mode != "RENDER":
        kinds = bpy.types.Object | bpy.types.Camera | bpy.types.Collection
        latest.is_stale = latest.is_stale or any(isinstance(update.id, kinds) for update in depsgraph.updates)


_handlers = Handlers(depsgraph_update_post=_mark_stale, frame_change_post=_mark_stale, load_pre=clear)
register = _handlers.install


def unregister() -> None:
    _handlers.remove()
    clear()
