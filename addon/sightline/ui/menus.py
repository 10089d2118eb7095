"""The Sightline menu in the 3D View, which is also how operator search finds everything."""

from typing import Any

import bpy


class _Menu(bpy.types.Menu):
    """Each entry is an operator's name, optionally with a label and properties; None is a separator."""

    entries: tuple[Any, ...] = ()

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_REGION_WIN"
        for entry in self.entries:
            if entry is None:
                layout.separator()
            elif isinstance(entry, str):
                layout.operator(f"sightline.{entry}")
            else:
                name, text, properties = entry
                button = layout.operator(f"sightline.{name}", text=text)
                for key, value in properties.items():
                    setattr(button, key, value)


class SIGHTLINE_MT_add_mark(_Menu):
    bl_label = "Add Mark"
    entries = (
        ("add_mark", "Mark Board Corners", {"kind": "CORNER"}),
        None,
        *(("add_mark", f"Add {axis} Line", {"kind": axis}) for axis in "XYZ"),
        None,
        ("add_mark", "Add Known Point", {"kind": "POINT"}),
        ("add_mark", "Add Known Length", {"kind": "LENGTH"}),
    )


class SIGHTLINE_MT_photo(_Menu):
    bl_label = "Photo"
    entries = (
        "use_photo",
        None,
        *SIGHTLINE_MT_add_mark.entries,
        "remove_mark",
        "set_board_size",
        "solve_again",
        None,
        ("measure", "Measure Length", {"vertical": False}),
        ("measure", "Measure Height", {"vertical": True}),
        "remove_measurement",
        "export_measurements",
        None,
        "set_up_composite",
        "project_photo",
        "rectify",
        None,
        "import_fspy",
        "import_lens",
        "export_camera",
    )


class SIGHTLINE_MT_ground(_Menu):
    bl_label = "Ground and Markers"
    entries = ("slide_on_ground", "ground_from_face", "ground_from_points", None, "import_markers", "export_markers")


class SIGHTLINE_MT_sight(_Menu):
    bl_label = "Visibility"
    entries = (
        "set_observer",
        "toggle_live",
        "select_visible",
        "select_unseen",
        None,
        "check_frames",
        "export_visibility",
        "clear_visibility",
        None,
        "view_area",
        "walk",
        None,
        "go_to_blind_spot",
        "export_coverage",
    )


class SIGHTLINE_MT_main(_Menu):
    bl_label = "Sightline"
    entries = ("solve_camera", "pick_ground", "add_marker", "check_visibility", "coverage", None)

    def draw(self, context: Any) -> None:
        super().draw(context)
        layout: Any = self.layout
        for menu in (SIGHTLINE_MT_photo, SIGHTLINE_MT_ground, SIGHTLINE_MT_sight):
            layout.menu(menu.__name__)


CLASSES = (SIGHTLINE_MT_add_mark, SIGHTLINE_MT_photo, SIGHTLINE_MT_ground, SIGHTLINE_MT_sight, SIGHTLINE_MT_main)


def _in_view_menu(menu: Any, _context: Any) -> None:
    menu.layout.separator()
    menu.layout.menu(SIGHTLINE_MT_main.__name__)


def _in_import_menu(menu: Any, _context: Any) -> None:
    menu.layout.operator("sightline.import_fspy", text="fSpy (.fspy, .json)")
    menu.layout.operator("sightline.import_markers", text="Sightline Markers (.csv)")


def register() -> None:
    bpy.types.VIEW3D_MT_view.append(_in_view_menu)
    bpy.types.TOPBAR_MT_file_import.append(_in_import_menu)


def unregister() -> None:
    bpy.types.VIEW3D_MT_view.remove(_in_view_menu)
    bpy.types.TOPBAR_MT_file_import.remove(_in_import_menu)
