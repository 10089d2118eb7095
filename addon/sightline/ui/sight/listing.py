"""The lists of sightings, and of when each target is seen."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import bpy
import numpy as np
from bpy.props import CollectionProperty, EnumProperty, IntProperty

from ...core.visibility.records import Record, frame_runs
from ...core.visibility.survey import REASONS
from ...scene.objects import select_only
from ...scene.settings.changes import Topic, announce, reacts_to
from ..units import length_text
from . import results

REASON_NAMES = {reason: reason.replace("_", " ").capitalize() for reason in REASONS}
_ICONS = dict(zip(REASONS, ("HIDE_OFF", "DRIVER_DISTANCE", "HIDE_ON", "MOD_BOOLEAN")))
_SORT_KEYS = {
    "SEEN": lambda record: (not record.visible, -REASONS.index(record.reason), record.distance),
    "NAME": lambda record: record.name.casefold(),
    "DISTANCE": lambda record: record.distance,
    "FRACTION": lambda record: -record.fraction,
    "PIXELS": lambda record: -record.pixels,
}


def objects_of(records: Iterable[Record], context: Any) -> list[Any]:
    """An instance cannot be selected, so its instancer stands for it."""
    present = {obj.name_full: obj for obj in context.view_layer.objects if obj is not None}
    names = dict.fromkeys(record.instancer or record.object for record in records)
    return [present[name] for name in names if name in present]


def records() -> tuple[Record, ...]:
    answer = results.current().answer
    return () if answer is None else answer.records.records


def _frame_names() -> list[str]:
    timeline = results.current().timeline
    return [] if timeline is None else [*timeline.seen, *timeline.never_seen]


@reacts_to(Topic.SIGHTING_ROW)
def _select_row(manager: Any) -> None:
    context, state = bpy.context, manager.sightline
    if context.mode == "OBJECT":
        select_only(objects_of(records()[state.row : state.row + 1], context))


@reacts_to(Topic.FRAME_ROW)
def _select_frame_row(manager: Any) -> None:
    context, state = bpy.context, manager.sightline
    timeline, names = results.current().timeline, _frame_names()[state.frame_row : state.frame_row + 1]
    if timeline is not None and context.mode == "OBJECT":
        found = next((one for frame in timeline.frames for one in frame.records if one.name in names), None)
        select_only(objects_of([found] if found else [], context))


class SightRow(bpy.types.PropertyGroup):
    pass


class SightState(bpy.types.PropertyGroup):
    rows: CollectionProperty(type=SightRow)
    row: IntProperty(name="Target", description="Click to select it", default=-1, update=announce(Topic.SIGHTING_ROW))
    frame_rows: CollectionProperty(type=SightRow)
    frame_row: IntProperty(
        name="Target", description="Click to select it", default=-1, update=announce(Topic.FRAME_ROW)
    )


@lru_cache(maxsize=1)
def _arranged(answer: results.Answer, text: str, show: str, sort_by: str, flag: int) -> tuple[list[int], list[int]]:
    listed = answer.records.records
    flags = [flag * (text in one.name.casefold() and show in ("ALL", one.reason.upper())) for one in listed]
    key: Any = _SORT_KEYS[sort_by]
    return flags, np.argsort(sorted(range(len(listed)), key=lambda at: key(listed[at]))).tolist()


class SIGHTLINE_UL_sightings(bpy.types.UIList):
    show: EnumProperty(
        name="Show", items=[("ALL", "All", ""), *((reason.upper(), name, "") for reason, name in REASON_NAMES.items())]
    )
    sort_by: EnumProperty(name="Sort By", items=[(key, f"By {key.title()}", "") for key in _SORT_KEYS])

    def draw_item(
        self,
        context: Any,
        layout: Any,
        data: Any,
        item: Any,
        icon: Any,
        active_data: Any,
        active_property: Any,
        index: Any,
        flt_flag: Any,
    ) -> None:
        for record in records()[index : index + 1]:
            split = layout.split(factor=0.62)
            split.label(text=record.name, icon=_ICONS[record.reason], translate=False)
            values = {"DISTANCE": length_text(record.distance, 3), "PIXELS": f"{record.pixels:,} px"}
            usual = f"{record.fraction:.0%}" if record.visible else REASON_NAMES[record.reason]
            right = split.row()
            right.alignment = "RIGHT"
            right.label(text=values.get(self.sort_by, usual))

    def draw_filter(self, context: Any, layout: Any) -> None:
        layout.use_property_split = False
        layout.prop(self, "filter_name", text="", icon="VIEWZOOM")
        row = layout.row(align=True)
        row.prop(self, "show", text="")
        row.prop(self, "sort_by", text="")
        row.prop(
            self, "use_filter_sort_reverse", text="", icon="SORT_DESC" if self.use_filter_sort_reverse else "SORT_ASC"
        )

    def filter_items(self, context: Any, data: Any, property: Any) -> Any:
        answer = results.current().answer
        if answer is None:
            return [], []
        return _arranged(answer, self.filter_name.casefold(), self.show, self.sort_by, self.bitflag_filter_item)


class SIGHTLINE_UL_frames(bpy.types.UIList):
    def draw_item(
        self,
        context: Any,
        layout: Any,
        data: Any,
        item: Any,
        icon: Any,
        active_data: Any,
        active_property: Any,
        index: Any,
        flt_flag: Any,
    ) -> None:
        timeline = results.current().timeline
        for target in _frame_names()[index : index + 1] if timeline else ():
            frames = timeline.seen.get(target) if timeline else None
            split = layout.split(factor=0.55)
            split.label(text=target, icon="HIDE_OFF" if frames else "HIDE_ON", translate=False)
            split.label(text=frame_runs(frames, context.scene.frame_step) if frames else "Never")

    def draw_filter(self, context: Any, layout: Any) -> None:
        layout.prop(self, "filter_name", text="", icon="VIEWZOOM")

    def filter_items(self, context: Any, data: Any, property: Any) -> Any:
        text = self.filter_name.casefold()
        return [self.bitflag_filter_item * (text in name.casefold()) for name in _frame_names()], []


CLASSES = (SightRow, SightState, SIGHTLINE_UL_sightings, SIGHTLINE_UL_frames)


def register() -> None:
    manager: Any = bpy.types.WindowManager
    props: Any = bpy.props
    manager.sightline = props.PointerProperty(type=SightState)


def unregister() -> None:
    manager: Any = bpy.types.WindowManager
    del manager.sightline
    _arranged.cache_clear()
