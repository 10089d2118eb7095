"""Operators that choose a photo, and measure in it."""

from collections.abc import Sequence

from bpy.types import Context, Event, OperatorProperties

from ...api.matching import UsePhotoRequest, run_use_photo
from ...api.measuring import MeasureRequest, RemoveMeasurementRequest, run_measure, run_remove_measurement
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Vector
from ...scene.objects import current_scene
from ...scene.photos.match import Match
from ...scene.settings import properties as props
from ..interaction import Interaction, Interactive
from ..operating import Operation, object_named
from .frame import look_through
from .interactions import Marking
from .on_photo import OnPhoto
from .overlay import MEASURE_COLOR, measurement_text

_LENGTH_PROMPTS = ("Click one end, on the ground", "Click the other end")
_WALL_PROMPTS = ("Click one end, on the board's wall", "Click the other end")
_HEIGHT_PROMPTS = ("Click the foot, on the ground", "Click the top")


class SIGHTLINE_OT_use_photo(Operation):
    """Look through this photo's camera, and give the render the photo's size"""

    bl_idname = "sightline.use_photo"
    bl_label = "Look Through Photo"

    camera: str = props.String(name="Camera", options={"SKIP_SAVE", "HIDDEN"})

    def run(self, context: Context) -> None:
        run_use_photo(UsePhotoRequest(camera=object_named(self.camera, "camera") or current_scene().camera))
        look_through(context)


class SIGHTLINE_OT_measure(OnPhoto, Interactive):
    """Click two points on the photo to measure between them"""

    bl_idname = "sightline.measure"
    bl_label = "Measure in Photo"
    bl_options = {"UNDO"}
    needs_solve = True

    vertical: bool = props.Bool(name="Height", options={"SKIP_SAVE"})
    on_wall: bool = props.Bool(name="On Wall", options={"SKIP_SAVE"})
    a: Sequence[float] = props.FloatVector(name="Start", size=2, options={"SKIP_SAVE"})
    b: Sequence[float] = props.FloatVector(name="End", size=2, options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        if properties.on_wall:
            return "Click two points on the wall that the board is on"
        return "Click a foot on the ground, and its top" if properties.vertical else "Click two points on the ground"

    def begin(self, context: Context, event: Event) -> Interaction:
        if self.on_wall and self.match.wall is None:
            raise SightlineError("The photo has no wall to measure on: use Mark Wall Corners")
        look_through(context, refit=False)
        prompts = _HEIGHT_PROMPTS if self.vertical else _LENGTH_PROMPTS
        if self.on_wall:
            prompts = _WALL_PROMPTS
        return Marking(self.match, prompts, MEASURE_COLOR, lambda clicks: self._measure(*clicks))

    def run(self, context: Context) -> None:
        self._measure(self.a[:], self.b[:])

    def _measure(self, a: Vector, b: Vector) -> None:
        request = MeasureRequest(
            camera=self.match.object, a=a, b=b, vertical=self.vertical, on_wall=self.on_wall, keep=True
        )
        self.report({"INFO"}, measurement_text(run_measure(request)))
        self.warn(() if self.on_wall else self.match.ground_warnings)


def needs_measurements(match: Match) -> str | None:
    return None if match.record.measurements else "Measure something first"


class SIGHTLINE_OT_remove_measurement(OnPhoto):
    """Delete the chosen measurement"""

    bl_idname = "sightline.remove_measurement"
    bl_label = "Delete Measurement"

    @classmethod
    def unmet_by(cls, context: Context, match: Match) -> str | None:
        return needs_measurements(match)

    def run(self, context: Context) -> None:
        record = self.match.record
        index = min(record.active_measurement, len(record.measurements) - 1)
        run_remove_measurement(RemoveMeasurementRequest(camera=self.match, index=index))


CLASSES = (
    SIGHTLINE_OT_use_photo,
    SIGHTLINE_OT_measure,
    SIGHTLINE_OT_remove_measurement,
)
