"""What a level's guards see together."""

from dataclasses import dataclass, replace
from typing import Any, Self

from bpy.types import Collection, Object

from ..core.coverage.cells import DEFAULT_CELL_SIZE
from ..core.coverage.survey import WATCHED_HEIGHT
from ..core.jobs import inputs
from ..core.jobs.errors import SightlineError
from ..core.jobs.notices import by_cause
from ..core.jobs.requests import Checked, optional
from ..core.jobs.work import Work, finish, step
from ..core.visibility.view_area import ViewArea
from ..scene import lifetime, settings
from ..scene.objects import Objects, if_in_scene
from ..scene.sight.guards import Watch, areas_of, find_unwatched, guards_in, who_sees
from .observing import object_tuple
from .visibility import VisibilityRequest, run_visibility


def _checked_guards(value: Any, label: str) -> tuple[Object, ...]:
    guards = () if value is None else object_tuple(value, label)
    if isinstance(value, Collection):
        guards = tuple(guards_in(value))
    if not guards:
        raise SightlineError("There are no guards: choose a collection that holds them")
    return guards


@dataclass(frozen=True, kw_only=True)
class GuardsRequest:
    guards: Checked[tuple[Object, ...]] = Checked(_checked_guards, "The guards")
    targets: Checked[tuple[Object, ...] | None] = optional(object_tuple, "The targets")
    floor: Checked[tuple[Object, ...] | None] = optional(object_tuple, "The floor")
    cell: Checked[float] = Checked(inputs.positive, "The cell size", default=DEFAULT_CELL_SIZE)
    height: Checked[float] = Checked(inputs.not_negative, "The height", default=WATCHED_HEIGHT)

    @classmethod
    def from_settings(cls) -> Self:
        """Filled in from the scene's settings, which the sidebar shows."""
        stored = settings.scene().guards
        floor = if_in_scene(stored.floor)
        return cls(
            guards=stored.collection, targets=stored.targets, floor=floor, cell=stored.cell, height=stored.height
        )


def run_guards(request: GuardsRequest) -> Work[Watch]:
    looks = [VisibilityRequest.from_settings(guard) for guard in request.guards]
    if request.targets is not None:
        looks = [replace(look, targets=request.targets) for look in looks]
    steps = len(looks) + (request.floor is not None)
    reports = {}
    outlooks = []
    areas: dict[str, ViewArea] = {}
    for index, look in enumerate(looks):
        name = look.viewpoint.observer.name_full
        areas |= areas_of([look.viewpoint], None)
        observation = yield from step(run_visibility(look), index, steps)
        reports[name] = observation.report
        outlooks.append(observation.outlook)
    warnings = [warning for report in reports.values() for warning in report.warnings]
    warnings += [warning for area in areas.values() for warning in area.warnings]
    unwatched = None
    if request.floor is not None:
        finding = find_unwatched(outlooks, request.floor, cell_size=request.cell, height=request.height)
        unwatched, about_floor = yield from step(finding, len(looks), steps)
        warnings += about_floor
    return Watch(who_sees(reports), reports, areas, unwatched, by_cause(warnings))


@lifetime.registered
def check_guards(
    guards: Objects,
    *,
    targets: Objects | None = None,
    floor: Objects | None = None,
    cell: float = GuardsRequest.cell,
    height: float = GuardsRequest.height,
) -> Watch:
    """Who sees each target, and what nobody sees at `height` above a floor. Each guard uses its own settings."""
    return finish(run_guards(GuardsRequest(guards=guards, targets=targets, floor=floor, cell=cell, height=height)))
