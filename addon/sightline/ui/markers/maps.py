"""Georeferencing a map, and the Map part of the sidebar."""

import contextlib
from typing import Literal

from bpy.types import Context, Event, Object, UILayout

from ...api.maps import GeoreferenceRequest, corner_places, run_georeference
from ...core.jobs.errors import SightlineError
from ...core.maps.projections import ProjectionKind
from ...formats.angles import place_as_typed
from ...scene import settings, site
from ...scene.maps import error_text, find_map, tied_by
from ...scene.markers.listing import points_of
from ...scene.settings import properties as props
from ...scene.settings.roles import MARKER_ROLES, SURFACE_TYPES
from ..context import layout_of, window_manager
from ..operating import Operation, Outcome, needs_object_mode
from ..sidebar import SidebarPanel, figures, note
from .sets import selected_markers

_SOURCES = (
    ("CORNERS", "Corners", "The places at two corners of the active object, whose north is along its Y"),
    ("MARKERS", "Markers", "The selected markers, each labeled with its latitude and longitude"),
)
_PROJECTIONS = (
    ("MERCATOR", "Mercator", "That of web maps"),
    (
        "EQUIRECTANGULAR",
        "Equirectangular",
        "An even grid of degrees, as in most elevation models and maps of the world",
    ),
    ("UTM", "UTM", "That of surveys and topographic maps"),
)
_AS_TYPED = "Latitude and longitude, such as 36.45, -84.41 or 36°27'N 84°25'W"


def _active_map(context: Context) -> Object | None:
    obj = context.active_object
    if obj is None or settings.role(obj) in MARKER_ROLES:
        return None
    return obj if obj.type in SURFACE_TYPES or obj.type == "EMPTY" else None  # an empty may show a picture


class SIGHTLINE_OT_georeference(Operation):
    """Tell Sightline which places the active object shows, so that tables of latitude and longitude land on it"""

    bl_idname = "sightline.georeference"
    bl_label = "Georeference"

    source: Literal["CORNERS", "MARKERS"] = props.Enum(name="Known Places", items=_SOURCES)
    south_west: str = props.String(name="South-West", description=_AS_TYPED)
    north_east: str = props.String(name="North-East", description=_AS_TYPED)
    projection: Literal["MERCATOR", "EQUIRECTANGULAR", "UTM"] = props.Enum(name="Projection", items=_PROJECTIONS)

    @classmethod
    def unmet(cls, context: Context) -> str | None:
        return needs_object_mode(context) or (None if _active_map(context) else "Make the map the active object")

    def invoke(self, context: Context, event: Event) -> Outcome:
        self.source = "MARKERS" if selected_markers(context) else "CORNERS"
        with contextlib.suppress(SightlineError):  # running it says what is wrong with the map
            self._fill_in(context)
        return window_manager().invoke_props_dialog(self, width=360, confirm_text="Georeference")

    def _fill_in(self, context: Context) -> None:
        ground = _active_map(context)
        known = None if ground is None else tied_by(ground)
        if known is None:
            return
        values = {"projection": known.kind.name}
        if known.corners is not None:
            values["south_west"] = place_as_typed(known.corners[0])
            values["north_east"] = place_as_typed(known.corners[1])
        for name, value in values.items():
            if not self.given(name):
                setattr(self, name, value)

    def run(self, context: Context) -> None:
        ground = _active_map(context)
        assert ground is not None
        projection = ProjectionKind[self.projection]
        places: list[tuple[object, object]] = []
        if self.source == "CORNERS":
            places += corner_places(ground, self.south_west, self.north_east, projection)
        else:
            for points in map(points_of, selected_markers(context)):
                places += zip(points.labels, site.to_site(points.locations))
        tied = run_georeference(GeoreferenceRequest(ground=ground, places=places, projection=projection))
        error = error_text(tied)
        self.report({"INFO"}, f'Georeferenced "{ground.name}"' + (f", with an error of {error}" if error else ""))
        self.warn(tied.warnings)

    def draw(self, context: Context) -> None:
        layout = layout_of(self)  # a split one would not pass `activate_init` on
        layout.row().prop(self, "source", expand=True)
        if self.source == "CORNERS":
            for name in ("south_west", "north_east"):
                row = layout.row()
                row.activate_init = name == "south_west" and not self.south_west
                row.prop(self, name, placeholder="Latitude, longitude")
        else:
            layout.label(text="Label each selected marker as 36.45, -84.41", icon="INFO")
        layout.prop(self, "projection")


class SIGHTLINE_PT_map(SidebarPanel):
    bl_label = "Map"
    bl_parent_id = "SIGHTLINE_PT_markers"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: Context) -> None:
        column = layout.column(align=True)
        column.operator("sightline.georeference", icon="WORLD")
        column.operator("sightline.drop_markers", icon="TRIA_DOWN_BAR")
        try:
            found = find_map(context.active_object)
        except SightlineError as error:
            note(layout, context, str(error), "ERROR", alert=True)
            return
        if found is not None:
            rows = [
                ("Map", found.object.name if found.object else "Scene"),
                ("Projection", found.frame.projection.name),
            ]
            if found.frame.corners is not None:
                rows += zip(("From", "To"), (place_as_typed(corner, decimals=3) for corner in found.frame.corners))
            figures(layout, *rows)
            for warning in found.frame.warnings:
                note(layout, context, warning, "ERROR", alert=True)


CLASSES = (SIGHTLINE_OT_georeference, SIGHTLINE_PT_map)
