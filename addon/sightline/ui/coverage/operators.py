"""Operators that map coverage and act on the map."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Literal

import bpy
from bpy.types import Context, Event, Object, RegionView3D

from ...api.coverage_exports import (
    CoverageExportRequest,
    ScheduleExportRequest,
    run_coverage_export,
    run_schedule_export,
)
from ...api.coverage_maps import (
    CoverageRequest,
    HeatMapRequest,
    differs_from_settings,
    run_coverage,
    run_heat_map,
    stored_floor,
)
from ...core.coverage.blind_spots import BlindSpot
from ...core.coverage.page import share_text
from ...core.coverage.plan import title_for
from ...core.coverage.result import Coverage
from ...core.jobs.errors import SightlineError
from ...core.jobs.work import Work
from ...scene import settings, site
from ...scene.objects import current_scene, view_layer
from ...scene.settings import properties as props
from ...scene.sight.fingerprint import OUT_OF_DATE
from ...scene.sight.heat_map import heat_map, read_heat_map, read_summary, shown_part, stored_banding
from ..context import layout_of, view_of
from ..files import Export, SavesCsv, only
from ..interaction import Lengthy, Outcome
from ..operating import Operation, needs_object_mode
from ..sidebar import split_properties
from ..units import area_text
from ..viewport import main_view
from . import freshness


def map_coverage(floor: Object | None = None) -> Work[Coverage]:
    """As the sidebar has it set up. A `floor` becomes the sidebar's, once it is mapped."""
    coverage = yield from run_coverage(CoverageRequest.from_settings(floor))
    run_heat_map(HeatMapRequest(result=coverage))
    if floor is not None:
        settings.scene().coverage.floor = floor
    freshness.forget()
    return coverage


def share_summary(coverage: Coverage) -> str:
    return f"{share_text(coverage.share_at_density)} of the open floor has {coverage.required_density:g} px/m"


def _selected_floor() -> Object | None:
    """The only selected mesh, or else the active one."""
    objects = view_layer().objects
    selected = list(filter(_may_be_floor, objects.selected))
    if len(selected) == 1:
        return selected[0]
    return objects.active if _may_be_floor(objects.active) else None


def _may_be_floor(obj: Object | None) -> bool:
    return obj is not None and obj.type == "MESH" and settings.role(obj) == "NONE"


class SIGHTLINE_OT_coverage(Lengthy):
    """Map which parts of the floor the cameras see, and in how much detail. With no floor chosen, the selected mesh"""

    bl_idname = "sightline.coverage"
    bl_label = "Map Coverage"

    @classmethod
    def unmet(cls, context: Context) -> str | None:
        if stored_floor() is None and _selected_floor() is None:
            return "Choose the floor to map, or select it"
        return needs_object_mode(context)

    def work(self, context: Context) -> Work[None]:
        coverage = yield from map_coverage(_selected_floor() if stored_floor() is None else None)
        shown = shown_part(coverage)
        covered = f"{area_text(shown.covered_area)} of {area_text(shown.area)} is covered"
        self.report({"INFO"}, f"{covered}; {share_summary(shown)}")
        self.warn(coverage.warnings)  # last, as the status bar shows only the last report


class _OnMap(Operation):
    @classmethod
    def unmet(cls, context: Context) -> str | None:
        return None if heat_map() else "Run Map Coverage first"


class SIGHTLINE_OT_go_to_blind_spot(_OnMap):
    """Put the 3D cursor on this blind spot, and center the view on it"""

    bl_idname = "sightline.go_to_blind_spot"
    bl_label = "Go to Blind Spot"

    index: int = props.Int(name="Number", description="From 0 for the largest", min=0)
    open_floor: bool = props.Bool(name="Open Floor", description="Count only those on the shown storey's open floor")

    def run(self, context: Context) -> None:
        obj = heat_map()
        assert obj is not None
        spots = (
            shown_part(read_heat_map()).shifted(-site.origin()).open_blind_spots
            if self.open_floor
            else read_summary(obj).blind_spots
        )
        if self.index >= len(spots):
            raise SightlineError(f"The map lists {len(spots)} blind spots, so there is no number {self.index}")
        spot = spots[self.index]
        current_scene().cursor.location = spot.location
        if view := main_view(context):
            _center_on(view_of(view.region), spot)


def _center_on(view: RegionView3D, spot: BlindSpot) -> None:
    if view.view_perspective == "CAMERA":
        view.view_perspective = "PERSP"
    view.view_location = spot.location
    view.view_distance = 5 * math.sqrt(spot.area) + 3  # far enough to show what is around it


class SIGHTLINE_OT_export_coverage(_OnMap, SavesCsv, Export, Lengthy):
    """Save the shown storeys as a report or a plan to send, or as data"""

    bl_idname = "sightline.export_coverage"
    bl_label = "Export Coverage"
    stem = "coverage"

    filter_glob: str = only("*.html", "*.svg", "*.png", "*.json", "*.csv")
    format: Literal["PNG", "JSON", "CSV", "HTML", "SVG", "SCHEDULE"] = props.Enum(
        name="Format",
        items=(
            ("HTML", "Report (HTML)", "Plans, schedule, zones and pictures in one file, which prints to A4", 3),
            ("SVG", "Plans (SVG)", "Every storey, with view wedges and a legend", 4),
            ("PNG", "Plan (PNG)", "With a legend, a scale bar and the cameras", 0),
            ("SCHEDULE", "Camera Schedule (CSV)", "Each camera's position, aim, lens and area", 5),
            ("JSON", "JSON", "The summary and every cell", 1),
            ("CSV", "Cells (CSV)", "Every cell", 2),
        ),
        default="PNG",
    )
    title: str = props.String(name="Title", description="The heading, or empty for the file's name")

    def suffix(self) -> str:
        return ".csv" if self.format == "SCHEDULE" else f".{self.format.lower()}"

    def invoke(self, context: Context, event: Event) -> Outcome:
        if not self.properties.is_property_set("format", ghost=False) and not self.given("filepath"):
            self.format = "HTML"
        return super().invoke(context, event)

    def draw(self, context: Context) -> None:
        layout = split_properties(layout_of(self))
        layout.prop(self, "format")
        if self.suffix() == ".csv":
            layout.prop(self, "bom")
        elif self.format != "JSON":
            layout.prop(self, "title")

    def work(self, context: Context) -> Work[None]:
        result = shown_part(read_heat_map())
        obj = heat_map()
        if obj is not None and differs_from_settings(obj):
            result = replace(result, warnings=(*result.warnings, OUT_OF_DATE))
        if self.format == "SCHEDULE" and self.path.suffix.lower() == ".csv":
            warnings = run_schedule_export(ScheduleExportRequest(result=result, path=self.path, bom=self.bom))
        else:
            banding = stored_banding()
            request = CoverageExportRequest(
                result=result,
                path=self.path,
                color_by=banding.by,
                thresholds=banding.thresholds,
                title=self.title or title_for(Path(bpy.data.filepath).stem or current_scene().name),
                bom=self.bom,
            )
            warnings = yield from run_coverage_export(request)
        self.report({"INFO"}, f"Saved {self.path.name}")
        self.warn(warnings)


CLASSES = (SIGHTLINE_OT_coverage, SIGHTLINE_OT_go_to_blind_spot, SIGHTLINE_OT_export_coverage)
