"""The Coverage section of the sidebar."""

from collections.abc import Sequence

from bpy.types import Context, Object, UILayout

from ...api.coverage_maps import stored_floor
from ...core.coverage.bands import DORI_NAMES, OODPCVS_NAMES, Band
from ...core.coverage.blind_spots import BlindSpot
from ...core.coverage.page import share_text, zone_result, zones_passing
from ...core.coverage.result import Contribution
from ...core.coverage.zones import Zone
from ...core.jobs.errors import SightlineError
from ...scene import settings
from ...scene.cameras import camera_data
from ...scene.settings.zones import ZONE_DENSITY, zone_density
from ...scene.sight.fingerprint import OUT_OF_DATE
from ...scene.sight.heat_map import (
    heat_map,
    is_from_newer_release,
    read_legend,
    stored_banding,
    thresholds_setting,
)
from ..sidebar import SidebarPanel, big_button, figures, note
from ..units import area_text, length_text
from . import following, freshness
from .figures import Figures, figures_of

_LISTED_SPOTS = 5


class SIGHTLINE_PT_coverage(SidebarPanel):
    bl_label = "Coverage"

    def fill(self, layout: UILayout, context: Context) -> None:
        stored = settings.scene().coverage
        obj = heat_map()
        row = big_button(layout, "sightline.coverage", "VIEW_CAMERA")
        if obj is not None:
            row.prop(stored, "live", text="", icon="PLAY")
        column = layout.column()
        column.prop(stored, "floors" if stored.floors else "floor", text="Floor", placeholder="Selected Mesh")
        has_floor = stored_floor() is not None
        if has_floor:
            column.prop(stored, "cell")
            column.prop(stored, "height")
        row = layout.row(align=True)
        row.operator("sightline.add_camera", text="Camera", icon="ADD")
        if has_floor:
            row.operator("sightline.add_zone", text="Zone", icon="ADD")
            layout.operator("sightline.suggest_cameras", icon="SHADERFX")
        if obj is None:
            return
        try:
            shown = figures_of(obj)
        except SightlineError as error:
            note(layout, context, str(error), "ERROR")
            return
        if following.live_error():
            note(layout, context, following.live_error(), "ERROR")
        elif not stored.live and freshness.is_out_of_date():
            note(layout, context, OUT_OF_DATE, "FILE_REFRESH")
        _draw_figures(layout, context, shown)
        for warning in shown.warnings:
            note(layout, context, warning, "ERROR")
        layout.operator("sightline.export_coverage", icon="EXPORT")


def _draw_figures(layout: UILayout, context: Context, shown: Figures) -> None:
    stored = settings.scene().coverage
    if not shown.has_open_floor:
        note(layout, context, "Run Map Coverage again for the open floor")
    if shown.storeys > 1:
        layout.prop(stored, "storey", text="Storey" if stored.storey else "All Storeys")
    rows = [
        ("Open Floor" if shown.has_open_floor else "Floor", area_text(shown.open_area)),
        (f"{stored.required_density:g} px/m", share_text(shown.share_at_density)),
        (f"Seen by {stored.required_count}+", share_text(shown.share_at_count)),
    ]
    if passing := zones_passing(shown.zones):
        rows.append(("Zones", f"{passing} pass"))
    figures(layout, *rows)


class SIGHTLINE_PT_coverage_camera(SidebarPanel):
    bl_label = "Camera"
    bl_parent_id = "SIGHTLINE_PT_coverage"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return following.planned_camera() is not None

    def fill(self, layout: UILayout, context: Context) -> None:
        if camera := following.planned_camera():
            _draw_datasheet(layout, camera)
        reach = following.reach()
        if reach is None:
            return
        hung = reach.installation
        figures(
            layout,
            ("Mount Height", length_text(hung.mount_height, 3)),
            ("Pan", f"{hung.pan_deg:.1f}°"),
            ("Tilt", f"{hung.tilt_deg:z.1f}°"),
        )
        distances = list(zip(stored_banding().level_names, reach.distances.tolist()))
        figures(layout, *((name, f"to {length_text(distance, 3)}") for name, distance in reversed(distances)))


