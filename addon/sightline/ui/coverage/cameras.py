"""Operators that add cameras and zones to a plan."""

import math
from collections.abc import Sequence
from typing import Literal

import bpy
import numpy as np
from bpy.types import Context, Event, Object

from ...api.coverage_maps import CoverageRequest, run_coverage, stored_floor, stored_levels
from ...api.planning import AddCameraRequest, AddZoneRequest, run_add_camera, run_add_zone
from ...api.suggesting import SuggestRequest, run_suggest
from ...core.coverage.page import cameras_text
from ...core.coverage.proposing import DEFAULT_MOUNT_HEIGHT, DEFAULT_SHARE
from ...core.coverage.zones import DEFAULT_ZONE_DENSITY
from ...core.jobs import limits
from ...core.jobs.errors import SightlineError
from ...core.jobs.work import Work, between, finish
from ...scene import settings, site
from ...scene.objects import meters_per_unit, select_only
from ...scene.picking import Hit
from ...scene.settings import properties as props
from ...scene.sight.hanging import hanging_place
from ...scene.sight.heat_map import heat_map, read_heat_map, shown_part
from ...scene.sight.observers import chosen_cameras
from ..context import layout_of, window_manager
from ..ground.interactions import Clicking
from ..interaction import Interaction, Interactive, Lengthy, Outcome
from ..operating import needs_object_mode, object_named
from ..sidebar import split_properties
from .operators import map_coverage, share_summary

_STOREY_MARGIN_METERS = 0.1  # finer cells may lie a little higher or lower on a slope than the map's


def _place(name: str) -> Sequence[float]:
    declaration: Sequence[float] = props.FloatVector(
        name=name, description="As an object's location", subtype="TRANSLATION", options={"SKIP_SAVE"}
    )
    return declaration


class _InObjectMode(Interactive):
    @classmethod
    def unmet(cls, context: Context) -> str | None:
        return needs_object_mode(context)


class SIGHTLINE_OT_add_camera(_InObjectMode):
    """Click a wall or a ceiling, then what the camera should look at, and type in its datasheet"""

    bl_idname = "sightline.add_camera"
    bl_label = "Add Camera"

    camera_name: str = props.String(name="Name", options={"SKIP_SAVE"})
    resolution: Sequence[int] = props.IntVector(name="Resolution", size=2, default=(1920, 1080), min=1, subtype="XYZ")
    lens: Literal["ANGLE", "FOCAL"] = props.Enum(
        name="Lens",
        items=(
            ("ANGLE", "Angle", "By its horizontal angle, which suits wide lenses best"),
            ("FOCAL", "Focal Length", "By its focal length and its sensor"),
        ),
    )
    fov: float = props.Float(
        name="Horizontal Angle",
        description="From 180° on, a panorama, or a fisheye if the picture is square",
        default=math.pi / 2,
        min=math.radians(1),
        max=math.tau,
        step=100,
        subtype="ANGLE",
    )
    focal_mm: float = props.Float(name="Focal Length", default=2.8, min=0.1, step=10, subtype="DISTANCE_CAMERA")
    sensor: str = props.String(
        name="Sensor", description='A type such as 1/2.8", or millimeters such as 5.6 x 3.2', default='1/2.8"'
    )
    corridor: bool = props.Bool(name="Corridor Mode", description="Turn it on its side, for an upright picture")
    location: Sequence[float] = _place("Location")
    target: Sequence[float] = _place("Target")

    def begin(self, context: Context, event: Event) -> Interaction:
        def hang(hits: list[Hit]) -> None:
            self.location = hanging_place(*hits).tolist()
            self.target = hits[1].location
            self.run(context)
            self.report({"INFO"}, "Added a camera: type in its datasheet under Camera, or press F9")

        return Clicking("Mount, Then Target", hang, count=2, use_surfaces=True)

    def run(self, context: Context) -> None:
        by_focal = self.lens == "FOCAL" or (self.given("focal_mm") and not self.given("lens"))
        fov_deg = round(math.degrees(self.fov), 4)  # so that float32's half turn is 180°
        request = AddCameraRequest(
            location=site.to_site(self.location),
            target=site.to_site(self.target),
            resolution=self.resolution[:],
            fov_deg=None if by_focal else fov_deg,
            focal_mm=self.focal_mm if by_focal else None,
            sensor=self.sensor if by_focal else None,
            corridor=self.corridor and (by_focal or fov_deg < 180),
            name=self.camera_name,
        )
        select_only([run_add_camera(request)])

    def draw(self, context: Context) -> None:
        layout = split_properties(layout_of(self))
        layout.prop(self, "camera_name")
        layout.prop(self, "resolution")
        layout.row().prop(self, "lens", expand=True)
        for name in ("fov",) if self.lens == "ANGLE" else ("focal_mm", "sensor"):
            layout.prop(self, name)
        for name in ("corridor", "location", "target"):
            layout.prop(self, name)


class SIGHTLINE_OT_add_zone(_InObjectMode):
    """Click two opposite corners of a place that needs a density of its own, such as a door or a till"""

    bl_idname = "sightline.add_zone"
    bl_label = "Add Zone"

    zone_name: str = props.String(name="Name", options={"SKIP_SAVE"})
    density: float = props.Float(name="Required px/m", default=DEFAULT_ZONE_DENSITY, min=1, step=100, precision=1)
    corner: Sequence[float] = _place("Corner")
    opposite: Sequence[float] = _place("Opposite")

    def begin(self, context: Context, event: Event) -> Interaction:
        def span(hits: list[Hit]) -> None:
            self.corner, self.opposite = (hit.location for hit in hits)
            self.run(context)

        return Clicking("Zone Corner", span, count=2, use_surfaces=True)

    def run(self, context: Context) -> None:
        corner, opposite = site.to_site([self.corner, self.opposite])
        request = AddZoneRequest(corner=corner, opposite=opposite, density=self.density, name=self.zone_name)
        select_only([run_add_zone(request)])


