"""What the sidebar's panels share."""

import textwrap
from typing import TYPE_CHECKING

import bpy
from bpy.types import Context, UILayout

from .context import layout_of, region_of
from .drawing import ui_scale

if TYPE_CHECKING:
    from bpy.stub_internal.rna_enums import IconItems

# Blender does not wrap labels, so a line's length is estimated. Narrower letters risk a line that is cut off.
_PIXELS_PER_LETTER = 5.9
_PIXELS_BESIDE_TEXT = 85  # the icon, the panel's padding and the sidebar's tabs
_FEWEST_LETTERS = 12


class SidebarPanel(bpy.types.Panel):
    """Subclasses give `fill`."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Sightline"

    def fill(self, layout: UILayout, context: Context) -> None:
        raise NotImplementedError

    def draw(self, context: Context) -> None:
        self.fill(split_properties(layout_of(self)), context)


def split_properties(layout: UILayout) -> UILayout:
    """Names on the left and values on the right, without the dots for keyframes."""
    layout.use_property_split = True
    layout.use_property_decorate = False
    return layout


def note(layout: UILayout, context: Context, text: str, icon: "IconItems" = "INFO", alert: bool = False) -> None:
    """A paragraph, wrapped to the sidebar's width."""
    column = layout.column(align=True)
    column.scale_y = 0.8
    column.alert = alert
    text_width = region_of(context).width / ui_scale() - _PIXELS_BESIDE_TEXT
    letters = max(int(text_width / _PIXELS_PER_LETTER), _FEWEST_LETTERS)
    for line in textwrap.wrap(text, letters):
        column.label(text=line, icon=icon, translate=False)
        icon = "BLANK1"  # indents the later lines


def figures(layout: UILayout, *rows: tuple[str, str]) -> None:
    """Names and read-only values, lined up with the properties."""
    column = layout.column(align=True)
    for name, value in rows:
        split = column.split(factor=0.4)
        left = split.row()
        left.alignment = "RIGHT"
        left.label(text=name)
        split.label(text=value, translate=False)


def big_button(layout: UILayout, operator: str, icon: "IconItems") -> UILayout:
    """Returns its row, for more buttons."""
    row = layout.row(align=True)
    row.scale_y = 1.25
    row.operator(operator, icon=icon)
    return row
