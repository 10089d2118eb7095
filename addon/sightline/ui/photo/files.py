"""Operators that open photos and projects, and save what was found in them."""

from bpy.types import Context

from ...api import matching
from ...api.marking import KnownPointsRequest, run_import_known_points
from ...api.measuring import MeasurementsExportRequest, RectifyRequest, run_measurements_export, run_rectify
from ...core.jobs.work import Work
from ...formats.documents import SUFFIXES
from ...formats.units import Unit
from ...scene.cameras import scene_camera
from ...scene.objects import current_scene
from ...scene.photos.match import Match
from ...scene.settings import properties as props
from ...scene.settings.photo import LENSES
from ..files import DropInViewport, Export, OnFile, SavesCsv, only
from ..interaction import Lengthy
from .frame import look_through
from .on_board import OnBoard
from .on_photo import OnPhoto
from .operators import needs_measurements

_UNITS = [
    ("FILE", "From File", "The project's own unit, or else the scene's"),
    *((unit.name, unit.replace("_", " ").title(), "") for unit in Unit),
]


class SIGHTLINE_OT_solve_camera(OnBoard):
    """Open a photo and click the corners of a rectangle in it, to get the camera that took it"""

    bl_idname = "sightline.solve_camera"
    bl_label = "Solve Camera"

    lens: str = props.Enum(name="Lens", items=LENSES, options={"HIDDEN", "SKIP_SAVE"})
    snap: bool = props.Bool(name="Snap to Edges", options={"HIDDEN", "SKIP_SAVE"})

    def run(self, context: Context) -> None:
        if self.given("corners"):
            self.warn(matching.run_solve(self._request()).warnings)
        else:
            self.ask_for_corners(lambda: matching.run_open_photo(matching.OpenPhotoRequest(photo=self.path)))
        look_through(context)

    def _request(self) -> matching.SolveRequest:
        return matching.SolveRequest(
            photo=self.path,
            marks=self.given_marks(),
            lens=self.lens.lower(),
            focal_px=self.focal_px or None,
            distortion=self.distortion,
            snap=self.snap,
        )


class SIGHTLINE_OT_import_fspy(OnFile):
    """Import the camera, image and control points of an fSpy project, or the camera of its JSON export"""

    bl_idname = "sightline.import_fspy"
    bl_label = "Import fSpy"
    bl_options = {"UNDO"}

    filter_glob: str = only("*.fspy", "*.json")
    unit: str = props.Enum(
        name="Unit",
        description="Of the reference distance in fSpy, which its JSON export leaves out",
        items=_UNITS,
        options={"SKIP_SAVE"},
    )

    def run(self, context: Context) -> None:
        request = matching.FspyRequest(path=self.path, unit=None if self.unit == "FILE" else self.unit)
        self.warn(matching.run_import_fspy(request).warnings)
        look_through(context)


class SIGHTLINE_OT_import_lens(OnPhoto, OnFile):
    """Hold this photo's lens to one from an OpenCV, ROS or Kalibr calibration, or from an exported camera"""

    bl_idname = "sightline.import_lens"
    bl_label = "Import Lens"
    bl_options = {"UNDO"}

    filter_glob: str = only(*(f"*{suffix}" for suffix in SUFFIXES))

    def run(self, context: Context) -> None:
        self.warn(matching.run_lens_import(matching.LensImportRequest(camera=self.match, path=self.path)))


class SIGHTLINE_OT_import_known_points(OnPhoto, OnFile):
    """Add surveyed points to this photo's marks, from a table of names and coordinates, with or without pixels"""

    bl_idname = "sightline.import_known_points"
    bl_label = "Import Known Points"
    bl_options = {"UNDO"}

    filter_glob: str = only("*.csv", "*.tsv", "*.txt")

    def run(self, context: Context) -> None:
        self.warn(run_import_known_points(KnownPointsRequest(camera=self.match, path=self.path)))


class SIGHTLINE_OT_export_camera(Export):
    """Save the scene's camera as JSON, in OpenCV's terms"""

    bl_idname = "sightline.export_camera"
    bl_label = "Export Camera"
    stem = "camera"

    filter_glob: str = only("*.json")

    @classmethod
    def unmet(cls, context: Context) -> str | None:
        return None if current_scene().camera else "The scene has no camera"

    def suffix(self) -> str:
        return ".json"

    def run(self, context: Context) -> None:
        matching.run_camera_export(matching.CameraExportRequest(camera=scene_camera(), path=self.path))
        self.report({"INFO"}, f"Saved {self.path.name}")


class SIGHTLINE_OT_export_measurements(OnPhoto, Export, SavesCsv):
    """Save the photo's measurements as CSV, in meters"""

    bl_idname = "sightline.export_measurements"
    bl_label = "Export Measurements"
    stem = "measurements"
    changes_match = False

    filter_glob: str = only("*.csv")

    @classmethod
    def unmet_by(cls, context: Context, match: Match) -> str | None:
        return needs_measurements(match)

    def run(self, context: Context) -> None:
        run_measurements_export(MeasurementsExportRequest(camera=self.match, path=self.path, bom=self.bom))
        self.report({"INFO"}, f"Saved {self.path.name}")


class SIGHTLINE_OT_rectify(OnPhoto, Export, Lengthy):
    """Save a true-to-scale top view of the board and the ground around it"""

    bl_idname = "sightline.rectify"
    bl_label = "Rectify"
    stem = "top-view"
    needs_solve = True
    changes_match = False

    filter_glob: str = only("*.png")
    margin: float = props.Float(
        name="Margin",
        description="How much ground to show around the board",
        default=RectifyRequest.margin,
        min=0,
        unit="LENGTH",
    )
    pixels_per_unit: float = props.Float(
        name="Pixels per Unit", description="0 for about as fine as the photo", min=0, step=100
    )

    def suffix(self) -> str:
        return ".png"

    def work(self, context: Context) -> Work[None]:
        request = RectifyRequest(
            camera=self.match, path=self.path, margin=self.margin, pixels_per_unit=self.pixels_per_unit or None
        )
        view = yield from run_rectify(request)
        self.report({"INFO"}, f"Saved {self.path.name} at {view.pixels_per_unit:g} pixels per unit")
        self.warn(view.warnings)


class SIGHTLINE_FH_fspy(DropInViewport):
    bl_label = "fSpy"
    bl_import_operator = SIGHTLINE_OT_import_fspy.bl_idname
    bl_file_extensions = ".fspy;.json"


CLASSES = (
    SIGHTLINE_OT_solve_camera,
    SIGHTLINE_OT_import_fspy,
    SIGHTLINE_OT_import_lens,
    SIGHTLINE_OT_import_known_points,
    SIGHTLINE_OT_export_camera,
    SIGHTLINE_OT_export_measurements,
    SIGHTLINE_OT_rectify,
    SIGHTLINE_FH_fspy,
)