class SIGHTLINE_OT_suggest_cameras(Lengthy):
    """Add cameras like the active one, where they see the most of the floor"""

    bl_idname = "sightline.suggest_cameras"
    bl_label = "Suggest Cameras"
    bl_options = {"UNDO"}  # a redo panel would run it again for every step of a slider

    like: str = props.String(name="Like", description="The camera to copy", options={"SKIP_SAVE"})
    goal: Literal["SHARE", "COUNT"] = props.Enum(
        name="Goal",
        items=(
            ("SHARE", "Share", "The fewest cameras for a share of the open floor"),
            ("COUNT", "Count", "The most floor for a number of new cameras"),
        ),
    )
    share: float = props.Float(
        name="Share", default=100 * DEFAULT_SHARE, min=1, max=100, precision=1, subtype="PERCENTAGE"
    )
    count: int = props.Int(name="New Cameras", default=4, min=1, max=limits.PROPOSED_CAMERAS)
    mount_height: float = props.Float(name="Mount Height", default=DEFAULT_MOUNT_HEIGHT, min=1e-3, unit="LENGTH")
    mounts: str = props.String(name="Mounts", description="A collection to hang them on, or none for any wall")
    keep: bool = props.Bool(name="Count Existing Cameras", description="Plan only for what they leave", default=True)
    seed: int = props.Int(name="Seed", description="Another gives another proposal", min=0)

    @classmethod
    def unmet(cls, context: Context) -> str | None:
        if stored_floor() is None:
            return "Choose the floor to map"
        if _model_camera(context) is None:
            return "Add a camera first, for the others to be like"
        return needs_object_mode(context)

    def invoke(self, context: Context, event: Event) -> Outcome:
        if not self.like and (model := _model_camera(context)):
            self.like = model.name
        if self.mount_height == np.float32(DEFAULT_MOUNT_HEIGHT):
            self.mount_height = DEFAULT_MOUNT_HEIGHT / meters_per_unit()
        return window_manager().invoke_props_dialog(self, width=340, confirm_text="Suggest")

    def work(self, context: Context) -> Work[None]:
        stored = settings.scene().coverage
        by_count = self.goal == "COUNT" or (self.given("count") and not self.given("goal"))
        if self.mounts and self.mounts not in bpy.data.collections:
            raise SightlineError(f'There is no collection called "{self.mounts}" to hang the cameras on')
        levels = yield from between(0, 0.05, _shown_levels())
        request = SuggestRequest(
            floor=stored_floor(),
            like=object_named(self.like, "camera to copy") or _model_camera(context),
            count=self.count if by_count else None,
            share=round(self.share, 4) / 100,
            density=stored.required_density,
            height=stored.height,
            mount_height=self.mount_height,
            mounts=bpy.data.collections[self.mounts] if self.mounts else None,
            keep=chosen_cameras() if self.keep else None,
            obstacles=stored.obstacles,
            see_through=stored.see_through,
            levels=levels,
            seed=self.seed,
        )
        proposal = yield from between(0.05, 0.99, run_suggest(request))
        shown = proposal.coverage
        if chosen_cameras():
            # With no pause, in which Esc would leave the cameras without an undo step.
            shown = shown_part(finish(map_coverage()))
        select_only(proposal.cameras)
        self.report({"INFO"}, f"Added {cameras_text(len(proposal.cameras))}: {share_summary(shown)}")
        self.warn(proposal.warnings)

    def draw(self, context: Context) -> None:
        layout = split_properties(layout_of(self))
        layout.prop_search(self, "like", bpy.data, "objects", icon="CAMERA_DATA")
        layout.row().prop(self, "goal", expand=True)
        layout.prop(self, "share" if self.goal == "SHARE" else "count")
        layout.prop(settings.scene().coverage, "required_density")
        layout.prop(settings.scene().coverage, "height", text="Watched Height")
        layout.prop(self, "mount_height")
        layout.prop_search(self, "mounts", bpy.data, "collections")
        layout.prop(self, "seed")
        layout.prop(self, "keep")


def _shown_levels() -> Work[tuple[float, float] | None]:
    """Those of the storey that is shown alone, or else the sidebar's."""
    if not settings.scene().coverage.storey or heat_map() is None:
        return stored_levels()
    # The stored map may be out of date. If it is not, its parts are still at hand.
    whole = (yield from run_coverage(CoverageRequest.from_settings())) if chosen_cameras() else read_heat_map()
    shown = shown_part(whole)
    if shown is whole:
        return stored_levels()
    low, high = shown.storeys[0].levels
    margin = _STOREY_MARGIN_METERS / meters_per_unit()
    return low - margin, high + margin


def _model_camera(context: Context) -> Object | None:
    """The active one, or else the last that has a resolution of its own."""
    active = context.active_object
    if active is not None and active.type == "CAMERA":
        return active
    cameras = [obj for obj in chosen_cameras() if settings.role(obj) != "PHOTO"]
    cameras.sort(key=lambda obj: settings.observer(obj).use_resolution)
    return cameras[-1] if cameras else None


CLASSES = (SIGHTLINE_OT_add_camera, SIGHTLINE_OT_add_zone, SIGHTLINE_OT_suggest_cameras)
