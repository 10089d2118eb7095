"""Operators that put things into a photo, and light them."""

from collections.abc import Sequence

from bpy.types import Context, Event

from ...api import compositing
from ...api.compositing import CompositeCheckRequest, CompositeRequest, ProjectionRequest, run_composite, run_projection
from ...core.jobs.notices import some_of
from ...core.numerics.arrays import Vector
from ...scene import settings
from ...scene.photos.match import Match
from ...scene.settings import properties as props
from ..interaction import Interaction, Interactive
from ..operating import Outcome, needs_object_mode
from .frame import look_through
from .interactions import Marking
from .on_photo import OnPhoto
from .overlay import MEASURE_COLOR

_SUN_PROMPTS = (
    "Click the foot of something upright, on the ground",
    "Click its top",
    "Click where its top's shadow falls, on the ground",
)


class _MakesObjects(OnPhoto):
    needs_solve = True
    changes_match = False  # its marks stay, so a library override will do

    @classmethod
    def unmet_by(cls, context: Context, match: Match) -> str | None:
        if match.object.library is not None:
            return "The camera is linked from another file: make it local first"
        return needs_object_mode(context)


class SIGHTLINE_OT_set_up_composite(_MakesObjects):
    """Make renders show objects standing in the photo, with their shadows. Switches to Cycles and the Standard view"""

    bl_idname = "sightline.set_up_composite"
    bl_label = "Set Up Composite"

    board_only: bool = props.Bool(name="Board Only", description="Catch shadows only on the board, as for a table top")
    match_light: bool = props.Bool(
        name="Light from Photo", description="Give the world the photo's color and brightness"
    )
    distort: bool = props.Bool(name="Distort Render", description="Bend the render as the lens bent the photo")

    def invoke(self, context: Context, event: Event) -> Outcome:
        for name in ("board_only", "match_light", "distort"):
            if not self.properties.is_property_set(name, ghost=False):
                setattr(self, name, getattr(self.match.record, name))
        return self.execute(context)

    def run(self, context: Context) -> None:
        match = self.match
        run_composite(
            CompositeRequest(
                camera=match, board_only=self.board_only, match_light=self.match_light, distort=self.distort
            )
        )
        self.report({"INFO"}, "Ready: render with F12")
        self.warn(compositing.run_check_composite(CompositeCheckRequest(camera=match)))


class SIGHTLINE_OT_add_sun(_MakesObjects, Interactive):
    """Click the foot of something upright, its top and the tip of its shadow, to get the photo's sun"""

    bl_idname = "sightline.add_sun"
    bl_label = "Add Sun from Shadow"
    bl_options = {"UNDO"}

    foot: Sequence[float] = props.FloatVector(name="Foot", size=2, options={"SKIP_SAVE"})
    top: Sequence[float] = props.FloatVector(name="Top", size=2, options={"SKIP_SAVE"})
    shadow_tip: Sequence[float] = props.FloatVector(name="Shadow's Tip", size=2, options={"SKIP_SAVE"})

    def begin(self, context: Context, event: Event) -> Interaction:
        look_through(context, refit=False)
        return Marking(self.match, _SUN_PROMPTS, MEASURE_COLOR, lambda clicks: self._add(*clicks))

    def run(self, context: Context) -> None:
        self._add(self.foot[:], self.top[:], self.shadow_tip[:])

    def _add(self, foot: Vector, top: Vector, shadow_tip: Vector) -> None:
        match = self.match
        compositing.run_add_sun(compositing.SunRequest(camera=match.object, foot=foot, top=top, shadow_tip=shadow_tip))
        self.warn((*match.ground_warnings, *compositing.run_check_composite(CompositeCheckRequest(camera=match))))


class SIGHTLINE_OT_turn_off_lamps(_MakesObjects):
    """Disable in renders the lamps that would fight the photo's sun"""

    bl_idname = "sightline.turn_off_lamps"
    bl_label = "Turn Off Other Lamps"

    def run(self, context: Context) -> None:
        lamps = compositing.run_turn_off_lamps(CompositeCheckRequest(camera=self.match))
        self.report({"INFO"}, f"Disabled in renders: {some_of([lamp.name for lamp in lamps]) or 'none'}")


class SIGHTLINE_OT_project_photo(_MakesObjects):
    """Texture the selected meshes with the photo or, with none selected, add the board"""

    bl_idname = "sightline.project_photo"
    bl_label = "Project Photo"

    def run(self, context: Context) -> None:
        selected = context.selected_objects or ()
        meshes = [obj for obj in selected if obj.type == "MESH" and settings.role(obj) == "NONE"]
        textured = run_projection(ProjectionRequest(camera=self.match, meshes=meshes))
        names = ", ".join(obj.name for obj in textured)
        self.report({"INFO"}, f"Projected onto {names}: see it in Material Preview")


CLASSES = (SIGHTLINE_OT_set_up_composite, SIGHTLINE_OT_add_sun, SIGHTLINE_OT_turn_off_lamps, SIGHTLINE_OT_project_photo)
