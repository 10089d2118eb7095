"""Operators that map coverage and act on the map."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty

from ...core.jobs.errors import SightlineError
from ...core.jobs.work import Work
from ...scene import settings
from ...scene.objects import if_in_scene
from ...scene.sight.coverage import cover_as_set
from ...scene.sight.exports import export_coverage
from ...scene.sight.heat_map import add_heat_map, heat_map, read_heat_map, stored_style, summary
from ..files import Export, only
from ..interaction import Lengthy
from ..operating import Operation, needs_object_mode
from ..units import area_text
from ..viewport import main_view


class SIGHTLINE_OT_coverage(Lengthy):
    """Map which parts of the floor the cameras see, and in how much detail"""

    bl_idname = "sightline.coverage"
    bl_label = "Map Coverage"

    @classmethod
    def unmet(cls, context: Any) -> str | None:
        stored = settings.scene().coverage
        return needs_object_mode(context) if stored.floors or if_in_scene(stored.floor) else "Choose the floor to map"

    def work(self, context: Any) -> Work[None]:
        coverage = yield from cover_as_set()
        add_heat_map(coverage)
        self.warn(coverage.warnings)
        self.report({"INFO"}, f"{area_text(coverage.covered_area)} of {area_text(coverage.area)} is covered")


class _OnMap(Operation):
    @classmethod
    def unmet(cls, context: Any) -> str | None:
        return None if heat_map() else "Run Map Coverage first"


class SIGHTLINE_OT_go_to_blind_spot(_OnMap):
    """Put the 3D cursor on this blind spot, and center the view on it"""

    bl_idname = "sightline.go_to_blind_spot"
    bl_label = "Go to Blind Spot"

    index: IntProperty(name="Number", description="From 0 for the largest", min=0)

    def run(self, context: Any) -> None:
        spots = summary(heat_map())["blind_spots"]
        if self.index >= len(spots):
            raise SightlineError(f"The map lists {len(spots)} blind spots, so there is no number {self.index}")
        context.scene.cursor.location = spots[self.index]["location"]
        if (view := main_view(context)) is not None:
            shown = view.region.data
            shown.view_perspective = "PERSP" if shown.view_perspective == "CAMERA" else shown.view_perspective
            shown.view_location, shown.view_distance = (
                context.scene.cursor.location,
                5 * spots[self.index]["area"] ** 0.5 + 3,
            )


class SIGHTLINE_OT_export_coverage(_OnMap, Export):
    """Save the map as a plan to send, or as data"""

    bl_idname = "sightline.export_coverage"
    bl_label = "Export Coverage"
    stem = "coverage"

    filter_glob: only("*.png", "*.json", "*.csv")
    format: EnumProperty(
        name="Format",
        items=(
            ("PNG", "Plan (PNG)", "With a legend, a scale bar and the cameras"),
            ("JSON", "JSON", "The summary and every cell"),
            ("CSV", "CSV", "Every cell"),
        ),
    )
    title: StringProperty(name="Title", description="The plan's heading, or empty for the file's name")

    def suffix(self) -> str:
        return f".{self.format.lower()}"

    def run(self, context: Any) -> None:
        title = self.title or f"Camera coverage: {Path(bpy.data.filepath).stem or context.scene.name}"
        export_coverage(read_heat_map(), self.path, *stored_style(), title)
        self.report({"INFO"}, f"Saved {self.path.name}")


CLASSES = (SIGHTLINE_OT_coverage, SIGHTLINE_OT_go_to_blind_spot, SIGHTLINE_OT_export_coverage)
