"""Operators that add, import and export markers."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, StringProperty

from ... import api
from ...core.jobs.work import Work, finish
from ...scene import settings
from ...scene.cameras import scene_camera
from ...scene.ground import read_ground
from ...scene.markers.adding import Style, add_markers
from ...scene.markers.styling import USUAL_PIXELS
from ...scene.markers.table import import_markers
from ...scene.objects import select_only
from ...scene.settings.marker import DEFAULT_COLOR, ORIENTATIONS, SHAPES, SIZINGS
from ..files import DropInViewport, Export, OnFile, only
from ..ground.interactions import Clicking
from ..ground.operators import AtLocation
from ..interaction import Interaction, Lengthy
from ..operating import Operation, needs_object_mode, object_named


class _Styled(Operation):
    shape: EnumProperty(name="Shape", items=SHAPES)
    model: StringProperty(name="Model", description="The object to copy")
    sizing: EnumProperty(name="Sizing", items=SIZINGS)
    size: FloatProperty(
        name="Size", description="In pixels, or a length under World sizing", default=USUAL_PIXELS, min=0
    )
    orientation: EnumProperty(name="Orientation", items=ORIENTATIONS)
    color: FloatVectorProperty(name="Color", subtype="COLOR", min=0, max=1, default=DEFAULT_COLOR)
    render_label: BoolProperty(name="Render Label", description="Make the label part of the marker, so that it renders")

    @classmethod
    def unmet(cls, context: Any) -> str | None:
        return needs_object_mode(context)

    def style(self) -> Style:
        model = object_named(self.model, "model") if self.shape == "MODEL" or not self.given("shape") else None
        # The pin stands in while a model has yet to be chosen in the redo panel.
        shape = "pin" if self.shape == "MODEL" else self.shape.lower()
        return Style(
            self.size, self.sizing.lower(), shape, model, self.orientation.lower(), self.color[:], self.render_label
        )

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        for name in ("label", "location", "shape", "model", "sizing", "size", "orientation", "color", "render_label"):
            if name == "model" and self.shape == "MODEL":
                layout.prop_search(self, name, bpy.data, "objects")
            elif name != "model" and hasattr(self.properties, name):
                layout.prop(self, name)


class SIGHTLINE_OT_add_marker(_Styled, AtLocation):
    """Click the ground to place a marker that keeps its size in the picture"""

    bl_idname = "sightline.add_marker"
    bl_label = "Add Marker"

    label: StringProperty(name="Label", options={"SKIP_SAVE"})

    def begin(self, context: Any, event: Any) -> Interaction:
        return Clicking("Place Marker", 1, lambda hits: self.run_at(context, hits[0]))

    def run(self, context: Any) -> None:
        marker = finish(add_markers([self.label], self.place()[0][None], self.style(), read_ground()))[0]
        select_only([marker.object])


class SIGHTLINE_OT_import_markers(_Styled, OnFile, Lengthy):
    """Add a marker for each row of a table with the columns label, x, y, z, or label, pixel_x, pixel_y"""

    bl_idname = "sightline.import_markers"
    bl_label = "Import Markers"

    filter_glob: only("*.csv", "*.tsv", "*.txt")

    def work(self, context: Any) -> Work[None]:
        markers = yield from import_markers(self.path, self.style(), read_ground(), None)
        self.report({"INFO"}, f"Added {len(markers):,} marker(s)")


class SIGHTLINE_OT_export_markers(Export):
    """Save the scene's markers as a CSV table"""

    bl_idname = "sightline.export_markers"
    bl_label = "Export Markers"
    stem = "markers"

    filter_glob: only("*.csv")
    as_pixels: BoolProperty(name="As Pixels", description="Write pixels of the scene camera's picture, not coordinates")

    @classmethod
    def unmet(cls, context: Any) -> str | None:
        return None if settings.scene().view_rig else "Add a marker first"

    def run(self, context: Any) -> None:
        count = api.export_markers(self.path, camera=scene_camera() if self.as_pixels else None)
        self.report({"INFO"}, f"Saved {count:,} marker(s) to {self.path.name}")


class SIGHTLINE_FH_markers(DropInViewport):
    bl_label = "Sightline Markers"
    bl_import_operator = SIGHTLINE_OT_import_markers.bl_idname
    bl_file_extensions = ".csv;.tsv"


CLASSES = (SIGHTLINE_OT_add_marker, SIGHTLINE_OT_import_markers, SIGHTLINE_OT_export_markers, SIGHTLINE_FH_markers)
