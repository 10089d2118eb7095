"""A user's hands and eyes in the real window. Window positions count from the bottom left, as Blender's do."""

import importlib
import subprocess
import time

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

NAME_FIELD = (700, 45)  # of a file browser that fills the window


def installed(name):
    return importlib.import_module(f"bl_ext.user_default.sightline.{name}")


def near(found, expected, within):
    assert np.abs(np.subtract(found, expected)).max() <= within, f"{found} is not within {within} of {expected}"


class Hands:
    def __init__(self, shots):
        self.shots = shots
        self.at = (500, 500)
        self.clicks = 0

    @property
    def window(self):
        return bpy.context.window_manager.windows[0]

    @property
    def area(self):
        return next(area for area in self.window.screen.areas if area.type == "VIEW_3D")

    @property
    def space(self):
        return self.area.spaces.active

    def regions(self, kind="WINDOW"):
        return [region for region in self.area.regions if region.type == kind]

    def in_view(self):
        return bpy.context.temp_override(window=self.window, area=self.area, region=self.regions()[-1])

    def settle(self, rounds=3):
        for _ in range(rounds):
            yield

    def until(self, condition, seconds=30):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "waited in vain"
            yield
        yield from self.settle()

    def empty_scene(self):
        bpy.data.batch_remove(list(bpy.data.objects))

    def checkpoint(self):
        """Make what a scenario has built by script an undo step."""
        with self.in_view():
            bpy.ops.ed.undo_push()

    def open_sidebar(self):
        """Fills the window with the 3D View, and shows the Sightline tab."""
        with self.in_view():
            bpy.ops.screen.screen_full_area()
        yield from self.settle()
        self.space.show_region_ui = True
        yield from self.settle(8)
        self.regions("UI")[0].active_panel_category = "Sightline"
        self.area.tag_redraw()
        yield from self.move(self.at)

    def unfold(self, name):
        """A subpanel, before the sidebar is first shown."""
        panel = getattr(bpy.types, name)
        bpy.utils.unregister_class(panel)
        panel.bl_options = set()
        bpy.utils.register_class(panel)

    def keep_section(self, name):
        """Removes the others, so that all of this one fits the window."""
        for cls in reversed(installed("ui").CLASSES):
            if issubclass(cls, bpy.types.Panel) and name not in (cls.__name__, getattr(cls, "bl_parent_id", "")):
                bpy.utils.unregister_class(cls)

    def look(self, eye, target=(0, 0, 0), perspective="PERSP"):
        view, offset = self.space.region_3d, Vector(np.subtract(eye, target))
        view.view_perspective, view.view_location, view.view_distance = perspective, target, offset.length
        view.view_rotation = offset.to_track_quat("Z", "Y")
        yield from self.settle()

    def spot(self, point, region=None):
        """Where Blender shows a point of the scene."""
        region = region or self.regions()[-1]
        return np.add(location_3d_to_region_2d(region, region.data, Vector(point)), (region.x, region.y)) - 0.5

    def event(self, kind, value, at=None, **keys):
        self.at = self.at if at is None else tuple(round(part) for part in at)
        self.clicks += (kind, value) == ("LEFTMOUSE", "PRESS")
        self.window.event_simulate(kind, value, x=self.at[0], y=self.at[1], **keys)
        yield from self.settle(2)

    def move(self, at, **keys):
        yield from self.event("MOUSEMOVE", "NOTHING", at, **keys)

    def press(self, kind, **keys):
        yield from self.event(kind, "PRESS", **keys)
        yield from self.event(kind, "RELEASE", **keys)

    def click(self, at, **keys):
        yield from self.move(at, **keys)
        yield from self.press("LEFTMOUSE", **keys)

    def drag(self, start, end, release=True, **keys):
        yield from self.move(np.add(start, 1))
        yield from self.move(start)
        yield from self.event("LEFTMOUSE", "PRESS")
        for share in (0.3, 0.6, 1):
            yield from self.move(np.add(start, share * np.subtract(end, start)), **keys)
        if release:
            yield from self.event("LEFTMOUSE", "RELEASE", **keys)

    def type(self, text):
        for letter in text:
            self.window.event_simulate(
                "SPACE" if letter == " " else "A", "PRESS", unicode=letter, x=self.at[0], y=self.at[1]
            )
        yield from self.event("A", "RELEASE")

    def search(self, text):
        """Run an operator the way F3 does. It counts as the click on its button."""
        self.clicks += 1
        yield from self.press("F3")
        yield from self.type(text)
        yield from self.press("RET")

    def file_browser(self):
        """The settings of the one that fills the window, if any does."""
        areas = [area for area in self.window.screen.areas if area.type == "FILE_BROWSER"]
        return areas[0].spaces.active.params if areas else None

    def browse(self, operator):
        yield from self.search(operator)
        yield from self.until(self.file_browser)
        return self.file_browser()

    def choose_file(self, path, shot):
        """The name is typed, as the browser lets the operator check it only then."""
        self.file_browser().directory = bytes(path.parent) + b"/"
        yield from self.click(NAME_FIELD)
        yield from self.press("A", ctrl=True)
        yield from self.type(path.name)
        yield from self.press("RET")
        yield from self.move((800, 500))
        yield from self.shot(shot)
        yield from self.press("RET")
        yield from self.until(lambda: not self.file_browser())

    def undo(self):
        yield from self.press("Z", ctrl=True)

    def shot(self, name):
        """Blender's own screenshot is black on software OpenGL, so the screen is grabbed. Row 0 is the bottom."""
        for area in self.window.screen.areas:
            area.tag_redraw()
        yield 0.25
        yield from self.settle()
        path = self.shots / f"{name}.png"
        subprocess.run(["import", "-window", "root", f"PNG24:{path}"], check=True)
        image = bpy.data.images.load(str(path))
        pixels = np.empty((*image.size[:][::-1], 4), np.float32)
        image.pixels.foreach_get(pixels.ravel())
        bpy.data.images.remove(image)
        return pixels[..., :3]
