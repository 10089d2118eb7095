"""The Guards subpanel, its list of who sees what, and its operator."""

from functools import lru_cache
from typing import Any

from bpy.types import Context, UILayout, WindowManager

from ...api.guarding import GuardsRequest, run_guards
from ...core.jobs.work import Work
from ...scene import settings
from ...scene.settings.changes import Topic, reacts_to
from ...scene.sight.guards import Watch, guards_in
from ...scene.sight.observers import scene_observer
from ..interaction import Lengthy
from ..lists import NumberedList
from ..sidebar import SidebarPanel, figures, note
from ..sight import results, rows
from ..sight.listing import draw_list, select_record
from ..sight.panel import draw_cone_settings
from ..units import area_text


class SIGHTLINE_OT_check_guards(Lengthy):
    """List which guards see each target, and show the floor that none of them sees"""

    bl_idname = "sightline.check_guards"
    bl_label = "Check Guards"

    @classmethod
    def unmet(cls, context: Context) -> str | None:
        return None if settings.scene().guards.collection else "Choose the collection of guards, under Visibility"

    def work(self, context: Context) -> Work[None]:
        watch = yield from run_guards(GuardsRequest.from_settings())
        results.show_watch(watch)
        seen_count = sum(map(bool, watch.seen_by.values()))
        self.report({"INFO"}, f"{seen_count:,} of {len(watch.seen_by):,} target(s) seen by a guard")


@lru_cache(maxsize=1)
def _targets_of(watch: Watch | None) -> list[tuple[str, tuple[str, ...]]]:
    return [] if watch is None else list(watch.seen_by.items())


def _in_row(row: int) -> tuple[str, tuple[str, ...]] | None:
    targets = _targets_of(results.current().watch)
    return targets[row] if 0 <= row < len(targets) else None


@reacts_to(Topic.GUARD_ROW)
def _select_row(_manager: WindowManager) -> None:
    watch = results.current().watch
    if watch is not None and (target := _in_row(rows.state().guard_row)):
        records = (record for report in watch.reports.values() for record in report.records().records)
        select_record(next((record for record in records if record.name == target[0]), None))


class SIGHTLINE_UL_watched(NumberedList):
    def draw_row(self, layout: UILayout, row: int) -> None:
        if target := _in_row(row):
            name, guards = target
            split = layout.split(factor=0.5)
            split.label(text=name, icon="HIDE_OFF" if guards else "HIDE_ON", translate=False)
            split.label(
                text=f"{len(guards)} guards" if len(guards) > 1 else "".join(guards) or "Nobody", translate=False
            )

    def draw_filter(self, context: Context, layout: UILayout) -> None:
        layout.prop(self, "filter_name", text="", icon="VIEWZOOM")

    def filter_items(self, context: Context, data: object, property: str) -> Any:
        return self.named_like_filter(name for name, _ in _targets_of(results.current().watch)), []


class SIGHTLINE_PT_guards(SidebarPanel):
    bl_label = "Guards"
    bl_parent_id = "SIGHTLINE_PT_visibility"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: Context) -> None:
        stored = settings.scene().guards
        column = layout.column()
        column.prop(stored, "collection")
        if stored.collection is None:
            note(layout, context, "Put the guards in a collection, to see all their cones at once")
            return
        column.prop(stored, "show")
        column.prop(stored, "targets", placeholder="Their Own")
        column.prop(stored, "floor")
        if stored.floor is not None:
            column.prop(stored, "height")
            column.prop(stored, "cell")
        active = context.active_object
        if active is not None and active != scene_observer() and active in guards_in(stored.collection):
            box = layout.box().column()
            box.label(text=active.name, icon="OBJECT_DATA", translate=False)
            draw_cone_settings(box, active)
        layout.operator("sightline.check_guards", icon="COMMUNITY")
        shown = results.current()
        if shown.watch is not None:
            if shown.watch_is_stale:
                note(layout, context, results.STALE, "FILE_REFRESH")
            _draw_watch(layout, context, shown.watch)


def _draw_watch(layout: UILayout, context: Context, watch: Watch) -> None:
    draw_list(layout, "SIGHTLINE_UL_watched", items="guard_rows", active="guard_row", height=4)
    target = _in_row(rows.state().guard_row)
    if target and len(target[1]) > 1:
        note(layout, context, f"Seen by {', '.join(target[1])}", "HIDE_OFF")
    if (floor := watch.unwatched) is not None:
        figures(layout, ("Unwatched", f"{area_text(floor.area)}, {floor.area / floor.floor_area:.0%}"))
    for warning in watch.warnings:
        note(layout, context, warning, "ERROR")


CLASSES = (SIGHTLINE_OT_check_guards, SIGHTLINE_UL_watched, SIGHTLINE_PT_guards)
