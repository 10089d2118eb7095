"""Operators that add, import and export markers."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import bpy
from bpy.types import Context, Event, UILayout

from ...api.markers import (
    MOST_AS_SINGLES,
    AddMarkerRequest,
    ExportMarkersRequest,
    ImportAs,
    ImportMarkersRequest,
    run_add_marker,
    run_export_markers,
    run_import_markers,
)
from ...core.jobs.errors import SightlineError
from ...core.jobs.work import Work
from ...core.markers.style import Orientation, Shape, Sizing
from ...formats.marker_table import is_geojson
from ...scene import settings
from ...scene.cameras import scene_camera
from ...scene.maps import has_map
from ...scene.markers.sets.making import MarkerSet
from ...scene.markers.style import MarkerStyle
from ...scene.objects import select_only
from ...scene.settings import properties as props
from ...scene.settings.marker import ORIENTATIONS, SHAPES, SIZINGS, StoredOrientation, StoredShape, StoredSizing
from ..context import layout_of, window_manager
from ..files import DropInViewport, Export, OnFile, SavesCsv, only
from ..ground.at_location import AtLocation
from ..ground.interactions import Clicking
from ..interaction import Interaction, Lengthy
from ..operating import RUNNING_MODAL, Operation, Outcome, needs_object_mode, object_named
from ..sidebar import split_properties
from .sets import needs_markers, selected_markers

_IMPORT_AS = (
    ("SINGLES", "Single Markers", "An object for each row"),
    ("SET", "Marker Set", "One object with a point for each row"),
    ("AUTO", "Automatic", f"A set for latitudes and longitudes, rendered labels, or over {MOST_AS_SINGLES} rows"),
)
_FORMATS = (("CSV", "CSV", "A table"), ("GEOJSON", "GeoJSON", "Points with latitude and longitude"))
_STYLE_NAMES = ("shape", "sizing", "size", "orientation", "color", "render_label")


def _lands_on_surfaces() -> bool:
    """For people. On a map, the ground's plane may lie under a terrain."""
    return settings.scene().ground.use_surfaces or has_map()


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
        name="Render Labels", description="Show labels in renders, and not only in the viewport"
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
        for name in _STYLE_NAMES:
            layout.prop(self, name)
            if name == "shape" and self.shape == "MODEL":
                layout.prop_search(self, "model", bpy.data, "objects")


