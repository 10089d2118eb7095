"""What the sidebar's panels share."""

import textwrap
from typing import Any

import bpy

from .drawing import ui_scale

_PIXELS_PER_LETTER = 5.9


class SidebarPanel(bpy.types.Panel):
    """Subclasses give `fill`."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Sightline"

    def fill(self, layout: Any, context: Any) -> None:
        raise NotImplementedError

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        self.fill(layout, context)


def note(layout: Any, context: Any, text: str, icon: str = "INFO", alert: bool = False) -> None:
    """A paragraph, wrapped to the sidebar's width."""
    column = layout.column(align=True)
    column.scale_y, column.alert = 0.8, alert
    letters = max(int((context.region.width / ui_scale() - 85) / _PIXELS_PER_LETTER), 12)
    for number, line in enumerate(textwrap.wrap(text, letters)):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


def figures(layout: Any, *rows: tuple[str, str]) -> None:
    """Names and read-only values, lined up with the properties."""
    column = layout.column(align=True)
    for name, value in rows:
        split = column.split(factor=0.4)
        left = split.row()
        left.alignment = "RIGHT"
        left.label(text=name)
        split.label(text=value, translate=False)


def big_button(layout: Any, operator: str, icon: str, **options: Any) -> Any:
    """Returns its row, for more buttons."""
    row = layout.row(align=True)
    row.scale_y = 1.25
    row.operator(operator, icon=icon, **options)
    return row
