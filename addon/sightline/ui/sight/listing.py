"""The lists of sightings, and of when each target is seen."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import bpy
import numpy as np
from bpy.types import Context, Object, UILayout, WindowManager

from ...core.numerics.runs import frame_runs
from ...core.visibility.records import Reason, Record
from ...scene.objects import current_scene, select_only, view_layer
from ...scene.settings import properties as props
from ...scene.settings.changes import Topic, reacts_to
from ..lists import NumberedList
from ..units import length_text
from . import results, rows

if TYPE_CHECKING:
    from bpy.stub_internal.rna_enums import IconItems

_ICONS: dict[str, "IconItems"] = {
    Reason.VISIBLE: "HIDE_OFF",
    Reason.OUT_OF_RANGE: "DRIVER_DISTANCE",
    Reason.OUT_OF_VIEW: "HIDE_ON",
    Reason.BLOCKED: "MOD_BOOLEAN",
}
_NEAREST_TO_SEEN_FIRST: list[str] = [Reason.VISIBLE, Reason.BLOCKED, Reason.OUT_OF_VIEW, Reason.OUT_OF_RANGE]
_SORT_KEYS: dict[str, Callable[[Record], tuple[float, float] | float | str]] = {
    "SEEN": lambda record: (_NEAREST_TO_SEEN_FIRST.index(record.reason), record.distance),
    "NAME": lambda record: record.name.casefold(),
    "DISTANCE": lambda record: record.distance,
    "FRACTION": lambda record: -record.fraction,
    "PIXELS": lambda record: -record.pixels,
}


def reason_text(reason: str) -> str:
    return reason.replace("_", " ").capitalize()


def records() -> tuple[Record, ...]:
    answer = results.current().answer
    return () if answer is None else answer.records.records


def record_in_row(row: int) -> Record | None:
    """A list may still have rows of an earlier answer, and has -1 for no active row."""
    listed = records()
    return listed[row] if 0 <= row < len(listed) else None


def objects_of(listed: Iterable[Record]) -> list[Object]:
    """An instance cannot be selected, so its instancer stands for it."""
    # Until the view layer is updated, it lists None for an object that has been deleted.
    present = {obj.name_full: obj for obj in view_layer().objects if obj is not None}
    names = dict.fromkeys(record.instancer or record.object for record in listed)
    return [present[name] for name in names if name in present]


def _timeline_names() -> list[str]:
    timeline = results.current().timeline
    return [] if timeline is None else [*timeline.seen, *timeline.never_seen]


def _timeline_name_in_row(row: int) -> str | None:
    names = _timeline_names()
    return names[row] if 0 <= row < len(names) else None


def select_record(record: Record | None) -> None:
    if bpy.context.mode == "OBJECT":
        select_only([] if record is None else objects_of([record]))


@reacts_to(Topic.SIGHTING_ROW)
def _select_row(_manager: WindowManager) -> None:
    select_record(record_in_row(rows.state().row))


@reacts_to(Topic.FRAME_ROW)
def _select_frame_row(_manager: WindowManager) -> None:
    timeline = results.current().timeline
    if timeline is not None:
        name = _timeline_name_in_row(rows.state().frame_row)
        matches = (record for frame in timeline.frames for record in frame.records if record.name == name)
        select_record(next(matches, None))


@lru_cache(maxsize=1)  # a list is filtered on every redraw
def _arranged(answer: results.Answer, *, text: str, show: str, sort_by: str, flag: int) -> tuple[list[int], list[int]]:
    """What `filter_items` returns: `flag` for each record that is listed, and the place that each moves to."""
    listed = answer.records.records

    def is_listed(record: Record) -> bool:
        return text in record.name.casefold() and show in ("ALL", record.reason.upper())

    keys = list(map(_SORT_KEYS[sort_by], listed))
    order = sorted(range(len(listed)), key=keys.__getitem__)
    return [flag if is_listed(record) else 0 for record in listed], np.argsort(order).tolist()


class SIGHTLINE_UL_sightings(NumberedList):
    show: str = props.Enum(
        name="Show", items=[("ALL", "All", ""), *((reason.name, reason_text(reason), "") for reason in Reason)]
    )
    sort_by: str = props.Enum(name="Sort By", items=[(key, f"By {key.title()}", "") for key in _SORT_KEYS])

    def draw_row(self, layout: UILayout, row: int) -> None:
        record = record_in_row(row)
        if record is None:
            return
        split = layout.split(factor=0.62)
        split.label(text=record.name, icon=_ICONS[record.reason], translate=False)
        right = split.row()
        right.alignment = "RIGHT"
        right.label(text=self._figure(record))

    def _figure(self, record: Record) -> str:
        if self.sort_by == "DISTANCE":
            return length_text(record.distance, digits=3)
        if self.sort_by == "PIXELS":
            return f"{record.pixels:,} px"
        if record.visible:
            return f"{record.fraction:.0%}"
        return reason_text(record.reason)

    def draw_filter(self, context: Context, layout: UILayout) -> None:
        layout.use_property_split = False
        layout.prop(self, "filter_name", text="", icon="VIEWZOOM")
        row = layout.row(align=True)
        row.prop(self, "show", text="")
        row.prop(self, "sort_by", text="")
        direction: IconItems = "SORT_DESC" if self.use_filter_sort_reverse else "SORT_ASC"
        row.prop(self, "use_filter_sort_reverse", text="", icon=direction)

    # The stubs say that `filter_items` returns nothing.
    def filter_items(self, context: Context, data: object, property: str) -> Any:
        answer = results.current().answer
        if answer is None:
            return [], []
        text = self.filter_name.casefold()
        return _arranged(answer, text=text, show=self.show, sort_by=self.sort_by, flag=self.bitflag_filter_item)


class SIGHTLINE_UL_frames(NumberedList):
    def draw_row(self, layout: UILayout, row: int) -> None:
        timeline = results.current().timeline
        name = _timeline_name_in_row(row)
        if timeline is None or name is None:
            return
        split = layout.split(factor=0.55)
        if name in timeline.seen:
            split.label(text=name, icon="HIDE_OFF", translate=False)
            split.label(text=frame_runs(timeline.seen[name], step=current_scene().frame_step))
        else:
            split.label(text=name, icon="HIDE_ON", translate=False)
            split.label(text="Never")

    def draw_filter(self, context: Context, layout: UILayout) -> None:
        layout.prop(self, "filter_name", text="", icon="VIEWZOOM")

    def filter_items(self, context: Context, data: object, property: str) -> Any:
        return self.named_like_filter(_timeline_names()), []


def draw_list(layout: UILayout, list_type: str, *, items: str, active: str, height: int) -> None:
    state = rows.state()
    layout.template_list(
        list_type, "", dataptr=state, propname=items, active_dataptr=state, active_propname=active, rows=height
    )


CLASSES = (rows.SightRow, rows.SightState, SIGHTLINE_UL_sightings, SIGHTLINE_UL_frames)


def register() -> None:
    setattr(WindowManager, rows.STATE, props.Pointer(type=rows.SightState))


def unregister() -> None:
    delattr(WindowManager, rows.STATE)
    _arranged.cache_clear()
