"""The Sightline menu in the 3D View, which is also how operator search finds everything."""

import bpy
from bpy.types import Context, Menu

from ..core.calibration.marks import MARK_KINDS
from ..core.calibration.marks.corners import CORNER
from .context import layout_of
from .entries import SEPARATOR, Entry, Preset, adding, draw_entries
from .photo import mends


class _Menu(Menu):
    entries: tuple[Entry, ...] = ()
    submenus: tuple[type[Menu], ...] = ()

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        layout.operator_context = "INVOKE_REGION_WIN"
        draw_entries(layout, self.entries)
        for menu in self.submenus:
            layout.menu(menu.__name__)


class SIGHTLINE_MT_add_mark(_Menu):
    bl_label = "Add Mark"
    entries = (
        "pick_board",
        Preset("add_mark", CORNER.menu_text, {"kind": CORNER.identifier, "board": "FLOOR"}),
        Preset("add_mark", "Mark Wall Corners", {"kind": CORNER.identifier, "board": "WALL"}),
        *(adding(kind) for kind in MARK_KINDS.values() if kind is not CORNER),
        "import_known_points",
    )


class SIGHTLINE_MT_axes(_Menu):
    bl_label = "Turn Axes"
    entries = (
        Preset("turn_axes", "Turn Axes Left", {"about": "Z", "quarters": 1}),
        Preset("turn_axes", "Turn Axes Right", {"about": "Z", "quarters": -1}),
        Preset("turn_axes", "Flip X and Y", {"about": "Z", "quarters": 2}),
        SEPARATOR,
        Preset("turn_axes", "Make X Up", {"about": "Y", "quarters": 1}),
        Preset("turn_axes", "Make Y Up", {"about": "X", "quarters": -1}),
        Preset("turn_axes", "Flip Y and Z", {"about": "X", "quarters": 2}),
    )


class SIGHTLINE_MT_marks(_Menu):
    bl_label = "Edit Marks"
    entries = (
        "click_point",
        "pick_vertex",
        "point_at_cursor",
        "set_length",
        "set_board_size",
        "remove_mark",
        SEPARATOR,
        *mends.MENU_ENTRIES,
    )


class SIGHTLINE_MT_together(_Menu):
    bl_label = "Several Photos"
    entries = (
        "solve_together",
        "solve_alone",
        "next_photo",
        SEPARATOR,
        "add_tie",
        Preset("add_tie", "Click Tie in More Photos", {"extend": True}),
        "remove_tie",
        mends.DELETE_WRONG_TIES,
        "locate",
        "export_ties",
    )


class SIGHTLINE_MT_footage(_Menu):
    bl_label = "Footage"
    entries = ("track_board", "track_again", mends.CORRECT, "remove_correction", "next_flagged_frame")


class SIGHTLINE_MT_photo(_Menu):
    bl_label = "Photo"
    entries = (
        "solve_camera",
        "use_photo",
        "solve_again",
        "move_match_back",
        SEPARATOR,
        Preset("measure", "Measure Length", {"vertical": False}),
        Preset("measure", "Measure Height", {"vertical": True}),
        Preset("measure", "Measure on Wall", {"on_wall": True}),
        "remove_measurement",
        "export_measurements",
        SEPARATOR,
        "set_up_composite",
        "add_sun",
        "turn_off_lamps",
        "project_photo",
        "rectify",
        SEPARATOR,
        "import_fspy",
        "import_lens",
        "export_camera",
        SEPARATOR,
    )
    submenus = (
        SIGHTLINE_MT_add_mark,
        SIGHTLINE_MT_marks,
        SIGHTLINE_MT_axes,
        SIGHTLINE_MT_together,
        SIGHTLINE_MT_footage,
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
        SEPARATOR,
        "georeference",
        "drop_markers",
        "gather_markers",
        "take_out_markers",
        "declutter_labels",
        "clear_fades",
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
        "check_guards",
        SEPARATOR,
        "add_class",
        "remove_class",
        "move_class",
        "export_dataset",
    )


class SIGHTLINE_MT_coverage(_Menu):
    bl_label = "Coverage"
    entries = ("add_camera", "suggest_cameras", "add_zone", SEPARATOR, "go_to_blind_spot", "export_coverage")


class SIGHTLINE_MT_main(_Menu):
    bl_label = "Sightline"
    entries = ("match_photo", "pick_ground", "add_marker", "check_visibility", "coverage", SEPARATOR)
    submenus = (SIGHTLINE_MT_photo, SIGHTLINE_MT_ground, SIGHTLINE_MT_sight, SIGHTLINE_MT_coverage)


CLASSES = (*SIGHTLINE_MT_photo.submenus, *SIGHTLINE_MT_main.submenus, SIGHTLINE_MT_main)


def _in_view_menu(menu: Menu, _context: Context) -> None:
    layout_of(menu).separator()
    layout_of(menu).menu(SIGHTLINE_MT_main.__name__)


def _in_import_menu(menu: Menu, _context: Context) -> None:
    layout_of(menu).operator("sightline.import_fspy", text="fSpy (.fspy, .json)")
    layout_of(menu).operator("sightline.import_markers", text="Sightline Markers (.csv, .geojson)")


def register() -> None:
    bpy.types.VIEW3D_MT_view.append(_in_view_menu)
    bpy.types.TOPBAR_MT_file_import.append(_in_import_menu)


def unregister() -> None:
    bpy.types.VIEW3D_MT_view.remove(_in_view_menu)
    bpy.types.TOPBAR_MT_file_import.remove(_in_import_menu)
