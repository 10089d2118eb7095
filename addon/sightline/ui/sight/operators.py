"""Operators that check visibility and act on the answer."""

from typing import Any

from bpy.props import EnumProperty, IntProperty, StringProperty

from ...core.jobs.errors import SightlineError
from ...core.jobs.work import Work
from ...formats.visibility_report import format_of, write_report
from ...scene import settings
from ...scene.objects import select_only
from ...scene.sight.area import add_area_mesh, area_seen
from ...scene.sight.observers import scene_observer, stored_query
from ...scene.sight.timeline import checked_frames, watch
from ..files import Export, only
from ..interaction import Lengthy
from ..operating import Operation, needs_object_mode, object_named
from ..units import area_text
from . import live, results
from .listing import objects_of, records


class Observing(Operation):
    observer: StringProperty(
        name="Observer",
        description="Another object than the one chosen in the sidebar",
        options={"SKIP_SAVE", "HIDDEN"},
    )

    @classmethod
    def unmet(cls, context: Any) -> str | None:
        return None if context.scene.objects else "Add a camera, or an object to look from"

    def query(self) -> Any:
        return stored_query(object_named(self.observer, "observer") or scene_observer())


class SIGHTLINE_OT_check_visibility(Observing, Lengthy):
    """List what the observer sees, and why it does not see the rest"""

    bl_idname = "sightline.check_visibility"
    bl_label = "Check Visibility"

    def work(self, context: Any) -> Work[None]:
        yield from results.look_and_show(self.query())
        self.report({"INFO"}, f"{sum(record.visible for record in records()):,} of {len(records()):,} target(s) seen")


class SIGHTLINE_OT_check_frames(Observing, Lengthy):
    """Find on which frames each target is seen. With no observer chosen, follow the timeline's camera markers"""

    bl_idname = "sightline.check_frames"
    bl_label = "Check Frame Range"

    frame_start: IntProperty(name="Start", options={"SKIP_SAVE", "HIDDEN"})
    frame_end: IntProperty(name="End", options={"SKIP_SAVE", "HIDDEN"})

    def work(self, context: Any) -> Work[None]:
        first, last = (
            getattr(self if self.given(name) else context.scene, name) for name in ("frame_start", "frame_end")
        )
        frames = checked_frames(range(first, last + 1, context.scene.frame_step))
        live.pause(True)
        try:
            timeline = yield from watch(self.query, frames)
        finally:
            live.pause(False)
        results.show_timeline(timeline)
        self.report({"INFO"}, f"{len(timeline.seen):,} target(s) seen, {len(timeline.never_seen):,} never")


class SIGHTLINE_OT_toggle_live(Operation):
    """Check again whenever the scene or the frame changes"""

    bl_idname = "sightline.toggle_live"
    bl_label = "Live Visibility"
    bl_options = set()

    def run(self, context: Any) -> None:
        live.switch(not live.is_on())


class SIGHTLINE_OT_set_observer(Operation):
    """Look from the active object"""

    bl_idname = "sightline.set_observer"
    bl_label = "Set Active as Observer"

    @classmethod
    def unmet(cls, context: Any) -> str | None:
        return None if context.active_object else "Select the object to look from"

    def run(self, context: Any) -> None:
        settings.scene().observer = context.active_object


class _Selecting(Operation):
    is_seen = True

    @classmethod
    def unmet(cls, context: Any) -> str | None:
        return needs_object_mode(context) if results.current().answer else "Run Check Visibility first"

    def run(self, context: Any) -> None:
        seen = objects_of((record for record in records() if record.visible), context)
        chosen = select_only(seen if self.is_seen else set(objects_of(records(), context)) - set(seen))
        self.report({"INFO"}, f"Selected {len(chosen):,} object(s)")


class SIGHTLINE_OT_select_visible(_Selecting):
    """Select the targets that the observer sees"""

    bl_idname = "sightline.select_visible"
    bl_label = "Select Visible"


class SIGHTLINE_OT_select_unseen(_Selecting):
    """Select the targets of which the observer sees nothing"""

    bl_idname = "sightline.select_unseen"
    bl_label = "Select Unseen"
    is_seen = False


class SIGHTLINE_OT_clear_visibility(Operation):
    """Stop live mode, and remove the results and their lines"""

    bl_idname = "sightline.clear_visibility"
    bl_label = "Clear Visibility Results"
    bl_options = set()

    def run(self, context: Any) -> None:
        live.switch(False)
        results.clear()


class SIGHTLINE_OT_export_visibility(Export):
    """Save the results as JSON, CSV or COCO boxes"""

    bl_idname = "sightline.export_visibility"
    bl_label = "Export Visibility"
    stem = "visibility"

    filter_glob: only("*.json", "*.csv")
    format: EnumProperty(
        name="Format", items=(("JSON", "JSON", ""), ("CSV", "CSV", ""), ("COCO", "COCO", "Boxes of the visible parts"))
    )
    source: EnumProperty(
        name="Results",
        items=(("FRAME", "This Frame", "From Check Visibility"), ("RANGE", "Frame Range", "From Check Frame Range")),
        options={"SKIP_SAVE"},
    )

    @classmethod
    def unmet(cls, context: Any) -> str | None:
        return None if results.current().answer or results.current().timeline else "Run Check Visibility first"

    def suffix(self) -> str:
        return ".csv" if self.format == "CSV" else ".json"

    def run(self, context: Any) -> None:
        answer, timeline = results.current().answer, results.current().timeline
        if timeline is not None and (self.source == "RANGE" or answer is None):
            frames = timeline.frames
        elif answer is None or self.source == "RANGE":
            raise SightlineError("There are no results for a frame range: run Check Frame Range first")
        elif answer.is_rough:
            raise SightlineError("The live results are still rough: wait a moment, or run Check Visibility")
        else:
            frames = (answer.records,)
        write_report(self.path, frames, format_of(self.path, self.format.lower() if self.given("format") else None))
        self.report({"INFO"}, f"Saved {self.path.name}")


class SIGHTLINE_OT_view_area(Observing):
    """Add a mesh of the area that the observer sees at eye level"""

    bl_idname = "sightline.view_area"
    bl_label = "View Area to Mesh"

    def run(self, context: Any) -> None:
        query = self.query()
        area = area_seen(query)
        add_area_mesh(area, f"{query.observer.name} View Area")
        self.report({"INFO"}, f"The view area is {area_text(area.area)}")


CLASSES = (
    SIGHTLINE_OT_check_visibility,
    SIGHTLINE_OT_check_frames,
    SIGHTLINE_OT_toggle_live,
    SIGHTLINE_OT_set_observer,
    SIGHTLINE_OT_select_visible,
    SIGHTLINE_OT_select_unseen,
    SIGHTLINE_OT_clear_visibility,
    SIGHTLINE_OT_export_visibility,
    SIGHTLINE_OT_view_area,
)
