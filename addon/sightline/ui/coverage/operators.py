"""Operators that map coverage and act on the map."""

import math
from pathlib import Path
from typing import Literal

import bpy
from bpy.types import Context, RegionView3D

from ...api.coverage_maps import (
    CoverageExportRequest,
    CoverageRequest,
    HeatMapRequest,
    run_coverage,
    run_coverage_export,
    run_heat_map,
    stored_floor,
)
from ...core.coverage.blind_spots import BlindSpot
from ...core.coverage.plan import title_for
from ...core.jobs.errors import SightlineError
from ...core.jobs.work import Work
from ...scene.objects import current_scene
from ...scene.settings import properties as props
from ...scene.sight.heat_map import heat_map, read_heat_map, read_summary, stored_banding
from ..context import view_of
from ..files import Export, SavesCsv, only
from ..interaction import Lengthy
from ..operating import Operation, needs_object_mode
from ..units import area_text
from ..viewport import main_view
from . import freshness


class SIGHTLINE_OT_coverage(Lengthy):
    """Map which parts of the floor the cameras see, and in how much detail"""

    bl_idname = "sightline.coverage"
    bl_label = "Map Coverage"

    @classmethod
    def unmet(cls, context: Context) -> str | None:
        if stored_floor() is None:
            return "Choose the floor to map"
        return needs_object_mode(context)

    def work(self, context: Context) -> Work[None]:
        coverage = yield from run_coverage(CoverageRequest.from_settings())
        run_heat_map(HeatMapRequest(result=coverage))
        freshness.forget()
        self.warn(coverage.warnings)
        self.report({"INFO"}, f"{area_text(coverage.covered_area)} of {area_text(coverage.area)} is covered")


class _OnMap(Operation):
    @classmethod
    def unmet(cls, context: Context) -> str | None:
        return None if heat_map() else "Run Map Coverage first"


class SIGHTLINE_OT_go_to_blind_spot(_OnMap):
    """Put the 3D cursor on this blind spot, and center the view on it"""

    bl_idname = "sightline.go_to_blind_spot"
    bl_label = "Go to Blind Spot"

    index: int = props.Int(name="Number", description="From 0 for the largest", min=0)

    def run(self, context: Context) -> None:
        obj = heat_map()
        assert obj is not None
        spots = read_summary(obj).blind_spots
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


class SIGHTLINE_OT_export_coverage(_OnMap, SavesCsv, Export):
    """Save the map as a plan to send, or as data"""

    bl_idname = "sightline.export_coverage"
    bl_label = "Export Coverage"
    stem = "coverage"

    filter_glob: str = only("*.png", "*.json", "*.csv")
    format: Literal["PNG", "JSON", "CSV"] = props.Enum(
        name="Format",
        items=(
            ("PNG", "Plan (PNG)", "With a legend, a scale bar and the cameras"),
            ("JSON", "JSON", "The summary and every cell"),
            ("CSV", "CSV", "Every cell"),
        ),
    )
    title: str = props.String(name="Title", description="The plan's heading, or empty for the file's name")

    def suffix(self) -> str:
        return f".{self.format.lower()}"

    def run(self, context: Context) -> None:
        banding = stored_banding()
        request = CoverageExportRequest(
            result=read_heat_map(),
            path=self.path,
            color_by=banding.by,
            thresholds=banding.thresholds,
            title=self.title or title_for(Path(bpy.data.filepath).stem or current_scene().name),
            bom=self.bom,
        )
        warnings = run_coverage_export(request)
        self.report({"INFO"}, f"Saved {self.path.name}")
        self.warn(warnings)


CLASSES = (SIGHTLINE_OT_coverage, SIGHTLINE_OT_go_to_blind_spot, SIGHTLINE_OT_export_coverage)
