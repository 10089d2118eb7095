"""Operators that check visibility and act on the answer."""

from dataclasses import replace
from typing import Literal

from bpy.types import Context, Object

from ...api.view_areas import ViewAreaRequest, run_view_area
from ...api.visibility import (
    FramesRequest,
    VisibilityExportRequest,
    VisibilityRequest,
    run_frames,
    run_visibility_export,
)
from ...core.jobs.errors import SightlineError
from ...core.jobs.work import Work
from ...core.visibility.records import FrameRecords
from ...formats.visibility_report import ReportFormat
from ...scene import settings
from ...scene.objects import current_scene, select_only
from ...scene.settings import properties as props
from ...scene.sight.observers import scene_observer
from ...scene.sight.timeline import Timeline
from ..files import Export, SavesCsv, only
from ..interaction import Lengthy
from ..operating import Operation, needs_object_mode, object_named
from ..units import area_text
from . import live, results
from .listing import objects_of, records


class Observing(Operation):
    observer: str = props.String(
        name="Observer",
        description="Another object than the one chosen in the sidebar",
        options={"SKIP_SAVE", "HIDDEN"},
    )

    @classmethod
    def unmet(cls, context: Context) -> str | None:
        return None if current_scene().objects else "Add a camera, or an object to look from"

    def chosen_observer(self) -> Object | None:
        return object_named(self.observer, "observer") or scene_observer()

    def visibility_request(self) -> VisibilityRequest:
        return VisibilityRequest.from_settings(self.chosen_observer())


class OverFrames(Operation):
    frame_start: int = props.Int(name="Start", options={"SKIP_SAVE", "HIDDEN"})
    frame_end: int = props.Int(name="End", options={"SKIP_SAVE", "HIDDEN"})

    def frames(self) -> range:
        """The scene's, unless a script gives others."""
        scene = current_scene()
        first = self.frame_start if self.given("frame_start") else scene.frame_start
        last = self.frame_end if self.given("frame_end") else scene.frame_end
        return range(first, last + 1, scene.frame_step)


class SIGHTLINE_OT_check_visibility(Observing, Lengthy):
    """List what the observer sees, and why it does not see the rest"""

    bl_idname = "sightline.check_visibility"
    bl_label = "Check Visibility"

    def work(self, context: Context) -> Work[None]:
        yield from results.check_and_show(self.visibility_request())
        seen_count = sum(record.visible for record in records())
        self.report({"INFO"}, f"{seen_count:,} of {len(records()):,} target(s) seen")


class SIGHTLINE_OT_check_frames(Observing, OverFrames, Lengthy):
    """Find on which frames each target is seen. With no observer chosen, follow the timeline's camera markers"""

    bl_idname = "sightline.check_frames"
    bl_label = "Check Frames"

    def work(self, context: Context) -> Work[None]:
        request = FramesRequest(frames=self.frames(), on_each_frame=self.visibility_request)
        with live.paused():
            timeline = yield from run_frames(request)
        results.show_timeline(timeline)
        self.report({"INFO"}, f"{len(timeline.seen):,} target(s) seen, {len(timeline.never_seen):,} never")


class SIGHTLINE_OT_toggle_live(Operation):
    """Check again whenever the scene or the frame changes"""

    bl_idname = "sightline.toggle_live"
    bl_label = "Live Visibility"
    bl_options = set()

    def run(self, context: Context) -> None:
        live.switch(not live.is_on())


class SIGHTLINE_OT_set_observer(Operation):
    """Look from the active object"""

    bl_idname = "sightline.set_observer"
    bl_label = "Set Active as Observer"

    @classmethod
    def unmet(cls, context: Context) -> str | None:
        return None if context.active_object else "Select the object to look from"

    def run(self, context: Context) -> None:
        settings.scene().observer = context.active_object


