"""The Coverage section of the sidebar."""

from collections.abc import Sequence

from bpy.types import Context, Object, UILayout

from ...api.coverage_maps import stored_floor
from ...core.coverage.bands import DORI_NAMES, Band
from ...core.coverage.blind_spots import BlindSpot
from ...core.coverage.result import Contribution
from ...core.jobs.errors import SightlineError
from ...scene import settings
from ...scene.sight.fingerprint import OUT_OF_DATE
from ...scene.sight.heat_map import heat_map, is_from_newer_release, read_legend, read_summary
from ..sidebar import SidebarPanel, big_button, figures, note
from ..units import area_text
from . import freshness

_LISTED_SPOTS = 5


class SIGHTLINE_PT_coverage(SidebarPanel):
    bl_label = "Coverage"

    def fill(self, layout: UILayout, context: Context) -> None:
        stored = settings.scene().coverage
        big_button(layout, "sightline.coverage", "VIEW_CAMERA")
        column = layout.column()
        column.prop(stored, "floors" if stored.floors else "floor", text="Floor")
        if stored_floor() is None:
            note(column, context, "Choose the floor to map")
            return
        column.prop(stored, "cell")
        column.prop(stored, "height")
        obj = heat_map()
        if obj is None:
            return
        try:
            summary = read_summary(obj)
        except SightlineError as error:
            note(layout, context, str(error), "ERROR")
            return
        if freshness.is_out_of_date():
            note(layout, context, OUT_OF_DATE, "FILE_REFRESH")
        layout.prop(stored, "color_by")
        figures(layout, ("Covered", f"{area_text(summary.covered_area)}, {summary.covered_area / summary.area:.0%}"))
        layout.operator("sightline.export_coverage", icon="EXPORT")


class SIGHTLINE_PT_coverage_results(SidebarPanel):
    bl_label = "Results"
    bl_parent_id = "SIGHTLINE_PT_coverage"

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = heat_map()
        return obj is not None and not is_from_newer_release(obj)

    def fill(self, layout: UILayout, context: Context) -> None:
        obj = heat_map()
        assert obj is not None
        summary = read_summary(obj)
        _draw_bands(layout, read_legend(obj))
        _draw_cameras(layout, summary.cameras)
        _draw_blind_spots(layout, summary.blind_spots)
        for warning in summary.warnings:
            note(layout, context, warning, "ERROR")


def _draw_bands(layout: UILayout, bands: Sequence[Band]) -> None:
    rows = [(_short_name(band), area_text(band.area), f"{band.share:.0%}") for band in reversed(bands)]
    _draw_table(layout, ("Band", "Area", "Share"), rows)


def _short_name(band: Band) -> str:
    """The legend gives the thresholds, for which a row has no room."""
    for name in DORI_NAMES:
        if band.name.startswith(name):
            return name
    return band.name.removesuffix(" px/m")


def _draw_cameras(layout: UILayout, cameras: Sequence[Contribution]) -> None:
    rows = [(camera.camera, area_text(camera.area), area_text(camera.alone_area)) for camera in cameras]
    _draw_table(layout, ("Camera", "Sees", "Alone"), rows)


def _draw_blind_spots(layout: UILayout, spots: Sequence[BlindSpot]) -> None:
    column = layout.column(align=True)
    column.label(text="Largest Blind Spots" if spots else "No blind spots")
    for index, spot in enumerate(spots[:_LISTED_SPOTS]):
        column.operator("sightline.go_to_blind_spot", text=area_text(spot.area), icon="VIEWZOOM").index = index


def _draw_table(layout: UILayout, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    column = layout.column(align=True)
    _draw_row(column, header).active = False
    for cells in rows:
        _draw_row(column, cells)


def _draw_row(column: UILayout, cells: Sequence[str]) -> UILayout:
    name, *numbers = cells
    row = column.split(factor=0.36, align=True)
    row.label(text=name, translate=False)
    split = row.split(align=True)
    for number in numbers:
        right = split.row()
        right.alignment = "RIGHT"
        right.label(text=number)
    return row


class SIGHTLINE_PT_coverage_options(SidebarPanel):
    bl_label = "Options"
    bl_parent_id = "SIGHTLINE_PT_coverage"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: Context) -> None:
        stored = settings.scene().coverage
        column = layout.column()
        column.prop(stored, "floors", text="Floors", placeholder="One Mesh")
        column.prop(stored, "cameras", placeholder="All")
        column.prop(stored, "obstacles", placeholder="Everything")
        column.prop(stored, "see_through")
        column = layout.column(align=True)
        for index, name in enumerate(DORI_NAMES):
            column.prop(stored, "thresholds", index=index, text=f"{name} px/m" if index == 0 else name)
        obj = context.active_object
        if obj is not None and obj.type == "CAMERA":
            _draw_resolution(layout, obj)
        else:
            note(layout, context, "Select a camera to give it its own resolution")


def _draw_resolution(layout: UILayout, camera: Object) -> None:
    if settings.role(camera) == "PHOTO":
        width, height = settings.photo(camera).size
        figures(layout, (camera.name, f"{width} × {height}"))
        return
    stored = settings.observer(camera)
    layout.column(heading=camera.name).prop(stored, "use_resolution")
    if stored.use_resolution:
        layout.prop(stored, "resolution")


CLASSES = (SIGHTLINE_PT_coverage, SIGHTLINE_PT_coverage_results, SIGHTLINE_PT_coverage_options)
