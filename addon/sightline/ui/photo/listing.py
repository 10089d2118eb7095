"""The lists of a photo's marks and measurements, and the menu of photos."""

import itertools

import bpy
from bpy.types import Context, UILayout

from ...core.calibration.marks import MARK_KINDS
from ...core.calibration.photo_marks import mark_name
from ...scene.objects import current_scene
from ...scene.photos.marks import is_complete
from ...scene.photos.match import scene_matches
from ...scene.photos.measuring import measurement_of
from ..context import layout_of
from ..lists import NumberedList
from .on_photo import current_match
from .overlay import measurement_text


class SIGHTLINE_MT_photos(bpy.types.Menu):
    """Choose which photo to look through"""

    bl_label = "Photos"

    def draw(self, context: Context) -> None:
        for match in scene_matches(current_scene()):
            name = match.object.name
            button = layout_of(self).operator("sightline.use_photo", text=name, icon="IMAGE_DATA", translate=False)
            button.camera = name


class SIGHTLINE_UL_marks(NumberedList):
    def draw_row(self, layout: UILayout, row: int) -> None:
        match = current_match()
        record = match.record
        mark = record.marks[row]
        kind = MARK_KINDS.get(mark.kind)
        if kind is None:
            layout.label(text="From a newer Sightline", icon="QUESTION")
            return
        number = sum(other.kind == mark.kind for other in itertools.islice(record.marks, row + 1))
        split = layout.split(factor=0.65)
        split.label(text=mark.name or mark_name(kind, number), icon=kind.icon, translate=False)  # type: ignore[arg-type]
        right = split.row()
        right.alignment = "RIGHT"
        if not is_complete(mark):
            right.active = False
            right.label(text="Not set")
        elif record.is_solved and kind.block.has_pixel_error and not (record.problem or match.has_left_marks):
            right.alert = mark.is_outlier
            right.label(text=f"{mark.error:.1f} px")


class SIGHTLINE_UL_measurements(NumberedList):
    def draw_row(self, layout: UILayout, row: int) -> None:
        kept = current_match().record.measurements[row]
        split = layout.split(factor=0.36)
        split.prop(kept, "name", text="", emboss=False)
        split.label(text=measurement_text(measurement_of(kept)))


CLASSES = (SIGHTLINE_MT_photos, SIGHTLINE_UL_marks, SIGHTLINE_UL_measurements)