class _Selecting(Operation):
    """Subclasses give `objects`."""

    @classmethod
    def unmet(cls, context: Context) -> str | None:
        if results.current().answer is None:
            return "Run Check Visibility first"
        return needs_object_mode(context)

    def objects(self) -> list[Object]:
        raise NotImplementedError

    def run(self, context: Context) -> None:
        selected = select_only(self.objects())
        self.report({"INFO"}, f"Selected {len(selected):,} object(s)")


def _seen_objects() -> list[Object]:
    return objects_of(record for record in records() if record.visible)


class SIGHTLINE_OT_select_visible(_Selecting):
    """Select the targets that the observer sees"""

    bl_idname = "sightline.select_visible"
    bl_label = "Select Visible"

    def objects(self) -> list[Object]:
        return _seen_objects()


class SIGHTLINE_OT_select_unseen(_Selecting):
    """Select the targets of which the observer sees nothing"""

    bl_idname = "sightline.select_unseen"
    bl_label = "Select Unseen"

    def objects(self) -> list[Object]:
        seen = set(_seen_objects())  # an instancer counts as seen if any of its instances is
        return [obj for obj in objects_of(records()) if obj not in seen]


class SIGHTLINE_OT_clear_visibility(Operation):
    """Stop live mode, and remove the results and their lines"""

    bl_idname = "sightline.clear_visibility"
    bl_label = "Clear Visibility Results"
    bl_options = set()

    def run(self, context: Context) -> None:
        live.switch(False)
        results.clear()


class SIGHTLINE_OT_export_visibility(SavesCsv, Export):
    """Save the results as JSON, CSV or COCO boxes"""

    bl_idname = "sightline.export_visibility"
    bl_label = "Export Visibility"
    stem = "visibility"

    filter_glob: str = only("*.json", "*.csv")
    format: Literal["JSON", "CSV", "COCO"] = props.Enum(
        name="Format", items=(("JSON", "JSON", ""), ("CSV", "CSV", ""), ("COCO", "COCO", "Boxes of the visible parts"))
    )
    source: Literal["FRAME", "RANGE"] = props.Enum(
        name="Results",
        items=(("FRAME", "This Frame", "From Check Visibility"), ("RANGE", "Frame Range", "From Check Frames")),
        options={"SKIP_SAVE"},
    )

    @classmethod
    def unmet(cls, context: Context) -> str | None:
        shown = results.current()
        return None if shown.answer or shown.timeline else "Run Check Visibility first"

    def suffix(self) -> str:
        return ".csv" if self.format == "CSV" else ".json"

    def run(self, context: Context) -> None:
        chosen_format = ReportFormat[self.format] if self.given("format") else None
        result = self._result()
        run_visibility_export(
            VisibilityExportRequest(result=result, path=self.path, format=chosen_format, bom=self.bom)
        )
        self.report({"INFO"}, f"Saved {self.path.name}")
        shown = results.current()
        if shown.is_stale if isinstance(result, FrameRecords) else shown.timeline_is_stale:
            self.warn([results.STALE])

    def _result(self) -> FrameRecords | Timeline:
        shown = results.current()
        if self.source == "FRAME" and shown.answer is not None:
            if shown.answer.is_rough:
                raise SightlineError("The live results are still rough: wait a moment, or run Check Visibility")
            if shown.answer.is_preview:
                raise SightlineError("The live results are a preview, and a render may differ: run Check Visibility")
            return shown.answer.records
        if shown.timeline is None:
            raise SightlineError("There are no results for a frame range: run Check Frames first")
        return shown.timeline


class SIGHTLINE_OT_view_area(Observing):
    """Add a mesh of the area that the observer sees at eye level"""

    bl_idname = "sightline.view_area"
    bl_label = "View Area to Mesh"

    def run(self, context: Context) -> None:
        request = ViewAreaRequest.from_settings(self.chosen_observer())
        area = run_view_area(replace(request, add_mesh=True))
        self.report({"INFO"}, f"The view area is {area_text(area.area)}")
        self.warn(area.warnings)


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
