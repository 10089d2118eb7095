"""The Coverage section of the sidebar."""

from typing import Any

from ...core.coverage.bands import DORI_NAMES
from ...scene import settings
from ...scene.objects import if_in_scene
from ...scene.sight.heat_map import heat_map, summary
from ..sidebar import SidebarPanel, big_button, figures, note
from ..units import area_text

_LISTED_SPOTS = 5


class SIGHTLINE_PT_coverage(SidebarPanel):
    bl_label = "Coverage"

    def fill(self, layout: Any, context: Any) -> None:
        stored = settings.scene().coverage
        big_button(layout, "sightline.coverage", "VIEW_CAMERA")
        column = layout.column()
        column.prop(stored, "floors" if stored.floors else "floor", text="Floor")
        if not stored.floors and not if_in_scene(stored.floor):
            note(column, context, "Choose the floor to map")
            return
        column.prop(stored, "cell")
        column.prop(stored, "height")
        if obj := heat_map():
            facts = summary(obj)
            layout.prop(stored, "color_by")
            figures(
                layout, ("Covered", f"{area_text(facts['covered_area'])}, {facts['covered_area'] / facts['area']:.0%}")
            )
            layout.operator("sightline.export_coverage", icon="EXPORT")


class SIGHTLINE_PT_coverage_results(SidebarPanel):
    bl_label = "Results"
    bl_parent_id = "SIGHTLINE_PT_coverage"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return heat_map() is not None

    def fill(self, layout: Any, context: Any) -> None:
        facts = summary(heat_map())
        bands = [(_short(band["name"]), area_text(band["area"]), f"{band['share']:.0%}") for band in facts["legend"]]
        _table(layout, ("Band", "Area", "Share"), bands[::-1])
        shares = [(one["camera"], area_text(one["area"]), area_text(one["alone_area"])) for one in facts["cameras"]]
        _table(layout, ("Camera", "Sees", "Alone"), shares)
        column = layout.column(align=True)
        column.label(text="Largest Blind Spots" if facts["blind_spots"] else "No blind spots")
        for index, spot in enumerate(facts["blind_spots"][:_LISTED_SPOTS]):
            column.operator("sightline.go_to_blind_spot", text=area_text(spot["area"]), icon="VIEWZOOM").index = index
        for warning in facts["warnings"]:
            note(layout, context, warning, "ERROR")


def _short(band: str) -> str:
    """The legend gives the thresholds, for which a row has no room."""
    return next((name for name in DORI_NAMES if band.startswith(name)), band.removesuffix(" px/m"))


def _table(layout: Any, header: tuple[str, ...], rows: list[Any]) -> None:
    column = layout.column(align=True)
    for cells in (header, *rows):
        row = column.split(factor=0.36, align=True)
        row.active = cells is not header
        row.label(text=cells[0], translate=False)
        numbers = row.split(align=True)
        for cell in cells[1:]:
            right = numbers.row()
            right.alignment = "RIGHT"
            right.label(text=cell)


class SIGHTLINE_PT_coverage_options(SidebarPanel):
    bl_label = "Options"
    bl_parent_id = "SIGHTLINE_PT_coverage"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: Any, context: Any) -> None:
        stored, column = settings.scene().coverage, layout.column()
        column.prop(stored, "floors", text="Floors", placeholder="One Mesh")
        column.prop(stored, "cameras", placeholder="All")
        column.prop(stored, "obstacles", placeholder="Everything")
        column = layout.column(align=True)
        for index, name in enumerate(DORI_NAMES):
            column.prop(stored, "thresholds", index=index, text=f"{name} px/m" if index == 0 else name)
        obj = context.active_object
        if obj is None or obj.type != "CAMERA":
            note(layout, context, "Select a camera to give it its own resolution")
        elif settings.role(obj) == "PHOTO":
            figures(layout, (obj.name, "{} × {}".format(*settings.photo(obj).size)))
        else:
            layout.column(heading=obj.name).prop(settings.observer(obj), "use_resolution")
            if settings.observer(obj).use_resolution:
                layout.prop(settings.observer(obj), "resolution")


CLASSES = (SIGHTLINE_PT_coverage, SIGHTLINE_PT_coverage_results, SIGHTLINE_PT_coverage_options)
