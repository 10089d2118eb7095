"""The Several Photos subpanel: the photos with their errors, and the current one's ties."""

from typing import Any

import bpy
from bpy.types import Context, Object, UILayout

from ...core.calibration.together.solve import tie_name
from ...core.jobs.errors import SightlineError
from ...scene.objects import current_scene
from ...scene.photos.match import Match
from ...scene.settings.together import PhotoTie
from ...scene.together.groups import placed_together, tie_warnings
from ...scene.together.locating import Located, locate_alone, tie_pixels
from ..lists import NumberedList
from ..photo.on_photo import current_match
from ..photo.overlay import measurement_text
from ..photo.subpanel import PhotoSubpanel, editable
from ..sidebar import figures, note
from ..units import coordinate_text, length_text
from .overlay import chosen_tie

_MOST_WARNINGS = 4  # more would fill the sidebar


class SIGHTLINE_UL_photos(NumberedList):
    """Of the scene's objects."""

    def filter_items(self, context: Context, data: object, property: str) -> Any:
        wanted = self.filter_name.lower()

        def is_listed(obj: Object) -> bool:
            return Match.of(obj) is not None and wanted in obj.name.lower()

        return [self.bitflag_filter_item * is_listed(obj) for obj in current_scene().objects], []

    def draw_row(self, layout: UILayout, row: int) -> None:
        match = Match(current_scene().objects[row])
        record = match.record
        split = layout.split(factor=0.55)
        placed = placed_together(current_match())
        is_with_current = match in placed and len(placed) > 1
        split.label(text=match.object.name, icon="LINKED" if is_with_current else "IMAGE_DATA", translate=False)
        right = split.row()
        right.alignment = "RIGHT"
        if record.problem or not record.is_solved:
            right.active = False
            right.label(text="Unsolved")
        else:
            right.label(text=f"{record.rms:.2f} px", icon="ERROR" if record.warnings else "NONE")


class SIGHTLINE_UL_ties(NumberedList):
    def draw_row(self, layout: UILayout, row: int) -> None:
        tie = current_match().record.group.ties[row]
        split = layout.split(factor=0.5)
        split.label(text=tie_name(tie.number), translate=False)
        right = split.row()
        right.alignment = "RIGHT"
        right.alert = tie.is_outlier
        right.active = tie.error >= 0
        right.label(text="Left out" if tie.is_outlier else f"{tie.error:.1f} px" if tie.error >= 0 else "Waiting")


class SIGHTLINE_PT_photo_together(PhotoSubpanel):
    bl_label = "Several Photos"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and sum(bool(camera.background_images) for camera in bpy.data.cameras) > 1

    def fill(self, layout: UILayout, context: Context) -> None:
        match = current_match()
        scene = current_scene()
        row = layout.row()
        row.template_list("SIGHTLINE_UL_photos", "", scene, "objects", match.record, "photo_row", rows=3, maxrows=5)
        buttons = row.column(align=True)
        buttons.operator("sightline.next_photo", text="", icon="TRIA_UP").step = -1
        buttons.operator("sightline.next_photo", text="", icon="TRIA_DOWN")
        buttons.separator()
        buttons.operator("sightline.solve_alone", text="", icon="UNLINKED")
        row = layout.row(align=True)
        row.operator("sightline.add_tie")
        row.operator("sightline.solve_together")
        if tie := chosen_tie(match):
            _ties(layout, context, match, tie)
        _group_warnings(layout, context, match)


def _ties(layout: UILayout, context: Context, match: Match, chosen: PhotoTie) -> None:
    group = match.record.group
    row = layout.row()
    row.template_list("SIGHTLINE_UL_ties", "", group, "ties", group, "active_tie", rows=3, maxrows=3)
    buttons = row.column(align=True)
    buttons.operator("sightline.add_tie", text="", icon="RESTRICT_SELECT_OFF").extend = True
    buttons.operator("sightline.remove_tie", text="", icon="REMOVE")
    buttons.operator("sightline.locate", text="", icon="PINNED")
    layout.operator("sightline.export_ties", icon="EXPORT")
    editable(layout, match).prop(chosen, "is_on_ground")
    _location(layout, context, match, chosen)


def _group_warnings(layout: UILayout, context: Context, match: Match) -> None:
    """They come last, so that their text can come and go without moving a button."""
    warnings = tie_warnings(match)
    for warning in warnings[:_MOST_WARNINGS]:
        note(layout, context, warning, "ERROR")
    if rest := warnings[_MOST_WARNINGS:]:
        note(layout, context, f"And {len(rest)} more: look through each photo that the list flags", "BLANK1")


def _located(match: Match, number: int) -> Located | None:
    try:
        return locate_alone(tie_pixels(match, number), is_drawing=True)
    except SightlineError:
        return None


def _location(layout: UILayout, context: Context, match: Match, tie: PhotoTie) -> None:
    located = _located(match, tie.number)
    if located is None:
        return
    rows = [(axis, coordinate_text(value)) for axis, value in zip("XYZ", located.location)]
    figures(layout, *rows, ("95% Error", f"± {length_text(located.error_bar, digits=2)}"))
    group = match.record.group
    layout.prop(group, "other_tie")
    other = _located(match, group.other_tie) if group.other_tie not in (0, tie.number) else None
    figures(layout, ("Distance", "–" if other is None else measurement_text(located.distance_to(other))))
    for warning in (located if other is None else located.distance_to(other)).warnings:
        note(layout, context, warning, "ERROR")


CLASSES = (SIGHTLINE_UL_photos, SIGHTLINE_UL_ties, SIGHTLINE_PT_photo_together)