def _draw_datasheet(layout: UILayout, camera: Object) -> None:
    stored = settings.observer(camera)
    if stored.use_resolution:
        layout.prop(stored, "resolution")
    else:
        layout.prop(stored, "use_resolution")
    data = camera_data(camera)
    column = layout.column(align=True)
    if data.type == "PERSP":
        column.prop(data, "angle", text="Angle")
        column.prop(data, "lens", text="Focal Length")
        column.prop(data, "sensor_height" if data.sensor_fit == "VERTICAL" else "sensor_width", text="Sensor")
    elif data.type == "PANO" and data.panorama_type == "EQUIRECTANGULAR":
        sides = {"longitude_min": "Left", "longitude_max": "Right", "latitude_min": "Bottom", "latitude_max": "Top"}
        for name, text in sides.items():
            column.prop(data, name, text=text)
    elif data.type == "PANO" and data.panorama_type.startswith("FISHEYE"):
        column.prop(data, "fisheye_fov", text="Angle")


class SIGHTLINE_PT_coverage_zone(SidebarPanel):
    bl_label = "Zone"
    bl_parent_id = "SIGHTLINE_PT_coverage"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.active_object is not None and bool(zone_density(context.active_object))

    def fill(self, layout: UILayout, context: Context) -> None:
        layout.prop(context.active_object, "name")
        layout.prop(context.active_object, ZONE_DENSITY, text="px/m")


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
        layout.prop(settings.scene().coverage, "color_by")
        _draw_bands(layout, read_legend(obj))
        try:
            shown = figures_of(obj)
        except SightlineError:  # which the panel above has said
            return
        _draw_zones(layout, shown.zones)
        _draw_cameras(layout, shown.cameras)
        _draw_blind_spots(layout, shown.blind_spots)


def _draw_zones(layout: UILayout, zones: Sequence[Zone]) -> None:
    if zones:
        rows = [(zone.name, share_text(zone.share) if zone.area else "", zone_result(zone)) for zone in zones]
        _draw_table(layout, ("Zone", "Share", "Result"), rows)


def _draw_bands(layout: UILayout, bands: Sequence[Band]) -> None:
    rows = [(_short_name(band), area_text(band.area), f"{band.share:.0%}") for band in reversed(bands)]
    _draw_table(layout, ("Band", "Area", "Share"), rows)


def _short_name(band: Band) -> str:
    """The legend gives the thresholds, for which a row has no room."""
    for name in (*DORI_NAMES, *OODPCVS_NAMES):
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
        button = column.operator("sightline.go_to_blind_spot", text=area_text(spot.area), icon="VIEWZOOM")
        button.index = index
        button.open_floor = True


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
        column = layout.column(align=True)
        column.prop(stored, "required_density", text="Needs px/m")
        column.prop(stored, "required_count", text="Cameras")
        column = layout.column()
        column.prop(stored, "floors", text="Floors", placeholder="One Mesh")
        column.prop(stored, "cameras", placeholder="All")
        column.prop(stored, "obstacles", placeholder="Everything")
        column.prop(stored, "see_through")
        column.prop(stored, "use_levels")
        if stored.use_levels:
            column = layout.column(align=True)
            column.prop(stored, "levels", index=0, text="From Z")
            column.prop(stored, "levels", index=1, text="To")
        layout.row().prop(stored, "edition", expand=True)
        column = layout.column(align=True)
        for index, name in enumerate(stored_banding().level_names):
            column.prop(stored, thresholds_setting(), index=index, text=f"{name} px/m" if index == 0 else name)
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


CLASSES = (
    SIGHTLINE_PT_coverage,
    SIGHTLINE_PT_coverage_camera,
    SIGHTLINE_PT_coverage_zone,
    SIGHTLINE_PT_coverage_results,
    SIGHTLINE_PT_coverage_options,
)
