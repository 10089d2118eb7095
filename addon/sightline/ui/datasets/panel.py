"""The Dataset subpanel."""

from bpy.types import Context, UILayout

from ...scene import settings
from ...scene.settings.dataset import DatasetSettings
from ..lists import NumberedList
from ..sidebar import SidebarPanel, figures, note
from ..sight import results


class SIGHTLINE_UL_classes(NumberedList):
    def draw_row(self, layout: UILayout, row: int) -> None:
        stored = settings.scene().dataset
        first_id = 1 if stored.format == "COCO" else 0
        earlier = sum(stored.classes[index].collection is not None for index in range(row))
        split = layout.split(factor=0.15)
        split.label(text=str(first_id + earlier) if stored.classes[row].collection else "")
        split.prop(stored.classes[row], "collection", text="", placeholder="Choose…")

    def draw_filter(self, context: Context, layout: UILayout) -> None:
        """Their order is their ids, so they are not sorted."""


class SIGHTLINE_PT_dataset(SidebarPanel):
    bl_label = "Dataset"
    bl_parent_id = "SIGHTLINE_PT_visibility"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: Context) -> None:
        stored = settings.scene().dataset
        if not len(stored.classes):
            layout.operator("sightline.add_class", text="Add Class", icon="ADD")
            note(layout, context, "A class is a collection, whose objects get COCO or YOLO labels")
            return
        _draw_classes(layout.row(), stored)
        column = layout.column()
        column.prop(stored, "folder")
        column.row().prop(stored, "format", expand=True)
        column.prop(stored, "min_pixels")
        column.prop(stored, "see_through")
        column = layout.column(heading="Save", align=True)
        for name in ("render", "index", "depth", "cameras"):
            column.prop(stored, name)
        layout.operator("sightline.export_dataset", icon="EXPORT")
        if exported := results.current().dataset:
            counts = [(name, f"{count:,} label(s)") for name, count in exported.labels.items()]
            figures(layout, ("Labeled", f"{exported.images:,} frame(s)"), *counts)
            for warning in exported.warnings:
                note(layout, context, warning, "ERROR")


def _draw_classes(row: UILayout, stored: DatasetSettings) -> None:
    row.use_property_split = False
    row.template_list("SIGHTLINE_UL_classes", "", stored, "classes", stored, "active_class", rows=4)
    buttons = row.column(align=True)
    buttons.operator("sightline.add_class", text="", icon="ADD")
    buttons.operator("sightline.remove_class", text="", icon="REMOVE")
    buttons.separator()
    buttons.operator("sightline.move_class", text="", icon="TRIA_UP").direction = "UP"
    buttons.operator("sightline.move_class", text="", icon="TRIA_DOWN").direction = "DOWN"


CLASSES = (SIGHTLINE_UL_classes, SIGHTLINE_PT_dataset)
