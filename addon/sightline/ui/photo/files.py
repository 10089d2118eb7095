"""Operators that open photos and projects, and save what was found in them."""

from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty

from ... import api
from ...core.jobs.errors import SightlineError
from ...core.jobs.work import Work
from ...scene import settings
from ...scene.cameras import scene_camera
from ...scene.photos.choosing import active_photo
from ...scene.photos.exchange import import_lens
from ...scene.photos.measuring import export_measurements
from ...scene.photos.solving import add_photo_camera
from ...scene.photos.source import opened
from ...scene.photos.top_view import save_top_view
from ...scene.settings.photo import LENSES
from ..files import DropInViewport, Export, OnFile, only
from ..interaction import Lengthy, invoke_next
from .frame import look_through
from .operators import OnPhoto

_FOR_SCRIPTS = {"HIDDEN", "SKIP_SAVE"}


class SIGHTLINE_OT_solve_camera(OnFile):
    """Open a photo and click the corners of a rectangle in it, to get the camera that took it"""

    bl_idname = "sightline.solve_camera"
    bl_label = "Solve Camera from Photo"
    bl_options = {"UNDO"}

    filter_image: BoolProperty(default=True, options={"HIDDEN"})
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})
    corners: FloatVectorProperty(name="Corners", description="x and y of A, B, C and D", size=8, options=_FOR_SCRIPTS)
    size: FloatVectorProperty(
        name="Size", description="AB and BC, with 0 for an unknown side", size=2, options=_FOR_SCRIPTS
    )
    lens: EnumProperty(name="Lens", items=LENSES, options=_FOR_SCRIPTS)
    focal_px: FloatProperty(name="Focal Length", description="0 to solve it", options=_FOR_SCRIPTS)
    distortion: BoolProperty(name="Distortion", options=_FOR_SCRIPTS)
    snap: BoolProperty(name="Snap to Edges", options=_FOR_SCRIPTS)

    def run(self, context: Any) -> None:
        if self.given("corners"):
            corners, size = np.reshape(self.corners[:], (4, 2)), [side or None for side in self.size]
            options = {"focal_px": self.focal_px or None, "distortion": self.distortion, "snap": self.snap}
            self.warn(api.solve_camera(self.path, corners, size, lens=self.lens.lower(), **options).warnings)
        elif bpy.app.background:
            raise SightlineError("With no window to click in, give the board's corners")
        else:
            with opened(self.path) as photo:
                add_photo_camera(photo)
            invoke_next(context, "add_mark", kind="CORNER")
        look_through(context)


class SIGHTLINE_OT_import_fspy(OnFile):
    """Import the camera, image and control points of an fSpy project, or the camera of its JSON export"""

    bl_idname = "sightline.import_fspy"
    bl_label = "Import fSpy"
    bl_options = {"UNDO"}

    filter_glob: only("*.fspy", "*.json")

    def run(self, context: Any) -> None:
        self.warn(api.import_fspy(self.path).warnings)
        look_through(context)


class SIGHTLINE_OT_import_lens(OnPhoto, OnFile):
    """Hold this photo's lens to one from an exported camera"""

    bl_idname = "sightline.import_lens"
    bl_label = "Import Lens"
    bl_options = {"UNDO"}

    filter_glob: only("*.json")

    def run(self, context: Any) -> None:
        self.warn(import_lens(self.camera, self.path))


class SIGHTLINE_OT_export_camera(Export):
    """Save the scene's camera as JSON, in OpenCV's terms"""

    bl_idname = "sightline.export_camera"
    bl_label = "Export Camera"
    stem = "camera"

    filter_glob: only("*.json")

    @classmethod
    def unmet(cls, context: Any) -> str | None:
        return None if context.scene.camera else "The scene has no camera"

    def suffix(self) -> str:
        return ".json"

    def run(self, context: Any) -> None:
        api.export_camera(scene_camera(), self.path)
        self.report({"INFO"}, f"Saved {self.path.name}")


class SIGHTLINE_OT_export_measurements(OnPhoto, Export):
    """Save the photo's measurements as CSV, in meters"""

    bl_idname = "sightline.export_measurements"
    bl_label = "Export Measurements"
    stem = "measurements"

    filter_glob: only("*.csv")

    @classmethod
    def unmet(cls, context: Any) -> str | None:
        return super().unmet(context) or (
            None if settings.photo(active_photo()).measurements else "Measure something first"
        )

    def run(self, context: Any) -> None:
        export_measurements(self.camera, self.path)
        self.report({"INFO"}, f"Saved {self.path.name}")


class SIGHTLINE_OT_rectify(OnPhoto, Export, Lengthy):
    """Save a true-to-scale top view of the board and the ground around it"""

    bl_idname = "sightline.rectify"
    bl_label = "Rectify"
    stem = "top-view"
    needs_solve = True

    filter_glob: only("*.png")
    margin: FloatProperty(name="Margin", description="How much ground to show around the board", min=0, unit="LENGTH")
    pixels_per_unit: FloatProperty(
        name="Pixels per Unit", description="0 for about as fine as the photo", min=0, step=100
    )

    def suffix(self) -> str:
        return ".png"

    def work(self, context: Any) -> Work[None]:
        view = yield from save_top_view(self.camera, self.path, self.margin, self.pixels_per_unit or None)
        self.report({"INFO"}, f"Saved {self.path.name} at {view.pixels_per_unit:g} pixels per unit")


class SIGHTLINE_FH_photo(DropInViewport):
    bl_label = "Photo to Solve"
    bl_import_operator = SIGHTLINE_OT_solve_camera.bl_idname
    bl_file_extensions = ";".join(sorted(bpy.path.extensions_image))  # type: ignore[attr-defined]


class SIGHTLINE_FH_fspy(DropInViewport):
    bl_label = "fSpy"
    bl_import_operator = SIGHTLINE_OT_import_fspy.bl_idname
    bl_file_extensions = ".fspy;.json"


CLASSES = (
    SIGHTLINE_OT_solve_camera,
    SIGHTLINE_OT_import_fspy,
    SIGHTLINE_OT_import_lens,
    SIGHTLINE_OT_export_camera,
    SIGHTLINE_OT_export_measurements,
    SIGHTLINE_OT_rectify,
    SIGHTLINE_FH_photo,
    SIGHTLINE_FH_fspy,
)