class SIGHTLINE_OT_add_marker(_Styled, AtLocation):
    """Click the ground to place a marker that keeps its size in the picture"""

    bl_idname = "sightline.add_marker"
    bl_label = "Add Marker"

    label: str = props.String(name="Label", options={"SKIP_SAVE"})

    def begin(self, context: Context, event: Event) -> Interaction:
        return Clicking("Place Marker", lambda hits: self.run_at(context, hits[0]), use_surfaces=_lands_on_surfaces())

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
    """Add a marker for each row of a table of coordinates, places or pixels, or for each GeoJSON point"""

    bl_idname = "sightline.import_markers"
    bl_label = "Import Markers"

    # The choices of the last import, if it was refused. Blender remembers only those of one that has finished.
    _refused: ClassVar[dict[str, object]] = {}

    filter_glob: str = only("*.csv", "*.tsv", "*.txt", "*.geojson", "*.json")
    import_as: Literal["SINGLES", "SET", "AUTO"] = props.Enum(name="Import As", items=_IMPORT_AS)
    surfaces: bool = props.Bool(name="Surfaces", description="Land rows without a height on the highest surface")
    color_by: str = props.String(
        name="Color By",
        description="The heading of a column of categories, which each get a color, or of numbers for a ramp",
        options={"SKIP_SAVE"},
    )
    priority_by: str = props.String(
        name="Priority By",
        description="The heading of a column of numbers. Of two labels that overlap, the higher stays",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Context, event: Event) -> Outcome:
        """Scripts get single markers on the ground's plane unless they ask, and people what suits the scene."""
        if not self.given("import_as"):
            self.import_as = "AUTO"
        if not self.given("surfaces"):
            self.surfaces = _lands_on_surfaces()
        if self._refused and not self.given("filepath"):
            return self._browse_again()
        return super().invoke(context, event)

    def _browse_again(self) -> Outcome:
        while self._refused:
            name, value = self._refused.popitem()
            setattr(self, name, value)
        window_manager().fileselect_add(self)
        return RUNNING_MODAL

    def _choices(self) -> dict[str, object]:
        names = ("filepath", "import_as", "color_by", "priority_by", "model", *_STYLE_NAMES)
        return {name: getattr(self, name) for name in names} | {"color": self.color[:]}

    def work(self, context: Context) -> Work[None]:
        request = ImportMarkersRequest(
            path=self.path,
            import_as=ImportAs[self.import_as],
            surfaces=self.surfaces,
            color_by=self.color_by,
            priority_by=self.priority_by,
            style=self.style(),
        )
        self._refused.clear()
        try:
            added = yield from run_import_markers(request)
        except SightlineError:
            if self.options.is_invoke:
                self._refused.update(self._choices())
            raise
        if isinstance(added, MarkerSet):
            select_only([added.object])
        self.report({"INFO"}, f"Added {len(added):,} marker(s){' as a set' if isinstance(added, MarkerSet) else ''}")
        self.warn(added.warnings)

    def draw(self, context: Context) -> None:
        layout = split_properties(layout_of(self))
        for name in ("import_as", "surfaces"):
            layout.prop(self, name)
        self.draw_style(layout)
        layout.prop(self, "color_by", placeholder="category")
        layout.prop(self, "priority_by", placeholder="priority or population")


class SIGHTLINE_OT_export_markers(SavesCsv, Export):
    """Save the scene's markers as a CSV table or as GeoJSON"""

    bl_idname = "sightline.export_markers"
    bl_label = "Export Markers"
    stem = "markers"

    filter_glob: str = only("*.csv", "*.geojson")
    file_format: Literal["CSV", "GEOJSON"] = props.Enum(name="Format", items=_FORMATS)
    as_pixels: bool = props.Bool(
        name="As Pixels", description="Write pixels of the scene camera's picture, not coordinates"
    )
    as_places: bool = props.Bool(
        name="As Latitude and Longitude", description="Write places on the map, also for markers that came in otherwise"
    )
    looks: bool = props.Bool(name="Looks", description="Write each marker's color, size and shape")
    only_selected: bool = props.Bool(name="Selected Only")

    @classmethod
    def unmet(cls, context: Context) -> str | None:
        return needs_markers()

    def suffix(self) -> str:
        return f".{self.file_format.lower()}"

    def run(self, context: Context) -> None:
        is_csv = not is_geojson(self.path)
        request = ExportMarkersRequest(
            path=self.path,
            markers=selected_markers(context) if self.only_selected else None,
            camera=scene_camera() if self.as_pixels and is_csv else None,
            places=self.as_places or None,
            looks=self.looks,
            bom=self.bom,
        )
        self.report({"INFO"}, f"Saved {run_export_markers(request):,} marker(s) to {self.path.name}")

    def draw(self, context: Context) -> None:
        layout = split_properties(layout_of(self))
        of_csv = ("as_pixels", "as_places", "bom") if self.file_format == "CSV" else ()
        for name in ("file_format", "only_selected", "looks", *of_csv):
            layout.prop(self, name)


class SIGHTLINE_FH_markers(DropInViewport):
    bl_label = "Sightline Markers"
    bl_import_operator = SIGHTLINE_OT_import_markers.bl_idname
    bl_file_extensions = ".csv;.tsv;.geojson"


CLASSES = (SIGHTLINE_OT_add_marker, SIGHTLINE_OT_import_markers, SIGHTLINE_OT_export_markers, SIGHTLINE_FH_markers)
