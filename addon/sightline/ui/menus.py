"""The Sightline menu in the 3D View, which is also how operator search finds everything."""

from collections.abc import Mapping
from typing import NamedTuple

import bpy
from bpy.types import Context, Menu

from ..core.calibration.marks import MARK_KINDS
from .context import layout_of

SEPARATOR = None


class Preset(NamedTuple):
    """An operator with some of its properties set."""

    name: str
    text: str
    properties: Mapping[str, object]


class _Menu(Menu):
    entries: tuple[str | Preset | None, ...] = ()  # operators go by their names, without "sightline."

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        layout.operator_context = "INVOKE_REGION_WIN"
        for entry in self.entries:
            if isinstance(entry, str):
                layout.operator(f"sightline.{entry}")
            elif isinstance(entry, Preset):
                button = layout.operator(f"sightline.{entry.name}", text=entry.text)
                for name, value in entry.properties.items():
                    setattr(button, name, value)
            else:
                layout.separator()


class SIGHTLINE_MT_add_mark(_Menu):
    bl_label = "Add Mark"
    entries = (
        *(Preset("add_mark", kind.menu_text, {"kind": kind.identifier}) for kind in MARK_KINDS.values()),
        "import_known_points",
    )


class SIGHTLINE_MT_photo(_Menu):
    bl_label = "Photo"
    entries = (
        "use_photo",
        SEPARATOR,
        *SIGHTLINE_MT_add_mark.entries,
        "click_point",
        "remove_mark",
        "set_board_size",
        "solve_again",
        "move_match_back",
        SEPARATOR,
        Preset("measure", "Measure Length", {"vertical": False}),
        Preset("measure", "Measure Height", {"vertical": True}),
        "remove_measurement",
        "export_measurements",
        SEPARATOR,
        "set_up_composite",
        "project_photo",
        "rectify",
        SEPARATOR,
        "import_fspy",
        "import_lens",
        "export_camera",
    )


class SIGHTLINE_MT_ground(_Menu):
    bl_label = "Ground and Markers"
    entries = (
        "slide_on_ground",
        "ground_from_face",
        "ground_from_points",
        SEPARATOR,
        "import_markers",
        "export_markers",
    )


class SIGHTLINE_MT_sight(_Menu):
    bl_label = "Visibility"
    entries = (
        "set_observer",
        "toggle_live",
        "select_visible",
        "select_unseen",
        SEPARATOR,
        "check_frames",
        "export_visibility",
        "clear_visibility",
        SEPARATOR,
        "view_area",
        "walk",
        SEPARATOR,
        "go_to_blind_spot",
        "export_coverage",
    )


class SIGHTLINE_MT_main(_Menu):
    bl_label = "Sightline"
    entries = ("solve_camera", "pick_ground", "add_marker", "check_visibility", "coverage", SEPARATOR)

    def draw(self, context: Context) -> None:
        super().draw(context)
        for menu in (SIGHTLINE_MT_photo, SIGHTLINE_MT_ground, SIGHTLINE_MT_sight):
            layout_of(self).menu(menu.__name__)


CLASSES = (SIGHTLINE_MT_add_mark, SIGHTLINE_MT_photo, SIGHTLINE_MT_ground, SIGHTLINE_MT_sight, SIGHTLINE_MT_main)


def _in_view_menu(menu: Menu, _context: Context) -> None:
    layout_of(menu).separator()
    layout_of(menu).menu(SIGHTLINE_MT_main.__name__)


def _in_import_menu(menu: Menu, _context: Context) -> None:
    layout_of(menu).operator("sightline.import_fspy", text="fSpy (.fspy, .json)")
    layout_of(menu).operator("sightline.import_markers", text="Sightline Markers (.csv)")


def register() -> None:
    bpy.types.VIEW3D_MT_view.append(_in_view_menu)
    bpy.types.TOPBAR_MT_file_import.append(_in_import_menu)


def unregister() -> None:
    bpy.types.VIEW3D_MT_view.remove(_in_view_menu)
    bpy.types.TOPBAR_MT_file_import.remove(_in_import_menu)
