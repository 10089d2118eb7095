"""Operators that add, import and export markers."""

from collections.abc import Sequence

import bpy
from bpy.types import Context, Event, UILayout

from ...api.markers import (
    AddMarkerRequest,
    ExportMarkersRequest,
    ImportMarkersRequest,
    run_add_marker,
    run_export_markers,
    run_import_markers,
)
from ...core.jobs.work import Work
from ...core.markers.style import Orientation, Shape, Sizing
from ...scene import settings
from ...scene.cameras import scene_camera
from ...scene.markers.style import MarkerStyle
from ...scene.objects import select_only
from ...scene.settings import properties as props
from ...scene.settings.marker import ORIENTATIONS, SHAPES, SIZINGS, StoredOrientation, StoredShape, StoredSizing
from ..context import layout_of
from ..files import DropInViewport, Export, OnFile, SavesCsv, only
from ..ground.at_location import AtLocation
from ..ground.interactions import Clicking
from ..interaction import Interaction, Lengthy
from ..operating import Operation, needs_object_mode, object_named
from ..sidebar import split_properties


class _Styled(Operation):
    shape: StoredShape = props.Enum(name="Shape", items=SHAPES, default=MarkerStyle.shape.name)
    model: str = props.String(name="Model", description="The object to copy")
    sizing: StoredSizing = props.Enum(name="Sizing", items=SIZINGS, default=MarkerStyle.sizing.name)
    size: float = props.Float(
        name="Size", description="In pixels, or a length under World sizing", default=MarkerStyle.size, min=0
    )
    orientation: StoredOrientation = props.Enum(
        name="Orientation", items=ORIENTATIONS, default=MarkerStyle.orientation.name
    )
    color: Sequence[float] = props.FloatVector(name="Color", subtype="COLOR", min=0, max=1, default=MarkerStyle.color)
    render_label: bool = props.Bool(
        name="Render Label", description="Make the label part of the marker, so that it renders"
    )

    @classmethod
    def unmet(cls, context: Context) -> str | None:
        return needs_object_mode(context)

    def style(self) -> MarkerStyle:
        shape = Shape[self.shape]
        # The panel keeps a model's name after another shape is chosen. A script may name a model and no shape.
        uses_model = shape is Shape.MODEL or (self.given("model") and not self.given("shape"))
        model = object_named(self.model, "model") if uses_model else None
        is_by_user = self.options.is_invoke or self.options.is_repeat or self.options.is_repeat_last
        if shape is Shape.MODEL and model is None and is_by_user:
            shape = MarkerStyle.shape  # a refusal would close the redo panel, where the model is about to be chosen
        return MarkerStyle(
            size=self.size,
            sizing=Sizing[self.sizing],
            shape=shape,
            model=model,
            orientation=Orientation[self.orientation],
            color=self.color[:],
            render_label=self.render_label,
        )

    def draw_style(self, layout: UILayout) -> None:
        layout.prop(self, "shape")
        if self.shape == "MODEL":
            layout.prop_search(self, "model", bpy.data, "objects")
        for name in ("sizing", "size", "orientation", "color", "render_label"):
            layout.prop(self, name)


class SIGHTLINE_OT_add_marker(_Styled, AtLocation):
    """Click the ground to place a marker that keeps its size in the picture"""

    bl_idname = "sightline.add_marker"
    bl_label = "Add Marker"

    label: str = props.String(name="Label", options={"SKIP_SAVE"})

    def begin(self, context: Context, event: Event) -> Interaction:
        return Clicking("Place Marker", lambda hits: self.run_at(context, hits[0]))

    def run(self, context: Context) -> None:
        place = self.place()
        is_picked = place.normal is not None
        request = AddMarkerRequest(location=place.location, label=self.label, is_picked=is_picked, style=self.style())
        marker = run_add_marker(request)
        select_only([marker.object])
        self.warn(marker.warnings)

    def draw(self, context: Context) -> None:
        layout = split_properties(layout_of(self))
        layout.prop(self, "label")
        self.draw_place(layout)
        self.draw_style(layout)


class SIGHTLINE_OT_import_markers(_Styled, OnFile, Lengthy):
    """Add a marker for each row of a table with the columns label, x, y, z, or label, pixel_x, pixel_y"""

    bl_idname = "sightline.import_markers"
    bl_label = "Import Markers"

    filter_glob: str = only("*.csv", "*.tsv", "*.txt")

    def work(self, context: Context) -> Work[None]:
        markers = yield from run_import_markers(ImportMarkersRequest(path=self.path, style=self.style()))
        self.report({"INFO"}, f"Added {len(markers):,} marker(s)")
        self.warn(markers.warnings)

    def draw(self, context: Context) -> None:
        self.draw_style(split_properties(layout_of(self)))


class SIGHTLINE_OT_export_markers(SavesCsv, Export):
    """Save the scene's markers as a CSV table"""

    bl_idname = "sightline.export_markers"
    bl_label = "Export Markers"
    stem = "markers"

    filter_glob: str = only("*.csv")
    as_pixels: bool = props.Bool(
        name="As Pixels", description="Write pixels of the scene camera's picture, not coordinates"
    )

    @classmethod
    def unmet(cls, context: Context) -> str | None:
        # The first marker brings the rig. Looking for markers themselves would be too slow for every redraw.
        return None if settings.scene().view_rig else "Add a marker first"

    def run(self, context: Context) -> None:
        camera = scene_camera() if self.as_pixels else None
        count = run_export_markers(ExportMarkersRequest(path=self.path, camera=camera, bom=self.bom))
        self.report({"INFO"}, f"Saved {count:,} marker(s) to {self.path.name}")


class SIGHTLINE_FH_markers(DropInViewport):
    bl_label = "Sightline Markers"
    bl_import_operator = SIGHTLINE_OT_import_markers.bl_idname
    bl_file_extensions = ".csv;.tsv"


CLASSES = (SIGHTLINE_OT_add_marker, SIGHTLINE_OT_import_markers, SIGHTLINE_OT_export_markers, SIGHTLINE_FH_markers)
