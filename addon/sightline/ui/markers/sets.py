"""Operators for marker sets, their labels, and markers on terrain."""

import bpy
from bpy.types import Context, Object

from ...api.marker_sets import DeclutterRequest, GatherRequest, TakeOutRequest, run_declutter, run_gather, run_take_out
from ...api.markers import DropMarkersRequest, run_drop_markers
from ...core.jobs.errors import SightlineError
from ...core.jobs.work import Work, finish
from ...scene import settings
from ...scene.markers.listing import is_set
from ...scene.markers.sets.baking import clear_bake
from ...scene.markers.sets.chosen_points import chosen_indices
from ...scene.markers.sets.freshness import fades_of
from ...scene.markers.sets.points import mesh_of
from ...scene.objects import check_editable, select_only
from ...scene.settings import properties as props
from ...scene.settings.roles import MARKER_ROLES
from ..interaction import Lengthy
from ..operating import Operation, needs_object_mode


def active_set(context: Context) -> Object | None:
    obj = context.active_object
    return obj if obj is not None and is_set(obj) else None


def selected_markers(context: Context) -> list[Object]:
    return [obj for obj in context.selected_objects or () if settings.role(obj) in MARKER_ROLES]


def needs_markers() -> str | None:
    # The first marker brings the rig. Looking for markers themselves would be too slow for every redraw.
    return None if settings.scene().view_rig else "Add a marker first"


class SIGHTLINE_OT_gather_markers(Operation):
    """Make one marker set of the selected markers and sets"""

    bl_idname = "sightline.gather_markers"
    bl_label = "Gather into Set"

    @classmethod
    def unmet(cls, context: Context) -> str | None:
        has_marker = any(settings.role(obj) in MARKER_ROLES for obj in context.selected_objects or ())
        return needs_object_mode(context) or (None if has_marker else "Select the markers to gather")

    def run(self, context: Context) -> None:
        gathered = run_gather(GatherRequest(markers=selected_markers(context)))
        select_only([gathered.object])
        self.report({"INFO"}, f"Gathered {len(gathered):,} marker(s)")
        self.warn(gathered.warnings)


class SIGHTLINE_OT_take_out_markers(Operation):
    """Make single markers of the points that are selected in Edit Mode"""

    bl_idname = "sightline.take_out_markers"
    bl_label = "Take Out of Set"

    @classmethod
    def unmet(cls, context: Context) -> str | None:
        obj = active_set(context)
        has_points = obj is not None and obj.mode == "EDIT" and mesh_of(obj).total_vert_sel
        return None if has_points else "Select points of a marker set in Edit Mode"

    def run(self, context: Context) -> None:
        obj = active_set(context)
        assert obj is not None
        request = TakeOutRequest(marker_set=obj, points=chosen_indices(obj).tolist())
        bpy.ops.object.mode_set(mode="OBJECT")
        try:
            markers = finish(run_take_out(request))
        except SightlineError:
            bpy.ops.object.mode_set(mode="EDIT")
            raise
        select_only(marker.object for marker in markers)


class SIGHTLINE_OT_drop_markers(Lengthy):
    """Put the selected markers, or else all, on the highest surface"""

    bl_idname = "sightline.drop_markers"
    bl_label = "Drop onto Surfaces"

    given_heights: bool = props.Bool(name="Given Heights", description="Also drop markers whose rows had a height")

    @classmethod
    def unmet(cls, context: Context) -> str | None:
        return needs_object_mode(context) or needs_markers()

    def work(self, context: Context) -> Work[None]:
        request = DropMarkersRequest(markers=selected_markers(context) or None, given_heights=self.given_heights)
        dropped = yield from run_drop_markers(request)
        kept = f"; {dropped.kept:,} keep the heights that they were given" if dropped.kept else ""
        self.report({"INFO"}, f"Dropped {dropped.count:,} marker(s){kept}")
        self.warn(dropped.warnings)


class SIGHTLINE_OT_declutter_labels(Lengthy):
    """Fade labels in and out over the scene's frames, so that none overlaps one of higher priority"""

    bl_idname = "sightline.declutter_labels"
    bl_label = "Declutter Labels"

    behind_surfaces: bool = props.Bool(
        name="Fade Behind Surfaces",
        description="Also fade a label while the terrain hides its marker",
        default=DeclutterRequest.behind_surfaces,
    )

    @classmethod
    def unmet(cls, context: Context) -> str | None:
        return needs_object_mode(context) or needs_markers()

    def work(self, context: Context) -> Work[None]:
        baked = yield from run_declutter(DeclutterRequest(behind_surfaces=self.behind_surfaces))
        shown = baked.labels - baked.never_shown
        self.report(
            {"INFO"}, f"{shown:,} of {baked.labels:,} labels show on frames {baked.frames[0]} to {baked.frames[-1]}"
        )
        self.warn(baked.warnings)


class SIGHTLINE_OT_clear_fades(Operation):
    """Show all of the set's labels again, on every frame"""

    bl_idname = "sightline.clear_fades"
    bl_label = "Clear Decluttering"

    @classmethod
    def unmet(cls, context: Context) -> str | None:
        obj = active_set(context)
        return None if obj is not None and fades_of(obj) else "Choose a marker set whose labels are decluttered"

    def run(self, context: Context) -> None:
        obj = active_set(context)
        assert obj is not None
        check_editable(obj)
        clear_bake(obj)


CLASSES = (
    SIGHTLINE_OT_gather_markers,
    SIGHTLINE_OT_take_out_markers,
    SIGHTLINE_OT_drop_markers,
    SIGHTLINE_OT_declutter_labels,
    SIGHTLINE_OT_clear_fades,
)
